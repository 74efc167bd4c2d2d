//! Whether a library's imports are defined anywhere in its reach.

use std::rc::Rc;
use std::sync::Arc;

use super::defects::Defect;
use super::{Conditions, Library, Remark, SystemLibrary, Target, Tree, system};
use crate::elf::Import;
use crate::platform::native as rules;

/// Where a library's imports are looked for.
pub(super) struct Scope<'a> {
    libraries: Vec<&'a Library>,
    system: Vec<SystemLibrary>,
}

impl<'a> Scope<'a> {
    /// The `global` libraries, the `nodes`, and the system libraries that `requesters` need.
    ///
    /// `None` if one that belongs in it is absent or unreadable, and might have any symbol.
    pub fn new(
        tree: &'a Tree,
        global: &'a [Arc<Library>],
        nodes: impl Iterator<Item = usize>,
        requesters: impl Iterator<Item = usize>,
    ) -> Option<Rc<Self>> {
        let mut libraries: Vec<&Library> = global.iter().map(|library| &**library).collect();
        for node in nodes.map(|node| &tree.nodes[node]) {
            libraries.push(node.is_readable.then_some(&node.library)?);
        }
        let mut system = Vec::new();
        for edge in requesters.flat_map(|node| &tree.nodes[node].needed) {
            match edge.target {
                Target::System(library) if !system.contains(&library) => system.push(library),
                Target::System(_) | Target::Node(_) => {}
                Target::Inaccessible | Target::Unknown | Target::Missing => return None,
            }
        }
        Some(Rc::new(Self { libraries, system }))
    }

    pub fn resolve<'s>(&'s self, importer: &'s Library, on: Conditions) -> Unresolved<'s> {
        let is_defined = |import: &&Import| {
            let symbol = import.symbol(on.has(rules::SYMBOL_VERSIONS));
            system::is_global(&import.name)
                || self.libraries.iter().any(|library| library.elf.exports(&symbol))
        };
        let (left_to_system, missing) = (importer.elf.imports.iter())
            .filter(|import| !is_defined(import))
            .partition(|import| self.system.iter().any(|system| system.may_export(&import.name)));
        Unresolved { scope: self, importer, left_to_system, missing }
    }
}

/// The imports of one library that none of the app's defines.
pub(super) struct Unresolved<'a> {
    scope: &'a Scope<'a>,
    importer: &'a Library,
    /// Those that a system library in the scope may export.
    left_to_system: Vec<&'a Import>,
    missing: Vec<&'a Import>,
}

impl Unresolved<'_> {
    /// `label` is what the linker calls the importer.
    pub fn defect(&self, label: &str) -> Option<Defect> {
        let (first, others) = self.missing.split_first()?;
        let name = String::from_utf8_lossy(&first.name);
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        let fix = if system::is_ndk_cxx(&first.name) {
            "ship the libc++_shared.so of the newest NDK that any of the libraries was built with, \
             and link against it"
        } else {
            "link it against the library that defines the symbol; -Wl,--no-undefined finds this at build time"
        };
        Some(Defect::refused(
            format!("cannot locate symbol \"{name}\" referenced by \"{label}\"..."),
            format!("it imports {name}{others}, which no library in its scope defines"),
            fix,
        ))
    }

    /// A symbol's version tells where the build found it. If that is the app's, the system hardly has it.
    pub fn doubt(&self) -> Option<Remark> {
        let sources = &self.importer.elf.version_sources;
        let is_own =
            |source| self.scope.libraries.iter().any(|other| other.elf.soname.as_ref() == Some(source));
        let own: Vec<bool> = sources.iter().map(is_own).collect();
        let (import, source) = (self.left_to_system.iter())
            .find_map(|import| Some((import, import.source.filter(|&source| own[source])?)))?;
        let (name, source) = (String::from_utf8_lossy(&import.name), &sources[source]);
        let text = format!(
            "it was linked against a {source} that had {name}, which the packaged one lacks; \
             the load fails unless a system library has that symbol"
        );
        Some(Remark::new(self.importer.file_name(), text))
    }
}
