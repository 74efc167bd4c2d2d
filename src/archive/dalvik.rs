//! What Dalvik's zip reader, `libdex/ZipArchive.cpp`, accepts.
//!
//! Unlike libziparchive it lets trailing bytes and duplicate names pass, never compares a local
//! header with the directory, and inflates whatever is not stored.

use super::record::ENCRYPTED;
use super::{Archive, Entry, LocalHeader, Located, Span, ZipError};

/// `mapCentralDirectory` and `parseZipArchive`.
pub fn check(archive: &Archive) -> Result<(), ZipError> {
    let (end, odd) = (&archive.directory.end, &archive.directory.oddities);
    ZipError::first([
        (!archive.starts_with_local_header(), ZipError::Prefixed),
        (end.zip64 || odd.zip64_offset, ZipError::Zip64),
        (archive.directory.entries.is_empty(), ZipError::Empty),
        (end.spanned, ZipError::Spanned),
        (end.trailing < 0, ZipError::MisplacedEndRecord),
        (odd.stray_offset || end.shift != 0, ZipError::BadDirectory),
        (odd.encrypted, ZipError::Encrypted),
        (odd.nul_in_name, ZipError::BadName),
    ])
}

/// `dexZipGetEntryInfo`.
pub fn locate(archive: &Archive, entry: &Entry) -> Result<Located, ZipError> {
    let header = LocalHeader::of(archive, entry)?;
    ZipError::first([
        (entry.zip64.is_some(), ZipError::Zip64),
        (header.flags & ENCRYPTED != 0, ZipError::Encrypted),
    ])?;
    header.check_bounds(archive, entry)?;
    Ok(Located { span: Span::of(entry, header.data_offset, !entry.is_stored()), refusal: None })
}
