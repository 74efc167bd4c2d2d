//! An installed app: its manifest, its APKs, and what the installer decides about them.
//!
//! A [`Package`] is what was shipped, for every device. An [`InstalledApp`] is what one device makes of it.

mod aab;
mod apk;
mod apk_set;
mod installed;
mod libraries;
mod native;
mod shipped;
mod splits;

pub use apk::Apk;
pub use installed::{InstalledApp, Refusal};
pub use libraries::{DeviceLibraries, LibraryCode, SharedLibrary, libraries_in_jar};
pub use native::{NativeEntry, process_abis};
pub use shipped::Package;
