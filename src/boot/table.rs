//! Android's boot class path at every API level, embedded by `build.rs` and searched in place.
//!
//! Classes are numbered from 0 in the order of their names. A class record is eight little-endian
//! words: descriptor, facts, library, and the five bounds of its four [`Section`]s of rows. A row is
//! three words: name, descriptor and facts.

use std::ops::Range;

use super::hash;
use super::outline::{Facts, Outline, Row, Section};
use crate::java::{AccessFlags, Descriptor};
use crate::platform::Levels;

macro_rules! embed {
    ($file:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

static SLOTS: &[[u8; 4]] = embed!("slots").as_chunks().0;
static CLASSES: &[[[u8; 4]; 8]] = embed!("classes").as_chunks().0.as_chunks().0;
static ROWS: &[[[u8; 4]; 3]] = embed!("rows").as_chunks().0.as_chunks().0;
static STRINGS: &[u8] = embed!("strings");
include!(concat!(env!("OUT_DIR"), "/facts.rs"));

/// Who may rely on a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// It is in the public SDK.
    Sdk,
    /// It is on devices but not in the SDK. Its members are not listed, and its `since` is a lower bound.
    Hidden,
    /// It comes with this `uses-library`.
    Library(&'static str),
}

/// A `uses-library` whose classes the table lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    pub name: &'static str,
    /// The releases that have its classes on the boot class path.
    pub on_boot_path: Levels,
    /// The target SDKs that get it unasked, once it has left the boot class path.
    pub implied_for_targets: Levels,
}

/// The number of classes.
pub fn len() -> u32 {
    CLASSES.len() as u32
}

/// The class with this descriptor, whatever its levels and tier.
pub fn find(descriptor: Descriptor<'_>) -> Option<u32> {
    let (tag, candidates) = hash::probe(descriptor.0, SLOTS.len());
    candidates
        .map(|slot| u32::from_le_bytes(SLOTS[slot]))
        .take_while(|&slot| slot != 0)
        .filter(|slot| slot & !hash::POSITION == tag)
        .map(|slot| (slot & hash::POSITION) - 1)
        .find(|&index| Record::new(index).descriptor() == descriptor)
}

pub fn class(index: u32) -> Outline<'static> {
    Record::new(index).into()
}

pub fn tier(index: u32) -> Tier {
    let record = Record::new(index);
    match record.library() {
        Some(library) => Tier::Library(library.name),
        None if record.facts().hidden => Tier::Hidden,
        None => Tier::Sdk,
    }
}

pub fn library(name: &str) -> Option<Library> {
    LIBRARIES.iter().find(|library| library.name == name).copied()
}

/// The releases whose boot loader defines the class.
pub fn on_boot_path(index: u32) -> Levels {
    let record = Record::new(index);
    record.facts().levels & record.library().map_or(Levels::ALL, |library| library.on_boot_path)
}

/// Where a class or member is known to have other flags than its usual, lenient ones.
pub(super) fn flag_spans(facts: &Facts) -> &'static [(Levels, AccessFlags)] {
    &FLAG_SPANS[facts.flag_spans.0.into()..facts.flag_spans.1.into()]
}

/// One class of the table.
#[derive(Clone, Copy)]
pub(super) struct Record(&'static [[u8; 4]; 8]);

impl Record {
    fn new(index: u32) -> Self {
        Self(&CLASSES[index as usize])
    }

    pub fn descriptor(self) -> Descriptor<'static> {
        Descriptor(string(self.0[0]))
    }

    pub fn facts(self) -> &'static Facts {
        &FACTS[word(self.0[1])]
    }

    fn library(self) -> Option<&'static Library> {
        LIBRARIES.get(word(self.0[2]))
    }

    pub fn row_count(self, section: Section) -> usize {
        self.rows(section).len()
    }

    pub fn row(self, section: Section, index: usize) -> Row<'static> {
        let [name, descriptor, facts] = ROWS[self.rows(section)][index];
        Row { name: string(name), descriptor: string(descriptor), facts: &FACTS[word(facts)] }
    }

    fn rows(self, section: Section) -> Range<usize> {
        let bounds = &self.0[3 + section as usize..];
        word(bounds[0])..word(bounds[1])
    }
}

fn word(bytes: [u8; 4]) -> usize {
    u32::from_le_bytes(bytes) as usize
}

fn string(offset: [u8; 4]) -> &'static [u8] {
    let (length, text) = STRINGS[word(offset)..].split_at(2);
    &text[..u16::from_le_bytes([length[0], length[1]]).into()]
}
