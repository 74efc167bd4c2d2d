//! An entry's local header, which its data follows.

use super::record::{self, Record};
use super::{Archive, Entry, Span, ZipError};

const SIZE: usize = 30;

/// A dex entry that the runtime has looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Located {
    pub span: Span,
    /// Why extraction will fail whatever the data is. Unlike a failed lookup, that is no gap.
    pub refusal: Option<ZipError>,
}

pub struct LocalHeader<'a> {
    pub flags: u16,
    pub crc32: u32,
    /// Uncompressed, then compressed.
    pub sizes: [u64; 2],
    pub name: &'a [u8],
    pub extra: &'a [u8],
    pub data_offset: u64,
}

impl<'a> LocalHeader<'a> {
    pub const SIGNATURE: &'static [u8] = b"PK\x03\x04";

    pub fn of(archive: &'a Archive, entry: &Entry) -> Result<Self, ZipError> {
        let bytes = &archive.bytes[..];
        let name_offset = entry.header_offset.saturating_add(SIZE as u64);
        let record = Record::<SIZE>::at(bytes, entry.header_offset, Self::SIGNATURE)
            .filter(|_| name_offset < archive.directory.end.directory_offset)
            .ok_or(ZipError::BadLocalHeader)?;
        let (name_length, extra_length) = (u64::from(record.u16(26)), u64::from(record.u16(28)));
        Ok(Self {
            flags: record.u16(6),
            crc32: record.u32(14),
            sizes: [record.u32(22).into(), record.u32(18).into()],
            name: record::slice(bytes, name_offset, name_length).unwrap_or_default(),
            extra: record::slice(bytes, name_offset + name_length, extra_length).unwrap_or_default(),
            data_offset: name_offset + name_length + extra_length,
        })
    }

    /// The data must end before the directory. A stored entry's two sizes need not agree, but both must fit.
    pub fn check_bounds(&self, archive: &Archive, entry: &Entry) -> Result<(), ZipError> {
        let length = entry.compressed_size.max(if entry.is_stored() { entry.size() } else { 0 });
        if self.data_offset.saturating_add(length) > archive.directory.end.directory_offset {
            return Err(ZipError::DataOutOfBounds);
        }
        Ok(())
    }
}
