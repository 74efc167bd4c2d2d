//! `resources.arsc`, read in place.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::chunk::{Chunk, STRING_POOL, StringPool, TypedValue, u16_at, u32_at};
use super::{ResourceFile, Value};
use crate::limits::app::RESOURCE_NAME_LENGTH;

const PACKAGE: u16 = 0x0200;
const TYPE: u16 = 0x0201;

pub struct Table {
    bytes: Bytes,
    /// The pool of values, as a chunk.
    strings: Bytes,
    /// The chunks whose only qualifier is `-vN`, by the high half of their ids and by N.
    unqualified: BTreeMap<(u32, u32), Bytes>,
}

impl Table {
    pub fn parse(bytes: Bytes) -> Option<Self> {
        let table = Chunk::new(&bytes)?;
        let strings = bytes.slice_ref(children_of_kind(table, STRING_POOL).next()?.bytes);
        let mut unqualified = BTreeMap::new();
        for package in children_of_kind(table, PACKAGE) {
            for chunk in children_of_kind(package, TYPE) {
                if let Some(key) = id_prefix(package, chunk).zip(sdk_if_unqualified(chunk)) {
                    unqualified.insert(key, bytes.slice_ref(chunk.bytes));
                }
            }
        }
        Some(Self { bytes, strings, unqualified })
    }

    pub fn value(&self, id: u32, level: u32) -> Option<Value> {
        let mut newest_first = self.unqualified.range((id >> 16, 0)..=(id >> 16, level)).rev();
        let (_, value) =
            newest_first.find_map(|(_, chunk)| Entries::new(Chunk::new(chunk)?)?.get(id as u16))?;
        Some(value.decode(|index| self.strings()?.get(index)))
    }

    pub fn files(&self, kind: &str) -> Vec<ResourceFile> {
        let packages = Chunk::new(&self.bytes).into_iter().flat_map(|table| children_of_kind(table, PACKAGE));
        packages.flat_map(|package| self.files_in(package, kind).unwrap_or_default()).collect()
    }

    fn files_in(&self, package: Chunk, kind: &str) -> Option<Vec<ResourceFile>> {
        let pool = |field| {
            StringPool::new(Chunk::new(package.bytes.get(u32_at(package.bytes, field)? as usize..)?)?)
        };
        let (kinds, names, paths) = (pool(268)?, pool(276)?, self.strings()?);
        let name = |pool: StringPool, index| pool.get_if_shorter(index, RESOURCE_NAME_LENGTH);
        let type_id = (1..=u8::MAX).find(|&id| name(kinds, u32::from(id) - 1).as_deref() == Some(kind))?;
        let mut files = Vec::new();
        for chunk in children_of_kind(package, TYPE).filter(|chunk| chunk.bytes.get(8) == Some(&type_id)) {
            let (prefix, entries) = (id_prefix(package, chunk)?, Entries::new(chunk)?);
            files.extend((0..entries.len()).filter_map(|slot| {
                let (index, offset) = entries.slot(slot)?;
                let (key, value) = entries.entry(offset)?;
                ResourceFile::new(
                    prefix << 16 | u32::from(index),
                    &name(names, key)?,
                    &value.decode(|index| name(paths, index)),
                )
            }));
        }
        Some(files)
    }

    fn strings(&self) -> Option<StringPool<'_>> {
        StringPool::new(Chunk::new(&self.strings)?)
    }
}

fn children_of_kind(parent: Chunk<'_>, kind: u16) -> impl Iterator<Item = Chunk<'_>> {
    parent.children().flatten().filter(move |chunk| chunk.kind == kind)
}

/// The package and type bytes of the ids in a type chunk.
fn id_prefix(package: Chunk, chunk: Chunk) -> Option<u32> {
    Some(u32::from(*package.bytes.get(8)?) << 8 | u32::from(*chunk.bytes.get(8)?))
}

/// The `sdkVersion` of a type chunk's `ResTable_config`, if that sets nothing else.
fn sdk_if_unqualified(chunk: Chunk) -> Option<u32> {
    const SDK_FIELD: usize = 24;
    let config = chunk.bytes.get(20..)?;
    let config = config.get(..u32_at(config, 0)? as usize)?;
    let mut qualifiers = config.iter().enumerate().skip(4).filter(|(offset, _)| offset & !1 != SDK_FIELD);
    qualifiers.all(|(_, &byte)| byte == 0).then(|| u16_at(config, SDK_FIELD).unwrap_or(0).into())
}

/// The entries of a `ResTable_type`.
struct Entries<'a> {
    flags: u8,
    slots: &'a [u8],
    entries: &'a [u8],
}

impl<'a> Entries<'a> {
    const SPARSE: u8 = 1;
    const OFFSET16: u8 = 2;

    fn new(chunk: Chunk<'a>) -> Option<Self> {
        let entries = chunk.bytes.get(u32_at(chunk.bytes, 16)? as usize..)?;
        let mut this = Self { flags: *chunk.bytes.get(9)?, slots: &[], entries };
        this.slots = chunk.body.get(..(u32_at(chunk.bytes, 12)? as usize).checked_mul(this.slot_size())?)?;
        Some(this)
    }

    fn slot_size(&self) -> usize {
        if self.flags & (Self::SPARSE | Self::OFFSET16) == Self::OFFSET16 { 2 } else { 4 }
    }

    fn len(&self) -> usize {
        self.slots.len() / self.slot_size()
    }

    /// The index of the entry in a slot, and where it lies.
    fn slot(&self, slot: usize) -> Option<(u16, usize)> {
        let at = slot * self.slot_size();
        if self.flags & Self::SPARSE != 0 {
            return Some((u16_at(self.slots, at)?, usize::from(u16_at(self.slots, at + 2)?) * 4));
        }
        let offset = match self.slot_size() {
            2 => usize::from(u16_at(self.slots, at).filter(|&offset| offset != u16::MAX)?) * 4,
            _ => u32_at(self.slots, at)? as usize,
        };
        Some((slot.try_into().ok()?, offset))
    }

    fn get(&self, index: u16) -> Option<(u32, TypedValue)> {
        let slot = if self.flags & Self::SPARSE == 0 {
            index.into()
        } else {
            self.slots.as_chunks::<4>().0.binary_search_by_key(&Some(index), |slot| u16_at(slot, 0)).ok()?
        };
        self.entry(self.slot(slot)?.1)
    }

    /// The name's index and the value of a `ResTable_entry` that is not a map.
    fn entry(&self, offset: usize) -> Option<(u32, TypedValue)> {
        const COMPLEX: u16 = 1;
        const COMPACT: u16 = 8;
        let entry = self.entries.get(offset..)?;
        let (first, flags, second) = (u16_at(entry, 0)?, u16_at(entry, 2)?, u32_at(entry, 4)?);
        if flags & COMPACT != 0 {
            return Some((first.into(), TypedValue { kind: (flags >> 8) as u8, data: second }));
        }
        (flags & COMPLEX == 0).then_some((second, TypedValue::at(entry, first.into())?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two compact entries: name 5 is the integer 50, and name 6 is 60.
    const ENTRIES: [u8; 16] = [5, 0, 8, 0x10, 50, 0, 0, 0, 6, 0, 8, 0x10, 60, 0, 0, 0];

    fn read(flags: u8, slots: &[u8]) -> Vec<Option<(u32, u32)>> {
        let entries = Entries { flags, slots, entries: &ENTRIES };
        (0..4).map(|index| entries.get(index).map(|(name, value)| (name, value.data))).collect()
    }

    #[test]
    fn every_slot_encoding_finds_the_same_entries() {
        let expected = [Some((5, 50)), None, Some((6, 60)), None];
        assert_eq!(read(0, &[0, 0, 0, 0, 255, 255, 255, 255, 8, 0, 0, 0]), expected);
        assert_eq!(read(Entries::OFFSET16, &[0, 0, 255, 255, 2, 0]), expected);
        assert_eq!(read(Entries::SPARSE, &[0, 0, 0, 0, 2, 0, 2, 0]), expected);
    }
}
