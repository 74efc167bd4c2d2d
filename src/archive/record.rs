//! The fixed-size part of a zip record, and the zip64 field that widens it.

use super::ZipError;

/// What a 32-bit field holds when its value is in a zip64 record.
pub const DEFERRED: u64 = u32::MAX as u64;
pub const ENCRYPTED: u16 = 1 << 0;
pub const HAS_DESCRIPTOR: u16 = 1 << 3;
const ZIP64_FIELD: u16 = 1;

/// `N` bytes of little-endian fields.
#[derive(Clone, Copy)]
pub struct Record<'a, const N: usize>(&'a [u8; N]);

impl<'a, const N: usize> Record<'a, N> {
    /// The record at `offset`, if it is whole and starts with `signature`.
    pub fn at(bytes: &'a [u8], offset: u64, signature: &[u8]) -> Option<Self> {
        let record = slice(bytes, offset, N as u64)?.first_chunk()?;
        record.starts_with(signature).then_some(Self(record))
    }

    pub fn u16(self, offset: usize) -> u16 {
        u16::from_le_bytes(self.field(offset))
    }

    pub fn u32(self, offset: usize) -> u32 {
        u32::from_le_bytes(self.field(offset))
    }

    pub fn u64(self, offset: usize) -> u64 {
        u64::from_le_bytes(self.field(offset))
    }

    fn field<const WIDTH: usize>(self, offset: usize) -> [u8; WIDTH] {
        std::array::from_fn(|index| self.0[offset + index])
    }
}

/// `length` bytes at `offset`, if they are all there.
pub fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// Replaces each [`DEFERRED`] one of `values` (size, compressed size, header offset) from an extra field.
pub fn widen<const N: usize>(mut values: [u64; N], extra: &[u8]) -> Result<[u64; N], ZipError> {
    let field = zip64_field(extra).ok_or(ZipError::BadZip64)?;
    // Some writers give all three values, and perhaps a disk number, whichever were deferred.
    let complete = matches!(field.len(), 24 | 28);
    let (mut words, rest) = field.as_chunks();
    for value in values.iter_mut().filter(|value| complete || **value == DEFERRED) {
        *value = u64::from_le_bytes(*words.split_off_first().ok_or(ZipError::BadZip64)?);
    }
    if complete || (words.is_empty() && rest.is_empty()) { Ok(values) } else { Err(ZipError::BadZip64) }
}

fn zip64_field(mut extra: &[u8]) -> Option<&[u8]> {
    loop {
        let header = Record::<4>::at(extra, 0, b"")?;
        let field;
        (field, extra) = extra[4..].split_at_checked(header.u16(2).into())?;
        if header.u16(0) == ZIP64_FIELD {
            return Some(field);
        }
    }
}
