//! Where the dynamic linker looks for a library by name: bionic's `find_library_internal`.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::files::{FileId, file_id};
use super::system::{self, SystemLibrary};
use super::{Conditions, Library, base_name};
use crate::loader::{ClassLoader, FoundLibrary, NativePath, NativeSource};
use crate::platform::{PageSize, native as rules};

/// The libraries that one loader has in memory; before namespaces, those of all loaders.
#[derive(Default)]
pub(super) struct Namespace {
    pub name: String,
    pub by_name: HashMap<String, Arc<Library>>,
    pub files: HashSet<FileId>,
    /// Those linked with `-z global`, whose symbols every later one sees.
    pub global_group: Vec<Arc<Library>>,
}

/// A name, as the linker understands it.
pub(super) enum Located {
    File(FoundLibrary),
    System(SystemLibrary),
    /// A private system library, by its path.
    Inaccessible,
    /// A path in the app's data, which only the running app fills.
    Unknown,
    Nowhere,
}

/// The linker, working for one loader.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub on: Conditions,
    pub loader: &'a ClassLoader,
    pub namespace: &'a Namespace,
    /// The device's own, whatever the compatibility mode.
    pub page_size: PageSize,
}

impl Search<'_> {
    /// The name under which a loaded library satisfies later requests.
    pub fn known_name<'l>(&self, library: &'l Library) -> Option<&'l str> {
        let soname = library.elf.soname.as_deref().filter(|_| self.on.has(rules::SONAMES));
        soname.or((!self.on.enforces(rules::SONAMES)).then(|| library.file_name()))
    }

    /// A `DT_NEEDED` entry as it is looked for: old 32-bit apps are forgiven a directory in it.
    pub fn needed_name<'n>(&self, entry: &'n str) -> &'n str {
        if self.on.abi.is_64_bit() || self.on.enforces(rules::SONAMES) { entry } else { base_name(entry) }
    }

    /// Finds a library that is not yet among the app's loaded ones.
    pub fn locate(&self, name: &str, requester: Option<&Library>) -> Located {
        if name.contains('/') {
            return self.locate_path(name);
        }
        let in_process = system::preloaded(name, self.loader, self.on).map(Located::System);
        in_process
            .or_else(|| self.own_file(name, requester).map(Located::File))
            .or_else(|| system::reachable(name, self.loader, self.on).map(Located::System))
            .unwrap_or(Located::Nowhere)
    }

    /// The working directory of an app is `/`, so a relative path finds nothing.
    pub fn locate_path(&self, path: &str) -> Located {
        let name = base_name(path);
        if !system::is_on_device(path) {
            return if path.starts_with("/data/") { Located::Unknown } else { Located::Nowhere };
        }
        match (system::reachable(name, self.loader, self.on), system::platform_library(name, self.on.abi)) {
            (Some(library), _) => Located::System(library),
            (None, Some(library)) if self.on.has(library.present) => Located::Inaccessible,
            (None, Some(_)) => Located::Nowhere,
            (None, None) => Located::Unknown,
        }
    }

    /// The first file of that name that the linker can open, in `DT_RUNPATH` and then the search path.
    pub fn own_file(&self, name: &str, requester: Option<&Library>) -> Option<FoundLibrary> {
        let requester = requester.filter(|_| self.on.has(rules::RUNPATH));
        let runpath = requester.into_iter().flat_map(|library| {
            library.elf.runpath.iter().filter_map(|folder| self.beside(&library.file, folder)?.find(name))
        });
        let search_path = self.search_path().filter_map(|folder| folder.find(name));
        runpath.chain(search_path).find(|file| self.can_open(file))
    }

    /// The constructor's library path. What `addNativePath` appends is for `findLibrary` alone.
    pub fn search_path(&self) -> impl Iterator<Item = &NativePath> {
        self.loader
            .path_list
            .native_path
            .iter()
            .take_while(|folder| !matches!(folder.source, NativeSource::System))
    }

    pub fn can_open(&self, file: &FoundLibrary) -> bool {
        file.can_be_mapped(self.page_size)
    }

    pub fn is_loaded(&self, file: &FoundLibrary) -> bool {
        self.namespace.files.contains(&file_id(file))
    }

    /// The folder that a `DT_RUNPATH` entry names. Only one relative to `$ORIGIN` can be the app's.
    fn beside(&self, origin: &FoundLibrary, folder: &str) -> Option<NativePath> {
        let rest = folder.strip_prefix("$ORIGIN").or_else(|| folder.strip_prefix("${ORIGIN}"))?;
        let rest = rest.replace("${LIB}", self.on.lib()).replace("$LIB", self.on.lib());
        let from = |path: &str| normalize(&format!("{path}/..{rest}"));
        let source = match origin {
            FoundLibrary::File { host, .. } => {
                NativeSource::Directory(host.parent()?.join(rest.trim_start_matches('/')))
            }
            FoundLibrary::Entry { input, entry, extracted: false, .. } => NativeSource::Zip {
                input: input.clone(),
                folder: from(&String::from_utf8_lossy(entry.name())),
            },
            // The installer fills one directory, which is on the search path anyway.
            FoundLibrary::Entry { .. } => return None,
        };
        Some(NativePath { text: from(origin.path()), source })
    }
}

/// Removes `.`, and `..` with the part before it.
fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match (part, parts.last()) {
            ("" | ".", Some(_)) => {}
            ("..", Some(&last)) if !matches!(last, "" | "." | "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}
