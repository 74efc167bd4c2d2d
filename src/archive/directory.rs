//! The central directory: entries, their index, and what is odd about them.

use std::hash::BuildHasher;
use std::ops::Range;

use bytes::Bytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry as Slot;

use super::record::{self, DEFERRED, ENCRYPTED, Record};
use super::{End, Span, ZipError};

pub const SIGNATURE: &[u8] = b"PK\x01\x02";
const SIZE: usize = 46;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;

/// One record of the central directory.
#[derive(Clone, Debug)]
pub struct Entry {
    name: Bytes,
    /// Where the directory has the name that the local header must repeat, even after a renaming.
    pub(super) recorded_name: Range<usize>,
    pub(super) method: u16,
    crc32: u32,
    size: u64,
    pub(super) compressed_size: u64,
    pub(super) header_offset: u64,
    /// `Some` if the record defers to a zip64 field: whether that could be read.
    pub(super) zip64: Option<Result<(), ZipError>>,
}

impl Entry {
    /// Any bytes at all.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Whether its method is "stored", so that Android can map it in place.
    pub fn is_stored(&self) -> bool {
        self.method == STORED
    }

    pub(super) fn is_deflated(&self) -> bool {
        self.method == DEFLATED
    }

    /// As recorded. Android never compares it with the data.
    pub fn crc32(&self) -> u32 {
        self.crc32
    }

    /// The uncompressed size, as recorded.
    pub fn size(&self) -> u64 {
        self.size
    }
}

/// What some readers refuse an archive for, and others do not.
#[derive(Clone, Copy, Default)]
pub struct Oddities {
    pub duplicate_name: bool,
    pub nul_in_name: bool,
    pub malformed_name: bool,
    pub encrypted: bool,
    pub unknown_method: bool,
    pub zip64_offset: bool,
    /// An entry's local header is said to be at or past the directory.
    pub stray_offset: bool,
    /// The directory holds more than its records.
    pub unread_records: bool,
}

/// What the entries say that they hold, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Claims {
    /// More than the file has, if entries overlap.
    pub in_file: u64,
    /// Once inflated, over the entries that [`Span::is_suspect`].
    pub suspect: u64,
}

pub struct Directory {
    pub end: End,
    pub entries: Vec<Entry>,
    pub oddities: Oddities,
    pub claims: Claims,
    /// Positions in `entries`, by name.
    index: HashTable<usize>,
    hasher: RandomState,
}

impl Directory {
    pub fn read(bytes: &Bytes, end: End) -> Result<Self, ZipError> {
        let records = record::slice(bytes, end.directory_offset, end.directory_size);
        let mut rest = records.ok_or(ZipError::DirectoryOutOfBounds)?;
        // The count may be a lie; the size is known to be in the file.
        let capacity = end.count.unwrap_or(0).min((rest.len() / SIZE) as u64);
        let mut directory = Self::new(end, capacity as usize);
        while end.count.map_or(!rest.is_empty(), |count| (directory.entries.len() as u64) < count) {
            let entry = directory.read_entry(bytes, &mut rest)?;
            directory.note_claims(&entry);
            directory.push(entry);
        }
        directory.oddities.unread_records = !rest.is_empty();
        Ok(directory)
    }

    fn new(end: End, capacity: usize) -> Self {
        Self {
            end,
            entries: Vec::with_capacity(capacity),
            oddities: Oddities::default(),
            claims: Claims::default(),
            index: HashTable::with_capacity(capacity),
            hasher: RandomState::default(),
        }
    }

    /// Takes one record off the front of `rest`, which runs to the end of the directory.
    fn read_entry(&mut self, bytes: &Bytes, rest: &mut &[u8]) -> Result<Entry, ZipError> {
        let name_offset = (self.end.directory_offset + self.end.directory_size) as usize - rest.len() + SIZE;
        let record = Record::<SIZE>::at(rest, 0, SIGNATURE).ok_or(ZipError::BadDirectory)?;
        *rest = &rest[SIZE..];
        let mut take = |length_at| rest.split_off(..usize::from(record.u16(length_at)));
        let name = take(28).ok_or(ZipError::BadName)?;
        let extra = take(30).ok_or(ZipError::BadDirectory)?;
        take(32).ok_or(ZipError::BadDirectory)?;

        let narrow = [24, 20, 42].map(|offset| u64::from(record.u32(offset)));
        let wide = narrow.contains(&DEFERRED).then(|| record::widen(narrow, extra));
        let [size, compressed_size, header_offset] = wide.and_then(Result::ok).unwrap_or(narrow);
        let header_offset = header_offset.saturating_add(self.end.shift);
        let method = record.u16(10);

        let odd = &mut self.oddities;
        odd.nul_in_name |= name.contains(&0);
        odd.malformed_name |= !name.is_ascii() && !has_utf8_shape(name);
        odd.encrypted |= record.u16(8) & ENCRYPTED != 0;
        odd.unknown_method |= !matches!(method, STORED | DEFLATED);
        odd.zip64_offset |= narrow[2] == DEFERRED;
        odd.stray_offset |= header_offset >= self.end.directory_offset;

        let recorded_name = name_offset..name_offset + name.len();
        Ok(Entry {
            name: bytes.slice(recorded_name.clone()),
            recorded_name,
            method,
            crc32: record.u32(16),
            size,
            compressed_size,
            header_offset,
            zip64: wide.map(|wide| wide.map(drop)),
        })
    }

    fn note_claims(&mut self, entry: &Entry) {
        let span = Span::of(entry, entry.header_offset, entry.is_deflated());
        // An entry that does not fit is never extracted.
        if span.end() <= self.end.directory_offset {
            self.claims.in_file = self.claims.in_file.saturating_add(span.length);
            let suspect = if span.is_suspect() { span.capacity() } else { 0 };
            self.claims.suspect = self.claims.suspect.saturating_add(suspect);
        }
    }

    fn push(&mut self, entry: Entry) {
        let Self { entries, index, hasher, .. } = self;
        let same = |&position: &usize| entries[position].name == entry.name;
        let rehash = |&position: &usize| hasher.hash_one(entries[position].name());
        match index.entry(hasher.hash_one(entry.name()), same, rehash) {
            Slot::Occupied(_) => self.oddities.duplicate_name = true,
            Slot::Vacant(slot) => drop(slot.insert(entries.len())),
        }
        entries.push(entry);
    }

    pub fn get(&self, name: &[u8]) -> Option<&Entry> {
        let same = |&position: &usize| self.entries[position].name == name;
        self.index.find(self.hasher.hash_one(name), same).map(|&position| &self.entries[position])
    }

    pub fn renamed(&self, rename: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Self {
        // Whatever is odd about a bundle's own zip does not reach the APKs that are made from it.
        let end = End { trailing: 0, zip64: false, spanned: false, ..self.end };
        let mut renamed = Self { claims: self.claims, ..Self::new(end, 0) };
        for entry in &self.entries {
            if let Some(name) = rename(entry.name()) {
                renamed.push(Entry { name: name.into(), ..entry.clone() });
            }
        }
        renamed
    }
}

/// libziparchive's `IsValidEntryName` looks only at lead and continuation bytes, so it lets overlong
/// forms, surrogates and five- and six-byte sequences through.
fn has_utf8_shape(name: &[u8]) -> bool {
    let mut bytes = name.iter();
    while let Some(lead) = bytes.next() {
        let whole = match lead.leading_ones() {
            0 => true,
            length @ 2..=6 => (1..length).all(|_| bytes.next().is_some_and(|byte| byte.leading_ones() == 1)),
            _ => false,
        };
        if !whole {
            return false;
        }
    }
    true
}
