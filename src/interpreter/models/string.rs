//! `java.lang.String`.

use std::ops::Range;

use super::format::known;
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::heap::{Body, Text, utf16};
use crate::interpreter::{Flow, Stop, Value};
use crate::platform::Levels;
use crate::platform::initializing::{OPENJDK_8_LIBRARY, OPENJDK_11_BOUNDS, UPDATABLE_LIBRARY};

const STRING_INDEX: &str = "java/lang/StringIndexOutOfBoundsException";
const REGEX_SYNTAX: &str = r"\.[]{}()*+?^$|";

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("<init>", _) => {
            let text = constructed(vm, call)?;
            vm.reserve(size_of_val(&*text))?;
            vm.construct(call.receiver()?, Body::String(text))
        }
        ("valueOf", "Object") => vm.value_of(call[0]),
        ("valueOf" | "copyValueOf", "[C" | "[C,I,I") => {
            constructed(vm, call).and_then(|text| vm.new_string(text))
        }
        ("valueOf", _) => vm.string_of_primitive(call.kind(0), call[0]),
        ("format", "String,[Object") => vm.format(call[0], call[1], false),
        ("format", _) => vm.format(call[1], call[2], vm.is_english(call[0])),
        ("join", parameters) => {
            let separator = vm.characters(call[0])?;
            let values =
                if parameters.ends_with("Iterable") { vm.items(call[1])? } else { vm.elements(call[1])? };
            vm.joined(&values, "Object", [&[], &separator, &[]])
        }
        _ => UNMODELLED,
    }
}

fn constructed(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Text> {
    let charset = match call.signature().1 {
        "" => return Ok(Text::default()),
        "String" | "StringBuilder" | "StringBuffer" => return vm.characters(call[0]),
        "[C" | "[C,I,I" => None,
        "[B" | "[B,I,I" => Some("UTF-8"),
        "[B,String" | "[B,Charset" => Some(vm.charset_name(call[1])?),
        "[B,I,I,String" | "[B,I,I,Charset" => Some(vm.charset_name(call[3])?),
        _ => return Err(Stop::Unknown),
    };
    let mut elements = vm.required(call[0]).and_then(|array| vm.elements(array))?;
    if call.kind(1) == b'I' {
        let range =
            vm.text_range(call[1].int()?, call[1].int()?.saturating_add(call[2].int()?), elements.len())?;
        elements = elements[range].to_vec();
    }
    let units = elements.iter().map(|it| it.int().map(|it| it as u16)).collect::<Flow<Vec<_>>>()?;
    let bytes: Vec<_> = units.iter().map(|&unit| unit as u8).collect();
    match charset {
        None => Ok(units.into()),
        Some("ISO-8859-1") => Ok(bytes.into_iter().map(u16::from).collect()),
        Some(name) if name == "UTF-8" || name == "US-ASCII" && bytes.is_ascii() => {
            str::from_utf8(&bytes).map(utf16).map_err(|_| Stop::Unknown)
        }
        Some(_) => Err(Stop::Unknown),
    }
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let Body::String(text) = vm.body(call.this)? else { return UNMODELLED };
    let text = text.clone();
    if let Some(result) = known(sequence_methods(vm, call, &text))? {
        return Ok(result);
    }
    vm.spend(text.len() / 8)?;
    let changed: Vec<u16> = match call.signature() {
        ("toString", "") => return Ok(call.this),
        ("intern", "") => return vm.intern_object(call.receiver()?, text),
        ("hashCode", "") => {
            return Ok(text
                .iter()
                .fold(0i32, |hash, &it| hash.wrapping_mul(31).wrapping_add(it.into()))
                .into());
        }
        ("concat", _) => [text.clone(), vm.required(call[0]).and_then(|it| vm.text(it))?].concat(),
        ("trim", "") => {
            let end = text.iter().rposition(|&it| it > 0x20).map_or(0, |last| last + 1);
            text[text[..end].iter().position(|&it| it > 0x20).unwrap_or(0)..end].to_vec()
        }
        ("repeat", "I") if call[0].int()? >= 0 => {
            vm.reserve(size_of_val(&*text).saturating_mul(call[0].int()? as usize))?;
            text.repeat(call[0].int()? as usize)
        }
        ("replace", "C,C") => {
            let (old, new) = (call[0].int()? as u16, call[1].int()? as u16);
            text.iter().map(|&unit| if unit == old { new } else { unit }).collect()
        }
        ("replace" | "replaceAll", _) => replaced(vm, call, &text)?,
        (name @ ("toUpperCase" | "toLowerCase"), _) => {
            recased(&text, name == "toUpperCase", vm.is_english(call[0]))?
        }
        ("toCharArray", "") => {
            return vm.array_of_named("C", &text.iter().map(|&it| it.into()).collect::<Vec<_>>());
        }
        ("getBytes", "" | "String" | "Charset") => return encoded(vm, call, &text),
        ("split", "String" | "String,I") => return split(vm, call, &text),
        _ => return comparisons(vm, call, &text),
    };
    vm.same_or_new(call.this, &changed)
}

/// What strings and string builders share.
pub fn sequence_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, text: &[u16]) -> Flow<Value> {
    match call.signature() {
        ("length", "") => Ok(text.len().into()),
        ("isEmpty", "") => Ok(text.is_empty().into()),
        ("charAt", "I") => match text.get(call[0].int()? as u32 as usize) {
            Some(&unit) => Ok(unit.into()),
            None => Err(out_of_bounds(vm, call, text.len(), call[0].int()?, Levels::ALL)),
        },
        ("codePointAt", "I") => {
            let rest = &text[vm.text_index(call[0].int()?, text.len())?..];
            let decoded = char::decode_utf16(rest.iter().copied()).next().and_then(Result::ok);
            Ok(decoded.map_or(rest[0].into(), u32::from).into())
        }
        ("substring" | "subSequence", _) => {
            let end = call.arguments.get(1).map_or(Ok(text.len() as i32), |end| end.int())?;
            let (start, length) = (call[0].int()?, text.len() as i32);
            match text.get(start as u32 as usize..end as u32 as usize) {
                Some(part) => vm.same_or_new(call.this, part),
                None if vm.has(OPENJDK_11_BOUNDS)
                    && call.class() == "String"
                    && call.arguments.len() == 2 =>
                {
                    Err(vm.throw(STRING_INDEX, format!("begin {start}, end {end}, length {length}")))
                }
                None => {
                    let is_worded = start < 0 || end > length || call.arguments.len() == 1;
                    let levels = if is_worded { OPENJDK_8_LIBRARY - UPDATABLE_LIBRARY } else { Levels::NONE };
                    Err(out_of_bounds(
                        vm,
                        call,
                        text.len(),
                        if start >= 0 && end > length { end } else { start },
                        levels,
                    ))
                }
            }
        }
        ("getChars", "I,I,[C,I") => {
            let range = vm.text_range(call[0].int()?, call[1].int()?, text.len())?;
            let ((array, target), start) =
                (vm.array(call[2])?, usize::try_from(call[3].int()?).map_err(|_| Stop::Unknown)?);
            if start + range.len() > target.length {
                return UNMODELLED;
            }
            vm.set_elements(array, start, &text[range].iter().map(|&it| it.into()).collect::<Vec<_>>())
                .map(Value::from)
        }
        (name @ ("indexOf" | "lastIndexOf"), _) => {
            let wanted = match call.kind(0) {
                b'I' => code_point(call[0].int()?)?,
                _ => vm.required(call[0]).and_then(|it| vm.text(it))?,
            };
            let from = call
                .arguments
                .get(1)
                .filter(|_| call.arguments.len() == 2)
                .map(|from| from.long())
                .transpose()?;
            let starts =
                if call.arguments.len() > 2 { return UNMODELLED } else { occurrences(vm, text, &wanted)? };
            let found = match name {
                "indexOf" => {
                    starts.into_iter().find(|&at| at as i64 >= from.unwrap_or(0).min(text.len() as i64))
                }
                _ => starts.into_iter().rfind(|&at| from.is_none_or(|from| at as i64 <= from)),
            };
            Ok(found.map_or((-1).into(), Value::from))
        }
        _ => UNMODELLED,
    }
}

/// A string's own wording, at these levels. A builder has another.
fn out_of_bounds(vm: &mut Vm<'_, '_>, call: &Call<'_>, length: usize, index: i32, levels: Levels) -> Stop {
    let levels = if call.class() == "String" { levels } else { Levels::NONE };
    vm.throw_worded(STRING_INDEX, format!("length={length}; index={index}"), levels)
}

pub fn code_point(code: i32) -> Flow<Text> {
    let supplementary = || char::from_u32(code as u32).map(|it| utf16(&it.to_string()));
    u16::try_from(code).ok().map(|unit| [unit].into()).or_else(supplementary).ok_or(Stop::Unknown)
}

/// Where `wanted` starts in `text`, overlaps included.
fn occurrences(vm: &mut Vm<'_, '_>, text: &[u16], wanted: &[u16]) -> Flow<Vec<usize>> {
    vm.spend(text.len().saturating_mul(1 + wanted.len() / 16) / 8)?;
    Ok((0..=text.len()).filter(|&at| text[at..].starts_with(wanted)).collect())
}

/// The parts of `text` between at most `limit` separators.
fn pieces<'t>(vm: &mut Vm<'_, '_>, text: &'t [u16], separator: &[u16], limit: usize) -> Flow<Vec<&'t [u16]>> {
    if separator.is_empty() {
        return Err(Stop::Unknown);
    }
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in occurrences(vm, text, separator)? {
        if at >= start && pieces.len() < limit {
            pieces.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    pieces.push(&text[start..]);
    Ok(pieces)
}

/// The one text that a regular expression matches, if it has no operators.
fn literal_of(vm: &mut Vm<'_, '_>, regex: Value) -> Flow<Text> {
    let (regex, mut literal) = (vm.rust_text(regex)?, String::new());
    let mut characters = regex.chars();
    while let Some(character) = characters.next() {
        let meant = match character {
            '\\' => characters.next().filter(char::is_ascii_punctuation),
            _ => Some(character).filter(|&it| !REGEX_SYNTAX.contains(it)),
        };
        literal.push(meant.ok_or(Stop::Unknown)?);
    }
    Ok(utf16(&literal))
}

fn replaced(vm: &mut Vm<'_, '_>, call: &Call<'_>, text: &[u16]) -> Flow<Vec<u16>> {
    let (is_regex, new) = (call.signature().0 == "replaceAll", vm.characters(call[1])?);
    if is_regex && new.iter().any(|&unit| unit == u16::from(b'$') || unit == u16::from(b'\\')) {
        return Err(Stop::Unknown);
    }
    let old = if is_regex { literal_of(vm, call[0])? } else { vm.characters(call[0])? };
    let pieces = pieces(vm, text, &old, usize::MAX)?;
    vm.reserve(pieces.len().saturating_mul(size_of_val(&*new)))?;
    Ok(pieces
        .iter()
        .enumerate()
        .flat_map(|(at, piece)| new.iter().filter(move |_| at > 0).chain(*piece))
        .copied()
        .collect())
}

fn split(vm: &mut Vm<'_, '_>, call: &Call<'_>, text: &[u16]) -> Flow<Value> {
    let (separator, limit) = (literal_of(vm, call[0])?, call.arguments.get(1).map_or(Ok(0), |it| it.int())?);
    let mut pieces = pieces(vm, text, &separator, if limit > 0 { limit as usize - 1 } else { usize::MAX })?;
    while limit == 0 && !text.is_empty() && pieces.pop_if(|piece| piece.is_empty()).is_some() {}
    let strings =
        pieces.into_iter().map(|piece| vm.same_or_new(call.this, piece)).collect::<Flow<Vec<_>>>()?;
    vm.array_of_named("java/lang/String", &strings)
}

/// Beyond ASCII the rules change with the release, and those for `i` with the locale.
fn recased(text: &[u16], is_upper: bool, is_english: bool) -> Flow<Vec<u16>> {
    let recase = |&unit: &u16| {
        let old = u8::try_from(unit).ok().filter(u8::is_ascii)?;
        let new = if is_upper { old.to_ascii_uppercase() } else { old.to_ascii_lowercase() };
        (is_english || new == old || !new.eq_ignore_ascii_case(&b'i')).then_some(new.into())
    };
    text.iter().map(recase).collect::<Option<_>>().ok_or(Stop::Unknown)
}

fn encoded(vm: &mut Vm<'_, '_>, call: &Call<'_>, text: &[u16]) -> Flow<Value> {
    let charset = call.arguments.first().map_or(Ok("UTF-8"), |&charset| vm.charset_name(charset))?;
    let text = String::from_utf16(text).map_err(|_| Stop::Unknown)?;
    let bytes = match charset {
        "UTF-8" => Some(text.into_bytes()),
        "US-ASCII" => text.is_ascii().then(|| text.into_bytes()),
        "ISO-8859-1" => text.chars().map(|it| u8::try_from(it).ok()).collect(),
        _ => None,
    };
    let bytes: Vec<_> =
        bytes.ok_or(Stop::Unknown)?.into_iter().map(|it| i32::from(it as i8).into()).collect();
    vm.array_of_named("B", &bytes)
}

fn comparisons(vm: &mut Vm<'_, '_>, call: &Call<'_>, text: &[u16]) -> Flow<Value> {
    let (name, parameters) = call.signature();
    if name == "regionMatches" {
        return region_matches(vm, call, text);
    }
    if name.starts_with("equals") && !vm.is_a(call[0], "java/lang/String")? {
        return Ok(false.into());
    }
    if call.kind(0) != b'L'
        || name == "compareTo" && parameters == "Object" && !vm.is_a(call[0], "java/lang/String")?
    {
        return UNMODELLED;
    }
    let other = vm.characters(call[0])?;
    let folded = |text| recased(text, false, true);
    Ok(match (name, parameters) {
        ("equals" | "contentEquals", _) => (*text == *other).into(),
        ("equalsIgnoreCase", _) => (*text == *other || folded(text)? == folded(&other)?).into(),
        ("compareTo", _) => difference(text, &other).into(),
        ("compareToIgnoreCase", _) => difference(&folded(text)?, &folded(&other)?).into(),
        ("startsWith", "String") => text.starts_with(&other).into(),
        ("startsWith", _) => {
            text.get(call[1].int()? as u32 as usize..).is_some_and(|it| it.starts_with(&other)).into()
        }
        ("endsWith", _) => text.ends_with(&other).into(),
        ("contains", _) => (!occurrences(vm, text, &other)?.is_empty()).into(),
        _ => return UNMODELLED,
    })
}

fn difference(left: &[u16], right: &[u16]) -> i32 {
    let first = left.iter().zip(right).find(|(left, right)| left != right);
    first.map_or(left.len() as i32 - right.len() as i32, |(&left, &right)| i32::from(left) - i32::from(right))
}

fn region_matches(vm: &mut Vm<'_, '_>, call: &Call<'_>, text: &[u16]) -> Flow<Value> {
    let first = usize::from(call.kind(0) == b'Z');
    let (other, length) =
        (vm.text(call[first + 1])?, usize::try_from(call[first + 3].int()?).map_err(|_| Stop::Unknown)?);
    let region =
        |text: &[u16], start: i32| Some(text.get(usize::try_from(start).ok()?..)?.get(..length)?.to_vec());
    let Some((own, other)) = region(text, call[first].int()?).zip(region(&other, call[first + 2].int()?))
    else {
        return Ok(false.into());
    };
    let ignores_case = first == 1 && call[0].boolean()?;
    Ok((own == other || ignores_case && recased(&own, false, true)? == recased(&other, false, true)?).into())
}

impl Vm<'_, '_> {
    /// The text of a CharSequence that must not be null.
    pub(super) fn characters(&mut self, sequence: Value) -> Flow<Text> {
        match self.required(sequence).and_then(|it| self.body(it))? {
            Body::String(_) => self.text(sequence),
            _ => self.value_of(sequence).and_then(|string| self.text(string)),
        }
    }

    /// A string made from `original`. Whether an unchanged or empty one is a new object varies.
    pub(super) fn same_or_new(&mut self, original: Value, text: &[u16]) -> Flow<Value> {
        let is_unchanged = matches!(self.body(original)?, Body::String(own) if **own == *text);
        let string = self.new_string(text)?;
        self.models.may_be_shared.extend(string.object().filter(|_| is_unchanged || text.is_empty()));
        Ok(string)
    }

    pub(super) fn text_index(&mut self, index: i32, length: usize) -> Flow<usize> {
        usize::try_from(index)
            .ok()
            .filter(|&index| index < length)
            .ok_or_else(|| self.throw_unworded(STRING_INDEX))
    }

    pub(super) fn text_range(&mut self, start: i32, end: i32, length: usize) -> Flow<Range<usize>> {
        if 0 <= start && start <= end && end as usize <= length {
            return Ok(start as usize..end as usize);
        }
        Err(self.throw_unworded(STRING_INDEX))
    }
}
