//! Values as text.

use super::Vm;
use super::call::TO_STRING;
use crate::interpreter::heap::{Body, Text, utf16};
use crate::interpreter::{Flow, Stop, Value};

/// `String.valueOf` of the primitive with this letter.
pub fn primitive_text(kind: u8, value: Value) -> Flow<Text> {
    Ok(match kind {
        b'Z' => utf16(&value.boolean()?.to_string()),
        b'C' => [value.int()? as u16].into(),
        b'F' => utf16(&decimal(value.float()?.into(), &format!("{:e}", value.float()?.abs()), 6, 1e7)?),
        b'D' => utf16(&decimal(value.double()?, &format!("{:e}", value.double()?.abs()), 15, 1e15)?),
        _ => utf16(&value.long()?.to_string()),
    })
}

/// Java's layout of the `shortest` digits that identify `number`. Android's algorithm now and then
/// gives more digits than that: for large and tiny numbers, and for powers of two with many digits.
fn decimal(number: f64, shortest: &str, safe_digits: usize, safe_size: f64) -> Flow<String> {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let Some((mantissa, exponent)) = shortest.split_once('e') else {
        return Ok(if number.is_nan() { "NaN".into() } else { format!("{sign}Infinity") });
    };
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse::<i32>().map_err(|_| Stop::Unknown)?);
    let is_plain = (-3..7).contains(&exponent);
    let is_dyadic = number.to_bits().trailing_zeros() >= if safe_digits < 15 { 40 } else { 20 };
    let is_short = digits.len() <= safe_digits && number.abs() < safe_size && exponent > -10;
    // Halfway between two shortest forms, it may also choose the other.
    let exact = format!("{:.40e}", number.abs());
    let is_tie = exact.split('e').next().is_some_and(|it| it.trim_end_matches('0').len() == digits.len() + 2);
    if is_tie || !is_short && (!is_plain || is_dyadic || safe_digits < 15 && exponent > 3) {
        return Err(Stop::Unknown);
    }
    let point = if is_plain { exponent + 1 } else { 1 };
    let padded =
        format!("{}{digits:0<1$}", "0".repeat((1 - point).max(0) as usize), (point + 1).max(0) as usize);
    let (whole, fraction) = padded.split_at(point.max(1) as usize);
    let fraction =
        if number == 0.0 || exponent >= 0 || !is_plain { fraction } else { fraction.trim_end_matches('0') };
    Ok(if is_plain {
        format!("{sign}{whole}.{fraction}")
    } else {
        format!("{sign}{whole}.{fraction}E{exponent}")
    })
}

/// An unknown piece of text is no reason to stop.
pub fn known<T>(result: Flow<T>) -> Flow<Option<T>> {
    match result {
        Err(Stop::Unknown) => Ok(None),
        result => result.map(Some),
    }
}

impl Vm<'_, '_> {
    /// `String.valueOf(Object)`.
    pub(super) fn value_of(&mut self, value: Value) -> Flow<Value> {
        match value {
            Value::NULL => self.intern(utf16("null")),
            Value::Object(_) if self.is_a(value, "java/lang/String")? => Ok(value),
            _ => self.send(value, TO_STRING, &[]),
        }
    }

    /// What appending or printing an argument adds; `None` if that is unknown.
    pub(super) fn text_of(&mut self, parameter: &str, value: Value) -> Flow<Option<Text>> {
        let string = match parameter.as_bytes() {
            &[kind] => return known(primitive_text(kind, value)),
            b"[C" => {
                return self
                    .elements(value)
                    .map(|chars| chars.iter().map(|it| it.int().ok().map(|it| it as u16)).collect());
            }
            b"String" => value,
            _ => self.value_of(value)?,
        };
        if string == Value::NULL { Ok(Some(utf16("null"))) } else { known(self.text(string)) }
    }

    /// A new string, or one of which nothing is known.
    pub(super) fn string_or_foreign(&mut self, text: Option<impl Into<Text>>) -> Flow<Value> {
        match text {
            Some(text) => self.new_string(text),
            None => self.foreign("java/lang/String"),
        }
    }

    /// The platform keeps the strings of small numbers, and of booleans.
    pub(super) fn string_of_primitive(&mut self, kind: u8, value: Value) -> Flow<Value> {
        let string = self.string_or_foreign(known(primitive_text(kind, value))?)?;
        Ok(self.shared(string))
    }

    /// `open`, the values' texts with `separator` between them, and `close`.
    pub(super) fn joined(
        &mut self,
        values: &[Value],
        parameter: &str,
        [open, separator, close]: [&[u16]; 3],
    ) -> Flow<Value> {
        let mut joined = Some(open.to_vec());
        for (position, &value) in values.iter().enumerate() {
            let text = self.text_of(parameter, value)?;
            self.reserve(size_of_val(separator) + text.as_deref().map_or(0, size_of_val))?;
            joined = joined.zip(text).map(|(mut joined, text)| {
                joined.extend(separator.iter().filter(|_| position > 0).chain(&*text));
                joined
            });
        }
        self.string_or_foreign(joined.map(|joined| [&joined, close].concat()))
    }

    /// `[a, b]`.
    pub(super) fn listed(&mut self, values: &[Value], parameter: &str) -> Flow<Value> {
        self.joined(values, parameter, [&utf16("["), &utf16(", "), &utf16("]")])
    }

    /// `String.format`, for the plainest specifiers. Decimal digits are the locale's own, and so
    /// are known only if it `has_latin_digits`.
    pub(super) fn format(&mut self, format: Value, arguments: Value, has_latin_digits: bool) -> Flow<Value> {
        let (format, mut arguments) = (self.rust_text(format)?, self.elements(arguments)?.into_iter());
        let (mut rest, mut text) = (&*format, Some(Vec::new()));
        while let Some((literal, specifier)) = rest.split_once('%') {
            let length = specifier.find(|it: char| !it.is_ascii_digit() && it != '-').ok_or(Stop::Unknown)?;
            let (flags, conversion) = (&specifier[..length], specifier.as_bytes()[length]);
            let piece = match conversion {
                b'%' | b'n' if flags.is_empty() => Some(utf16(if conversion == b'n' { "\n" } else { "%" })),
                _ => self.convert(conversion, arguments.next().ok_or(Stop::Unknown)?, has_latin_digits)?,
            };
            let piece = piece.map(|piece| padded(&piece, flags, conversion)).transpose()?;
            self.reserve(piece.as_deref().map_or(0, size_of_val))?;
            text = text.zip(piece).map(|(mut text, piece)| {
                text.extend(literal.encode_utf16().chain(piece));
                text
            });
            rest = &specifier[length + 1..];
        }
        self.string_or_foreign(text.map(|text| [&text[..], &utf16(rest)].concat()))
    }

    fn convert(&mut self, conversion: u8, argument: Value, has_latin_digits: bool) -> Flow<Option<Text>> {
        let boxed =
            if let Ok(&Body::Boxed(kind, value)) = self.body(argument) { Some((kind, value)) } else { None };
        match (conversion, boxed) {
            (b's', _) if !self.is_a(argument, "java/util/Formattable")? => self.text_of("Object", argument),
            (b'b', Some((b'Z', _))) | (b'c', Some((b'C', _))) => self.text_of("Object", argument),
            (b'd', Some((b'B' | b'S' | b'I' | b'J', _))) => {
                Ok(self.text_of("Object", argument)?.filter(|_| has_latin_digits))
            }
            (b'x' | b'X', Some((kind @ (b'B' | b'S' | b'I' | b'J'), value))) => {
                let width =
                    [(b'B', 8), (b'S', 16), (b'I', 32)].iter().find(|it| it.0 == kind).map_or(64, |it| it.1);
                let bits = value.long()? as u64 & !0 >> (64 - width);
                Ok(Some(utf16(&if conversion == b'x' { format!("{bits:x}") } else { format!("{bits:X}") })))
            }
            _ => Err(Stop::Unknown),
        }
    }
}

fn padded(text: &[u16], flags: &str, conversion: u8) -> Flow<Vec<u16>> {
    if flags.is_empty() {
        return Ok(text.to_vec());
    }
    let digits = flags.strip_prefix(['-', '0']).unwrap_or(flags);
    let width = digits.parse::<u8>().ok().filter(|_| !digits.starts_with('0')).ok_or(Stop::Unknown)?;
    let fill = |unit: u8| vec![u16::from(unit); usize::from(width).saturating_sub(text.len())];
    match flags.as_bytes()[0] {
        b'-' => Ok([text, &fill(b' ')].concat()),
        b'0' if b"dxX".contains(&conversion) => {
            let (sign, digits) = text.split_at(usize::from(text.first() == Some(&b'-'.into())));
            Ok([sign, &fill(b'0'), digits].concat())
        }
        b'0' => Err(Stop::Unknown),
        _ => Ok([&fill(b' '), text].concat()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_are_laid_out_as_java_does_or_left_unknown() {
        let text =
            |number: f64| primitive_text(b'D', number.into()).ok().map(|it| String::from_utf16_lossy(&it));
        let cases = [
            (0.0, "0.0"),
            (-0.0, "-0.0"),
            (100.0, "100.0"),
            (0.001, "0.001"),
            (0.1 + 0.2, "0.30000000000000004"),
            (-12.5, "-12.5"),
            (1e7, "1.0E7"),
            (1.25e-4, "1.25E-4"),
            (f64::NEG_INFINITY, "-Infinity"),
        ];
        cases.into_iter().for_each(|(number, java)| assert_eq!(text(number).as_deref(), Some(java)));
        // Android prints 1.9999999999999998E23.
        assert_eq!(text(2e23), None);
        assert!(primitive_text(b'F', (2164.0f32 + 0.03125).into()).is_err());
    }
}
