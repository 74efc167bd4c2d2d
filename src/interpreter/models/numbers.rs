//! The static methods of Integer, Character and their like: parsing, digits and bits.

use super::{Call, UNMODELLED, Vm, math};
use crate::interpreter::{Flow, Stop, Value};
use crate::platform::Levels;
use crate::platform::initializing::OPENJDK_8_LIBRARY;

const NUMBER_FORMAT: &str = "java/lang/NumberFormatException";

/// A float or a double, as a double.
pub fn widened(kind: u8, value: Value) -> Flow<f64> {
    if kind == b'F' { value.float().map(f64::from) } else { value.double() }
}

/// Its bits, with one pattern for every NaN.
pub fn canonical_bits(kind: u8, value: Value) -> Flow<i64> {
    match kind {
        b'F' if value.float()?.is_nan() => Ok(0x7fc0_0000),
        b'D' if value.double()?.is_nan() => Ok(0x7ff8 << 48),
        _ => value.long(),
    }
}

/// Parses the first argument, in the radix of the second if there is one.
pub fn parse(vm: &mut Vm<'_, '_>, kind: u8, call: &Call<'_>) -> Flow<Value> {
    if call[0] == Value::NULL && !matches!(kind, b'F' | b'D') {
        return if kind == b'Z' { Ok(false.into()) } else { Err(vm.throw_unworded(NUMBER_FORMAT)) };
    }
    let text = vm
        .rust_text(call[0])
        .ok()
        .filter(|it| it.is_ascii() && call.arguments.len() < 3)
        .ok_or(Stop::Unknown)?;
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let parsed = match kind {
        b'Z' => return Ok(text.eq_ignore_ascii_case("true").into()),
        b'F' | b'D' if !is_decimal => return UNMODELLED,
        b'F' => text.parse::<f32>().ok().map(Value::from),
        b'D' => text.parse::<f64>().ok().map(Value::from),
        _ => {
            let radix = radix(call.arguments.get(1).copied().unwrap_or(10.into()))?;
            i64::from_str_radix(&text, radix).ok().map(Value::from).filter(|&it| it.narrowed(kind) == it)
        }
    };
    let is_worded = matches!(kind, b'I' | b'J') && call.arguments.len() == 1;
    let levels = if is_worded { OPENJDK_8_LIBRARY } else { Levels::NONE };
    parsed.ok_or_else(|| vm.throw_worded(NUMBER_FORMAT, format!("For input string: \"{text}\""), levels))
}

fn radix(value: Value) -> Flow<u32> {
    Some(value.int()? as u32).filter(|radix| (2..=36).contains(radix)).ok_or(Stop::Unknown)
}

fn digits(number: u64, radix: u32) -> String {
    let places =
        std::iter::successors(Some(number), |rest| Some(rest / u64::from(radix)).filter(|&it| it > 0));
    let digits: Vec<_> =
        places.filter_map(|rest| char::from_digit((rest % u64::from(radix)) as u32, radix)).collect();
    digits.into_iter().rev().collect()
}

pub fn statics(vm: &mut Vm<'_, '_>, kind: u8, call: &Call<'_>) -> Flow<Value> {
    match (call.signature().0, kind) {
        ("min" | "max", _) => math::statics(vm, call),
        ("floatToIntBits" | "doubleToLongBits", _) => canonical_bits(kind, call[0]).map(Value::from),
        // Which NaN an operation gives depends on the processor, and the host's may differ.
        ("floatToRawIntBits" | "doubleToRawLongBits", _) if widened(kind, call[0])?.is_nan() => {
            let is_given = vm.models.given_nans.contains(&call[0].long()?);
            Ok(if is_given || canonical_bits(kind, call[0])? == call[0].long()? {
                call[0]
            } else {
                vm.unknown()
            })
        }
        ("floatToRawIntBits" | "doubleToRawLongBits", _) => Ok(call[0]),
        ("intBitsToFloat" | "longBitsToDouble", _) => {
            if widened(kind, call[0])?.is_nan() {
                vm.models.given_nans.insert(call[0].long()?);
            }
            Ok(call[0])
        }
        ("isNaN", _) => Ok(widened(kind, call[0])?.is_nan().into()),
        ("isInfinite", _) => Ok(widened(kind, call[0])?.is_infinite().into()),
        ("isFinite", _) => Ok(widened(kind, call[0])?.is_finite().into()),
        (_, b'I' | b'J') if call.kind(0) == kind => {
            integers(vm, kind, call).map(|it| it.narrowed(call.key.result))
        }
        _ => UNMODELLED,
    }
}

fn integers(vm: &mut Vm<'_, '_>, kind: u8, call: &Call<'_>) -> Flow<Value> {
    let (width, signed) = (if kind == b'I' { u32::BITS } else { u64::BITS }, call[0].long()?);
    let spare = u64::BITS - width;
    let unsigned = |value: Value| value.long().map(|bits| bits as u64 & !0 >> spare);
    let bits = unsigned(call[0])?;
    let rotated = |left: u32| bits << (left % width) | bits.unbounded_shr(width - left % width);
    let mut string = |text: String| vm.string_of(&text);
    let result = match call.signature().0 {
        "toHexString" => return string(digits(bits, 16)),
        "toOctalString" => return string(digits(bits, 8)),
        "toBinaryString" => return string(digits(bits, 2)),
        "toUnsignedString" if call.arguments.len() == 1 => return string(digits(bits, 10)),
        "toString" => {
            return string(format!(
                "{}{}",
                if signed < 0 { "-" } else { "" },
                digits(signed.unsigned_abs(), radix(call[1])?)
            ));
        }
        "bitCount" => bits.count_ones().into(),
        "numberOfLeadingZeros" => (bits.leading_zeros() - spare).into(),
        "numberOfTrailingZeros" => bits.trailing_zeros().min(width).into(),
        "highestOneBit" => bits.checked_ilog2().map_or(0, |top| 1 << top),
        "lowestOneBit" => bits & bits.wrapping_neg(),
        "reverse" => bits.reverse_bits() >> spare,
        "reverseBytes" => bits.swap_bytes() >> spare,
        "rotateLeft" => rotated(call[1].int()? as u32),
        "rotateRight" => rotated(call[1].int()?.wrapping_neg() as u32),
        "signum" => signed.signum() as u64,
        "sum" => bits.wrapping_add(unsigned(call[1])?),
        "toUnsignedLong" => bits,
        "compareUnsigned" => bits.cmp(&unsigned(call[1])?) as i64 as u64,
        "divideUnsigned" => bits.checked_div(unsigned(call[1])?).ok_or(Stop::Unknown)?,
        "remainderUnsigned" => bits.checked_rem(unsigned(call[1])?).ok_or(Stop::Unknown)?,
        _ => return UNMODELLED,
    };
    Ok((result as i64).into())
}

/// Beyond ASCII, a character's properties depend on the release's version of Unicode.
pub fn characters(call: &Call<'_>) -> Flow<Value> {
    let code = call[0].int()?;
    let ascii = || u8::try_from(code).ok().filter(u8::is_ascii).map(char::from).ok_or(Stop::Unknown);
    Ok(match call.signature().0 {
        "isHighSurrogate" => (0xd800..0xdc00).contains(&code).into(),
        "isLowSurrogate" => (0xdc00..0xe000).contains(&code).into(),
        "isSurrogate" => (0xd800..0xe000).contains(&code).into(),
        "isISOControl" => matches!(code, 0..0x20 | 0x7f..0xa0).into(),
        "charCount" => (1 + i32::from(code > 0xffff)).into(),
        "isDigit" => ascii()?.is_ascii_digit().into(),
        "isLetter" | "isAlphabetic" => ascii()?.is_ascii_alphabetic().into(),
        "isLetterOrDigit" => ascii()?.is_ascii_alphanumeric().into(),
        "isUpperCase" => ascii()?.is_ascii_uppercase().into(),
        "isLowerCase" => ascii()?.is_ascii_lowercase().into(),
        "isWhitespace" => matches!(ascii()?, '\t'..='\r' | '\x1c'..=' ').into(),
        "isSpaceChar" => (ascii()? == ' ').into(),
        "isJavaIdentifierStart" => matches!(ascii()?, 'a'..='z' | 'A'..='Z' | '_' | '$').into(),
        "toUpperCase" | "toTitleCase" => u32::from(ascii()?.to_ascii_uppercase()).into(),
        "toLowerCase" => u32::from(ascii()?.to_ascii_lowercase()).into(),
        "digit" => ascii()?.to_digit(radix(call[1])?).unwrap_or(!0).into(),
        "getNumericValue" => ascii()?.to_digit(36).unwrap_or(!0).into(),
        "forDigit" => char::from_digit(code as u32, radix(call[1])?).map_or(0, u32::from).into(),
        _ => return UNMODELLED,
    })
}
