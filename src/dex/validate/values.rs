//! `encoded_value`, and what is made of it: annotations, static values and call sites.

use super::File;
use super::fault::{Checked, Fault, check_index, ensure, fault};
use super::links::Links;
use super::map::{ItemType, MapItem};
use super::reader::Reader;
use crate::dex::{EncodedArray, EncodedValue};
use crate::limits::dex::VALUE_DEPTH;
use crate::platform::dex_format::{HARDENED, METHOD_HANDLES};

const METHOD_TYPE: u8 = 0x15;
const METHOD_HANDLE: u8 = 0x16;
const FIELD: u8 = 0x19;
const METHOD: u8 = 0x1a;
const ENUM: u8 = 0x1b;
const ARRAY: u8 = 0x1c;
const ANNOTATION: u8 = 0x1d;
const NULL: u8 = 0x1e;
const BOOLEAN: u8 = 0x1f;

const LAST_VISIBILITY: u8 = 2;

/// What one type of value may be.
#[derive(Clone, Copy, Default)]
struct Rule {
    /// How many values the argument in the header's top bits may take; none for an unknown type.
    arguments: u8,
    /// How ART calls a wrong argument.
    argument_label: &'static str,
    /// The size and label of the table that the value indexes, if it does.
    table: Option<(u32, &'static str)>,
}

/// The rules for one file's values, by type.
pub(super) struct Values<'a> {
    file: &'a File<'a>,
    rules: [Rule; 32],
}

impl<'a> Values<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let header = file.header;
        let plain = |arguments, argument_label| Rule { arguments, argument_label, table: None };
        let index =
            |argument_label, size, label| Rule { arguments: 4, argument_label, table: Some((size, label)) };
        let handles = file.dex.mapped(ItemType::MethodHandle.code()).size;
        let rules = std::array::from_fn(|value_type| match value_type as u8 {
            0x00 => plain(1, "byte size"),
            0x02 | 0x03 => plain(2, "char/short size"),
            0x04 | 0x10 => plain(4, "int/float size"),
            0x06 | 0x11 => plain(8, "long/double size"),
            METHOD_TYPE => index("method type size", header.proto_ids.size, "method_type value"),
            METHOD_HANDLE => index("method handle size", handles, "method_handle value"),
            0x17 => index("string size", header.string_ids.size, "encoded_value string"),
            0x18 => index("type size", header.type_ids.size, "encoded_value type"),
            FIELD | ENUM => index("field/enum size", header.field_ids.size, "encoded_value field"),
            METHOD => index("method size", header.method_ids.size, "encoded_value method"),
            ARRAY => plain(1, "array value_arg"),
            ANNOTATION => plain(1, "annotation value_arg"),
            NULL => plain(1, "null value_arg"),
            BOOLEAN => plain(2, "boolean size"),
            _ => Rule::default(),
        });
        Self { file, rules }
    }

    #[inline(always)]
    pub fn check_annotation_item(&self, rest: &mut Reader<'_>) -> Checked {
        let [visibility] = *rest.item("annotation visibility")?;
        if visibility > LAST_VISIBILITY {
            // ART printed the byte after it by mistake.
            let [shown] = if self.file.has(HARDENED) { [visibility] } else { rest.peek() };
            return Err(fault!("Bad annotation visibility: {shown:x}"));
        }
        self.check_annotation(rest, 0)
    }

    #[inline(always)]
    fn check_annotation(&self, rest: &mut Reader<'_>, depth: usize) -> Checked {
        let header = self.file.header;
        check_index(rest.number()?, header.type_ids.size, "encoded_annotation type_idx")?;
        let mut previous = None;
        for _ in 0..rest.count()? {
            let name = rest.number()?;
            check_index(name, header.string_ids.size, "annotation_element name_idx")?;
            if let Some(previous) = previous.replace(name) {
                ensure!(
                    previous < name,
                    "Out-of-order annotation_element name_idx: {previous:x} then {name:x}"
                );
            }
            self.check_value(rest, depth)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn check_array(&self, rest: &mut Reader<'_>, depth: usize) -> Checked {
        for _ in 0..rest.count()? {
            self.check_value(rest, depth).map_err(Fault::inside_array)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_value(&self, rest: &mut Reader<'_>, depth: usize) -> Checked {
        let [header] = *rest.item("encoded_value header")?;
        let (value_type, argument) = (header & 0x1f, header >> 5);
        let rule = &self.rules[usize::from(value_type)];
        let is_recent = matches!(value_type, METHOD_TYPE | METHOD_HANDLE);
        ensure!(
            rule.arguments != 0 && (!is_recent || self.file.has(METHOD_HANDLES)),
            "Bogus encoded_value value_type {value_type:x}"
        );
        ensure!(argument < rule.arguments, "Bad encoded_value {} {argument:x}", rule.argument_label);
        let width = u32::from(argument) + 1;
        match (value_type, rule.table) {
            (_, Some((size, label))) => {
                let index = u32::from_le_bytes(rest.peek()) & u32::MAX >> (32 - 8 * width);
                rest.items::<1>(width, "encoded_value")?;
                check_index(index, size, label)?;
            }
            (ARRAY | ANNOTATION, _) => rest.at = self.check_nested(value_type, *rest, depth + 1)?,
            (NULL | BOOLEAN, _) => {}
            _ => rest.at += width as usize,
        }
        Ok(())
    }

    /// Says where the value ends.
    #[inline(never)]
    fn check_nested(&self, value_type: u8, mut rest: Reader<'_>, depth: usize) -> Checked<usize> {
        if depth > VALUE_DEPTH {
            return Err(Fault::limit(format!("encoded values nested more than {VALUE_DEPTH} deep")));
        }
        match value_type {
            ARRAY => self.check_array(&mut rest, depth)?,
            _ => self.check_annotation(&mut rest, depth)?,
        }
        Ok(rest.at)
    }
}

/// ART's iterator over constants, which reads one value ahead and knows only some types.
struct Constants<'a> {
    file: &'a File<'a>,
    values: EncodedArray<'a>,
    started: bool,
}

impl<'a> Constants<'a> {
    fn at(file: &'a File<'a>, offset: u32) -> Self {
        Self { file, values: EncodedArray::at(file.bytes, offset), started: false }
    }

    fn next(&mut self) -> Checked<Option<EncodedValue>> {
        let (value, started) = (self.values.next(), std::mem::replace(&mut self.started, true));
        let Some((code @ FIELD.., name)) = value.and_then(non_literal) else { return Ok(value) };
        if !self.file.has(HARDENED) {
            return Err(Fault::abort(format!(
                "Android's runtime aborts on this file, which has {name} as a static value or call site argument"
            )));
        }
        // The first value's type is left for the caller to object to.
        ensure!(!started, "unexpected encoded value type: '{}'", char::from(code));
        Ok(value)
    }
}

/// The type code and name of a value that no static field may start with.
fn non_literal(value: EncodedValue) -> Option<(u8, &'static str)> {
    Some(match value {
        EncodedValue::MethodType(_) => (METHOD_TYPE, "a method type"),
        EncodedValue::MethodHandle(_) => (METHOD_HANDLE, "a method handle"),
        EncodedValue::Field(_) => (FIELD, "a field"),
        EncodedValue::Method(_) => (METHOD, "a method"),
        EncodedValue::Enum(_) => (ENUM, "an enum constant"),
        EncodedValue::Array => (ARRAY, "an array"),
        EncodedValue::Annotation => (ANNOTATION, "an annotation"),
        _ => return None,
    })
}

/// Checks the array at `offset` against the first characters of the static fields' types.
pub(super) fn check_static_values(
    file: &File<'_>,
    offset: u32,
    mut fields: impl Iterator<Item = u8>,
) -> Checked {
    let mut constants = Constants::at(file, offset);
    while let Some(value) = constants.next()? {
        let field = char::from(fields.next().ok_or_else(|| fault!("too many static field initial values"))?);
        if let Some((code, _)) = non_literal(value) {
            return Err(fault!("unexpected static field initial value type: {code:x}"));
        }
        let kind = match value {
            EncodedValue::Boolean(_) => 'Z',
            EncodedValue::Byte(_) => 'B',
            EncodedValue::Short(_) => 'S',
            EncodedValue::Char(_) => 'C',
            EncodedValue::Int(_) => 'I',
            EncodedValue::Long(_) => 'J',
            EncodedValue::Float(_) => 'F',
            EncodedValue::Double(_) => 'D',
            _ => 'L',
        };
        let suits = kind == field || (kind, field) == ('L', '[');
        ensure!(suits, "unexpected static field initial value type: '{kind}' vs '{field}'");
    }
    Ok(())
}

pub(super) fn check_call_sites(links: &Links<'_>, section: MapItem) -> Checked {
    let (file, arrays) = (links.file, links.layout.items(ItemType::EncodedArray));
    for &id in file
        .reader(section.offset.next_multiple_of(4))
        .items(section.count, "call_site_ids")
        .unwrap_or_default()
    {
        let offset = u32::from_le_bytes(id);
        ensure!(arrays.check(offset).is_ok(), "Invalid offset in CallSideIdItem");
        let mut constants = Constants::at(file, offset);
        let (handle, name) =
            ("CallSiteArray missing method handle", "CallSiteArray missing target method name");
        ensure!(matches!(constants.next()?, Some(EncodedValue::MethodHandle(_))), "{handle}");
        ensure!(matches!(constants.next()?, Some(EncodedValue::String(_))), "{name}");
        ensure!(
            matches!(constants.next()?, Some(EncodedValue::MethodType(_))),
            "CallSiteArray missing method type"
        );
    }
    Ok(())
}
