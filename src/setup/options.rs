//! What the user can say about a run, besides naming the app.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::platform::{Abi, Api, PageSize};

/// How to set an app up. The default is the app as a current phone would install it.
///
/// A field that takes several paths also takes them joined, as in a dex path.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The release to emulate; else the one in `loaders.toml`, else the newest.
    pub api: Option<Api>,
    /// The device's ABIs, best first.
    pub abis: Option<Vec<Abi>>,
    /// The device's page size.
    pub page_size: Option<PageSize>,
    /// The boot class path; none means the embedded table.
    pub boot: Vec<PathBuf>,
    /// The name of the loader that is asked.
    pub from: Option<String>,
    /// Files to put in front of the asked loader's dexElements.
    pub patch: Vec<PathBuf>,
    /// An R8 or ProGuard mapping.
    pub mapping: Option<PathBuf>,
    /// An instrumentation APK, with its splits if it has any.
    pub test: Option<OsString>,
    /// The feature splits that are installed: all for `None`, and none for an empty list or `none`.
    pub splits: Option<Vec<String>>,
    /// The dex path of each `uses-library` that only a device has, by the library's name.
    pub libraries: Vec<(String, PathBuf)>,
    /// Drops a path that does not exist, as Android does, instead of failing.
    pub allow_missing: bool,
    /// Where extracted and verified dex files are kept between runs.
    pub cache_dir: Option<PathBuf>,
}
