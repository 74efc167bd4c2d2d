//! `DexPathList.Element`.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::input::Input;

/// One entry of a loader's dexElements.
pub struct Element {
    pub kind: ElementKind,
    /// The file as the user named it; for a library, its place on a device.
    pub path: String,
    /// What resources are read from.
    pub input: Option<Arc<Input>>,
    /// Whether it was put in front after the loader was constructed.
    pub is_patch: bool,
    /// Its part of [`ClassLoaders::sources`](super::ClassLoaders::sources).
    pub(super) sources: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ElementKind {
    Directory,
    Zip,
    Dex,
    /// A `.dex` file on Dalvik, which prints an object's address for its name.
    DalvikDex,
    InMemory,
    /// The boot table, in place of the boot class path's jars.
    BootTable,
    /// A `uses-library` whose classes the boot table lists.
    PlatformLibrary,
    /// A required `uses-library` whose classes only the device knows.
    UnknownLibrary(String),
}

/// `Element.toString()`. An address that only a running process has prints as `<address>`.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = file_path(&self.path);
        match self.kind {
            ElementKind::Directory => write!(f, "directory \"{file}\""),
            ElementKind::Dex => write!(f, "dex file \"{file}\""),
            ElementKind::DalvikDex => f.write_str("dex file \"dalvik.system.DexFile@<address>\""),
            ElementKind::InMemory => f.write_str("dex file \"InMemoryDexFile[cookie=[<address>]]\""),
            _ => write!(f, "zip file \"{file}\""),
        }
    }
}

/// A path as `java.io.File` prints it: without doubled or trailing slashes.
pub(super) fn file_path(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    root.to_owned() + &path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}
