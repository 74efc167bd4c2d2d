//! One input's dex files in the cache.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use blake3::Hash;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Cache;
use super::shelf::FileKind;
use crate::archive::{Content, Span};
use crate::input::identity::{Identity, TIMESTAMP_STEP};
use crate::input::unpack::{self, Judgement, Part};
use crate::input::{Input, file, identity, schedule};

#[derive(Serialize, Deserialize)]
struct Index {
    /// The data file, as it was when its checksums were last known to be right.
    data: Option<Identity>,
    /// One for each span.
    parts: Vec<IndexedPart>,
}

#[derive(Serialize, Deserialize)]
struct IndexedPart {
    /// `None` for a stored dex file, which is mapped from the input, and for one that does not inflate cleanly.
    inflated: Option<Inflated>,
    /// Sets of levels at which it passed. A fault is never kept, but found again.
    valid_on: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Inflated {
    range: Range<usize>,
    crc32: u32,
}

/// The place in a cache for some spans of an input, filled or not.
pub struct CacheEntry<'a> {
    cache: &'a Cache,
    input: &'a Input,
    spans: &'a [Span],
    key: Hash,
    /// Once it has been read, and its data found whole.
    index: Option<Index>,
}

impl<'a> CacheEntry<'a> {
    /// Goes by the input's identity if it has been seen before, and else by its content.
    pub fn find(cache: &'a Cache, input: &'a Input, spans: &'a [Span]) -> Self {
        let identity = input.mapped().and_then(file::MappedFile::settled_identity);
        let link = identity.map(|identity| hash_of(&(cache.version, identity, spans)));
        let linked =
            link.and_then(|link| cache.shelf.read_record(link, FileKind::Link)).map(Hash::from_bytes);
        let key = linked.unwrap_or_else(|| content_key(cache, input, spans));
        if let (Some(link), None) = (link, linked)
            && !input.has_changed()
        {
            cache.warn_if_failed(cache.shelf.write_record(link, FileKind::Link, key.as_bytes()));
        }
        Self { cache, input, spans, key, index: None }
    }

    /// A part for each span that the cache has something on; nothing if the entry is absent or damaged.
    pub fn load(&mut self) -> Option<Vec<Option<Part>>> {
        let mut index: Index = self.cache.shelf.read_record(self.key, FileKind::Index)?;
        let data = self.map_data(&mut index)?;
        let parts = self.spans.iter().zip(&index.parts).map(|(span, part)| {
            let content = match &part.inflated {
                Some(inflated) => data.slice_ref(data.get(inflated.range.clone())?),
                None => {
                    self.input.bytes.slice_ref(span.packed(&self.input.bytes).filter(|_| !span.deflated)?)
                }
            };
            let judgements = part.valid_on.iter().filter_map(|levels| levels.parse().ok()).map(|levels| {
                Arc::new(Judgement {
                    accepted: unpack::logical_files(&content).collect(),
                    fault: None,
                    levels,
                })
            });
            Some(Part { judgements: judgements.collect(), content: Ok(content.into()) })
        });
        let parts = parts.collect();
        tracing::debug!(path = self.input.path, key = %self.key, "found in the cache");
        self.index = Some(index);
        Some(parts)
    }

    /// The data file. It is read through only if it has been touched, or copied, since it was written.
    fn map_data(&self, index: &mut Index) -> Option<Bytes> {
        let inflated = || index.parts.iter().filter_map(|part| part.inflated.as_ref());
        if inflated().next().is_none() {
            return Some(Bytes::new());
        }
        let (data, mapped) = file::open(&self.cache.shelf.path(self.key, FileKind::Data)).ok()?;
        let mapped = mapped?;
        if index.data.is_some() && mapped.identity == index.data {
            return Some(data);
        }
        let is_whole = |part: &Inflated| {
            let crc32 = data.get(part.range.clone()).map(libdeflater::crc32);
            mapped.release(part.range.start as u64, part.range.len() as u64);
            crc32 == Some(part.crc32)
        };
        if schedule::largest_first(inflated(), |part| part.range.len() as u64, is_whole).contains(&false) {
            return None;
        }
        index.data = mapped.identity.filter(|data| identity::is_settled(data.modified, mapped.opened));
        if index.data.is_some() {
            self.cache.warn_if_failed(self.cache.shelf.write_record(self.key, FileKind::Index, index));
        }
        Some(data)
    }

    /// Keeps `parts`, one for each span, if they tell the cache something new.
    pub fn store(self, parts: &[Part]) {
        let valid_on: Vec<Vec<String>> = parts.iter().map(valid_on).collect();
        let known = self.index.iter().flat_map(|index| &index.parts).map(|part| part.valid_on.len());
        if valid_on.iter().map(Vec::len).sum::<usize>() > known.sum() && self.is_of_the_same_content() {
            self.cache.warn_if_failed(self.write(parts, valid_on));
        }
    }

    /// An input that was being rewritten while it was read must not leave one content under another's name.
    fn is_of_the_same_content(&self) -> bool {
        let would_show = self.input.mapped().is_none_or(|file| file.settled_identity().is_some());
        !self.input.has_changed()
            && (would_show || content_key(self.cache, self.input, self.spans) == self.key)
    }

    fn write(mut self, parts: &[Part], valid_on: Vec<Vec<String>>) -> io::Result<()> {
        let mut index = match self.index.take() {
            Some(index) => index,
            None => self.write_data(parts)?,
        };
        index.parts.iter_mut().zip(valid_on).for_each(|(part, valid_on)| part.valid_on = valid_on);
        self.cache.shelf.write_record(self.key, FileKind::Index, &index)
    }

    fn write_data(&self, parts: &[Part]) -> io::Result<Index> {
        let (mut index, mut pieces, mut end) = (Index { data: None, parts: Vec::new() }, Vec::new(), 0);
        for (span, part) in self.spans.iter().zip(parts) {
            let sound = part.content.as_ref().ok().filter(|content| span.deflated && !content.is_padded);
            let inflated = sound.map(|Content { bytes: content, .. }| {
                pieces.push(&content[..]);
                end += content.len();
                Inflated { range: end - content.len()..end, crc32: libdeflater::crc32(content) }
            });
            index.parts.push(IndexedPart { inflated, valid_on: Vec::new() });
        }
        if !pieces.is_empty() {
            let file = self.cache.shelf.write(self.key, FileKind::Data, &pieces, seal)?;
            index.data = Identity::of(&file.metadata()?);
        }
        Ok(index)
    }
}

/// Makes a data file's identity enough to trust it by: it is on disk before a power cut can leave
/// the identity without the content, and backdated so that even a write in the same tick will show.
fn seal(file: &File) -> io::Result<()> {
    file.sync_data()?;
    file.set_modified(SystemTime::now() - 2 * TIMESTAMP_STEP)
}

fn valid_on(part: &Part) -> Vec<String> {
    let passed = part.judgements.iter().filter(|judgement| judgement.fault.is_none());
    passed.map(|judgement| judgement.levels.to_string()).collect()
}

/// Only the dex files count, so an app whose resources have changed keeps its entry.
fn content_key(cache: &Cache, input: &Input, spans: &[Span]) -> Hash {
    let digest = |span: &Span| {
        let hash = blake3::hash(span.packed(&input.bytes).unwrap_or_default());
        input.release(*span);
        (*hash.as_bytes(), span.size, span.deflated)
    };
    hash_of(&(cache.version, schedule::largest_first(spans, |span| span.length, digest)))
}

fn hash_of(value: &impl Serialize) -> Hash {
    blake3::hash(&serde_json::to_vec(value).expect("numbers and strings serialize"))
}
