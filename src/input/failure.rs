//! Why a file yields no dex file, and the IOException that each release makes of that.

use bytes::Bytes;

use super::format::Format;
use crate::Error;
use crate::archive::ZipError;
use crate::dex::Header;
use crate::dex::validate::Fault;
use crate::platform::{self, Abi, Api, opening};

/// Why the runtime does not get as far as a dex file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The file is shorter than a magic number.
    NoMagic(Format),
    UnknownMagic(Format),
    /// A raw dex file whose name does not end in `.dex`.
    DalvikSuffix,
    Archive(ZipError),
    /// The next `classesN.dex` is absent, or as good as absent.
    Lookup(ZipError),
}

/// Why the runtime refuses one dex file.
#[derive(Clone, Debug)]
pub enum DexFault {
    Empty,
    Extraction(ZipError),
    /// These bytes are too few for a header, or have another magic.
    NoHeader(Bytes),
    Version(Header),
    /// By the structural verifier. `available` counts from the header to the end of the bytes.
    Rejected {
        header: Header,
        available: usize,
        fault: Fault,
    },
}

/// Who is opening what: everything that a message depends on but the fault.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub location: &'a str,
    pub api: Api,
    pub abi: Abi,
}

impl Failure {
    /// The IOException's message.
    pub fn message(self, attempt: Attempt<'_>) -> String {
        let Attempt { location, api, .. } = attempt;
        let names_subject = api.has(opening::ZIP_ERRORS_NAME_SUBJECT);
        let reason = match self {
            Self::NoMagic(_) if api.has(opening::UNIFIED_LOADER) => "Failed to find magic".to_owned(),
            Self::NoMagic(_) => format!("Failed to find magic in '{location}'"),
            Self::UnknownMagic(_) | Self::DalvikSuffix if api.has(opening::UNIFIED_LOADER) => {
                "Expected valid zip or dex file".to_owned()
            }
            Self::UnknownMagic(_) | Self::DalvikSuffix => {
                format!("Expected valid zip or dex file: '{location}'")
            }
            Self::Archive(error) if names_subject => {
                format!("Failed to open '{location}' from fd: {}", error.android_text(api))
            }
            Self::Lookup(error) if names_subject => {
                format!("Failed to find entry 'classes.dex': {}", error.android_text(api))
            }
            Self::Lookup(error) if api.has(opening::BARE_REASON) => format!(
                "Zip archive '{location}' doesn't contain classes.dex (error msg: {})",
                error.android_text(api)
            ),
            Self::Archive(error) | Self::Lookup(error) => error.android_text(api).to_owned(),
        };
        attempt.message(reason, false)
    }
}

impl DexFault {
    /// Fails if there is no answer to give, because dexload gave up or the runtime would die.
    pub fn check_answerable(&self, path: &str) -> Result<(), Error> {
        match self {
            Self::Rejected { fault, .. } if fault.is_limit() => Err(Error::Limit(format!("{path}: {fault}"))),
            Self::Rejected { fault, .. } if fault.is_abort() => Err(Error::invalid(path, fault)),
            _ => Ok(()),
        }
    }

    /// The IOException's message, where this is the first dex file of an archive or a raw one.
    pub fn message(&self, attempt: Attempt<'_>, in_archive: bool) -> String {
        // An entry's checksum is in the directory, but a raw file must be opened to find its own.
        let has_checksum = in_archive || matches!(self, Self::Rejected { .. });
        attempt.message(self.reason(attempt.location, attempt.api), has_checksum)
    }

    /// What `DexFileLoader` says.
    pub fn reason(&self, location: &str, api: Api) -> String {
        let from_memory =
            |reason: &str| format!("Failed to open dex file '{location}' from memory: {reason}");
        let unrecognized = |what: &str, bytes: &[u8]| {
            let reason = format!("Unrecognized {what} number in {location}:{}", spelled(bytes));
            if api.has(opening::WRAPS_HEADER_ERRORS) { from_memory(&reason) } else { reason }
        };
        match self {
            Self::Empty => format!("Dex file '{location}' has zero length"),
            Self::Extraction(error) => {
                format!("Failed to extract 'classes.dex' from '{location}': {}", error.android_text(api))
            }
            Self::NoHeader(_) if api.has(opening::UNIFIED_LOADER) => {
                format!("Failed to open dex file '{location}': Invalid or truncated dex file '{location}'")
            }
            Self::NoHeader(_) if api.has(opening::INVALID_OR_TRUNCATED) => {
                from_memory("Invalid or truncated dex file")
            }
            Self::NoHeader(start) => unrecognized("magic", &start[..start.len().min(Header::MAGIC.len())]),
            Self::Version(header) => unrecognized("version", &header.magic[Header::MAGIC.len()..]),
            Self::Rejected { header, available, fault } => match early_objection(header, *available, api) {
                Some(objection) => format!("Unable to open '{location}' : {objection}"),
                None => fault.message(location),
            },
        }
    }
}

impl Attempt<'_> {
    /// `OpenDexFilesFromOat`.
    fn message(self, reason: String, has_checksum: bool) -> String {
        let Self { location, api, abi } = self;
        if api.has(platform::DALVIK) {
            "unable to open DEX file".to_owned()
        } else if api.has(opening::NO_ORIGINAL_DEX_FILES) && !has_checksum {
            let isa = if api.has(opening::NAMES_INSTRUCTION_SET) { &format!("({}) ", abi.isa()) } else { "" };
            format!("No original dex files found for dex location {isa}{location}")
        } else if api.has(opening::BARE_REASON) {
            reason
        } else if api.has(opening::NO_REASON) {
            format!("Failed to open dex files from {location}")
        } else {
            format!("Failed to open dex files from {location} because: {reason}")
        }
    }
}

/// What `DexFile::Init` notices before the verifier, which would refuse the file too.
fn early_objection(header: &Header, available: usize, api: Api) -> Option<String> {
    let expected = if header.is_container() { Header::CONTAINER_SIZE } else { Header::SIZE };
    if api.has(opening::EARLY_HEADER_SIZE_CHECK) && header.header_size as usize != expected {
        return Some(format!("Header size is {} but {expected} was expected", header.header_size));
    }
    (api.has(opening::UNIFIED_LOADER) && available < header.file_size as usize)
        .then(|| format!("File size is {available} but the header expects {}", header.file_size))
}

/// Each byte after a space. The message is a C string, so a NUL ends it.
fn spelled(bytes: &[u8]) -> String {
    bytes.iter().flat_map(|&byte| [' ', char::from(byte)]).take_while(|&letter| letter != '\0').collect()
}
