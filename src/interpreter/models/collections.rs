//! `java.util.Collections`, and `List.of` with its kin.

use super::collection::UNSUPPORTED;
use super::iterator::{ITERATOR, Supply};
use super::list::{Kind, List};
use super::private::{Private, RANDOM_ACCESS, SERIALIZABLE};
use super::table::{Order, Table};
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};

macro_rules! nested {
    ($name:literal, $supertype:literal $(, $marker:expr)*) => {
        const { &Private::named(concat!("java.util.Collections$", $name), concat!("java/util/", $supertype), &[SERIALIZABLE $(, $marker)*]) }
    };
}

static SOME_COLLECTION: Private = Private::below("java/util/Collection");
static SOME_LIST: Private = Private::below("java/util/List");
static SOME_SET: Private = Private::below("java/util/Set");
static SOME_MAP: Private = Private::below("java/util/Map");
static SOME_ENTRY: Private = Private::below("java/util/Map$Entry");

/// The methods that only read, and return nothing through which the collection could be changed.
const READS: [&str; 20] = [
    "contains",
    "containsAll",
    "containsKey",
    "containsValue",
    "equals",
    "forEach",
    "get",
    "getKey",
    "getOrDefault",
    "getValue",
    "hasNext",
    "hashCode",
    "indexOf",
    "isEmpty",
    "lastIndexOf",
    "next",
    "size",
    "toArray",
    "toString",
    "nextIndex",
];
const WRITES: [&str; 13] = [
    "add",
    "addAll",
    "clear",
    "computeIfAbsent",
    "put",
    "putAll",
    "putIfAbsent",
    "remove",
    "removeAll",
    "retainAll",
    "set",
    "setValue",
    "sort",
];

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        (name @ ("emptyList" | "emptySet" | "emptyMap"), "") => vm.empty_collection(&name["empty".len()..]),
        ("emptyIterator", "") => {
            let empty = vm.empty_collection("List")?.object().ok_or(Stop::Unknown)?;
            vm.singleton(("empty iterator", 0), |vm| vm.iterator(&ITERATOR, empty, Supply::Live))
        }
        ("singletonList", _) => {
            constant_list(vm, nested!("SingletonList", "AbstractList", RANDOM_ACCESS), call.arguments)
        }
        ("singleton", _) => constant_table(
            vm,
            nested!("SingletonSet", "AbstractSet"),
            Table::set(Order::Insertion),
            call.arguments,
        ),
        ("singletonMap", _) => constant_table(
            vm,
            nested!("SingletonMap", "AbstractMap"),
            Table::map(Order::Insertion),
            call.arguments,
        ),
        ("addAll", _) => vm.elements(call[1]).and_then(|items| vm.add_each(call[0], &items)).map(Value::from),
        ("sort", _) => vm.sort_list(call[0], call.arguments.get(1).copied().unwrap_or(Value::NULL)),
        ("reverse", _) => {
            let reversed: Vec<_> = vm.items(call[0])?.into_iter().rev().collect();
            vm.set_items(call[0], if reversed.len() < 2 { &[] } else { &reversed })
        }
        (name @ ("min" | "max"), _) => {
            let (items, comparator) =
                (vm.items(call[0])?, call.arguments.get(1).copied().unwrap_or(Value::NULL));
            let better = if name == "min" { std::cmp::Ordering::Less } else { std::cmp::Ordering::Greater };
            let (&first, rest) = items.split_first().ok_or(Stop::Unknown)?;
            rest.iter().try_fold(first, |best, &it| {
                Ok(if vm.compare(comparator, it, best)? == better { it } else { best })
            })
        }
        (name, _) => wrap(vm, name, call[0]),
    }
}

fn wrap(vm: &mut Vm<'_, '_>, name: &str, of: Value) -> Flow<Value> {
    let is_random_access =
        if name.ends_with("List") { super::format::known(vm.is_a(of, RANDOM_ACCESS))? } else { None };
    let private = match (name, is_random_access) {
        ("unmodifiableList", Some(true)) => nested!("UnmodifiableRandomAccessList", "List", RANDOM_ACCESS),
        ("unmodifiableList", Some(false)) => nested!("UnmodifiableList", "List"),
        ("synchronizedList", Some(true)) => nested!("SynchronizedRandomAccessList", "List", RANDOM_ACCESS),
        ("synchronizedList", Some(false)) => nested!("SynchronizedList", "List"),
        ("unmodifiableList" | "synchronizedList", None) => &SOME_LIST,
        ("unmodifiableCollection", _) => nested!("UnmodifiableCollection", "Collection"),
        ("unmodifiableSet", _) => nested!("UnmodifiableSet", "Set"),
        ("unmodifiableMap", _) => nested!("UnmodifiableMap", "Map"),
        ("synchronizedSet", _) => nested!("SynchronizedSet", "Set"),
        ("synchronizedMap", _) => nested!("SynchronizedMap", "Map"),
        _ => return UNMODELLED,
    };
    if of.object().is_none() {
        if of == Value::NULL {
            vm.required(of).map(drop)
        } else {
            vm.may_throw(crate::interpreter::exceptions::NULL_POINTER)
        }?;
    }
    let wrapper =
        vm.make_private(private, Body::Wrapper { of, is_read_only: name.starts_with("unmodifiable") })?;
    // Later releases do not wrap a wrapper again.
    if matches!(vm.body(of), Ok(Body::Wrapper { .. })) {
        vm.models.may_be_shared.extend(wrapper.object());
    }
    Ok(wrapper)
}

pub fn wrapper_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let &Body::Wrapper { of, is_read_only } = vm.body(call.this)? else { return UNMODELLED };
    let name = call.signature().0;
    let supertype = vm.heap[call.receiver()?].private.map(|it| it.supertype);
    if matches!(name, "equals" | "hashCode")
        && matches!(supertype, Some("java/util/Collection" | "java/util/Iterator"))
    {
        return super::object::methods(vm, call);
    }
    let private = match name {
        _ if !is_read_only => return vm.forward(call.method, of, call.arguments),
        _ if WRITES.contains(&name) => return Err(vm.throw_unworded(UNSUPPORTED)),
        "iterator" => Some(&ITERATOR),
        "keySet" | "entrySet" => Some(&SOME_SET),
        "values" => Some(&SOME_COLLECTION),
        _ if READS.contains(&name) => None,
        _ => return UNMODELLED,
    };
    let result = vm.forward(call.method, of, call.arguments)?;
    let is_entry = name == "next" && matches!(vm.body(result), Ok(Body::Entry { .. }));
    match private.or(is_entry.then_some(&SOME_ENTRY)) {
        Some(private) => {
            let wrapper = vm.make_private(private, Body::Wrapper { of: result, is_read_only })?;
            vm.models.may_be_shared.extend(wrapper.object().filter(|_| name != "iterator"));
            Ok(wrapper)
        }
        None => Ok(result),
    }
}

/// `of` and `copyOf`, whose sets and maps are shuffled anew in each process.
pub fn constant(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let items = match (call.class(), call.signature()) {
        (_, ("of", "[Object")) => vm.elements(call[0])?,
        (_, ("of", _)) => call.arguments.to_vec(),
        ("List", ("copyOf", _)) => vm.items(call[0])?,
        _ => return UNMODELLED,
    };
    items.iter().try_for_each(|&item| vm.required(item).map(drop))?;
    let mut table =
        if call.class() == "Set" { Table::set(Order::Unknown) } else { Table::map(Order::Unknown) };
    table.refuses_null = true;
    let constant = match call.class() {
        "List" => constant_list(vm, &SOME_LIST, &items),
        "Set" => constant_table(vm, &SOME_SET, table, &items),
        _ => constant_table(vm, &SOME_MAP, table, &items),
    }?;
    Ok(vm.shared(constant))
}

fn constant_list(vm: &mut Vm<'_, '_>, private: &'static Private, items: &[Value]) -> Flow<Value> {
    vm.reserve(size_of_val(items))?;
    vm.make_private(private, Body::List(List::new(Kind::Constant, items.to_vec())))
}

/// `items` are a set's members, or a map's keys and values in turn.
fn constant_table(
    vm: &mut Vm<'_, '_>,
    private: &'static Private,
    table: Table,
    items: &[Value],
) -> Flow<Value> {
    let width = if table.is_set { 1 } else { 2 };
    let constant = vm.make_private(private, Body::Table(table.into()))?;
    for entry in items.chunks_exact(width) {
        if vm.put_entry(constant, entry[0], entry[width - 1])?.is_some() {
            return Err(vm.throw_unworded(crate::interpreter::exceptions::ILLEGAL_ARGUMENT));
        }
    }
    vm.table_mut(constant)?.is_constant = true;
    Ok(constant)
}

impl Vm<'_, '_> {
    /// `kind` is `List`, `Set` or `Map`, in any case.
    pub(super) fn empty_collection(&mut self, kind: &str) -> Flow<Value> {
        let letter = kind.bytes().next().unwrap_or_default();
        self.singleton(("empty collection", letter.into()), |vm| match letter {
            b'L' => constant_list(vm, nested!("EmptyList", "AbstractList", RANDOM_ACCESS), &[]),
            b'S' => constant_table(vm, nested!("EmptySet", "AbstractSet"), Table::set(Order::Insertion), &[]),
            _ => constant_table(vm, nested!("EmptyMap", "AbstractMap"), Table::map(Order::Insertion), &[]),
        })
    }
}
