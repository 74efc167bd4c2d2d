//! The part of the loaders' class tables that depends on what was asked before.

use foldhash::HashMap;

use super::lookup::Lookup;
use super::{ClassId, Failure, Linker, Step};
use crate::java::Descriptor;
use crate::loader::LoaderId;

/// What one emulated process has been through. The default is a process that has just started.
#[derive(Default)]
pub struct History<'a> {
    table: HashMap<(LoaderId, Descriptor<'a>), Result<ClassId, Failure>>,
    /// Paths no longer change, so a class that loaded would be found again without being kept.
    /// It is kept only ahead of a patch, and for a trail.
    pub(super) keeps_loaded: bool,
    pub(super) trail: Option<Vec<Step>>,
}

impl<'a> History<'a> {
    /// From now on, records the trail of each lookup.
    pub fn start_tracing(&mut self) {
        (self.keeps_loaded, self.trail) = (true, Some(Vec::new()));
    }

    /// The steps since the last call.
    pub fn take_trail(&mut self) -> Vec<Step> {
        self.trail.as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[inline]
    pub(super) fn get(
        &self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
    ) -> Option<Result<ClassId, Failure>> {
        if self.table.is_empty() { None } else { self.table.get(&(loader, descriptor)).cloned() }
    }

    pub(super) fn record(
        &mut self,
        loader: LoaderId,
        descriptor: Descriptor<'a>,
        result: &Result<ClassId, Failure>,
    ) {
        let is_kept = match result {
            Ok(_) => self.keeps_loaded,
            Err(failure) => matches!(failure, Failure::Throws(..)),
        };
        if is_kept {
            self.table.entry((loader, descriptor)).or_insert_with(|| result.clone());
        }
    }
}

impl<'a> Linker<'a> {
    /// Loads each loader's `preloaded` classes, before its patch and those of later loaders.
    pub(super) fn preload(&self) -> History<'a> {
        let mut history = History { keeps_loaded: true, ..History::default() };
        for loader in self.loaders.declared() {
            for name in &loader.spec.preloaded {
                let mut lookup = Lookup::new(self, &mut history);
                lookup.unpatched_from = Some(loader.id);
                // A failure stays in the table, as on the device.
                let _ = lookup.load_class_named(loader.id, name);
            }
        }
        history
    }

    /// The class that `loader` had under this name before its patch went in.
    pub fn preloaded(&self, loader: LoaderId, descriptor: Descriptor<'_>) -> Option<ClassId> {
        self.preloaded.get(loader, descriptor)?.ok()
    }
}
