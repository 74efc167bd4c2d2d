//! `DexFile.openDexFile`: from a file to its dex files, or to an IOException.

use std::sync::Arc;

use bytes::Bytes;

use super::failure::{Attempt, DexFault, Failure};
use super::survey::{self, Stop, Survey};
use super::unpack::{self, Judgement};
use super::{Cache, DexFiles, DropReason, Dropped, Input, OpenedDex, dropped, multidex};
use crate::Error;
use crate::archive::{Archive, Entry, Located, Span, ZipError};
use crate::dex::{DexFile, Header};
use crate::java::Throwable;
use crate::limits::input as limits;
use crate::platform::{Abi, Api};

impl Input {
    /// [`Self::open_dex_files_as`] a 64-bit ARM process, which only one message of one release names.
    pub fn open_dex_files(
        &self,
        location: &str,
        api: Api,
        cache: Option<&Cache>,
    ) -> Result<Arc<DexFiles>, Error> {
        self.open_dex_files_as(Abi::Arm64V8a, location, api, cache)
    }

    /// Opens the dex files as `api` would, were the file at `location`.
    ///
    /// A later call for any of the result's `levels` takes microseconds, and shares the bytes.
    pub fn open_dex_files_as(
        &self,
        abi: Abi,
        location: &str,
        api: Api,
        cache: Option<&Cache>,
    ) -> Result<Arc<DexFiles>, Error> {
        let survey = Survey::of(self, location, api);
        let levels =
            unpack::levels_where(|other| other == api || Survey::of(self, location, other) == survey);
        let result = DexFiles { files: Vec::new(), error: None, dropped: Vec::new(), levels };
        let mut opener = Opener { input: self, attempt: Attempt { location, api, abi }, cache, result };
        match (survey, self.archive.get()) {
            (Survey::Archive { entries, stop }, Some(Ok(archive))) => {
                opener.open_archive(archive, &entries, stop)?
            }
            (Survey::Refused(failure), _) => opener.refuse(None, failure),
            _ => opener.open_raw()?,
        }
        let DexFiles { files, dropped, .. } = &opener.result;
        tracing::debug!(path = self.path, %api, opened = files.len(), dropped = dropped.len(), "opened dex files");
        Ok(Arc::new(opener.result))
    }

    /// Whatever dex files can be got out of something dropped, however corrupt: only to explain a miss.
    pub fn unchecked_dex_files(&self, dropped: &Dropped) -> Vec<DexFile> {
        let is_raw = self.bytes.starts_with(Header::MAGIC);
        let contents = match self.archive().filter(|_| !is_raw) {
            Some(archive) => salvage(archive, dropped),
            None => vec![self.bytes.clone()],
        };
        let contents = contents.iter().filter(|content| content.starts_with(Header::MAGIC));
        contents.flat_map(unpack::logical_files).take(limits::DEX_FILES).collect()
    }
}

/// The dropped entry, or every dex entry of a refused archive as far as the limits allow.
fn salvage(archive: &Archive, dropped: &Dropped) -> Vec<Bytes> {
    let entries: Vec<&Entry> = match &dropped.entry {
        Some(name) => archive.get(name).into_iter().collect(),
        None => archive.entries().filter(|entry| multidex::number(entry.name()).is_some()).collect(),
    };
    let mut total = 0u64;
    let affordable = entries.into_iter().take_while(|entry| {
        total = total.saturating_add(entry.size());
        total <= limits::DEX_BYTES
    });
    affordable.filter_map(|entry| archive.salvage(entry)).collect()
}

/// One call's progress.
struct Opener<'a> {
    input: &'a Input,
    attempt: Attempt<'a>,
    cache: Option<&'a Cache>,
    result: DexFiles,
}

impl Opener<'_> {
    fn open_raw(&mut self) -> Result<(), Error> {
        for judgement in self.input.unpack(&[Span::whole(&self.input.bytes)], self.attempt.api, self.cache)? {
            self.add(None, &judgement)?;
        }
        Ok(())
    }

    fn open_archive(&mut self, archive: &Archive, entries: &[Located], stop: Stop) -> Result<(), Error> {
        let mut reached = 0;
        for judgement in self.judge_entries(archive, entries)? {
            reached += 1;
            let name = multidex::entry_name(reached);
            self.add(archive.get(&name), &judgement)?;
            if judgement.fault.is_some() {
                self.result.dropped.extend(dropped::unreached(
                    archive,
                    reached,
                    &DropReason::AfterBadDex { bad: name },
                ));
                return Ok(());
            }
        }
        if self.result.files.len() > limits::DEX_FILES {
            return Err(survey::too_many_dex_files(&self.input.path));
        }
        let next = multidex::entry_name(reached + 1);
        let reason = match stop {
            Stop::Dalvik => DropReason::DalvikSecondary,
            Stop::HighestNumber => DropReason::PastHighestNumber,
            Stop::Lookup(ZipError::NotFound) => {
                self.throw(Failure::Lookup(ZipError::NotFound).message(self.attempt));
                DropReason::AfterGap { missing: next }
            }
            Stop::Lookup(error) => {
                self.refuse(Some(next.clone()), Failure::Lookup(error));
                reached += 1;
                DropReason::AfterBadDex { bad: next }
            }
        };
        self.result.dropped.extend(dropped::unreached(archive, reached, &reason));
        Ok(())
    }

    /// In order, up to the first entry that is refused unread.
    fn judge_entries(&self, archive: &Archive, entries: &[Located]) -> Result<Vec<Arc<Judgement>>, Error> {
        let refusal = |entry: &Located| match entry.span.size {
            0 => Some(DexFault::Empty),
            _ => entry.refusal.map(DexFault::Extraction),
        };
        let spans: Vec<Span> =
            entries.iter().take_while(|entry| refusal(entry).is_none()).map(|entry| entry.span).collect();
        survey::check_limits(&self.input.path, archive, &spans)?;
        let mut judgements = self.input.unpack(&spans, self.attempt.api, self.cache)?;
        judgements.extend(entries.get(spans.len()).and_then(refusal).map(Judgement::refusing).map(Arc::new));
        Ok(judgements)
    }

    fn add(&mut self, entry: Option<&Entry>, judgement: &Judgement) -> Result<(), Error> {
        let name = entry.map(|entry| String::from_utf8_lossy(entry.name()).into_owned());
        for (position, dex) in (0..).zip(&judgement.accepted) {
            self.result.files.push(OpenedDex {
                dex: dex.clone(),
                path: self.input.path.clone(),
                entry: name.clone(),
                location: multidex::location(
                    self.attempt.location,
                    self.result.files.len() + 1,
                    self.attempt.api,
                ),
                location_checksum: entry
                    .map_or(dex.header().checksum, |entry| entry.crc32().wrapping_add(position)),
            });
        }
        self.result.levels &= judgement.levels;
        if let Some(fault) = &judgement.fault {
            fault.check_answerable(&self.input.path)?;
            self.throw(fault.message(self.attempt, entry.is_some()));
            self.result.dropped.push(Dropped { entry: name, reason: fault.into() });
        }
        Ok(())
    }

    fn refuse(&mut self, entry: Option<String>, failure: Failure) {
        self.throw(failure.message(self.attempt));
        self.result.dropped.push(Dropped { entry, reason: (&failure).into() });
    }

    /// The runtime throws only if it has no dex file to return; a later one's fault is merely logged.
    fn throw(&mut self, message: String) {
        if self.result.files.is_empty() {
            self.result.error = Some(Throwable::new(Throwable::IO, message));
        }
    }
}
