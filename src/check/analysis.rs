//! What the rules share: everything that is worked out once for a pass.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::entries::{Entries, Resources};
use super::graph::{ClassCode, Fault, Hierarchy, Link, Scanner};
use super::guards::{Guards, Intrinsics};
use super::loading::Loading;
use super::program::{ClassNo, MethodNo, Program};
use crate::Error;
use crate::explain::Explainer;
use crate::java::names::package;
use crate::platform::Levels;

pub struct Analysis<'p, 'a> {
    pub program: &'p Program<'a>,
    pub loading: Loading,
    pub hierarchy: Hierarchy,
    pub resources: Resources,
    pub entries: Entries,
    pub guards: Guards<'a>,
    /// By class.
    pub code: Vec<ClassCode>,
    pub explainer: Explainer<'a>,
    /// In source names.
    packages: OnceLock<BTreeSet<String>>,
}

/// The part of an [`Analysis`] that says what leads to what.
pub struct Evidence {
    /// By class.
    pub code: Vec<ClassCode>,
    pub links: Vec<Link>,
    pub callbacks: Vec<(MethodNo, Levels)>,
    pub entries: Entries,
    pub resource_count: usize,
}

impl<'p, 'a> Analysis<'p, 'a> {
    pub fn new(program: &'p mut Program<'a>, loading: Loading) -> Result<Self, Error> {
        let (hierarchy, resources) =
            rayon::join(|| Hierarchy::new(program, &loading), || Resources::read(program));
        let (hierarchy, resources) = (hierarchy?, resources?);
        let (code, guards) = read_code((program, &loading, &resources), &hierarchy)?;
        drop(program.take_older_releases());
        let entries = Entries::new(program, &loading, &resources);
        let (explainer, packages) = Default::default();
        Ok(Self { program, loading, hierarchy, resources, entries, guards, code, explainer, packages })
    }

    pub fn into_evidence(self) -> Evidence {
        let Self { mut hierarchy, mut entries, resources, code, .. } = self;
        hierarchy.links.append(&mut entries.links);
        Evidence {
            code,
            links: hierarchy.links,
            callbacks: hierarchy.callbacks,
            entries,
            resource_count: resources.count,
        }
    }

    /// Every instruction that does not resolve, in the order of the code.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.code.iter().flat_map(|class| &class.faults)
    }

    /// Whether the program has any class in the package of this one.
    pub fn has_package(&self, class: &str) -> bool {
        self.packages().contains(package(class))
    }

    /// The package that most likely stands for the library of an absent class: the shortest, of two
    /// parts or more, under which the program has nothing.
    pub fn absent_package<'n>(&self, class: &'n str) -> &'n str {
        let is_absent = |outer: &&str| {
            let next = self.packages().range::<str, _>((Bound::Included(*outer), Bound::Unbounded)).next();
            !next.is_some_and(|next| next.starts_with(outer))
        };
        class
            .match_indices('.')
            .skip(1)
            .map(|(dot, _)| &class[..dot])
            .find(is_absent)
            .unwrap_or(package(class))
    }

    fn packages(&self) -> &BTreeSet<String> {
        self.packages.get_or_init(|| {
            let class_defs = self.program.units.iter().flat_map(|unit| unit.dex.class_defs());
            let in_dex: HashSet<_> = class_defs.map(|it| it.descriptor().package()).collect();
            let mappings = self.program.loaders().iter().filter_map(|loader| loader.spec.mapping.as_ref());
            let mapped = mappings.flat_map(|it| it.source_classes()).map(|name| package(name).to_owned());
            in_dex.into_iter().map(|name| name.to_str().replace('/', ".")).chain(mapped).collect()
        })
    }
}

/// The first scan shows which methods may have guards. The classes of those that do are scanned again.
fn read_code<'a>(
    context @ (program, loading, _): (&Program<'a>, &Loading, &Resources),
    hierarchy: &Hierarchy,
) -> Result<(Vec<ClassCode>, Guards<'a>), Error> {
    let intrinsics: Vec<_> = program.units.par_iter().map(|unit| Intrinsics::new(unit.dex)).collect();
    let mut code: Vec<ClassCode> = program.par_classes().map(|_| ClassCode::default()).collect();
    let scan = |code: &mut [ClassCode], guards: &Guards<'a>, is_wanted: &(dyn Fn(ClassNo) -> bool + Sync)| {
        let wanted = program.par_classes().zip(code).filter(|&(class, _)| is_wanted(class));
        let scanner = || Scanner::new(context, &intrinsics, guards);
        wanted.try_for_each_init(scanner, |scanner, (class, code)| scanner.scan(class).map(|it| *code = it))
    };
    scan(&mut code, &Guards::default(), &|_| true)?;
    let guards = Guards::new((program, loading, hierarchy), &intrinsics, &code);
    let guarded = guards.flows.iter().filter(|(_, flow)| flow.has_guards());
    let guarded: HashSet<_> = guarded.map(|(&method, _)| program.class_of(method)).collect();
    scan(&mut code, &guards, &|class| guarded.contains(&class))?;
    code.par_iter_mut().for_each(|class| class.clues = None);
    Ok((code, guards))
}
