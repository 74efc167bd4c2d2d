//! What every collection and map does by way of its own other methods, as AbstractCollection does.

use super::call::APPLY;
use super::iterator::{ITERATOR, Supply};
use super::table::Part;
use super::{Call, UNMODELLED, Vm, object};
use crate::interpreter::heap::{Body, utf16};
use crate::interpreter::{Flow, Stop, Value};

pub const SKELETONS: [&str; 4] = [
    "java/util/AbstractCollection",
    "java/util/AbstractList",
    "java/util/AbstractSet",
    "java/util/AbstractMap",
];

pub const SIZE: &str = "java/util/Collection.size()I";
pub const ADD: &str = "java/util/Collection.add(Ljava/lang/Object;)Z";
pub const GET: &str = "java/util/List.get(I)Ljava/lang/Object;";
pub const SET: &str = "java/util/List.set(ILjava/lang/Object;)Ljava/lang/Object;";
pub const PUT: &str = "java/util/Map.put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
const CONTAINS: &str = "java/util/Collection.contains(Ljava/lang/Object;)Z";
const REMOVE: &str = "java/util/Collection.remove(Ljava/lang/Object;)Z";
const GET_ITERATOR: &str = "java/lang/Iterable.iterator()Ljava/util/Iterator;";
const HAS_NEXT: &str = "java/util/Iterator.hasNext()Z";
const NEXT: &str = "java/util/Iterator.next()Ljava/lang/Object;";
const ACCEPT: &str = "java/util/function/Consumer.accept(Ljava/lang/Object;)V";
const LOOK_UP: &str = "java/util/Map.get(Ljava/lang/Object;)Ljava/lang/Object;";
const CONTAINS_KEY: &str = "java/util/Map.containsKey(Ljava/lang/Object;)Z";
const ENTRY_SET: &str = "java/util/Map.entrySet()Ljava/util/Set;";
const GET_KEY: &str = "java/util/Map$Entry.getKey()Ljava/lang/Object;";
const GET_VALUE: &str = "java/util/Map$Entry.getValue()Ljava/lang/Object;";

pub const UNSUPPORTED: &str = "java/lang/UnsupportedOperationException";

pub fn construct_skeleton(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("<init>", "") => vm.construct(call.receiver()?, Body::Skeleton),
        _ => UNMODELLED,
    }
}

pub fn skeleton_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        _ if vm.is_a(call.this, "java/util/Map")? => UNMODELLED,
        ("iterator", "") => vm.iterator(&ITERATOR, call.receiver()?, Supply::Live),
        ("equals" | "hashCode", _) if call.class() == "Object" => object::methods(vm, call),
        _ => methods(vm, call),
    }
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let this = call.this;
    match call.signature() {
        ("isEmpty", "") => Ok((vm.size_of(this)? == 0).into()),
        ("contains", _) => {
            vm.members(this).and_then(|items| vm.position_of(&items, call[0])).map(|it| it.is_some().into())
        }
        ("indexOf", "Object") => {
            Ok(vm.items(this).and_then(|it| vm.position_of(&it, call[0]))?.map_or((-1).into(), Value::from))
        }
        ("containsAll", _) => vm.contains_all(this, call[0]).map(Value::from),
        ("addAll", "Collection") => vm.add_all(this, call[0]).map(Value::from),
        (name @ ("removeAll" | "retainAll"), _) => {
            let mut has_changed = false;
            for item in vm.required(call[0]).and_then(|_| vm.members(this))? {
                if vm.send(call[0], CONTAINS, &[item])?.boolean()? == (name == "removeAll") {
                    has_changed |= vm.send(this, REMOVE, &[item])?.boolean()?;
                }
            }
            Ok(has_changed.into())
        }
        ("toArray", "") => vm.items(this).and_then(|items| vm.array_of_named("java/lang/Object", &items)),
        ("toArray", "[Object") => to_array(vm, this, call[0]),
        ("forEach", _) => {
            vm.for_each(this, |vm, item| vm.send(call[0], ACCEPT, &[item]).map(drop)).map(Value::from)
        }
        ("toString", "") => match vm.items(this)? {
            items if items.contains(&this) => UNMODELLED,
            items => vm.listed(&items, "Object"),
        },
        ("hashCode", "") if vm.is_a(this, "java/util/List")? => {
            vm.items(this).and_then(|items| vm.hash_of_all(&items))
        }
        ("hashCode", "") if vm.is_a(this, "java/util/Set")? => {
            vm.members(this).and_then(|items| vm.sum_of_hashes(&items))
        }
        ("equals", _) if vm.is_a(this, "java/util/List")? => Ok((vm.is_a(call[0], "java/util/List")? && {
            let (own, other) = (vm.items(this)?, vm.items(call[0])?);
            vm.are_all_equal(b'L', &own, &other)?
        })
        .into()),
        ("equals", _) if vm.is_a(this, "java/util/Set")? => {
            let is_alike = vm.is_a(call[0], "java/util/Set")? && vm.size_of(this)? == vm.size_of(call[0])?;
            Ok((is_alike && vm.contains_all(this, call[0])?).into())
        }
        _ => UNMODELLED,
    }
}

fn to_array(vm: &mut Vm<'_, '_>, collection: Value, given: Value) -> Flow<Value> {
    let (mut items, length) = (vm.items(collection)?, vm.array_length(given)?);
    let mut array = vm.array(given)?.0;
    if items.len() > length {
        array = vm.new_array(vm.heap[array].class, items.len() as i32)?;
    }
    items.extend((items.len() < length).then_some(Value::NULL));
    vm.store_checked(array, 0, &items, 0).map(|()| array.into())
}

/// Map's default methods, and AbstractMap's.
pub fn map_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let this = call.this;
    match call.signature() {
        ("getOrDefault", _) if vm.send(this, CONTAINS_KEY, &[call[0]])?.boolean()? => {
            vm.send(this, LOOK_UP, &[call[0]])
        }
        ("getOrDefault", _) => Ok(call[1]),
        (name @ ("putIfAbsent" | "computeIfAbsent"), _) => match vm.send(this, LOOK_UP, &[call[0]])? {
            present if !present.is_null()? => Ok(present),
            _ if name == "putIfAbsent" => vm.send(this, PUT, call.arguments),
            _ => {
                let value = vm.send(call[1], APPLY, &[call[0]])?;
                if !value.is_null()? {
                    // HashMap links such an entry in at the other end of its bucket.
                    vm.table_mut(this)?.lose_hash_order();
                    vm.send(this, PUT, &[call[0], value])?;
                }
                Ok(value)
            }
        },
        ("hashCode", "") => vm.send(this, ENTRY_SET, &[]).and_then(|entries| vm.hash_of(entries)),
        ("equals", _) if !vm.is_a(call[0], "java/util/Map")? => Ok(false.into()),
        ("equals", _) => {
            let (own, other) = (vm.pairs(this)?.0, vm.pairs(call[0])?.0);
            for &[key, value] in own.iter().filter(|_| own.len() == other.len()) {
                let theirs = vm.send(call[0], LOOK_UP, &[key])?;
                if !vm.are_equal(value, theirs)? || !vm.send(call[0], CONTAINS_KEY, &[key])?.boolean()? {
                    return Ok(false.into());
                }
            }
            Ok((own.len() == other.len()).into())
        }
        ("toString", "") => {
            let entries = vm.send(this, ENTRY_SET, &[]).and_then(|entries| vm.items(entries))?;
            vm.joined(&entries, "Object", [&utf16("{"), &utf16(", "), &utf16("}")])
        }
        _ => UNMODELLED,
    }
}

impl Vm<'_, '_> {
    pub(super) fn size_of(&mut self, collection: Value) -> Flow<usize> {
        usize::try_from(self.send(collection, SIZE, &[])?.int()?).map_err(|_| Stop::Unknown)
    }

    /// A collection's elements, and whether they are in the device's order.
    pub(super) fn contents(&mut self, collection: Value) -> Flow<(Vec<Value>, bool)> {
        let contents = match *self.required(collection).and_then(|it| self.body(it))? {
            Body::List(ref list) => (list.items.clone(), true),
            Body::ArrayView(array) => (self.elements(array.into())?, true),
            Body::Table(_) => self.table_contents(collection, Part::Keys)?,
            Body::View(table, part) => self.table_contents(table.into(), part)?,
            Body::Wrapper { of, .. } => self.nested(|vm| vm.contents(of))?,
            _ => {
                let mut items = Vec::new();
                self.for_each(collection, |vm, item| {
                    vm.reserve(size_of::<Value>()).map(|()| items.push(item))
                })?;
                (items, true)
            }
        };
        self.spend(contents.0.len()).map(|()| contents)
    }

    /// The elements in order.
    pub(super) fn items(&mut self, collection: Value) -> Flow<Vec<Value>> {
        self.contents(collection)
            .and_then(|(items, is_ordered)| is_ordered.then_some(items).ok_or(Stop::Unknown))
    }

    /// The elements in any order.
    pub(super) fn members(&mut self, collection: Value) -> Flow<Vec<Value>> {
        self.contents(collection).map(|(items, _)| items)
    }

    /// A map's keys with their values, and whether they are in the device's order.
    pub(super) fn pairs(&mut self, map: Value) -> Flow<(Vec<[Value; 2]>, bool)> {
        let (entries, is_ordered) =
            self.send(map, ENTRY_SET, &[]).and_then(|entries| self.contents(entries))?;
        let pair = |entry| Ok([self.send(entry, GET_KEY, &[])?, self.send(entry, GET_VALUE, &[])?]);
        Ok((entries.into_iter().map(pair).collect::<Flow<_>>()?, is_ordered))
    }

    fn for_each(&mut self, iterable: Value, mut action: impl FnMut(&mut Self, Value) -> Flow) -> Flow {
        let iterator = self.send(iterable, GET_ITERATOR, &[])?;
        while self.send(iterator, HAS_NEXT, &[])?.boolean()? {
            self.send(iterator, NEXT, &[]).and_then(|item| action(self, item))?;
        }
        Ok(())
    }

    pub(super) fn position_of(&mut self, items: &[Value], wanted: Value) -> Flow<Option<usize>> {
        for (position, &item) in items.iter().enumerate() {
            if self.are_equal(wanted, item)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn contains_all(&mut self, collection: Value, others: Value) -> Flow<bool> {
        for item in self.members(others)? {
            if !self.send(collection, CONTAINS, &[item])?.boolean()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn add_all(&mut self, collection: Value, others: Value) -> Flow<bool> {
        let (items, is_ordered) = self.contents(others)?;
        if !is_ordered {
            self.table_mut(collection)?.lose_order();
        }
        self.add_each(collection, &items)
    }

    pub(super) fn add_each(&mut self, collection: Value, items: &[Value]) -> Flow<bool> {
        items.iter().try_fold(false, |has_changed, &item| {
            Ok(has_changed | self.send(collection, ADD, &[item])?.boolean()?)
        })
    }

    fn sum_of_hashes(&mut self, items: &[Value]) -> Flow<Value> {
        let hashes = items.iter().map(|&item| self.hash_of(item)).collect::<Flow<Vec<_>>>()?;
        Ok(self.combine_hashes(&hashes, 0, 1))
    }
}
