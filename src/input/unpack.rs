//! Inflating and validating dex files: in parallel, and once for all the releases that agree.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::failure::DexFault;
use super::{Cache, Input, Kind, survey};
use crate::Error;
use crate::archive::{Span, ZipError};
use crate::dex::{DexFile, Header, validate};
use crate::limits::input as limits;
use crate::platform::{Api, Levels};

/// Less dex than this, beside the largest file, is done before threads would have started.
const WORTH_THREADS: u64 = 128 << 10;

/// What is known about the content of one [`Span`].
#[derive(Clone)]
pub struct Part {
    pub content: Result<Bytes, ZipError>,
    pub judgements: Vec<Arc<Judgement>>,
}

/// What some releases make of a dex file, or of a container of them.
pub struct Judgement {
    /// The logical files that pass, up to the first that does not.
    pub accepted: Vec<DexFile>,
    pub fault: Option<DexFault>,
    pub levels: Levels,
}

impl Part {
    fn judgement(&self, api: Api) -> Option<&Arc<Judgement>> {
        self.judgements.iter().find(|judgement| api.has(judgement.levels))
    }
}

/// The parts of an input that have been unpacked so far.
///
/// The lock is never held during the work: a pool thread that waited for it could be the very thread
/// that holds it. So two threads that open one input at the same moment both do the work.
#[derive(Default)]
pub struct Unpacked(Mutex<HashMap<Span, Part>>);

impl Unpacked {
    fn lock(&self) -> MutexGuard<'_, HashMap<Span, Part>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Input {
    /// What `api` makes of each of `spans`.
    pub(super) fn unpack(
        &self,
        spans: &[Span],
        api: Api,
        _cache: Option<&Cache>,
    ) -> Result<Vec<Arc<Judgement>>, Error> {
        let known = self.unpacked.lock();
        let mut parts: Vec<Option<Part>> = spans.iter().map(|span| known.get(span).cloned()).collect();
        drop(known);
        self.complete(spans, &mut parts, api)?;
        let parts: Vec<Part> = parts.into_iter().flatten().collect();
        let judgements = parts.iter().filter_map(|part| part.judgement(api).cloned()).collect();
        self.unpacked.lock().extend(spans.iter().copied().zip(parts));
        Ok(judgements)
    }

    /// Gives every part its content, and a judgement for `api`.
    fn complete(&self, spans: &[Span], parts: &mut [Option<Part>], api: Api) -> Result<(), Error> {
        let mut outcomes: Vec<Result<(), Error>> = spans.iter().map(|_| Ok(())).collect();
        let jobs = spans.iter().zip(parts).zip(&mut outcomes);
        let mut jobs: Vec<_> = jobs
            .filter(|((_, part), _)| part.as_ref().and_then(|part| part.judgement(api)).is_none())
            .collect();
        // One file inflates on one thread, so the largest must not be left for last.
        jobs.sort_by_key(|((span, _), _)| Reverse(span.length));
        let is_small = jobs.iter().skip(1).map(|((span, _), _)| span.capacity()).sum::<u64>() < WORTH_THREADS;
        let run =
            |((span, part), outcome): ((&Span, _), &mut _)| *outcome = self.complete_one(*span, part, api);
        if is_small {
            jobs.into_iter().for_each(run);
        } else {
            jobs.into_iter().par_bridge().for_each(run);
        }
        outcomes.into_iter().collect()
    }

    fn complete_one(&self, span: Span, part: &mut Option<Part>, api: Api) -> Result<(), Error> {
        let part = match part {
            Some(part) => part,
            None => part.insert(Part { content: self.extract(span)?, judgements: Vec::new() }),
        };
        let judgement = match &part.content {
            Ok(content) => judge(&self.path, content, api)?,
            Err(error) => Judgement::refusing(DexFault::Extraction(*error)),
        };
        part.judgements.push(Arc::new(judgement));
        Ok(())
    }

    pub(super) fn extract(&self, span: Span) -> Result<Result<Bytes, ZipError>, Error> {
        if let Some(part) = self.unpacked.lock().get(&span) {
            return Ok(part.content.clone());
        }
        let content = span.extract(&self.bytes).map_err(|error| Error::unreadable(&self.path, error))?;
        if let (Kind::Mapped(file), true) = (&self.kind, span.deflated) {
            file.release(span);
        }
        Ok(content)
    }
}

impl Judgement {
    /// For a fault that every release sees.
    pub fn refusing(fault: DexFault) -> Self {
        Self { accepted: Vec::new(), fault: Some(fault), levels: Levels::ALL }
    }
}

/// The logical files in `content`, unchecked: one, unless it is a container.
pub fn logical_files(content: &Bytes) -> impl Iterator<Item = DexFile> {
    let next = |dex: &DexFile| {
        let header = dex.header();
        let end = dex.header_offset().saturating_add(header.file_size as usize);
        let has_more = header.is_container() && end < content.len().min(header.container_size as usize);
        (has_more && header.file_size as usize >= Header::SIZE).then(|| DexFile::new(content.clone(), end))
    };
    std::iter::successors(Some(DexFile::new(content.clone(), 0)), next)
}

fn judge(path: &str, content: &Bytes, api: Api) -> Result<Judgement, Error> {
    if logical_files(content).nth(limits::DEX_FILES).is_some() {
        return Err(survey::too_many_dex_files(path));
    }
    let mut judgement = Judgement { accepted: Vec::new(), fault: None, levels: Levels::ALL };
    for dex in logical_files(content) {
        judgement.fault = find_fault(path, &dex, api, &mut judgement.levels)?;
        if judgement.fault.is_some() {
            break;
        }
        judgement.accepted.push(dex);
    }
    Ok(judgement)
}

/// `DexFileLoader::OpenCommon`. It narrows `levels` to those that agree.
fn find_fault(path: &str, dex: &DexFile, api: Api, levels: &mut Levels) -> Result<Option<DexFault>, Error> {
    let (header, rest) = (dex.header(), dex.bytes().slice(dex.header_offset()..));
    if rest.len() < Header::SIZE || !rest.starts_with(Header::MAGIC) {
        return Ok(Some(DexFault::NoHeader(rest)));
    }
    if !levels.observe(api, validate::version_levels(header)) {
        return Ok(Some(DexFault::Version(header.clone())));
    }
    let verdict = validate::validate(dex, api);
    *levels &= verdict.levels;
    match verdict.result {
        Ok(()) => Ok(None),
        Err(fault) if fault.is_limit() => Err(Error::Limit(format!("{path}: {fault}"))),
        Err(fault) => Ok(Some(DexFault::Rejected {
            header: header.clone(),
            available: rest.len(),
            detail: fault.to_string(),
        })),
    }
}

pub fn levels_where(holds: impl Fn(Api) -> bool) -> Levels {
    Levels::ALL.iter().filter(|&api| holds(api)).fold(Levels::NONE, |levels, api| levels | Levels::only(api))
}
