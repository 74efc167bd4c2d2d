//! Extracted, validated dex files, kept between runs.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// A directory in which dexload keeps the dex files that it has extracted and validated.
pub struct Cache {
    directory: PathBuf,
    warnings: Mutex<Vec<String>>,
}

impl Cache {
    /// The directory is made when there is something to keep.
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, warnings: Mutex::default() }
    }

    /// What could not be kept since the last call. No answer depends on it.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
