//! `encoded_value` and `encoded_array`: static values and call-site arguments.

use super::{Cursor, FieldIdx, MethodHandleIdx, MethodIdx, ProtoIdx, StringIdx, TypeIdx};
use crate::limits;

/// A constant. Arrays and annotations are passed over: see [`RawValue`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EncodedValue {
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    MethodType(ProtoIdx),
    MethodHandle(MethodHandleIdx),
    String(StringIdx),
    Type(TypeIdx),
    Field(FieldIdx),
    Method(MethodIdx),
    Enum(FieldIdx),
    Array,
    Annotation,
    Null,
    Boolean(bool),
}

/// Yields an array's values, and ends early at one that is malformed.
#[derive(Clone, Debug)]
pub struct EncodedArray<'a> {
    rest: Cursor<'a>,
    left: u32,
}

impl<'a> EncodedArray<'a> {
    /// The array at `offset`; empty for offset 0.
    pub(super) fn at(bytes: &'a [u8], offset: u32) -> Self {
        let mut rest = if offset == 0 { Cursor::default() } else { Cursor::at(bytes, offset as usize) };
        Self { left: rest.uleb128(), rest }
    }
}

impl Iterator for EncodedArray<'_> {
    type Item = EncodedValue;

    fn next(&mut self) -> Option<EncodedValue> {
        self.left = self.left.checked_sub(1)?;
        read(&mut self.rest, 0)
    }
}

/// A value that has not been decoded, for a question about its shape.
#[derive(Clone, Copy, Debug)]
pub struct RawValue<'a>(Cursor<'a>);

impl<'a> RawValue<'a> {
    /// The value at `rest`, which moves past it. `None` if it is malformed.
    pub(super) fn take(rest: &mut Cursor<'a>) -> Option<Self> {
        let value = Self(*rest);
        read(rest, 0).and(Some(value))
    }

    pub fn decode(mut self) -> Option<EncodedValue> {
        read(&mut self.0, 0)
    }

    /// The format's `value_type`.
    pub fn value_type(mut self) -> u8 {
        self.0.u8() & 0x1f
    }

    /// The items of a value that is an array.
    pub fn items(mut self) -> impl Iterator<Item = Self> {
        let (_header, count) = (self.0.u8(), self.0.uleb128());
        (0..count).map_while(move |_| Self::take(&mut self.0))
    }
}

fn read(rest: &mut Cursor<'_>, depth: usize) -> Option<EncodedValue> {
    if rest.is_empty() || depth > limits::dex::VALUE_DEPTH {
        return None;
    }
    let header = rest.u8();
    let (kind, argument) = (header & 0x1f, u32::from(header >> 5));
    match kind {
        0x1c => (0..rest.uleb128())
            .try_for_each(|_| read(rest, depth + 1).map(drop))
            .and(Some(EncodedValue::Array)),
        0x1d => {
            let (_annotation_type, elements) = (rest.uleb128(), rest.uleb128());
            for _ in 0..elements {
                let _name = rest.uleb128();
                read(rest, depth + 1)?;
            }
            Some(EncodedValue::Annotation)
        }
        0x1e => Some(EncodedValue::Null),
        0x1f => Some(EncodedValue::Boolean(argument != 0)),
        _ => scalar(rest, kind, argument + 1),
    }
}

fn scalar(rest: &mut Cursor<'_>, kind: u8, width: u32) -> Option<EncodedValue> {
    let unsigned = (0..width).fold(0u64, |bits, byte| bits | u64::from(rest.u8()) << (8 * byte));
    // Floating-point values drop their low bytes, and integers their high ones.
    let left_aligned = unsigned << (64 - 8 * width);
    let signed = left_aligned as i64 >> (64 - 8 * width);
    let index = unsigned as u32;
    Some(match kind {
        0x00 => EncodedValue::Byte(signed as i8),
        0x02 => EncodedValue::Short(signed as i16),
        0x03 => EncodedValue::Char(unsigned as u16),
        0x04 => EncodedValue::Int(signed as i32),
        0x06 => EncodedValue::Long(signed),
        0x10 => EncodedValue::Float(f32::from_bits((left_aligned >> 32) as u32)),
        0x11 => EncodedValue::Double(f64::from_bits(left_aligned)),
        0x15 => EncodedValue::MethodType(ProtoIdx(index)),
        0x16 => EncodedValue::MethodHandle(MethodHandleIdx(index)),
        0x17 => EncodedValue::String(StringIdx(index)),
        0x18 => EncodedValue::Type(TypeIdx(index)),
        0x19 => EncodedValue::Field(FieldIdx(index)),
        0x1a => EncodedValue::Method(MethodIdx(index)),
        0x1b => EncodedValue::Enum(FieldIdx(index)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_extended_on_their_own_side() {
        let bytes = [0, 4, 0x04, 0xff, 0x30, 0x80, 0x3f, 0x1c, 1, 0x1e, 0x3f];
        let values: Vec<_> = EncodedArray::at(&bytes, 1).collect();
        let expected = [
            EncodedValue::Int(-1),
            EncodedValue::Float(1.0),
            EncodedValue::Array,
            EncodedValue::Boolean(true),
        ];
        assert_eq!(values, expected);
    }
}
