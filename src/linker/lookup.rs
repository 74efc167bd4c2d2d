//! One question to the linker: `ClassLinker::FindClass`, and the state that its recursion shares.

use super::delegation::Search;
use super::{Cause, ClassId, Event, Failure, History, Linker, Step};
use crate::boot::table::{self, Tier};
use crate::boot::{self, StandIn};
use crate::java::{Descriptor, Mutf8, Throwable};
use crate::limits::classes::LOOKUP_STEPS;
use crate::loader::{ClassSource, LoaderId, SourceKind};
use crate::platform::{DALVIK, Levels, linking, loading};

/// Recursion this shallow fits any thread's stack, so the stack is not even measured.
const SAFE_DEPTH: usize = 48;
const STACK_RED_ZONE: usize = 128 << 10;
const STACK_GROWTH: usize = 2 << 20;

pub(super) struct Lookup<'l, 'a> {
    pub linker: &'l Linker<'a>,
    pub history: &'l mut History<'a>,
    /// Where everything seen so far would have been the same.
    pub levels: Levels,
    /// The classes that are waiting for their supertypes, outermost first.
    pub defining: Vec<ClassId>,
    /// While preloading: this loader and later ones have not been patched yet.
    pub unpatched_from: Option<LoaderId>,
    /// Java's search repeats the runtime's after a miss; the trail shows it once.
    pub is_muted: bool,
    depth: usize,
    steps: u32,
}

impl<'l, 'a> Lookup<'l, 'a> {
    pub fn new(linker: &'l Linker<'a>, history: &'l mut History<'a>) -> Self {
        let (levels, defining) = (Levels::ALL, Vec::new());
        Self { linker, history, levels, defining, unpatched_from: None, is_muted: false, depth: 0, steps: 0 }
    }

    pub fn has(&self, behaviour: Levels) -> bool {
        self.linker.api.has(behaviour)
    }

    /// Gives up on knowing other levels, for an outcome too rare to be worth tracking.
    pub fn only_this_level(&mut self) {
        self.levels &= Levels::only(self.linker.api);
    }

    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.history.trail.is_some() && !self.is_muted
    }

    #[inline]
    pub fn note(&mut self, event: impl FnOnce() -> Event) {
        if let Some(trail) = self.history.trail.as_mut().filter(|_| !self.is_muted) {
            trail.push(Step { depth: self.depth, event: event() });
        }
    }

    /// Runs one level deeper, within the limit on work and with stack to spare.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T, Failure>) -> Result<T, Failure> {
        self.steps += 1;
        if self.steps > LOOKUP_STEPS {
            return Err(Failure::Limit(format!("one lookup takes more than {LOOKUP_STEPS} steps")));
        }
        self.depth += 1;
        let result = match self.depth {
            ..SAFE_DEPTH => run(self),
            _ => stacker::maybe_grow(STACK_RED_ZONE, STACK_GROWTH, || run(self)),
        };
        self.depth -= 1;
        result
    }

    /// `ClassLinker::DoResolveType`.
    pub fn resolve_class(
        &mut self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
    ) -> Result<ClassId, Failure> {
        self.find_class(loader, descriptor).map_err(|failure| match failure {
            Failure::Throws(miss, cause) if miss.is(Throwable::CLASS_NOT_FOUND) => {
                let error = |message| Throwable::new(Throwable::NO_CLASS_DEF_FOUND, message);
                let error = if self.linker.loaders.is_jvm() {
                    error(descriptor.internal_name().unwrap_or(Mutf8(descriptor.0)).to_string())
                        .caused_by(miss)
                } else if self.has(DALVIK) {
                    error(descriptor.pretty())
                } else {
                    error(format!("Failed resolution of: {descriptor}")).caused_by(miss)
                };
                Failure::throws(error, cause)
            }
            other => other,
        })
    }

    /// `ClassLinker::FindClass`.
    pub fn find_class(&mut self, loader: LoaderId, descriptor: Descriptor<'_>) -> Result<ClassId, Failure> {
        let element = descriptor.element();
        let class = match ClassId::primitive(element) {
            Some(primitive) => primitive,
            None => self.find_named_class(loader, element)?,
        };
        class.array(descriptor.dimensions()).ok_or_else(|| {
            let error =
                Throwable::new(Throwable::NO_CLASS_DEF_FOUND, format!("Invalid descriptor: {descriptor}"));
            Failure::throws(error, Cause::Absent { class: descriptor.to_buf(), loader })
        })
    }

    fn find_named_class(&mut self, loader: LoaderId, descriptor: Descriptor<'_>) -> Result<ClassId, Failure> {
        if let Some(entry) = self.table_entry(loader, descriptor) {
            self.note(|| entry.as_ref().map_or(Event::FailedEarlier, |&class| Event::AlreadyLoaded(class)));
            return entry.map_err(|failure| self.earlier_failure(failure, descriptor));
        }
        let mut search = Search::new(descriptor);
        let walks = self.linker.walkable[loader.index()];
        let walked = if walks { self.walk(loader, None, &mut search)? } else { None };
        // A debuggable app is worth the slower search that names the path.
        let skips_java = self.has(loading::FAST_CLASS_NOT_FOUND) && !self.linker.loaders.is_debuggable;
        let class = match walked {
            Some(class) => class,
            None if walks && (skips_java || loader == LoaderId::BOOT) => {
                return Err(
                    search.miss(Throwable::new(Throwable::CLASS_NOT_FOUND, descriptor.binary_name()), loader)
                );
            }
            None => {
                self.muted_if(walks, |lookup| lookup.load_class_named(loader, &descriptor.binary_name()))?
            }
        };
        self.record_initiated(loader, descriptor, class)
    }

    /// Enters a class in the table of the loader that was asked for it. What is there already wins,
    /// even a failed definition that the search has just gone past.
    fn record_initiated(
        &mut self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
        class: ClassId,
    ) -> Result<ClassId, Failure> {
        if let Some(entry) = self.table_entry(loader, descriptor) {
            return entry.map_err(|failure| self.earlier_failure(failure, descriptor));
        }
        let returned = self.linker.class(class).descriptor;
        if returned != descriptor {
            let message = format!(
                "Initiating class loader of type {} returned class {} instead of {}.",
                self.linker.loaders[loader].kind().class_name(),
                returned.pretty(),
                descriptor.pretty(),
            );
            let error = Throwable::new(Throwable::NO_CLASS_DEF_FOUND, message);
            return Err(Failure::throws(error, Cause::OtherClass { returned: class }));
        }
        self.history.record(loader, returned, &Ok(class));
        Ok(class)
    }

    pub fn muted_if<T>(&mut self, mute: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_muted = self.is_muted;
        self.is_muted |= mute;
        let result = run(self);
        self.is_muted = was_muted;
        result
    }

    /// What the loader's class table holds under a name, as far as it is kept.
    #[inline]
    pub fn table_entry(
        &mut self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
    ) -> Option<Result<ClassId, Failure>> {
        let preloaded = self.linker.preloaded.get(loader, descriptor);
        if preloaded.is_some() {
            self.only_this_level();
        }
        preloaded.or_else(|| self.history.get(loader, descriptor))
    }

    /// `ThrowEarlierClassFailure`.
    pub fn earlier_failure(&self, failure: Failure, descriptor: Descriptor<'_>) -> Failure {
        match failure {
            Failure::Throws(stored, cause) if !self.has(linking::RETHROWS_STORED_ERROR) => {
                Failure::throws(Throwable::new(stored.class.clone(), descriptor.pretty()), cause)
            }
            stored => stored,
        }
    }

    /// Whether the process has this definition: the boot table lists every release's classes, and a
    /// patch is not there while classes are preloaded.
    pub fn is_present(&mut self, source: &ClassSource, class: ClassId) -> bool {
        let (api, index, loaders) = (self.linker.api, source.index_of(class), self.linker.loaders);
        let is_seen =
            source.loader == LoaderId::BOOT || self.linker.only_source.is_none_or(|only| only == source.id);
        let awaits_patch = self.unpatched_from.is_some_and(|first| source.loader >= first);
        if !is_seen || awaits_patch && loaders.element_of(source).is_patch {
            return false;
        }
        let levels = match &source.kind {
            SourceKind::Dex(_) => return true,
            SourceKind::BootTable if loaders.is_jvm() => {
                return matches!(boot::jvm_stand_in(source.descriptor(class)), StandIn::Table(_));
            }
            SourceKind::BootTable => table::on_boot_path(index),
            SourceKind::Library(_) => table::class(index).levels(),
            SourceKind::ClassFiles(files) => {
                files.class(index).map_or(Levels::ALL, |outline| outline.levels())
            }
        };
        // Which libraries an app gets is a matter of its loaders, which differ from level to level.
        if !matches!(source.kind, SourceKind::ClassFiles(_)) && matches!(table::tier(index), Tier::Library(_))
        {
            self.only_this_level();
        }
        self.levels.observe(api, levels)
    }
}
