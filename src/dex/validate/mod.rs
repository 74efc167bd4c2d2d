//! ART's structural acceptance test for a dex file.

use std::fmt;

use super::{DexFile, Header};
use crate::platform::{Api, Levels, dex_format};

/// Why Android rejects a file. It prints as ART's own detail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(String);

impl Fault {
    /// Whether this is one of dexload's limits, not Android's verdict.
    pub fn is_limit(&self) -> bool {
        false
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What a release makes of a file.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub result: Result<(), Fault>,
    /// Where the same verdict is known to hold.
    pub levels: Levels,
}

/// The releases that open a file of this version.
pub fn version_levels(header: &Header) -> Levels {
    header.version().map_or(Levels::NONE, dex_format::opening)
}

/// Whether `api` opens a file of this version.
pub fn check_version(header: &Header, api: Api) -> bool {
    api.has(version_levels(header))
}

/// Checks the size.
pub fn validate(dex: &DexFile, api: Api) -> Verdict {
    let (size, expected) = (dex.bytes().len(), dex.header().file_size as usize);
    let fault = || Fault(format!("Bad file size ({size}, expected {expected})"));
    Verdict { result: (size >= expected).then_some(()).ok_or_else(fault), levels: Levels::only(api) }
}
