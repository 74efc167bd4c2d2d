//! The end record, which says where the central directory is.

use super::ZipError;
use super::record::{DEFERRED, Record};

const SIGNATURE: &[u8] = b"PK\x05\x06";
const SIZE: usize = 22;
const LOCATOR_SIZE: usize = 20;
const ZIP64_SIZE: usize = 56;

/// An end record, with the zip64 one that it defers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct End {
    /// Where the end records start.
    pub offset: u64,
    pub directory_offset: u64,
    pub directory_size: u64,
    /// How many records to read, or `None` for as many as the directory holds.
    pub count: Option<u64>,
    /// What to add to the offsets of entries, in an archive that something was put in front of.
    pub shift: u64,
    /// How many bytes follow the comment; negative if the comment is cut short.
    pub trailing: i64,
    pub zip64: bool,
    pub spanned: bool,
}

impl End {
    /// The record that Android's native readers use: the last signature, with no second try.
    pub fn last(bytes: &[u8]) -> Result<Self, ZipError> {
        let end = Self::candidates(bytes).next().ok_or(ZipError::NoEndRecord)?;
        let widened = if end.defers() { end.widened(bytes) } else { Ok(end) };
        // A misplaced record is the likelier cause, and libziparchive reports it first.
        let explain = |error| if end.trailing == 0 { error } else { ZipError::MisplacedEndRecord };
        widened.and_then(Self::checked).map_err(explain)
    }

    /// Every place that looks like an end record, last first.
    pub fn candidates(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let start = bytes.len().saturating_sub(SIZE + usize::from(u16::MAX));
        memchr::memmem::rfind_iter(&bytes[start..], SIGNATURE)
            .filter_map(move |found| Self::at(bytes, (start + found) as u64))
    }

    fn at(bytes: &[u8], offset: u64) -> Option<Self> {
        let record = Record::<SIZE>::at(bytes, offset, SIGNATURE)?;
        Some(Self {
            offset,
            directory_offset: record.u32(16).into(),
            directory_size: record.u32(12).into(),
            count: Some(record.u16(10).into()),
            shift: 0,
            trailing: (bytes.len() as u64 - offset - SIZE as u64) as i64 - i64::from(record.u16(20)),
            zip64: false,
            spanned: record.u32(4) != 0 || record.u16(8) != record.u16(10),
        })
    }

    /// An entry count of 0xFFFF alone does not send libziparchive to the zip64 record.
    fn defers(&self) -> bool {
        self.directory_size == DEFERRED || self.directory_offset == DEFERRED
    }

    /// With the values of the zip64 end record.
    pub fn widened(self, bytes: &[u8]) -> Result<Self, ZipError> {
        let locator_offset = self.offset.checked_sub(LOCATOR_SIZE as u64).ok_or(ZipError::BadZip64)?;
        let locator = Record::<LOCATOR_SIZE>::at(bytes, locator_offset, b"PK\x06\x07");
        let offset = locator.ok_or(ZipError::BadZip64)?.u64(8);
        if offset.saturating_add(ZIP64_SIZE as u64) > locator_offset {
            return Err(ZipError::DirectoryOutOfBounds);
        }
        let record = Record::<ZIP64_SIZE>::at(bytes, offset, b"PK\x06\x06").ok_or(ZipError::BadZip64)?;
        let (count, directory_size, directory_offset) = (record.u64(32), record.u64(40), record.u64(48));
        Ok(Self { offset, directory_offset, directory_size, count: Some(count), zip64: true, ..self })
    }

    fn checked(self) -> Result<Self, ZipError> {
        if self.directory_offset.saturating_add(self.directory_size) > self.offset {
            return Err(ZipError::DirectoryOutOfBounds);
        }
        Ok(self)
    }
}
