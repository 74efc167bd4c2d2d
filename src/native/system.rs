//! The device's own libraries: which exist, which an app may use, and what they cannot export.

use super::Conditions;
use crate::loader::{ClassLoader, LoaderKind};
use crate::manifest::LibraryKind;
use crate::platform::Abi;
use crate::platform::native::{self as rules, PLATFORM_LIBRARIES, PlatformLibrary};

/// How the names begin of the libraries that chip makers commonly make public.
const VENDOR_PREFIXES: [&str; 9] = [
    "libOpenCL",
    "libGLES_mali",
    "libPVROCL",
    "libadsprpc",
    "libcdsprpc",
    "libsdsprpc",
    "libedgetpu_",
    "libneuronusdk_",
    "libapuware",
];

/// Directories that belong to the device.
const PARTITIONS: [&str; 6] = ["/system/", "/system_ext/", "/vendor/", "/odm/", "/product/", "/apex/"];

/// What libsigchain puts in every app process's global group.
const GLOBAL_SYMBOLS: [&[u8]; 6] =
    [b"sigaction", b"sigaction64", b"signal", b"bsd_signal", b"sigprocmask", b"sigprocmask64"];

/// A library that the device supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemLibrary {
    Public,
    /// Not for apps, but this release or this app's target SDK lets it through.
    Private,
    /// A vendor's, which the manifest requires: the app is installed only where it exists.
    Required,
    /// A vendor's, which some devices have.
    Optional,
}

pub(super) fn platform_library(file_name: &str, abi: Abi) -> Option<&'static PlatformLibrary> {
    let name = rules::library_name(file_name)?;
    let fits = abi == Abi::Arm64V8a || !name.contains("aarch64");
    PLATFORM_LIBRARIES.iter().find(|library| library.name == name && fits)
}

pub(super) fn is_vendor_name(file_name: &str) -> bool {
    VENDOR_PREFIXES.iter().any(|prefix| file_name.starts_with(prefix))
}

pub(super) fn is_on_device(path: &str) -> bool {
    PARTITIONS.iter().any(|partition| path.starts_with(partition))
}

/// The library of that name that the device lets `loader` have.
pub(super) fn reachable(file_name: &str, loader: &ClassLoader, on: Conditions) -> Option<SystemLibrary> {
    let Some(library) = platform_library(file_name, on.abi) else {
        return vendor_library(file_name, loader, on);
    };
    let is_unconfined = loader.kind() == LoaderKind::Boot || !on.has(rules::NAMESPACES);
    let is_exempt = on.has(library.exempt) && !on.enforces(rules::NAMESPACES);
    match on.has(library.public) {
        true => Some(SystemLibrary::Public),
        false => (on.has(library.present) && (is_unconfined || is_exempt)).then_some(SystemLibrary::Private),
    }
}

/// The same, if it is in the process already and so beats any file of the app's with its name.
pub(super) fn preloaded(file_name: &str, loader: &ClassLoader, on: Conditions) -> Option<SystemLibrary> {
    platform_library(file_name, on.abi).filter(|library| library.is_preloaded)?;
    reachable(file_name, loader, on)
        .filter(|&found| found == SystemLibrary::Public || !on.has(rules::NAMESPACES))
}

fn vendor_library(file_name: &str, loader: &ClassLoader, on: Conditions) -> Option<SystemLibrary> {
    let manifests = loader.spec.apps.iter().flat_map(|app| &app.apks).map(|apk| &apk.manifest);
    let mut declared = manifests.flat_map(|manifest| &manifest.libraries);
    let rule = rules::VENDOR_LIBRARIES_ARE_DECLARED;
    match declared.find(|library| library.kind == LibraryKind::Native && library.name == file_name) {
        Some(library) if library.required && on.has(rule) => Some(SystemLibrary::Required),
        Some(_) => Some(SystemLibrary::Optional),
        None => {
            let needs_declaring = on.enforces(rule) && !loader.spec.apps.is_empty();
            (is_vendor_name(file_name) && !needs_declaring).then_some(SystemLibrary::Optional)
        }
    }
}

/// Whether every process has `symbol` in reach of every library.
pub(super) fn is_global(symbol: &[u8]) -> bool {
    GLOBAL_SYMBOLS.contains(&symbol)
}

/// Whether `symbol` is of the NDK's C++ library, whose namespace exists to differ from the platform's.
pub(super) fn is_ndk_cxx(symbol: &[u8]) -> bool {
    symbol.starts_with(b"_Z") && memchr::memmem::find(symbol, b"St6__ndk1").is_some()
}

impl SystemLibrary {
    /// The exports of system libraries are not known, so only what none can have is ruled out.
    pub(super) fn may_export(self, symbol: &[u8]) -> bool {
        matches!(self, Self::Required | Self::Optional) || !is_ndk_cxx(symbol)
    }
}
