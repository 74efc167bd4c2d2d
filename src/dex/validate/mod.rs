//! ART's structural acceptance test for a dex file, its DexFileVerifier.
//!
//! The phases are ART's: the [`header`], the [`map`], each section by itself ([`layout`]), then the
//! references between sections ([`links`]). Within a phase, the sections of a large file are checked in
//! parallel and their results read in ART's order, so the fault reported does not depend on threads.
//!
//! Every release is served by one set of checks, worded as in Android 11 to 14. A rule that only some
//! releases have is asked about only once it is broken ([`File::has`]), so an ordinary file is known to
//! pass on all of them after one run.

mod annotations;
mod block;
mod class_data;
mod class_defs;
mod code;
mod debug_info;
mod fault;
mod flags;
mod header;
mod hiddenapi;
mod ids;
mod layout;
mod links;
mod map;
mod names;
mod reader;
mod strings;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use self::fault::Checked;
pub use self::fault::Fault;
pub use self::names::is_valid_descriptor;
use self::reader::Reader;
use super::{DexFile, Header};
use crate::platform::{Api, Levels, dex_format};

/// A smaller file is checked sooner than threads can be woken.
const PARALLEL_FROM: usize = 512 << 10;

/// The version that brought default methods, and made errors of several warnings.
const STRICT_VERSION: u32 = 37;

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

/// Checks the size, the Adler-32 and the whole structure of a file whose version `api` opens.
pub fn validate(dex: &DexFile, api: Api) -> Verdict {
    let file = File::new(dex, api);
    let result = file.check();
    // Another release might stop at an earlier fault, or word this one differently.
    let levels = if result.is_ok() { *file.alike() } else { Levels::only(api) };
    Verdict { result, levels }
}

/// The file under test, and the release that tests it.
struct File<'a> {
    dex: &'a DexFile,
    header: &'a Header,
    /// What offsets may point into: the file or its container, without trailing bytes.
    bytes: &'a [u8],
    /// Where data items must lie. It may pass the end of the file.
    data: Range<usize>,
    /// Whether the version is at least [`STRICT_VERSION`].
    strict: bool,
    api: Api,
    /// The levels that agree with `api` on every rule asked about so far.
    alike: Mutex<Levels>,
}

impl<'a> File<'a> {
    fn new(dex: &'a DexFile, api: Api) -> Self {
        let header = dex.header();
        let size = if header.is_container() { header.container_size } else { header.file_size };
        let bytes = dex.bytes().get(..size as usize).unwrap_or(dex.bytes());
        let data = if header.is_container() {
            dex.header_offset()..bytes.len()
        } else {
            let start = header.data.offset as usize;
            start..start.saturating_add(header.data.size as usize)
        };
        let strict = header.version() >= Some(STRICT_VERSION);
        Self { dex, header, bytes, data, strict, api, alike: Mutex::new(version_levels(header)) }
    }

    fn check(&self) -> Checked {
        header::check_size(self)?;
        let (checksum, layout) = self.join(
            || header::check_checksum(self),
            || header::check_fields(self).and_then(|()| layout::check(self, &map::read(self)?)),
        );
        checksum?;
        links::check(self, &layout?)
    }

    /// Whether the release has a behaviour on which the verdict now depends.
    #[cold]
    fn has(&self, behaviour: Levels) -> bool {
        self.alike().observe(self.api, behaviour)
    }

    /// The result of a check that only the releases in `rule` make.
    fn under(&self, rule: Levels, result: Checked) -> Checked {
        result.or_else(|fault| if self.has(rule) { Err(fault) } else { Ok(()) })
    }

    fn alike(&self) -> std::sync::MutexGuard<'_, Levels> {
        self.alike.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    #[inline(always)]
    fn reader(&self, at: usize) -> Reader<'a> {
        Reader { bytes: self.bytes, at }
    }

    fn is_large(&self) -> bool {
        self.header.file_size as usize >= PARALLEL_FROM
    }

    fn join<A: Send, B: Send>(&self, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
        if self.is_large() { rayon::join(a, b) } else { (a(), b()) }
    }

    /// Runs independent tasks, and gives their results in order.
    fn each<T: Send, R: Send>(&self, tasks: Vec<T>, run: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
        if self.is_large() {
            tasks.into_par_iter().with_max_len(1).map(run).collect()
        } else {
            tasks.into_iter().map(run).collect()
        }
    }
}
