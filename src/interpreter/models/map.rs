//! Maps and sets, with their views and entries.

use super::collection::{self, UNSUPPORTED};
use super::iterator::{ITERATOR, NO_SUCH_ELEMENT, Supply};
use super::private::Private;
use super::table::{DEFAULT_BUCKETS, Order, Part, Table};
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::exceptions::ILLEGAL_ARGUMENT;
use crate::interpreter::heap::{Body, utf16};
use crate::interpreter::{Flow, Ref, Stop, Value};
use crate::platform::initializing::{OPENJDK_8_LIBRARY, UPDATABLE_LIBRARY};

pub const CLASSES: [&str; 10] = [
    "java/util/HashMap",
    "java/util/HashSet",
    "java/util/LinkedHashMap",
    "java/util/LinkedHashSet",
    "java/util/TreeMap",
    "java/util/TreeSet",
    "java/util/EnumMap",
    "java/util/IdentityHashMap",
    "java/util/Hashtable",
    "java/util/concurrent/ConcurrentHashMap",
];

static SET_VIEW: Private = Private::below("java/util/Set");
static VALUES_VIEW: Private = Private::below("java/util/Collection");

pub fn construct(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (class, (name, parameters)) = (call.class(), call.signature());
    if name != "<init>" || vm.overrides_platform(call.receiver()?) {
        return UNMODELLED;
    }
    if call.kind(0) == b'I' && call[0].int()? < 0 {
        return Err(vm.throw_unworded(ILLEGAL_ARGUMENT));
    }
    let is_usual = call.kind(1) != b'F' || call[1].float()? == 0.75;
    let order = match (class, parameters) {
        (_, "I,F,Z") if call[2].boolean()? => return UNMODELLED,
        _ if !is_usual && (call[1].float()? <= 0.0 || call[1].float()?.is_nan()) => return UNMODELLED,
        ("TreeMap" | "TreeSet", "Comparator") => Order::Sorted(call[0]),
        ("TreeMap" | "TreeSet", "" | "Map" | "Collection") => Order::Sorted(Value::NULL),
        ("EnumMap", "Class") => {
            vm.class_of(call[0]).and_then(|it| vm.enum_constants(it).and(Ok(Order::Ordinal(it))))?
        }
        ("TreeMap" | "TreeSet" | "EnumMap", _) => return UNMODELLED,
        ("LinkedHashMap" | "LinkedHashSet", _) => Order::Insertion,
        ("HashMap" | "HashSet", _) if is_usual && vm.has(OPENJDK_8_LIBRARY) => match parameters {
            "I" | "I,F" => Order::Hashed((call[0].int()? as usize).min(1 << 24).next_power_of_two()),
            "Collection" => vm.size_of(call[0]).map(|size| presized(vm, size, DEFAULT_BUCKETS))?,
            _ => Order::Hashed(DEFAULT_BUCKETS),
        },
        _ => Order::Unknown,
    };
    let mut table = if class.ends_with("Set") { Table::set(order) } else { Table::map(order) };
    table.refuses_null = matches!(class, "Hashtable" | "ConcurrentHashMap");
    table.compares_identity = class == "IdentityHashMap";
    vm.reserve(size_of::<Table>())?;
    vm.construct(call.receiver()?, Body::Table(table.into()))?;
    match parameters {
        "Collection" => vm.add_all(call.this, call[0]).map(Value::from),
        "Map" => put_all(vm, call.this, call[0], 1),
        _ => Ok(Value::VOID),
    }
}

/// The table that HashMap makes for this many entries. OpenJDK 19 rounds the other way.
fn presized(vm: &Vm<'_, '_>, size: usize, least: usize) -> Order {
    let [old, new] = [size * 4 / 3 + 1, (size * 4).div_ceil(3)].map(|it| it.max(least).next_power_of_two());
    if old == new || !vm.has(UPDATABLE_LIBRARY) { Order::Hashed(old) } else { Order::Unknown }
}

/// A map that has had no entry yet is sized for all of them. `least` is the fewest buckets that a
/// constructor allows; `putAll` passes 0, since a default map and one of that size are sized apart.
fn put_all(vm: &mut Vm<'_, '_>, map: Value, other: Value, least: usize) -> Flow<Value> {
    let (pairs, is_ordered) = vm.pairs(other)?;
    let order = presized(vm, pairs.len(), least);
    let table = vm.table_mut(map)?;
    if !is_ordered {
        table.lose_order();
    }
    if matches!(table.order, Order::Hashed(_)) && table.version == 0 && !pairs.is_empty() {
        table.order = if least > 0 { order } else { Order::Unknown };
    }
    pairs.into_iter().try_for_each(|[key, value]| vm.put_entry(map, key, value).map(drop)).map(Value::from)
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let this = call.receiver()?;
    match vm.heap[this].body {
        Body::Entry { key, value, table } => entry_methods(vm, call, [key, value], table),
        Body::View(table, part) => view_methods(vm, call, table, part),
        Body::Table(ref table) if table.is_set => view_methods(vm, call, this, Part::Keys),
        _ => map_methods(vm, call),
    }
}

fn map_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (this, table) = (call.this, vm.table(call.this)?);
    let value_in = |vm: &Vm<'_, '_>, entry: Option<Ref>| {
        entry.map_or(Ok(Value::NULL), |it| vm.part_of(it.into(), Part::Values))
    };
    let view = |vm: &mut Vm<'_, '_>, name, part| {
        let private = if part == Part::Values { &VALUES_VIEW } else { &SET_VIEW };
        let table = call.receiver()?;
        vm.singleton((name, table.0.into()), |vm| vm.make_private(private, Body::View(table, part)))
    };
    match call.signature() {
        ("size", "") => Ok(table.size().into()),
        ("isEmpty", "") => Ok((table.size() == 0).into()),
        ("put", _) if table.is_constant => Err(vm.throw_bare(UNSUPPORTED)),
        ("put", _) => Ok(vm.put_entry(this, call[0], call[1])?.unwrap_or(Value::NULL)),
        ("putAll", _) => put_all(vm, this, call[0], 0),
        ("get", _) => vm.find_entry(this, call[0]).and_then(|entry| value_in(vm, entry)),
        ("containsKey", _) => Ok(vm.find_entry(this, call[0])?.is_some().into()),
        ("containsValue", _) if call[0] != Value::NULL && !table.compares_identity => {
            let values = vm.table_contents(this, Part::Values)?.0;
            Ok(vm.position_of(&values, call[0])?.is_some().into())
        }
        ("remove", "Object") => remove(vm, this, call[0]).and_then(|entry| value_in(vm, entry)),
        ("clear", "") => vm.clear_table(this).map(Value::from),
        ("keySet", "") => view(vm, "keys", Part::Keys),
        ("values", "") => view(vm, "values", Part::Values),
        ("entrySet", "") if !table.compares_identity => view(vm, "entries", Part::Entries),
        (name @ ("firstKey" | "lastKey"), "") => end(vm, this, name),
        _ => collection::map_methods(vm, call),
    }
}

fn remove(vm: &mut Vm<'_, '_>, table: Value, key: Value) -> Flow<Option<Ref>> {
    vm.table_mut(table)?;
    let entry = vm.find_entry(table, key)?;
    entry.map_or(Ok(()), |entry| vm.remove_entry(table, entry)).map(|()| entry)
}

fn end(vm: &mut Vm<'_, '_>, table: Value, name: &str) -> Flow<Value> {
    let keys = vm.table_contents(table, Part::Keys)?.0;
    vm.spend(keys.len() / 4)?;
    if name.starts_with("first") { keys.first() } else { keys.last() }
        .copied()
        .ok_or_else(|| vm.throw_bare(NO_SUCH_ELEMENT))
}

/// A set is the view of its own keys.
fn view_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, owner: Ref, part: Part) -> Flow<Value> {
    let (table, own) = (owner.into(), vm.table(owner.into())?);
    match (call.signature(), part) {
        (("size", ""), _) => Ok(own.size().into()),
        (("add", _), _) if own.is_constant || !own.is_set => Err(vm.throw_bare(UNSUPPORTED)),
        (("add", "Object"), _) => Ok(vm.put_entry(table, call[0], true.into())?.is_none().into()),
        (("contains", _), Part::Keys) => Ok(vm.find_entry(table, call[0])?.is_some().into()),
        (("remove", "Object"), Part::Keys) => Ok(remove(vm, table, call[0])?.is_some().into()),
        (("clear", ""), _) => vm.clear_table(table).map(Value::from),
        ((name @ ("first" | "last"), ""), Part::Keys) => end(vm, table, name),
        (("iterator", ""), _) => match vm.table_contents(table, Part::Entries)? {
            (entries, true) => vm.iterator(&ITERATOR, owner, Supply::Entries(entries, part)),
            (_, false) => UNMODELLED,
        },
        _ if own.compares_identity => UNMODELLED,
        _ => collection::methods(vm, call),
    }
}

fn entry_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, [key, value]: [Value; 2], table: Ref) -> Flow<Value> {
    match call.signature() {
        ("getKey", "") => Ok(key),
        ("getValue", "") => Ok(value),
        ("setValue", _) if !vm.table_mut(table.into())?.refuses_null => {
            vm.set_entry(call.receiver()?, call[0])
        }
        ("toString", "") => vm.joined(&[key, value], "Object", [&[], &utf16("="), &[]]),
        ("hashCode", "") => {
            let (key, value) = (vm.hash_of(key)?, vm.hash_of(value)?);
            Ok(key
                .int()
                .and_then(|key| Ok((key ^ value.int()?).into()))
                .unwrap_or_else(|_: Stop| vm.unknown()))
        }
        _ => UNMODELLED,
    }
}
