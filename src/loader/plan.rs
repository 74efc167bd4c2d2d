//! What to construct: the loaders of one process, before any dex file is opened.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::LookupStep;
use crate::boot::BootClassPath;
use crate::input::{Cache, Input};
use crate::mapping::Mapping;
use crate::package::InstalledApp;
use crate::platform::{Abi, Device};

/// Names one loader of an app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoaderId(u32);

impl LoaderId {
    /// The BootClassLoader, where every delegation chain ends.
    pub const BOOT: LoaderId = LoaderId(0);

    /// The loader at `position` in [`Plan::loaders`].
    pub(crate) fn declared(position: usize) -> Self {
        Self(position as u32 + 1)
    }

    /// Counts from the boot loader, which is 0.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The loaders that one device would build.
pub struct Plan {
    pub device: Device,
    /// The ABI that the process runs as: the app's primary one, else the device's best.
    pub abi: Abi,
    /// `None` where nothing says, and the device's level stands in.
    pub target_sdk: Option<u32>,
    pub boot: BootClassPath,
    /// All but the boot loader, in any order. Parents and shared libraries form no cycle.
    pub loaders: Vec<LoaderSpec>,
    /// The loader that questions are put to.
    pub asked: LoaderId,
    pub cache: Option<Arc<Cache>>,
    pub warnings: Vec<String>,
}

/// A loader's class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LoaderKind {
    /// `BootClassLoader`, or a JVM's bootstrap loader.
    #[serde(skip_deserializing)]
    Boot,
    /// `PathClassLoader`.
    #[default]
    Path,
    /// `DexClassLoader`.
    Dex,
    /// `InMemoryDexClassLoader`.
    InMemory,
    /// `DelegateLastClassLoader`.
    DelegateLast,
    /// A desktop JVM's `URLClassLoader`.
    Jvm,
}

impl LoaderKind {
    /// The binary name of the loader's class.
    pub fn class_name(self) -> &'static str {
        match self {
            Self::Boot => "java.lang.BootClassLoader",
            Self::Path => "dalvik.system.PathClassLoader",
            Self::Dex => "dalvik.system.DexClassLoader",
            Self::InMemory => "dalvik.system.InMemoryDexClassLoader",
            Self::DelegateLast => "dalvik.system.DelegateLastClassLoader",
            Self::Jvm => "java.net.URLClassLoader",
        }
    }
}

/// The class's simple name.
impl fmt::Display for LoaderKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.class_name().rsplit('.').next().unwrap_or_default())
    }
}

/// One loader's constructor arguments, and what is done to it afterwards.
#[derive(Clone)]
pub struct LoaderSpec {
    pub name: String,
    pub kind: LoaderKind,
    pub parent: LoaderId,
    pub dex_path: Vec<PathEntry>,
    pub library_path: Vec<NativePath>,
    pub shared_libraries: Vec<LoaderId>,
    pub shared_libraries_after: Vec<LoaderId>,
    /// A custom `loadClass`, in place of the order that `kind` has.
    pub lookup: Option<Vec<LookupStep>>,
    /// The preset that `lookup` was expanded from.
    pub preset: Option<String>,
    /// Whether resources follow `lookup` too; else they follow `kind`.
    pub resources_follow_lookup: bool,
    pub optimized_directory: Option<String>,
    /// Whether the process could write the loader's files.
    pub writable: bool,
    pub add_dex_path: Vec<PathEntry>,
    pub add_native_path: Vec<NativePath>,
    /// Put in front of dexElements, after `preloaded` were loaded.
    pub patch: Vec<PathEntry>,
    /// Binary names, as the dex has them.
    pub preloaded: Vec<String>,
    pub mapping: Option<Arc<Mapping>>,
    /// The installed apps whose code it loads: one, or a test APK and then its target.
    pub apps: Vec<Arc<InstalledApp>>,
    /// The classes that the loader's framework instantiates.
    pub entry_points: Vec<EntryPoint>,
    pub assertions: Vec<Assertion>,
}

/// A class that a framework loads by name.
#[derive(Clone)]
pub struct EntryPoint {
    /// Its binary name, as the dex has it.
    pub class: String,
    /// What names it, such as `assets/xposed_init`.
    pub named_by: String,
}

/// A test that a framework makes: if the loader finds `class`, `defined_by` must have defined it.
#[derive(Clone)]
pub struct Assertion {
    pub class: String,
    pub defined_by: LoaderId,
    /// What the framework does otherwise.
    pub consequence: String,
}

impl LoaderSpec {
    /// A loader with no files, whose parent is the boot loader.
    pub fn new(name: impl Into<String>, kind: LoaderKind) -> Self {
        Self {
            name: name.into(),
            kind,
            parent: LoaderId::BOOT,
            dex_path: Vec::new(),
            library_path: Vec::new(),
            shared_libraries: Vec::new(),
            shared_libraries_after: Vec::new(),
            lookup: None,
            preset: None,
            resources_follow_lookup: false,
            optimized_directory: None,
            writable: false,
            add_dex_path: Vec::new(),
            add_native_path: Vec::new(),
            patch: Vec::new(),
            preloaded: Vec::new(),
            mapping: None,
            apps: Vec::new(),
            entry_points: Vec::new(),
            assertions: Vec::new(),
        }
    }

    /// The paths that Android opens by name, in the order in which it does.
    pub fn files(&self) -> impl Iterator<Item = &Arc<Input>> {
        let constructed = if self.kind == LoaderKind::InMemory { &[][..] } else { &self.dex_path };
        let entries = constructed.iter().chain(&self.add_dex_path).chain(&self.patch);
        entries.filter_map(PathEntry::input).filter(|input| input.directory().is_none())
    }
}

/// One entry of a dex path. Paths that do not exist have been dropped.
#[derive(Clone)]
pub enum PathEntry {
    Input(Arc<Input>),
    /// A `uses-library` whose classes the boot table lists, by name.
    PlatformLibrary(String),
    /// A `uses-library` whose jar only the device has. `required` ones are known to be there.
    UnknownLibrary {
        name: String,
        required: bool,
    },
}

impl PathEntry {
    /// The file or directory, unless it is a library of the device.
    pub fn input(&self) -> Option<&Arc<Input>> {
        match self {
            Self::Input(input) => Some(input),
            _ => None,
        }
    }
}

/// One entry of a library search path.
#[derive(Clone)]
pub struct NativePath {
    /// As `nativeLibraryDirectories` prints it.
    pub text: String,
    pub source: NativeSource,
}

/// Where the libraries of a [`NativePath`] are read from.
#[derive(Clone)]
pub enum NativeSource {
    Directory(PathBuf),
    /// `app.apk!/lib/arm64-v8a`: only stored entries are found.
    Zip {
        input: Arc<Input>,
        folder: String,
    },
    /// An installed app's `nativeLibraryDir`, which holds what the installer copied out of its APKs.
    Extracted(Arc<InstalledApp>),
    /// One of the device's own directories.
    System,
    /// It does not exist.
    Absent,
}
