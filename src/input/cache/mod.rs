//! Extracted, validated dex files, kept between runs as dexopt keeps them on a device.
//!
//! An entry is named by a hash of dexload's version and of the packed dex files, so it cannot be stale,
//! only absent or damaged. It is a data file and an index. A link file leads from an input's
//! [`Identity`](super::identity::Identity) to that name, which spares later runs the hashing.

mod entry;
mod eviction;
mod shelf;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{io, mem};

pub use entry::CacheEntry;
use shelf::Shelf;

/// Another version may judge a dex file differently, or write another format.
const VERSION: &str = concat!("dexload ", env!("CARGO_PKG_VERSION"), "+", env!("DEXLOAD_OPENING_CODE"));

/// A directory in which dexload keeps the dex files that it has extracted and validated.
pub struct Cache {
    shelf: Shelf,
    version: &'static str,
    warnings: Mutex<Vec<String>>,
}

impl Cache {
    /// The directory is made when there is something to keep.
    pub fn new(directory: PathBuf) -> Self {
        Self { shelf: Shelf::new(directory), version: VERSION, warnings: Mutex::default() }
    }

    /// Why something could not be kept, since the last call. No answer depends on it.
    pub fn take_warnings(&self) -> Vec<String> {
        mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// One warning is enough: whatever stopped one write will stop the next.
    fn warn_if_failed(&self, written: io::Result<()>) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Err(error), true) = (written, warnings.is_empty()) {
            let directory = self.shelf.directory.display();
            warnings.push(format!("cannot write to the cache directory {directory}: {}", error.kind()));
        }
    }
}
