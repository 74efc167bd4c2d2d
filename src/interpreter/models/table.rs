//! The entries of a map or a set, and the order in which a device would go through them.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Vm;
use super::private::Private;
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Ref, Stop, Value};
use crate::linker::ClassId;

static ENTRY: Private = Private::below("java/util/Map$Entry");

pub const DEFAULT_BUCKETS: usize = 16;
/// From this many entries in one bucket, HashMap may resize or build a tree.
const CROWDED: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Insertion,
    /// HashMap's, with this many buckets.
    Hashed(usize),
    /// By a comparator, or by natural order if that is null.
    Sorted(Value),
    /// That of this enum's constants.
    Ordinal(ClassId),
    /// It depends on identity hash codes, or on the release.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Keys,
    Values,
    Entries,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Hash {
    Known(i32),
    /// The key equals nothing but itself.
    Identity(Ref),
    /// It is taken to be the same as that of any key that is equal.
    Unknown,
}

pub struct Table {
    pub order: Order,
    pub is_set: bool,
    pub is_constant: bool,
    pub refuses_null: bool,
    pub compares_identity: bool,
    /// How often its size has changed.
    pub version: u32,
    /// By insertion, or sorted.
    entries: Vec<(Ref, Hash)>,
    by_hash: HashMap<Hash, SmallVec<[Ref; 1]>>,
    /// How many entries each bucket has had, while the order is `Hashed`.
    loads: HashMap<usize, u8>,
}

impl Table {
    pub fn map(order: Order) -> Self {
        let (entries, by_hash, loads) = Default::default();
        let (is_set, is_constant, refuses_null, compares_identity) = Default::default();
        Self {
            order,
            is_set,
            is_constant,
            refuses_null,
            compares_identity,
            version: 0,
            entries,
            by_hash,
            loads,
        }
    }

    pub fn set(order: Order) -> Self {
        Self { is_set: true, ..Self::map(order) }
    }

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    pub fn is_constant(&self) -> bool {
        self.is_constant
    }

    /// Every object that it holds.
    pub fn contents(&self) -> Vec<Value> {
        let comparator = if let Order::Sorted(comparator) = self.order { Some(comparator) } else { None };
        self.entries.iter().map(|&(entry, _)| entry.into()).chain(comparator).collect()
    }

    /// Keys are about to be added in an order that is not known.
    pub fn lose_order(&mut self) {
        if !matches!(self.order, Order::Sorted(_) | Order::Ordinal(_)) {
            self.order = Order::Unknown;
        }
    }

    pub fn lose_hash_order(&mut self) {
        if let Order::Hashed(_) = self.order {
            self.order = Order::Unknown;
        }
    }

    /// Follows HashMap's growth after the last entry has been added.
    fn place_last(&mut self) {
        let Order::Hashed(mut buckets) = self.order else { return };
        let mut unplaced = self.entries.len() - 1;
        loop {
            for &(_, hash) in &self.entries[unplaced..] {
                let load = bucket(hash, buckets).map(|bucket| self.loads.entry(bucket).or_default());
                match load {
                    Some(load) if *load + 1 < CROWDED => *load += 1,
                    _ => return self.order = Order::Unknown,
                }
            }
            if unplaced == 0 && self.order != Order::Hashed(buckets) || self.entries.len() <= buckets * 3 / 4
            {
                return self.order = Order::Hashed(buckets);
            }
            (buckets, unplaced) = (buckets * 2, 0);
            self.loads.clear();
        }
    }

    /// The entries, and whether they are in the device's order.
    fn ordered(&self) -> (Vec<Value>, bool) {
        let mut entries = self.entries.clone();
        if let Order::Hashed(buckets) = self.order {
            entries.sort_by_key(|&(_, hash)| bucket(hash, buckets));
        }
        (
            entries.into_iter().map(|(entry, _)| entry.into()).collect(),
            self.order != Order::Unknown || self.size() < 2,
        )
    }
}

fn bucket(hash: Hash, buckets: usize) -> Option<usize> {
    let Hash::Known(hash) = hash else { return None };
    Some((hash as u32 ^ hash as u32 >> 16) as usize & (buckets - 1))
}

/// Where a key is, or else where it would go.
enum Place {
    Taken(Ref),
    Free(Option<usize>, Hash),
}

impl Vm<'_, '_> {
    pub(super) fn table(&self, table: Value) -> Flow<&Table> {
        if let Body::Table(table) = self.body(table)? { Ok(table) } else { Err(Stop::Unknown) }
    }

    pub(super) fn table_mut(&mut self, table: Value) -> Flow<&mut Table> {
        match self.body_mut(table.object().ok_or(Stop::Unknown)?) {
            Body::Table(table) if !table.is_constant => Ok(table),
            _ => Err(Stop::Unknown),
        }
    }

    pub(super) fn table_contents(&mut self, table: Value, part: Part) -> Flow<(Vec<Value>, bool)> {
        let (entries, is_ordered) = self.table(table)?.ordered();
        Ok((entries.into_iter().map(|entry| self.part_of(entry, part)).collect::<Flow<_>>()?, is_ordered))
    }

    pub(super) fn part_of(&self, entry: Value, part: Part) -> Flow<Value> {
        let &Body::Entry { key, value, .. } = self.body(entry)? else { return Err(Stop::Unknown) };
        Ok(match part {
            Part::Keys => key,
            Part::Values => value,
            Part::Entries => entry,
        })
    }

    pub(super) fn find_entry(&mut self, table: Value, key: Value) -> Flow<Option<Ref>> {
        Ok(if let Place::Taken(entry) = self.place_of(table, key)? { Some(entry) } else { None })
    }

    fn place_of(&mut self, table: Value, key: Value) -> Flow<Place> {
        let &Table { order, refuses_null, is_constant, compares_identity, version, .. } =
            self.table(table)?;
        if key.is_null()? && (refuses_null || order == Order::Sorted(Value::NULL)) {
            return Err(if is_constant {
                Stop::Unknown
            } else {
                self.required(key).err().unwrap_or(Stop::Unknown)
            });
        }
        let place = match order {
            Order::Sorted(comparator) => self.sorted_place(table, key, comparator),
            Order::Ordinal(class) if self.is_instance(key, class)? => {
                self.sorted_place(table, key, Value::NULL)
            }
            Order::Ordinal(_) => Err(Stop::Unknown),
            _ => self.hashed_place(table, key, compares_identity),
        }?;
        // The app's equals or compareTo may have changed the table.
        (self.table(table)?.version == version).then_some(place).ok_or(Stop::Unknown)
    }

    fn sorted_place(&mut self, table: Value, key: Value, comparator: Value) -> Flow<Place> {
        let (mut low, mut high) = (0, self.table(table)?.size());
        if high == 0 && comparator == Value::NULL && !self.is_a(key, "java/lang/Comparable")? {
            return Err(self.throw_unworded(crate::interpreter::exceptions::CLASS_CAST));
        }
        while low < high {
            let middle = low.midpoint(high);
            let entry = self.table(table)?.entries.get(middle).ok_or(Stop::Unknown)?.0;
            match self.compare(comparator, key, self.part_of(entry.into(), Part::Keys)?)? {
                std::cmp::Ordering::Less => high = middle,
                std::cmp::Ordering::Greater => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(Place::Taken(entry)),
            }
        }
        Ok(Place::Free(Some(low), Hash::Unknown))
    }

    fn hashed_place(&mut self, table: Value, key: Value, compares_identity: bool) -> Flow<Place> {
        let hash = match key.object() {
            Some(object) if self.has_identity_hash(object) => Hash::Identity(object),
            _ if compares_identity => Hash::Unknown,
            _ => self.hash_of(key)?.int().map_or(Hash::Unknown, Hash::Known),
        };
        let own = self.table(table)?;
        let with_hash = |hash| own.by_hash.get(&hash).into_iter().flatten().copied();
        let candidates: SmallVec<[Ref; 4]> = match hash {
            Hash::Identity(_) => with_hash(hash).collect(),
            Hash::Known(_) => with_hash(hash).chain(with_hash(Hash::Unknown)).collect(),
            Hash::Unknown => own.entries.iter().map(|&(entry, _)| entry).collect(),
        };
        for entry in candidates {
            let held = self.spend(1).and_then(|()| self.part_of(entry.into(), Part::Keys))?;
            if if compares_identity { self.are_same(key, held)? } else { self.are_equal(key, held)? } {
                return Ok(Place::Taken(entry));
            }
        }
        Ok(Place::Free(None, hash))
    }

    fn has_identity_hash(&mut self, object: Ref) -> bool {
        match self.heap[object].body {
            Body::Class(_) | Body::Enum { .. } | Body::Array(_) | Body::Loader(_) => true,
            Body::Plain => !self.overrides(self.heap[object].class, "hashCode", "()I"),
            _ => false,
        }
    }

    /// Sets a key's value, and returns the old one if the key was there.
    pub(super) fn put_entry(&mut self, table: Value, key: Value, value: Value) -> Flow<Option<Value>> {
        if self.table(table)?.refuses_null {
            self.required(value)?;
        }
        let (position, hash) = match self.place_of(table, key)? {
            Place::Taken(entry) => {
                return self.table_mut(table).map(drop).and_then(|()| self.set_entry(entry, value)).map(Some);
            }
            Place::Free(position, hash) => (position, hash),
        };
        let body = Body::Entry { key, value, table: table.object().ok_or(Stop::Unknown)? };
        let entry = self.make_private(&ENTRY, body)?.object().ok_or(Stop::Unknown)?;
        let table = self.table_mut(table)?;
        let (size, position) = (table.size(), position.unwrap_or(table.size()));
        table.entries.insert(position, (entry, hash));
        if !matches!(table.order, Order::Sorted(_) | Order::Ordinal(_)) {
            table.by_hash.entry(hash).or_default().push(entry);
        }
        table.version = table.version.wrapping_add(1);
        table.place_last();
        self.spend((size - position) / 8).map(|()| None)
    }

    pub(super) fn set_entry(&mut self, entry: Ref, new: Value) -> Flow<Value> {
        let Body::Entry { value, .. } = self.body_mut(entry) else { return Err(Stop::Unknown) };
        Ok(std::mem::replace(value, new))
    }

    pub(super) fn add_members(&mut self, set: Value, members: &[Value]) -> Flow {
        members.iter().try_for_each(|&member| self.put_entry(set, member, member).map(drop))
    }

    pub(super) fn remove_entry(&mut self, table: Value, entry: Ref) -> Flow {
        let table = self.table_mut(table)?;
        let size = table.size();
        for (_, hash) in table.entries.extract_if(.., |it| it.0 == entry) {
            table.by_hash.entry(hash).or_default().retain(|it| *it != entry);
        }
        table.version = table.version.wrapping_add(1);
        self.spend(size / 8)
    }

    pub(super) fn clear_table(&mut self, table: Value) -> Flow {
        let table = self.table_mut(table)?;
        (table.entries, table.by_hash, table.loads) = Default::default();
        table.version = table.version.wrapping_add(1);
        Ok(())
    }
}
