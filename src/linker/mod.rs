//! Finds, defines and links classes, and resolves the references in their code.
//!
//! A [`Linker`] is shared between threads and remembers only successes, which do not depend on the
//! order of questions. What does depend on it, the classes that have failed and will now fail
//! differently, is a [`History`] that the caller owns: one for a whole emulated process, or a fresh
//! one for a question that stands alone.
//!
//! Every answer says at which API levels its outcome holds, given the same loaders; its messages may
//! be worded differently there.

mod access;
mod class;
mod define;
mod delegation;
mod dex_cache;
mod dispatch;
mod failure;
mod hidden_api;
mod hierarchy;
mod history;
mod jvm;
mod lazy_table;
mod link_checks;
mod link_errors;
mod lookup;
mod member;
mod member_search;
mod pre_verified;
mod record;
mod reference;
mod reference_errors;
mod resolve;
mod signature;
mod supertypes;
#[cfg(test)]
mod tests;
mod trail;

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;

pub use class::{Class, Definition};
pub use dex_cache::DexCache;
pub use failure::{Cause, Failure, LinkFault, Miss, ReferenceFault};
pub use history::History;
pub use lazy_table::LazyTable;
pub use member::{Field, Method};
pub use reference::{Reference, Target};
pub use resolve::Unresolved;
pub use signature::{MemberName, Signature};
pub use trail::{Event, Step};

use crate::java::{Descriptor, DescriptorBuf};
pub use crate::loader::ClassId;
use crate::loader::{ClassLoaders, LoaderId, SourceId};
use crate::platform::{Api, DALVIK, Levels};
use class::Generated;
use dex_cache::DexTables;
use lookup::Lookup;

/// An outcome, and the API levels at which it is known to be the same.
#[derive(Clone, Copy, Debug)]
pub struct Answer<T, E = Miss> {
    pub result: Result<T, E>,
    pub levels: Levels,
}

impl<T, E> Answer<T, E> {
    /// The outcome, after narrowing `levels` to where it holds.
    #[inline]
    pub fn within(self, levels: &mut Levels) -> Result<T, E> {
        *levels &= self.levels;
        self.result
    }

    /// Runs `question`, which narrows the levels that it is given.
    #[inline]
    fn of(question: impl FnOnce(&mut Levels) -> Result<T, E>) -> Self {
        let mut levels = Levels::ALL;
        Self { result: question(&mut levels), levels }
    }
}

/// ART's ClassLinker, for one set of loaders at one API level.
pub struct Linker<'a> {
    pub loaders: &'a ClassLoaders,
    api: Api,
    /// Whether the runtime can search each loader without calling Java.
    walkable: Box<[bool]>,
    /// How much of [`UNUSUAL_WORK`](crate::limits::classes::UNUSUAL_WORK) has been spent.
    unusual_work: AtomicUsize,
    /// By [`ClassId::index`].
    classes: LazyTable<Class<'a>>,
    generated: OnceLock<Generated<'a>>,
    /// By [`SourceId::index`](crate::loader::SourceId::index).
    dex_tables: Box<[OnceLock<DexTables<'a>>]>,
    /// What the loaders had in their class tables when their patches went in.
    preloaded: History<'a>,
    /// Set in the linker that stands for Dalvik's dexopt, which sees the boot classes and one dex.
    only_source: Option<SourceId>,
}

impl<'a> Linker<'a> {
    /// A linker for the release that the loaders were opened for.
    pub fn new(loaders: &'a ClassLoaders) -> Self {
        Self::at(loaders, loaders.device.api)
    }

    /// A linker for any release that would build the same loaders. Class ids carry over between
    /// such linkers, and each costs only what it is asked.
    pub fn at(loaders: &'a ClassLoaders, api: Api) -> Self {
        let mut linker = Self::empty(loaders, api);
        linker.preloaded = linker.preload();
        linker
    }

    fn empty(loaders: &'a ClassLoaders, api: Api) -> Self {
        Self {
            loaders,
            api,
            walkable: delegation::walkable_loaders(loaders, api),
            unusual_work: AtomicUsize::new(0),
            classes: LazyTable::new(loaders.id_count()),
            generated: OnceLock::new(),
            dex_tables: loaders.sources().iter().map(|_| OnceLock::new()).collect(),
            preloaded: History::default(),
            only_source: None,
        }
    }

    #[inline]
    pub fn api(&self) -> Api {
        self.api
    }

    /// The app's target SDK; without one, the device's level.
    pub fn target_sdk(&self) -> u32 {
        self.loaders.target_sdk.unwrap_or(self.api.level())
    }

    /// Whether the target SDK is one of `targets`, narrowing `levels` if it follows the device's.
    pub fn targets(&self, targets: Levels, levels: &mut Levels) -> bool {
        match self.loaders.target_sdk {
            Some(target_sdk) => targets.contains(target_sdk),
            None => levels.observe(self.api, targets),
        }
    }

    /// `loader.loadClass(name)`, for a binary name.
    pub fn load_class(
        &self,
        loader: LoaderId,
        name: &str,
        history: &mut History<'a>,
    ) -> Answer<ClassId, Failure> {
        self.lookup(history, |lookup| lookup.load_class_named(loader, name))
    }

    /// ART's FindClass: how the runtime itself gets a class, arrays and primitives included.
    pub fn find_class(
        &self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
        history: &mut History<'a>,
    ) -> Answer<ClassId, Failure> {
        self.lookup(history, |lookup| lookup.find_class(loader, descriptor))
    }

    /// [`Self::find_class`] on behalf of a class that names another, which turns a
    /// ClassNotFoundException into NoClassDefFoundError.
    pub fn resolve_class(
        &self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
        history: &mut History<'a>,
    ) -> Answer<ClassId, Failure> {
        self.lookup(history, |lookup| lookup.resolve_class(loader, descriptor))
    }

    /// [`Self::find_class`] for a caller that needs no exception.
    pub fn try_class(&self, loader: LoaderId, descriptor: Descriptor<'_>) -> Answer<ClassId> {
        let Answer { result, levels } = self.find_class(loader, descriptor, &mut History::default());
        Answer { result: result.map_err(|failure| failure.miss()), levels }
    }

    /// Links one particular definition, whether or not a lookup would end at it.
    pub fn define(&self, class: ClassId, history: &mut History<'a>) -> Answer<ClassId, Failure> {
        self.lookup(history, |lookup| lookup.define(class))
    }

    fn lookup<T>(
        &self,
        history: &mut History<'a>,
        question: impl FnOnce(&mut Lookup<'_, 'a>) -> Result<T, Failure>,
    ) -> Answer<T, Failure> {
        let mut lookup = Lookup::new(self, history);
        let result = question(&mut lookup);
        Answer { result, levels: lookup.levels & DALVIK.alike(self.api) }
    }

    /// A class that some linker on these loaders has returned. All arrays share one [`Class`], and
    /// so do the primitives; one that does not link at this level has neither parents nor members.
    #[inline]
    pub fn class(&self, class: ClassId) -> &Class<'a> {
        match self.classes.get(class.index()) {
            Some(linked) if !class.is_array() => linked,
            _ => self.unlisted_class(class),
        }
    }

    #[cold]
    fn unlisted_class(&self, class: ClassId) -> &Class<'a> {
        let generated = self.generated.get_or_init(|| Generated::new(self));
        if class.is_array() {
            return &generated.array;
        }
        if class.is_primitive() {
            return &generated.primitive;
        }
        let linked = self.define(class, &mut History::default()).result.ok();
        linked.and_then(|_| self.classes.get(class.index())).unwrap_or(&generated.erroneous)
    }

    /// Whether this release has the definition. The boot table lists every release's classes.
    pub fn is_present(&self, class: ClassId) -> bool {
        let source = self.loaders.source_of(class);
        source.is_none_or(|source| Lookup::new(self, &mut History::default()).is_present(source, class))
    }

    /// The descriptor of any class, linked or not.
    pub fn descriptor(&self, class: ClassId) -> DescriptorBuf {
        let element = self.loaders.element_descriptor(class).0;
        DescriptorBuf(std::iter::repeat_n(b'[', class.dimensions()).chain(element.iter().copied()).collect())
    }

    /// `Class.getName()`.
    pub fn binary_name(&self, class: ClassId) -> String {
        self.descriptor(class).get().binary_name()
    }

    /// ART's PrettyDescriptor: `com.Foo[]`.
    pub fn pretty_class(&self, class: ClassId) -> String {
        self.descriptor(class).get().pretty()
    }
}
