//! Verifying every class of an app.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Judgement, VerifyRecord, VerifyVerdict, definition, judge};
use crate::Error;
use crate::dex::ClassDefIdx;
use crate::explain::{self, Hint, Location, names};
use crate::java::DescriptorBuf;
use crate::linker::{Cause, ClassId, DexCache, Failure, History};
use crate::loader::LoaderId;
use crate::runtime::{Outcome, Runtime};
use crate::verifier::{ClassVerifier, Verdict};

/// How many classes a thread takes at a time, and so how often progress is reported.
const BATCH: usize = 128;

/// The verdicts on all of an app's classes. Records are made as they are asked for.
pub struct Verification<'r, 'a> {
    runtime: &'r Runtime<'a>,
    /// A definition that has the name, and the judgement on the one that wins.
    judged: Vec<(ClassId, Judgement)>,
}

/// Classes that fail for one cause.
#[derive(Clone, Debug)]
pub struct VerifyGroup<'a> {
    /// The class at fault, if it is among them; else the first.
    pub record: VerifyRecord<'a>,
    /// The names of the rest.
    pub others: Vec<String>,
}

/// What a failure comes down to.
#[derive(PartialEq, Eq, Hash)]
enum Origin<'f> {
    Class(ClassId),
    Absent(&'f DescriptorBuf),
    Loader(LoaderId),
    Unknown(&'f str),
}

impl<'a> Runtime<'a> {
    /// Verifies every class, in parallel, each as the first that the process is asked for.
    /// `progress` is told how many are done, and of how many.
    pub fn verify_all(&self, progress: impl Fn(usize, usize) + Sync) -> Result<Verification<'_, 'a>, Error> {
        let (verifier, definitions) =
            (ClassVerifier::new(&self.linker), self.definitions().collect::<Vec<_>>());
        let (linker, asked) = (&self.linker, self.asked);
        let (loaders, done) = (linker.loaders, AtomicUsize::new(0));
        let within_reach = explain::search_order(loaders, asked, None);
        loaders.index_all();
        let load = |class| {
            // Nearly every class is what its own dex file's name for it means, which the verifier asks anyway.
            let own_dex = linker.dex_cache(class).filter(|cache| cache.loader == asked);
            if own_dex.is_some_and(|cache| is_own_name(cache, class)) {
                return Ok(class);
            }
            let (name, own) = (loaders.element_descriptor(class).binary_name(), loaders.loader_of(class));
            let from = |loader| linker.load_class(loader, &name, &mut History::default()).result;
            // A class that the asked loader cannot see is still its own loader's to use.
            match within_reach.contains(&own).then(|| from(asked)) {
                Some(Err(failure)) if own != asked && is_absent(&failure) => from(own),
                answer => answer.unwrap_or_else(|| from(own)),
            }
        };
        // A few classes cost a thousand times the rest, so no batch may be tied to a thread in advance.
        let batches = definitions.par_chunks(BATCH).with_max_len(1).map(|batch| {
            let judged = batch.iter().map(|&class| Ok((class, judge(&verifier, load(class))?))).collect();
            progress(done.fetch_add(batch.len(), Relaxed) + batch.len(), definitions.len());
            judged
        });
        let batches: Vec<Vec<_>> = batches.collect::<Result<_, Error>>()?;
        let (mut is_listed, mut judged) =
            (vec![false; loaders.id_count()], Vec::with_capacity(definitions.len()));
        judged.extend(batches.into_iter().flatten().filter(|(class, judgement)| {
            !std::mem::replace(&mut is_listed[definition(judgement).unwrap_or(*class).index()], true)
        }));
        Ok(Verification { runtime: self, judged })
    }
}

/// `loadClass` cannot spell every name that is not ASCII, though the runtime can.
fn is_own_name(cache: DexCache<'_, '_>, class: ClassId) -> bool {
    let class_def = cache.dex.class_def(ClassDefIdx(cache.linker.loaders[cache.source].index_of(class)));
    class_def.descriptor().0.is_ascii() && cache.class(class_def.class()).result == Ok(class)
}

fn is_absent(failure: &Failure) -> bool {
    failure.cause().is_some_and(|cause| matches!(**cause, Cause::Absent { .. }))
}

impl<'a> Verification<'_, 'a> {
    /// A record for each file that Android cannot open, whose classes were therefore not verified.
    pub fn unopened(&self) -> impl Iterator<Item = VerifyRecord<'a>> {
        self.runtime.linker.loaders.declared().iter().flat_map(move |loader| {
            loader.path_list.unloaded.iter().filter(|file| file.is_refusal()).map(move |file| {
                let hints = vec![Hint::new("unloaded-dex", file.reason()).fix(file.fix())];
                let (path, entry) =
                    (file.input.path(), file.dropped.as_ref().and_then(|dropped| dropped.entry.as_deref()));
                VerifyRecord {
                    outcome: Outcome { ok: Some(false), error: file.error.clone(), reason: None, hints },
                    verdict: Some(VerifyVerdict::Unloadable),
                    location: Location {
                        loader: Some(loader.name()),
                        element: None,
                        path: Some(path),
                        entry,
                    },
                    ..self.runtime.blank_verify_record()
                }
            })
        })
    }

    /// A record for each class, in search order.
    pub fn records(&self) -> impl Iterator<Item = Result<VerifyRecord<'a>, Error>> {
        self.judged.iter().map(|judged| self.record(judged))
    }

    /// Each class's verdict, in the same order.
    pub fn verdicts(&self) -> impl Iterator<Item = Option<VerifyVerdict>> {
        self.judged.iter().map(|(_, judgement)| self.runtime.verdict_of(judgement))
    }

    /// The classes that are not accepted, by cause: rejections first.
    pub fn groups(&self) -> impl Iterator<Item = Result<VerifyGroup<'a>, Error>> {
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for (judged, verdict) in self.judged.iter().zip(self.verdicts()) {
            if verdict != Some(VerifyVerdict::Accepted) {
                groups.entry((verdict, origin(judged))).or_default().push(judged);
            }
        }
        groups.sort_by_key(|(verdict, _), _| *verdict != Some(VerifyVerdict::Rejected));
        groups.into_iter().map(|((_, origin), mut members)| {
            let at_fault = members
                .iter()
                .position(|judged| definition(&judged.1).map(Origin::Class).as_ref() == Some(&origin));
            let record = self.record(members.remove(at_fault.unwrap_or(0)))?;
            Ok(VerifyGroup {
                record,
                others: members.into_iter().map(|judged| self.name(judged.0)).collect(),
            })
        })
    }

    fn name(&self, class: ClassId) -> String {
        names::class(self.runtime.linker.loaders, class)
    }

    fn record(&self, (class, judgement): &(ClassId, Judgement)) -> Result<VerifyRecord<'a>, Error> {
        self.runtime.verify_record(self.name(*class), judgement)
    }
}

fn origin((class, judgement): &(ClassId, Judgement)) -> Origin<'_> {
    match judgement {
        Ok((_, Verdict { rejection: Some(rejection), .. })) => Origin::Class(rejection.root().class),
        Ok(_) => Origin::Unknown(""),
        Err(Failure::CannotTell(reason) | Failure::Limit(reason)) => Origin::Unknown(reason),
        Err(Failure::Throws(_, cause)) => match cause.root() {
            Cause::Absent { class, .. } => Origin::Absent(class),
            Cause::NoLoader(loader) => Origin::Loader(*loader),
            root => Origin::Class(root.definition().unwrap_or(*class)),
        },
    }
}
