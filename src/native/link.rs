//! Judges a dependency tree as the dynamic linker would: its edges, its files and their symbols.

use std::rc::Rc;

use foldhash::HashSet;

use super::defects::{self, Defect, Effect, Stage};
use super::order::{Order, Place, Step};
use super::outcome::unsatisfied;
use super::search::Search;
use super::symbols::Scope;
use super::{Edge, Failure, Library, LibraryLoad, Remark, SystemLibrary, Target, Tree, advice, base_name};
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
        if stage == Stage::Link {
            found.extend(self.symbols(node, label));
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

    fn symbols(&mut self, node: usize, label: &str) -> Option<Defect> {
        let scope = self.scope(node)?;
        if let Some(defect) = self.version_sources(node, label) {
            return Some(defect);
        }
        let imports = scope.resolve(self.library(node), self.search.on);
        self.load.doubts.extend(imports.doubt());
        imports.defect(label)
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
}
