//! Inflating and validating dex files: in parallel, and once for all the releases that agree.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::cache::CacheEntry;
use super::failure::DexFault;
use super::{Cache, Input, schedule};
use crate::Error;
use crate::archive::{Content, Span, ZipError};
use crate::dex::{DexFile, Header, validate};
use crate::limits::input as limits;
use crate::platform::{self, Api, Levels};

/// What is known about the content of one [`Span`].
#[derive(Clone)]
pub struct Part {
    pub content: Result<Content, ZipError>,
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
    fn recall(&self, spans: &[Span]) -> Vec<Option<Part>> {
        let known = self.lock();
        spans.iter().map(|span| known.get(span).cloned()).collect()
    }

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
        cache: Option<&Cache>,
    ) -> Result<Vec<Arc<Judgement>>, Error> {
        let is_judged = |part: &Option<Part>| part.as_ref().is_some_and(|part| part.judgement(api).is_some());
        let mut parts = self.unpacked.recall(spans);
        let cache = cache.filter(|_| !parts.iter().all(is_judged));
        let mut entry = cache.map(|cache| CacheEntry::find(cache, self, spans));
        let cached = entry.as_mut().and_then(CacheEntry::load).unwrap_or_default();
        for (part, cached) in parts.iter_mut().zip(cached) {
            if cached.is_some() && !is_judged(part) {
                *part = cached;
            }
        }

        let work = |(span, part): &(&Span, _)| if is_judged(part) { 0 } else { span.capacity() };
        let complete = |(span, part): (&Span, _)| self.complete(*span, part, api);
        let parts = schedule::largest_first(spans.iter().zip(parts), work, complete);
        let parts = parts.into_iter().collect::<Result<Vec<Part>, Error>>()?;
        if let Some(entry) = entry {
            entry.store(&parts);
        }
        let judgements = parts.iter().filter_map(|part| part.judgement(api).cloned()).collect();
        self.unpacked.lock().extend(spans.iter().copied().zip(parts));
        Ok(judgements)
    }

    /// Adds what a part lacks: its content, and a judgement for `api`.
    fn complete(&self, span: Span, part: Option<Part>, api: Api) -> Result<Part, Error> {
        let mut part = match part {
            Some(part) => part,
            None => Part { content: self.extract(span)?, judgements: Vec::new() },
        };
        if part.judgement(api).is_none() {
            part.judgements.push(Arc::new(match &part.content {
                Ok(content) => judge(&self.path, content, api)?,
                Err(error) => Judgement::refusing(DexFault::Extraction(*error)),
            }));
        }
        Ok(part)
    }

    fn extract(&self, span: Span) -> Result<Result<Content, ZipError>, Error> {
        let content = span.extract(&self.bytes).map_err(|error| Error::unreadable(&self.path, error))?;
        if span.deflated {
            self.release(span);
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

fn judge(path: &str, content: &Content, api: Api) -> Result<Judgement, Error> {
    if logical_files(&content.bytes).nth(limits::CONTAINER_FILES).is_some() {
        return Err(Error::Limit(format!(
            "{path}: a container of more than {} dex files",
            limits::CONTAINER_FILES
        )));
    }
    let mut judgement = Judgement { accepted: Vec::new(), fault: None, levels: Levels::ALL };
    if content.is_padded && !judgement.levels.observe(api, platform::DALVIK) {
        return Ok(Judgement { fault: Some(DexFault::Extraction(ZipError::Padded)), ..judgement });
    }
    for dex in logical_files(&content.bytes) {
        judgement.fault = find_fault(&dex, api, &mut judgement.levels);
        if judgement.fault.is_some() {
            break;
        }
        judgement.accepted.push(dex);
    }
    Ok(judgement)
}

/// `DexFileLoader::OpenCommon`. It narrows `levels` to those that agree.
fn find_fault(dex: &DexFile, api: Api, levels: &mut Levels) -> Option<DexFault> {
    let (header, rest) = (dex.header(), dex.bytes().slice(dex.header_offset()..));
    if rest.len() < Header::SIZE || !rest.starts_with(Header::MAGIC) {
        return Some(DexFault::NoHeader(rest));
    }
    if !levels.observe(api, validate::version_levels(header)) {
        return Some(DexFault::Version(header.clone()));
    }
    let verdict = validate::validate(dex, api);
    *levels &= verdict.levels;
    Some(DexFault::Rejected { fault: verdict.result.err()?, header: header.clone(), available: rest.len() })
}

pub fn levels_where(holds: impl Fn(Api) -> bool) -> Levels {
    Levels::ALL.iter().filter(|&api| holds(api)).fold(Levels::NONE, |levels, api| levels | Levels::only(api))
}
