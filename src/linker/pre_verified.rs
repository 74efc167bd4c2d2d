//! Dalvik's CLASS_ISPREVERIFIED, the rule that makes a hotfix on Android 4 throw.
//!
//! dexopt sees the boot classes and one dex, and flags each class that needs nothing else. At run
//! time a flagged class refuses any class that comes from another dex.

use super::{ClassId, History, Linker, Reference};
use crate::loader::LoaderId;
use crate::platform::DALVIK;

impl Linker<'_> {
    /// Whether Dalvik refuses to let `referrer` resolve `class`.
    #[inline]
    pub(super) fn breaks_pre_verification(&self, referrer: ClassId, class: ClassId) -> bool {
        if !self.api.has(DALVIK) || self.only_source.is_some() {
            return false;
        }
        let source_of = |class| self.loaders.source_of(class).map(|source| source.id);
        self.loaders.loader_of(class) != LoaderId::BOOT
            && source_of(class) != source_of(referrer)
            && self.is_pre_verified(referrer)
    }

    /// Whether dexopt would flag the class. One that its verifier rejects is not flagged either, but
    /// that class never runs.
    fn is_pre_verified(&self, class: ClassId) -> bool {
        let Some(cache) = self.dex_cache(class) else { return false };
        let index = self.loaders[cache.source].index_of(class) as usize;
        cache.tables.pre_verified.get_or_compute(index, || {
            let make = || {
                Box::new(Linker { only_source: Some(cache.source), ..Linker::empty(self.loaders, self.api) })
            };
            cache.tables.dexopt.get_or_init(make).resolves_everything(class)
        })
    }

    fn resolves_everything(&self, class: ClassId) -> bool {
        let (Some(cache), descriptor) = (self.dex_cache(class), self.loaders.element_descriptor(class))
        else {
            return false;
        };
        // A class that the boot class path has too is never flagged.
        if self.find_class(cache.loader, descriptor, &mut History::default()).result.ok() != Some(class) {
            return false;
        }
        self.methods(class).filter_map(|method| self.code(method)).all(|code| {
            let mut references =
                code.instructions().filter_map(|instruction| Reference::of(instruction, cache.dex));
            let mut caught = code.all_handlers().filter_map(|handler| handler.catch_type);
            references.all(|reference| cache.resolve(class, reference).result.is_ok())
                && caught.all(|index| cache.class(index).result.is_ok())
        })
    }
}
