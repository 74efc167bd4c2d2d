//! The entries of a dex path or a native path, from the files and apps behind them.

use std::sync::Arc;

use crate::input::Input;
use crate::loader::{NativePath, NativeSource, PathEntry};
use crate::package::{InstalledApp, LibraryCode, SharedLibrary};
use crate::platform::Abi;

pub fn entries(inputs: &[Arc<Input>]) -> Vec<PathEntry> {
    inputs.iter().cloned().map(PathEntry::Input).collect()
}

/// The dex path of a library.
pub fn library_entries(library: &SharedLibrary) -> Vec<PathEntry> {
    let name = library.name.clone();
    match &library.code {
        LibraryCode::BootTable => vec![PathEntry::PlatformLibrary(name)],
        LibraryCode::Supplied(inputs) => entries(inputs),
        LibraryCode::Unknown => vec![PathEntry::UnknownLibrary { name, required: library.required }],
    }
}

/// The directory that an app's or a plugin's native libraries are copied to.
pub fn extracted_libraries(app: &Arc<InstalledApp>, abi: Abi) -> NativePath {
    NativePath { text: app.native_library_dir(abi), source: NativeSource::Extracted(app.clone()) }
}

/// `app.apk!/lib/arm64-v8a`
pub fn libraries_in_apk(input: &Arc<Input>, abi: Abi) -> NativePath {
    let folder = format!("lib/{abi}");
    let text = format!("{}!/{folder}", input.path());
    NativePath { text, source: NativeSource::Zip { input: input.clone(), folder } }
}
