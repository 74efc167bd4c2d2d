//! Little-endian reads that fail at the end of the data.

use super::ProfileError;
use crate::limits::native as limits;

const CUT_SHORT: ProfileError = ProfileError::Damaged("it ends too soon");

/// The unread rest of a profile or of one of its sections.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, size: impl Into<u64>) -> Result<Reader<'a>, ProfileError> {
        let size = usize::try_from(size.into()).map_err(|_| CUT_SHORT)?;
        self.0.split_off(..size).map(Reader).ok_or(CUT_SHORT)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], ProfileError> {
        self.take(N as u64)?.0.try_into().map_err(|_| CUT_SHORT)
    }

    pub fn u8(&mut self) -> Result<u8, ProfileError> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, ProfileError> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, ProfileError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn text(&mut self, length: u16) -> Result<String, ProfileError> {
        Ok(String::from_utf8_lossy(self.take(length)?.0).into_owned())
    }

    /// An index that is stored as its distance from the `last` one.
    pub fn next_index(&mut self, last: &mut u16) -> Result<u32, ProfileError> {
        *last = last.checked_add(self.u16()?).ok_or(ProfileError::Damaged("an index is out of range"))?;
        Ok(u32::from(*last))
    }

    /// Takes the rest for a zlib stream of `size` bytes.
    pub fn inflate(self, size: u32) -> Result<Vec<u8>, ProfileError> {
        if size as usize > limits::PROFILE_SIZE {
            return Err(ProfileError::TooLarge);
        }
        let mut data = vec![0; size as usize];
        match libdeflater::Decompressor::new().zlib_decompress(self.0, &mut data) {
            Ok(length) if length == data.len() => Ok(data),
            _ => Err(ProfileError::Damaged("its data does not inflate to the size that it gives")),
        }
    }
}
