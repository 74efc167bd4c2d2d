//! What binary XML and `resources.arsc` share: chunks, string pools and typed values.

use std::sync::Arc;

use super::Value;

pub const STRING_POOL: u16 = 0x0001;

const HEADER_SIZE: usize = 8;

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

pub fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// A `ResChunk_header` and what it covers. Its declared sizes count, not those of today's structs.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub kind: u16,
    /// All of it, header included.
    pub bytes: &'a [u8],
    /// What follows the header.
    pub body: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// The chunk that `bytes` starts with.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let bytes = bytes.get(..u32_at(bytes, 4)? as usize)?;
        let header_size = usize::from(u16_at(bytes, 2)?);
        let body = bytes.get(header_size..).filter(|_| header_size >= HEADER_SIZE)?;
        Some(Self { kind: u16_at(bytes, 0)?, bytes, body })
    }

    /// The chunks in its body. A damaged one is `None`, and the last.
    pub fn children(self) -> impl Iterator<Item = Option<Self>> {
        let mut rest = self.body;
        std::iter::from_fn(move || {
            let child = (!rest.is_empty()).then(|| Self::new(rest))?;
            rest = child.map_or(&[], |child| &rest[child.bytes.len()..]);
            Some(child)
        })
    }
}

/// A `ResStringPool`, decoded a string at a time.
#[derive(Clone, Copy, Default)]
pub struct StringPool<'a> {
    offsets: &'a [u8],
    strings: &'a [u8],
    is_utf8: bool,
}

impl<'a> StringPool<'a> {
    pub fn new(chunk: Chunk<'a>) -> Option<Self> {
        const UTF8_FLAG: u32 = 1 << 8;
        let count = u32_at(chunk.bytes, 8)? as usize;
        Some(Self {
            offsets: chunk.body.get(..count.checked_mul(4)?)?,
            strings: chunk.bytes.get(u32_at(chunk.bytes, 20)? as usize..)?,
            is_utf8: u32_at(chunk.bytes, 16)? & UTF8_FLAG != 0,
        })
    }

    pub fn len(self) -> usize {
        self.offsets.len() / 4
    }

    pub fn get(self, index: u32) -> Option<Arc<str>> {
        self.get_if_shorter(index, usize::MAX)
    }

    /// `None` too for a string of `limit` bytes or units, or more.
    pub fn get_if_shorter(self, index: u32, limit: usize) -> Option<Arc<str>> {
        let offset = u32_at(self.offsets, (index as usize).checked_mul(4)?)? as usize;
        if self.is_utf8 {
            // Its length in UTF-16 units comes before its length in bytes.
            let (_, rest) = utf8_length(self.strings.get(offset..)?)?;
            let (length, rest) = utf8_length(rest).filter(|&(length, _)| length < limit)?;
            return Some(String::from_utf8_lossy(rest.get(..length)?).into());
        }
        let (length, rest) =
            utf16_length(self.strings.get(offset & !1..)?).filter(|&(length, _)| length < limit)?;
        let units = rest.as_chunks().0.get(..length)?.iter().copied().map(u16::from_le_bytes);
        let text: String =
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        Some(text.into())
    }
}

/// One byte, or two if the first has its high bit set.
fn utf8_length(bytes: &[u8]) -> Option<(usize, &[u8])> {
    match *bytes {
        [length @ ..0x80, ref rest @ ..] => Some((length.into(), rest)),
        [high, low, ref rest @ ..] => Some((usize::from(high & 0x7f) << 8 | usize::from(low), rest)),
        _ => None,
    }
}

/// One unit, or two if the first has its high bit set.
fn utf16_length(bytes: &[u8]) -> Option<(usize, &[u8])> {
    match usize::from(u16_at(bytes, 0)?) {
        length @ ..0x8000 => Some((length, &bytes[2..])),
        high => Some(((high & 0x7fff) << 16 | usize::from(u16_at(bytes, 2)?), &bytes[4..])),
    }
}

/// A `Res_value`.
#[derive(Clone, Copy)]
pub struct TypedValue {
    pub kind: u8,
    pub data: u32,
}

impl TypedValue {
    const REFERENCE: u8 = 0x01;
    const STRING: u8 = 0x03;
    const DYNAMIC_REFERENCE: u8 = 0x07;
    const FIRST_INT: u8 = 0x10;
    const LAST_INT: u8 = 0x1f;

    pub fn at(bytes: &[u8], offset: usize) -> Option<Self> {
        let value = bytes.get(offset..)?;
        Some(Self { kind: *value.get(3)?, data: u32_at(value, 4)? })
    }

    pub fn decode(self, string: impl FnOnce(u32) -> Option<Arc<str>>) -> Value {
        match self.kind {
            Self::REFERENCE | Self::DYNAMIC_REFERENCE if self.data != 0 => Value::Reference(self.data),
            Self::STRING => string(self.data).map_or(Value::Other, Value::Text),
            Self::FIRST_INT..=Self::LAST_INT => Value::Integer(self.data),
            _ => Value::Other,
        }
    }
}
