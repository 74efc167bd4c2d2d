//! Which dex files a release would try to open, decided from headers alone.

use super::failure::Failure;
use super::format::Format;
use super::{Input, Kind, multidex};
use crate::Error;
use crate::archive::{Archive, Located, Span, ZipError};
use crate::dex::Header;
use crate::limits::input as limits;
use crate::platform::{self, Api, opening};

const ZIP_MAGIC: &[u8] = b"PK";
const MAGIC_SIZE: usize = 4;
const HIGHEST_EARLY_NUMBER: usize = 99;

/// Two releases with equal surveys try the same bytes, and stop for the same reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Survey {
    Refused(Failure),
    RawDex,
    /// `classes.dex` and its successors, in order.
    Archive {
        entries: Vec<Located>,
        stop: Stop,
    },
}

/// Why no further entry is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Lookup(ZipError),
    Dalvik,
    HighestNumber,
}

impl Survey {
    pub fn of(input: &Input, location: &str, api: Api) -> Self {
        Self::try_of(input, location, api).unwrap_or_else(Self::Refused)
    }

    /// ART goes by the content. Dalvik goes by the name, and reads anything else as a zip.
    fn try_of(input: &Input, location: &str, api: Api) -> Result<Self, Failure> {
        let bytes = &input.bytes;
        if bytes.starts_with(Header::MAGIC) {
            let as_zip = api.has(platform::DALVIK) && !location.ends_with(".dex");
            return if as_zip { Err(Failure::DalvikSuffix) } else { Ok(Self::RawDex) };
        }
        if bytes.len() < MAGIC_SIZE {
            return Err(Failure::NoMagic(Format::of(bytes)));
        }
        if !bytes.starts_with(ZIP_MAGIC) && !matches!(input.kind, Kind::Module) {
            return Err(Failure::UnknownMagic(match Format::of(bytes) {
                Format::Unknown if input.archive().is_some() => Format::PrefixedZip,
                format => format,
            }));
        }
        let archive = input.native_archive().map_err(Failure::Archive)?;
        archive.check(api).map_err(Failure::Archive)?;
        Ok(Self::of_archive(archive, api))
    }

    fn of_archive(archive: &Archive, api: Api) -> Self {
        let mut entries = Vec::new();
        let stop = loop {
            let Some(entry) = archive.get(multidex::entry_name(entries.len() + 1)) else {
                break Stop::Lookup(ZipError::NotFound);
            };
            match entries.len() {
                1 if api.has(platform::DALVIK) => break Stop::Dalvik,
                HIGHEST_EARLY_NUMBER if api.has(opening::AT_MOST_99_DEX_FILES) => break Stop::HighestNumber,
                // One too many, for `check_limits` to see.
                count if count > limits::DEX_FILES => break Stop::HighestNumber,
                _ => {}
            }
            match archive.locate(entry, api) {
                Ok(located) => entries.push(located),
                Err(error) => break Stop::Lookup(error),
            }
        };
        Self::Archive { entries, stop }
    }
}

/// Refuses, before anything is inflated, dex entries that are too many or too large.
pub fn check_limits(path: &str, archive: &Archive, spans: &[Span]) -> Result<(), Error> {
    if spans.len() > limits::DEX_FILES {
        return Err(too_many_dex_files(path));
    }
    let entries = (1..).map_while(|number| archive.get(multidex::entry_name(number)));
    entries.zip(spans).try_for_each(|(entry, &span)| archive.check_limits(entry, span))?;
    if spans.iter().map(|span| span.capacity()).sum::<u64>() > limits::DEX_BYTES {
        return Err(Error::Limit(format!("{path}: more than {} MiB of dex files", limits::DEX_BYTES >> 20)));
    }
    Ok(())
}

pub fn too_many_dex_files(path: &str) -> Error {
    Error::Limit(format!("{path}: more than {} dex files", limits::DEX_FILES))
}
