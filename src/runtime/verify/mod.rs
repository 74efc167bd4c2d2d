//! Bytecode verification.

mod all;
mod failure;

use serde::Serialize;

pub use all::{Verification, VerifyGroup};
pub use failure::{ListedInstruction, VerifyFailure};

use super::{Outcome, Runtime};
use crate::Error;
use crate::explain::{Hint, Location, names};
use crate::linker::{ClassId, Failure};
use crate::loader::{LoaderId, SourceKind};
use crate::platform::{Api, DALVIK, Levels};
pub use crate::verifier::Clash;
use crate::verifier::{ClassVerifier, Reason, Rejection, SoftFailures, Verdict};

/// What the verifier makes of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum VerifyVerdict {
    /// It may be initialized, though some instructions may throw when they run.
    Accepted,
    /// Initializing it throws VerifyError.
    Rejected,
    /// It does not load, so it is never verified.
    Unloadable,
}

/// The verdict on one class; or, without a `class`, a file that Android cannot open.
#[derive(Clone, Debug, Serialize)]
pub struct VerifyRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The binary name, in the source.
    pub class: Option<String>,
    /// Whether it is accepted.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// `None` where only a device can tell.
    pub verdict: Option<VerifyVerdict>,
    /// The definition that was judged.
    #[serde(flatten)]
    pub location: Location<'a>,
    /// The first of its own methods that fails, as `run(I)V`.
    pub method: Option<String>,
    /// The pc that ART gives for that failure. One of structure has none; `failures` may still locate it.
    pub pc: Option<u32>,
    /// Each method that fails; if a supertype is to blame, that one's first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<VerifyFailure>,
    /// For a rejection that may depend on the release, the levels at which it is known to be the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Levels>,
}

/// A name, loaded and verified.
type Judgement = Result<(ClassId, Verdict), Failure>;

fn judge(verifier: &ClassVerifier<'_, '_>, loaded: Result<ClassId, Failure>) -> Result<Judgement, Error> {
    match loaded {
        Ok(class) => Ok(Ok((class, verifier.verify(class)?))),
        Err(failure) => Ok(Err(failure.within_limits()?)),
    }
}

/// The definition that a lookup ended at, whether or not it links.
fn definition(judgement: &Judgement) -> Option<ClassId> {
    match judgement {
        Ok((class, _)) => Some(*class),
        Err(failure) => failure.cause()?.definition(),
    }
}

impl<'a> Runtime<'a> {
    /// Loads and verifies each class, in order.
    pub fn verify(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<VerifyRecord<'a>>, Error> {
        let verifier = ClassVerifier::new(&self.linker);
        let mut records = Vec::new();
        for name in names {
            let name = self.class_name(self.asked, name.as_ref());
            let judgement =
                judge(&verifier, self.linker.load_class(self.asked, &name.dex, &mut self.history).result)?;
            let shown = match judgement {
                Ok((class, _)) if !class.is_array() && name.source == name.dex => {
                    names::class(self.linker.loaders, class)
                }
                _ => name.source,
            };
            let mut record = self.verify_record(shown, &judgement)?;
            if let Ok((_, Verdict { rejection: None, soft_failures, .. })) = judgement {
                record.outcome.hints.extend(soft_failure_hints(soft_failures));
            }
            records.push(record);
        }
        Ok(records)
    }

    fn blank_verify_record(&self) -> VerifyRecord<'a> {
        VerifyRecord {
            api: self.api(),
            class: None,
            outcome: Outcome::OK,
            verdict: None,
            location: Location::default(),
            method: None,
            pc: None,
            failures: Vec::new(),
            levels: None,
        }
    }

    fn verify_record(&self, name: String, judgement: &Judgement) -> Result<VerifyRecord<'a>, Error> {
        let loaders = self.linker.loaders;
        let location = definition(judgement).map(|class| Location::of(loaders, class)).unwrap_or_default();
        let verdict = self.verdict_of(judgement);
        let mut record = VerifyRecord { class: Some(name), location, verdict, ..self.blank_verify_record() };
        match judgement {
            Err(failure) => record.outcome = self.outcome_of(failure.clone())?,
            Ok((_, Verdict { rejection: Some(rejection), levels, .. })) => {
                let may_differ = (loaders.levels - *levels - DALVIK).iter().next().is_some();
                record.levels = may_differ.then_some(*levels & loaders.levels);
                self.describe_rejection(rejection, &mut record);
            }
            Ok(_) if verdict.is_none() => {
                record.outcome =
                    Outcome::cannot_tell("it is a JVM class file, and dexload verifies only dex code");
            }
            Ok(_) => {}
        }
        Ok(record)
    }

    fn verdict_of(&self, judgement: &Judgement) -> Option<VerifyVerdict> {
        let loaders = self.linker.loaders;
        match judgement {
            Err(failure) => failure.throwable().map(|_| VerifyVerdict::Unloadable),
            Ok((_, Verdict { rejection: Some(_), .. })) => Some(VerifyVerdict::Rejected),
            Ok((class, _)) => {
                let source = loaders.source_of(*class).filter(|source| source.loader != LoaderId::BOOT);
                let is_class_file =
                    source.is_some_and(|source| matches!(source.kind, SourceKind::ClassFiles(_)));
                (!is_class_file).then_some(VerifyVerdict::Accepted)
            }
        }
    }

    fn describe_rejection(&self, rejection: &Rejection, record: &mut VerifyRecord<'a>) {
        let (linker, root) = (&self.linker, rejection.root());
        let shown = root.failures().iter().take(rejection.failures().len().max(1));
        record.failures = shown.map(|failure| VerifyFailure::new(linker, root.class, failure)).collect();
        if let (Some(first), Some(described)) = (rejection.failures().first(), record.failures.first()) {
            record.method = Some(described.method.clone());
            record.pc = first.pc.filter(|_| first.is_in_flow);
        }
        let mut hints = Vec::new();
        if let Reason::Supertype(_) = rejection.reason {
            let root = names::class(linker.loaders, root.class);
            hints.push(Hint::new("rejected-supertype", format!("its supertype {root} is rejected")));
        }
        hints.push(failure::diagnosis(record.failures.first()));
        record.outcome = Outcome::throws(rejection.throwable(linker), hints);
    }
}

fn soft_failure_hints(soft_failures: SoftFailures) -> impl Iterator<Item = Hint> {
    let hints = [
        (
            SoftFailures::LINKING,
            "soft-failure",
            "some instructions use a class or member that is absent or out of reach; `dexload resolve` lists those that will throw",
        ),
        (
            SoftFailures::LOCKING,
            "unbalanced-locks",
            "a method's locks are not provably balanced, so ART never compiles it and it runs slowly",
        ),
    ];
    hints
        .into_iter()
        .filter(move |hint| soft_failures.contains(hint.0))
        .map(|(_, kind, text)| Hint::new(kind, text))
}
