//! What the rules share: everything that is worked out once for a pass.

use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::entries::{Entries, Resources};
use super::graph::{ClassCode, Fault, Hierarchy, Scanner};
use super::guards::{Guards, Intrinsics};
use super::loading::Loading;
use super::program::{ClassNo, Program};
use crate::Error;
use crate::explain::Explainer;
use crate::java::names::package;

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
    packages: OnceLock<HashSet<String>>,
}

impl<'p, 'a> Analysis<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Result<Self, Error> {
        let (loading, resources) = rayon::join(|| Loading::new(program), || Resources::read(program));
        let (loading, resources) = (loading?, resources?);
        let hierarchy = Hierarchy::new(program, &loading);
        let intrinsics: Vec<_> = program.units.par_iter().map(|unit| Intrinsics::new(unit.dex)).collect();
        let scan = |classes: &[ClassNo], guards: &Guards<'a>| -> Result<Vec<ClassCode>, Error> {
            let scanner = || Scanner::new((program, &loading, &resources), &intrinsics, guards);
            classes.par_iter().map_init(scanner, |scanner, &class| scanner.scan(class)).collect()
        };
        // The first scan shows which methods may have guards. Their classes are then scanned again.
        let mut code = scan(&program.par_classes().collect::<Vec<_>>(), &Guards::default())?;
        let guards = Guards::new((program, &loading, &hierarchy), &intrinsics, &code);
        let guarded = guards.flows.iter().filter(|(_, flow)| flow.has_guards());
        let mut guarded: Vec<_> = guarded.map(|(&method, _)| program.class_of(method)).collect();
        guarded.dedup();
        for (class, scanned) in guarded.iter().zip(scan(&guarded, &guards)?) {
            code[class.index()] = scanned;
        }
        let entries = Entries::new(program, &loading, &resources);
        Ok(Self {
            program,
            loading,
            hierarchy,
            resources,
            entries,
            guards,
            code,
            explainer: Explainer::default(),
            packages: OnceLock::new(),
        })
    }

    /// Every instruction that does not resolve, in the order of the code.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.code.iter().flat_map(|class| &class.faults)
    }

    /// Whether the program has any class in the package of this one.
    pub fn has_package(&self, class: &str) -> bool {
        let packages = self.packages.get_or_init(|| {
            let units = self.program.units.iter();
            let in_dex: HashSet<_> =
                units.flat_map(|unit| unit.dex.class_defs()).map(|it| it.descriptor().package()).collect();
            let mappings = self.program.loaders().iter().filter_map(|loader| loader.spec.mapping.as_ref());
            let mapped =
                mappings.flat_map(|mapping| mapping.source_classes()).map(|name| package(name).to_owned());
            in_dex.into_iter().map(|name| name.to_str().replace('/', ".")).chain(mapped).collect()
        });
        packages.contains(package(class))
    }
}
