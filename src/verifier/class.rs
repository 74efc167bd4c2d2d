//! Verifying a class, after its supertypes (`ClassLinker::VerifyClass`).

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::Progress;
use super::method::MethodVerifier;
use super::types::{Known, Roots, Types};
use super::{MethodFailure, Reason, Rejection, SoftFailures};
use crate::Error;
use crate::dex::ClassDef;
use crate::limits::verifier::{METHOD_STEPS, STEPS_PER_DEX_BYTE};
use crate::linker::{DexCache, LazyTable, Linker};
use crate::loader::{ClassId, LoaderId};
use crate::platform::{Levels, verifying};

/// The count is shared between threads, so it is not touched for every method.
const STEPS_BETWEEN_TALLIES: u64 = 1 << 20;

/// What the verifier makes of a class.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// `None` if the class is accepted.
    pub rejection: Option<Arc<Rejection>>,
    /// Those of its own methods.
    pub soft_failures: SoftFailures,
    /// Where the same loaders are known to give the same verdict, though perhaps in other words.
    pub levels: Levels,
}

impl Verdict {
    const TRUSTED: Self = Self { rejection: None, soft_failures: SoftFailures::empty(), levels: Levels::ALL };

    fn reject(&mut self, class: ClassId, reason: Reason) {
        self.rejection = Some(Arc::new(Rejection { class, reason }));
    }
}

/// Verifies the classes of one linker, each once. It is shared between threads.
pub struct ClassVerifier<'l, 'a> {
    pub linker: &'l Linker<'a>,
    roots: Roots,
    /// By [`ClassId::index`].
    verdicts: LazyTable<Verdict>,
    /// By [`SourceId::index`](crate::loader::SourceId::index).
    known: Box<[OnceLock<Known>]>,
    steps: AtomicU64,
    most_steps: u64,
}

impl<'l, 'a> ClassVerifier<'l, 'a> {
    pub fn new(linker: &'l Linker<'a>) -> Self {
        let dex_files = linker.loaders.sources().iter().filter_map(|source| source.dex());
        let dex_bytes: u64 = dex_files.map(|dex| u64::from(dex.header().file_size)).sum();
        Self {
            linker,
            roots: Roots::new(linker),
            verdicts: LazyTable::new(linker.loaders.id_count()),
            known: linker.loaders.sources().iter().map(|_| OnceLock::new()).collect(),
            steps: AtomicU64::new(0),
            most_steps: METHOD_STEPS + STEPS_PER_DEX_BYTE * dex_bytes,
        }
    }

    /// The verdict on a class that has linked. The platform's classes, and any without dex code, are accepted.
    pub fn verify(&self, class: ClassId) -> Result<Verdict, Error> {
        let mut verdict = Verdict::TRUSTED;
        let mut waiting = SmallVec::<[_; 8]>::new();
        for class in self.linker.superclasses(class) {
            let Some(code) = self.code_of(class) else { break };
            if let Some(known) = self.verdicts.get(class.index()) {
                verdict = known.clone();
                break;
            }
            waiting.push((class, code));
        }
        for (class, (cache, class_def)) in waiting.into_iter().rev() {
            verdict = self.verify_supertypes(class, verdict)?;
            if verdict.rejection.is_none() {
                self.verify_own(class, cache, class_def, &mut verdict, &mut Progress::new(Levels::NONE))?;
            }
            self.verdicts.set(class.index(), verdict.clone());
        }
        Ok(verdict)
    }

    /// The verdict on a class's own code, whatever becomes of its supertypes. It is not remembered,
    /// but `progress` spares the next release the methods whose acceptance already covers it.
    pub fn verify_alone(&self, class: ClassId, progress: &mut Progress) -> Result<Verdict, Error> {
        let mut verdict = Verdict { levels: self.linker.class(class).levels, ..Verdict::TRUSTED };
        if let Some((cache, class_def)) = self.code_of(class) {
            self.verify_own(class, cache, class_def, &mut verdict, progress)?;
        }
        Ok(verdict)
    }

    fn code_of(&self, class: ClassId) -> Option<(DexCache<'l, 'a>, ClassDef<'a>)> {
        let cache = self.linker.dex_cache(class).filter(|cache| cache.loader != LoaderId::BOOT)?;
        Some((cache, self.linker.class(class).class_def()?))
    }

    /// The verdict on `id` as far as its supertypes decide it, given the one on its superclass.
    fn verify_supertypes(&self, id: ClassId, mut above: Verdict) -> Result<Verdict, Error> {
        let (linker, class) = (self.linker, self.linker.class(id));
        let mut verdict = Verdict { levels: class.levels & above.levels, ..Verdict::TRUSTED };
        // The superclass's interfaces come first in the list, and have been dealt with.
        let inherited = class.superclass.map_or(0, |superclass| linker.class(superclass).interfaces.len());
        for &interface in class.interfaces.iter().skip(inherited).filter(|_| !class.is_interface()) {
            if above.rejection.is_none()
                && self.code_of(interface).is_some()
                && linker.has_default_methods(interface)
            {
                above = self.verify(interface)?;
                verdict.levels &= above.levels;
                let counts =
                    |_: &_| verdict.levels.observe(linker.api(), verifying::DEFAULT_INTERFACES_ARE_VERIFIED);
                above.rejection = above.rejection.filter(counts);
            }
        }
        if let Some(rejection) = above.rejection {
            verdict.reject(id, Reason::Supertype(rejection));
        }
        Ok(verdict)
    }

    fn verify_own(
        &self,
        class: ClassId,
        cache: DexCache<'l, 'a>,
        class_def: ClassDef<'a>,
        verdict: &mut Verdict,
        progress: &mut Progress,
    ) -> Result<(), Error> {
        let known = self.known[cache.source.index()].get_or_init(|| Known::new(cache.dex));
        let mut verifier = MethodVerifier::new(Types::new(cache, known, class, self.roots), class_def);
        let flags = class_def.flags();
        if flags.is_abstract()
            && flags.is_final()
            && verifier.types.device_has(verifying::ABSTRACT_FINAL_CLASS_IS_REJECTED)
        {
            verdict.reject(class, Reason::AbstractAndFinal);
        } else if let failures = self.verify_methods(&mut verifier, progress)?
            && !failures.is_empty()
        {
            verdict.reject(class, Reason::Methods(failures));
        }
        verdict.levels &= verifier.types.levels;
        verdict.soft_failures = verifier.soft_failures;
        match verifier.types.past_limit.map(|index| cache.dex.descriptor(index)) {
            Some(name) => {
                Err(Error::Limit(format!("the hierarchy of {} is too large to load", name.pretty())))
            }
            None => Ok(()),
        }
    }

    fn verify_methods(
        &self,
        verifier: &mut MethodVerifier<'_, '_>,
        progress: &mut Progress,
    ) -> Result<Vec<MethodFailure>, Error> {
        let (mut failures, mut previous) = (Vec::new(), None);
        let of_class = verifier.types.levels & self.linker.class(verifier.types.class).levels;
        let mut round = progress.start(self.linker.api(), of_class);
        for method in verifier.class_def.data().methods() {
            // A method that is listed twice counts as its first entry.
            if previous.replace(method.index) != Some(method.index) && round.needs(method.index) {
                verifier.types.levels = Levels::ALL;
                let failure = verifier.verify(method)?;
                round.record(method.index, verifier.types.levels, failure.is_none());
                failures.extend(failure);
            }
            if verifier.types.steps > STEPS_BETWEEN_TALLIES {
                self.tally(verifier)?;
            }
        }
        verifier.types.levels = round.finish();
        self.tally(verifier)?;
        Ok(failures)
    }

    /// Adds a class's steps so far to the whole app's.
    fn tally(&self, verifier: &mut MethodVerifier<'_, '_>) -> Result<(), Error> {
        let steps = std::mem::take(&mut verifier.types.steps);
        if self.steps.fetch_add(steps, Relaxed) + steps > self.most_steps {
            return Err(Error::Limit(format!(
                "verifying takes more than {STEPS_PER_DEX_BYTE} steps for each byte of dex"
            )));
        }
        Ok(())
    }
}
