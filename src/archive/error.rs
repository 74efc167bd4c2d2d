//! Why a zip reader refuses an archive or an entry.

use crate::platform::{Api, opening};

/// A fault in an archive. It displays as the cause; [`Self::android_text`] is the little that Android says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ZipError {
    #[error("it has no zip end record, so it was probably cut short")]
    NoEndRecord,
    #[error("its zip end record and comment do not end where the file does")]
    MisplacedEndRecord,
    #[error("it uses zip64, which this release cannot read")]
    Zip64,
    #[error("its zip64 record is missing or damaged")]
    BadZip64,
    #[error("it claims to span several disks")]
    Spanned,
    #[error("its central directory lies outside the file")]
    DirectoryOutOfBounds,
    #[error("it has no entries")]
    Empty,
    #[error("its central directory is damaged, or is not where the end record says")]
    BadDirectory,
    #[error("two entries have the same name")]
    DuplicateName,
    #[error("an entry's name is cut short, holds NUL or is not UTF-8")]
    BadName,
    #[error("an entry is marked as encrypted")]
    Encrypted,
    #[error("other bytes come before its first entry")]
    Prefixed,
    #[error("there is no such entry")]
    NotFound,
    #[error("its local header is missing or damaged")]
    BadLocalHeader,
    #[error("its data runs into the central directory")]
    DataOutOfBounds,
    #[error("its local header disagrees with the central directory")]
    HeaderMismatch,
    #[error("its data descriptor disagrees with the central directory")]
    DescriptorMismatch,
    #[error("its compression method is {0}, neither stored nor deflate")]
    UnknownMethod(u16),
    #[error("its compressed data is damaged")]
    BadDeflate,
    #[error("its compressed data ends long before its headers say")]
    Padded,
    #[error("it is smaller than its headers say")]
    Smaller,
    #[error("it is larger than its headers say")]
    Larger,
}

impl ZipError {
    /// The first of `faults` that applies.
    pub(super) fn first<const N: usize>(faults: [(bool, Self); N]) -> Result<(), Self> {
        faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// libziparchive's `ErrorCodeString`.
    pub fn android_text(self, api: Api) -> &'static str {
        match self {
            Self::NoEndRecord
            | Self::MisplacedEndRecord
            | Self::BadZip64
            | Self::Spanned
            | Self::BadDirectory
            | Self::Encrypted
            | Self::Prefixed => "Invalid file",
            Self::Zip64 | Self::DirectoryOutOfBounds | Self::BadLocalHeader | Self::DataOutOfBounds => {
                "Invalid offset"
            }
            Self::Empty => "Empty archive",
            Self::DuplicateName => "Duplicate entries in archive",
            Self::BadName => "Invalid entry name",
            Self::NotFound => "Entry not found",
            Self::HeaderMismatch | Self::DescriptorMismatch | Self::Padded | Self::Smaller => {
                "Inconsistent information"
            }
            // Extraction returns -1, which happens to be the code for this.
            Self::UnknownMethod(_) => "Iteration ended",
            Self::BadDeflate => "Zlib error",
            Self::Larger if api.has(opening::INFLATES_IN_PLACE) => "Zlib error",
            Self::Larger if api.has(opening::CAPITAL_IO_ERROR) => "I/O Error",
            Self::Larger => "I/O error",
        }
    }
}
