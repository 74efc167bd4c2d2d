//! Judges a dependency tree as the dynamic linker would: its edges, its files and their symbols.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;

use super::defects::{self, Defect, Effect, Stage};
use super::order::{Order, Place, Step};
use super::outcome::unsatisfied;
use super::search::Search;
use super::{
    Edge, Failure, Library, LibraryLoad, Remark, SystemLibrary, Target, Tree, advice, base_name, system,
};
use crate::elf::Import;
use crate::limits::native as limits;
use crate::loader::ClassLoaders;
use crate::platform::{DALVIK, native as rules};

/// Adds what is wrong with `tree` to `load`.
pub(super) fn judge(tree: &Tree, search: Search<'_>, loaders: &ClassLoaders, load: &mut LibraryLoad) {
    let Order { steps, reached_by } = Order::of(tree, search.on);
    let nodes = 0..tree.nodes.len();
    let group_scope = Scope::new(tree, &search.namespace.global_group, nodes.clone(), nodes);
    let mut judge = Judge { tree, search, loaders, reached_by, group_scope, load };
    for step in steps {
        match step {
            _ if judge.load.failures.len() >= limits::FAILURES_PER_LOAD => break,
            Step::Find(Some((node, _))) | Step::Judge(node, _) if tree.nodes[node].was_loaded => {}
            Step::Find(place) => judge.edge(place),
            Step::Cycle(place) => judge.cycle(place),
            Step::Judge(node, stage) => judge.file(node, stage),
        }
    }
}

struct Judge<'a> {
    tree: &'a Tree,
    search: Search<'a>,
    loaders: &'a ClassLoaders,
    reached_by: Vec<Place>,
    group_scope: Option<Rc<Scope<'a>>>,
    load: &'a mut LibraryLoad,
}

/// Where a library's imports are looked for.
struct Scope<'a> {
    libraries: Vec<&'a Library>,
    system: Vec<SystemLibrary>,
}

impl<'a> Scope<'a> {
    /// The `global` libraries, the `nodes`, and the system libraries that `requesters` need.
    ///
    /// `None` if one that belongs in it is absent or unreadable, and might have any symbol.
    fn new(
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
}

impl<'a> Judge<'a> {
    fn library(&self, node: usize) -> &'a Library {
        &self.tree.nodes[node].library
    }

    /// What the linker's texts call a library. Old releases kept the name that was asked for.
    fn label(&self, node: usize, stage: Stage) -> &'a str {
        let (on, asked) = (self.search.on, &self.tree.edge(self.reached_by[node]).name);
        match stage {
            _ if on.has(rules::SONAMES) => self.library(node).path(),
            Stage::Prelink | Stage::Link if !on.abi.is_64_bit() => base_name(asked),
            _ => asked,
        }
    }

    fn fail(&mut self, place: Place, library: &str, defect: Defect) {
        let Defect { effect, kind, reason, fix } = defect;
        match effect {
            Effect::Refused(message) => {
                let error = unsatisfied(format!("dlopen failed: {}", self.nest(place, message)));
                let needed_by = place.map(|(node, _)| self.library(node).file_name().to_owned());
                self.load.failures.push(Failure {
                    kind,
                    library: library.to_owned(),
                    needed_by,
                    error,
                    reason,
                    fix,
                });
            }
            Effect::Tolerated(rule) => {
                let level = rule.start();
                let text = format!(
                    "{reason}, which is refused where device and target SDK are {level} or later; {fix}"
                );
                self.load.warnings.push(Remark::new(library, text));
            }
            Effect::Unnoticed => {
                let text =
                    format!("{reason}; this linker does not notice, and the app is likely to crash; {fix}");
                self.load.doubts.push(Remark::new(library, text));
            }
        }
    }

    /// A depth-first linker wraps an error once for each library on the way to it.
    fn nest(&self, place: Place, message: String) -> String {
        let first = place.filter(|_| !self.search.on.has(rules::BREADTH_FIRST));
        let edges = std::iter::successors(first, |&(node, _)| self.reached_by[node]);
        let mut parts = vec![message];
        parts.extend(edges.map(|edge| {
            let (name, requester) = (&self.tree.edge(Some(edge)).name, self.label(edge.0, Stage::Link));
            format!("could not load library \"{name}\" needed by \"{requester}\"; caused by ")
        }));
        parts.into_iter().rev().collect()
    }

    fn edge(&mut self, place: Place) {
        let (edge, on) = (self.tree.edge(place), self.search.on);
        let (name, file_name) = (edge.name.as_str(), base_name(&edge.name));
        let requester = place.map(|(node, _)| self.library(node));
        let namespace = &self.search.namespace.name;
        let message = match (edge.target, requester) {
            (Target::Node(_), _) => return,
            (Target::System(library), _) => return self.system_library(file_name, library, requester),
            (Target::Unknown, _) => {
                return self
                    .load
                    .doubts
                    .push(Remark::new(file_name, format!("only the device knows what {name} is")));
            }
            (Target::Missing, Some(requester)) if on.has(rules::MISS_NAMES_REQUESTER) => {
                format!(
                    "library \"{name}\" not found: needed by {} in namespace {namespace}",
                    requester.path()
                )
            }
            (Target::Missing, _) => format!("library \"{name}\" not found"),
            (Target::Inaccessible, _) => {
                let java =
                    format!("{}/{}/libnativeloader.so", on.choose(&rules::NATIVE_LOADER_HOMES), on.lib());
                let caller = requester.map_or(&*java, Library::path);
                format!(
                    "library \"{name}\" needed or dlopened by \"{caller}\" \
                     is not accessible for the namespace \"{namespace}\""
                )
            }
        };
        if self.load.failures.iter().all(|failure| failure.library != file_name) {
            let wanted = if requester.is_some() { name } else { file_name };
            let (kind, (reason, fix)) =
                advice::missing(wanted, requester.is_some(), self.search, self.loaders);
            self.fail(place, file_name, Defect { kind, ..Defect::refused(message, reason, fix) });
        }
    }

    fn system_library(&mut self, name: &str, library: SystemLibrary, requester: Option<&Library>) {
        let level = rules::NAMESPACES.start();
        let (remarks, text) = match (library, self.search.own_file(name, requester)) {
            (_, Some(own)) => {
                let text =
                    format!("the system's is loaded already, so {} is not used; rename it", own.path());
                (&mut self.load.warnings, text)
            }
            (SystemLibrary::Private, _) => {
                let text = format!(
                    "it is private to the system, and refused where device and target SDK are {level} or later"
                );
                (&mut self.load.warnings, text)
            }
            (SystemLibrary::Optional, _) => {
                (&mut self.load.doubts, "it is a vendor's library, which only some devices have".to_owned())
            }
            (SystemLibrary::Public | SystemLibrary::Required, _) => return,
        };
        let remark = Remark::new(name, text);
        if remarks.len() < limits::FAILURES_PER_LOAD && !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    fn cycle(&mut self, place: Place) {
        let Target::Node(node) = self.tree.edge(place).target else { return };
        let prefix = if self.search.on.has(DALVIK) { "OOPS: " } else { "" };
        let message = format!("{prefix}recursive link to \"{}\"", self.label(node, Stage::Link));
        let reason =
            format!("it needs itself through DT_NEEDED, which works from API {}", rules::LOCAL_GROUP.start());
        let defect = Defect::refused(message, reason, "merge the libraries of the cycle, or break it");
        self.fail(place, self.library(node).file_name(), defect);
    }

    fn file(&mut self, node: usize, stage: Stage) {
        let (library, label) = (self.library(node), self.label(node, stage));
        let mut found = defects::find(&library.elf, label, stage, self.search.on);
        if stage == Stage::Link
            && let Some(scope) = self.scope(node)
        {
            found.extend(self.version_sources(node, label).or_else(|| self.symbols(library, label, &scope)));
        }
        for defect in found {
            // Damage to one header shows in several checks.
            let is_repeat =
                |known: &Failure| known.library == library.file_name() && known.reason == defect.reason;
            if !self.load.failures.iter().any(is_repeat) {
                self.fail(self.reached_by[node], library.file_name(), defect);
            }
        }
    }

    /// The whole tree and the global group; before there were groups, a library and what it names itself.
    fn scope(&self, node: usize) -> Option<Rc<Scope<'a>>> {
        if self.search.on.has(rules::LOCAL_GROUP) {
            return self.group_scope.clone();
        }
        Scope::new(self.tree, &[], [node].into_iter().chain(self.children(node)), node..=node)
    }

    fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        self.tree.nodes[node].needed.iter().filter_map(|edge| match edge.target {
            Target::Node(child) => Some(child),
            _ => None,
        })
    }

    fn version_sources(&self, node: usize, label: &str) -> Option<Defect> {
        let soname = |edge: &'a Edge| match edge.target {
            Target::Node(child) => self.search.known_name(self.library(child)),
            _ => Some(base_name(&edge.name)),
        };
        let sonames: HashSet<&str> = self.tree.nodes[node].needed.iter().filter_map(soname).collect();
        let mut sources = self.library(node).elf.version_sources.iter().enumerate();
        let lost = sources.find(|(_, source)| !sonames.contains(source.as_str()));
        let (index, source) = lost.filter(|_| self.search.on.has(rules::SYMBOL_VERSIONS))?;
        Some(Defect::refused(
            format!("cannot find \"{source}\" from verneed[{index}] in DT_NEEDED list for \"{label}\""),
            format!("it wants symbol versions from {source}, and none of its dependencies has that SONAME"),
            "link it again; renaming a library or its DT_NEEDED entry afterwards is not enough",
        ))
    }

    fn symbols(&mut self, library: &Library, label: &str, scope: &Scope<'_>) -> Option<Defect> {
        let versioned = self.search.on.has(rules::SYMBOL_VERSIONS);
        let is_defined = |import: &&Import| {
            let symbol = import.symbol(versioned);
            system::is_global(&import.name)
                || scope.libraries.iter().any(|library| library.elf.exports(&symbol))
        };
        let (possible, missing): (Vec<_>, Vec<_>) = (library.elf.imports.iter())
            .filter(|import| !is_defined(import))
            .partition(|import| scope.system.iter().any(|system| system.may_export(&import.name)));
        self.doubt_imports(library, &possible, scope);
        let symbol = &missing.first()?.name;
        let name = String::from_utf8_lossy(symbol);
        let others =
            if missing.len() > 1 { format!(" and {} more", missing.len() - 1) } else { String::new() };
        let fix = if system::is_ndk_cxx(symbol) {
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
    fn doubt_imports(&mut self, library: &Library, left_to_system: &[&Import], scope: &Scope<'_>) {
        let sources = &library.elf.version_sources;
        let is_own = |source| scope.libraries.iter().any(|other| other.elf.soname.as_ref() == Some(source));
        let own: Vec<bool> = sources.iter().map(is_own).collect();
        let lost = left_to_system
            .iter()
            .find_map(|import| Some((import, import.source.filter(|&source| own[source])?)));
        if let Some((import, source)) = lost {
            let (name, source) = (String::from_utf8_lossy(&import.name), &sources[source]);
            let text = format!(
                "it was linked against a {source} that had {name}, which the packaged one lacks; \
                 the load fails unless a system library has that symbol"
            );
            self.load.doubts.push(Remark::new(library.file_name(), text));
        }
    }
}
