//! Lists, stacks and deques.

use super::collection::{self, SET, UNSUPPORTED};
use super::iterator::{ITERATOR, LIST_ITERATOR, NO_SUCH_ELEMENT, Supply};
use super::{Call, UNMODELLED, Vm, object};
use crate::interpreter::exceptions::{ARRAY_INDEX, ILLEGAL_ARGUMENT};
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Ref, Stop, Value};
use crate::platform::Levels;
use crate::platform::initializing::{OPENJDK_11_BOUNDS, OPENJDK_LIBRARY, UPDATABLE_LIBRARY};

pub const CLASSES: [&str; 6] = [
    "java/util/ArrayList",
    "java/util/LinkedList",
    "java/util/ArrayDeque",
    "java/util/Vector",
    "java/util/Stack",
    "java/util/concurrent/CopyOnWriteArrayList",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An ArrayList or a LinkedList.
    Plain,
    /// A Vector or a Stack, whose bounds are an array's.
    Vector,
    /// It holds no null, and is no List.
    Deque,
    /// Its iterators go through a snapshot.
    CopyOnWrite,
    Constant,
}

pub struct List {
    pub items: Vec<Value>,
    pub kind: Kind,
    /// How often its size has changed.
    pub version: u32,
}

impl List {
    pub fn new(kind: Kind, items: Vec<Value>) -> Self {
        Self { items, kind, version: 0 }
    }

    pub fn is_constant(&self) -> bool {
        self.kind == Kind::Constant
    }
}

pub fn construct(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let kind = match call.class() {
        "Vector" | "Stack" => Kind::Vector,
        "ArrayDeque" => Kind::Deque,
        "CopyOnWriteArrayList" => Kind::CopyOnWrite,
        _ => Kind::Plain,
    };
    let items = match call.signature() {
        _ if vm.overrides_platform(call.receiver()?) => return UNMODELLED,
        ("<init>", "I") if call[0].int()? < 0 && kind != Kind::Deque => {
            return Err(vm.throw_unworded(ILLEGAL_ARGUMENT));
        }
        ("<init>", "" | "I") => Vec::new(),
        ("<init>", "Collection") => vm.items(call[0])?,
        _ => return UNMODELLED,
    };
    if kind == Kind::Deque {
        items.iter().try_for_each(|&item| vm.required(item).map(drop))?;
    }
    vm.reserve(size_of_val(&*items))?;
    vm.construct(call.receiver()?, Body::List(List::new(kind, items)))
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let this = call.receiver()?;
    let list = match &vm.heap[this].body {
        Body::List(list) => list,
        &Body::ArrayView(array) => return view_methods(vm, call, array),
        _ => return UNMODELLED,
    };
    let (size, kind) = (list.items.len(), list.kind);
    match call.signature() {
        ("size", "") => Ok(size.into()),
        ("get" | "elementAt", "I") => index(vm, call, size, kind).and_then(|at| item(vm, this, at)),
        (name @ ("iterator" | "listIterator"), "") => {
            let supply =
                if kind == Kind::CopyOnWrite { Supply::Snapshot(list.items.clone()) } else { Supply::Live };
            vm.iterator(if name == "iterator" { &ITERATOR } else { &LIST_ITERATOR }, this, supply)
        }
        ("equals" | "hashCode", _) if kind == Kind::Deque => object::methods(vm, call),
        ("ensureCapacity" | "trimToSize", _) => Ok(Value::VOID),
        // `List.of` throws for null, and Collections' constants do not.
        ("contains" | "indexOf", _) if kind == Kind::Constant && call[0] == Value::NULL => UNMODELLED,
        ("add" | "set", _) | ("remove", "I") if kind == Kind::Constant => Err(vm.throw_bare(UNSUPPORTED)),
        ("clone", "") if vm.is_platform(vm.heap[this].class) => {
            let copy = List::new(kind, vm.items(call.this)?);
            vm.reserve(size_of_val(&*copy.items))?;
            vm.allocate(vm.heap[this].class, Body::List(copy)).map(Value::Object)
        }
        _ if kind == Kind::Constant => collection::methods(vm, call),
        _ => changes(vm, call, size, kind),
    }
}

fn changes(vm: &mut Vm<'_, '_>, call: &Call<'_>, size: usize, kind: Kind) -> Flow<Value> {
    let (this, is_stack) = (call.receiver()?, kind == Kind::Vector);
    let insert = |vm: &mut Vm<'_, '_>, at: usize, value: Value| {
        let value = if kind == Kind::Deque { vm.required(value)? } else { value };
        vm.splice(this, at..at, &[value]).map(|()| if call.key.result == b'Z' { true.into() } else { value })
    };
    match call.signature() {
        ("push", _) if is_stack => insert(vm, size, call[0]),
        ("add" | "addLast" | "offer" | "offerLast" | "addElement", "Object") => insert(vm, size, call[0]),
        ("addFirst" | "offerFirst" | "push", _) => insert(vm, 0, call[0]),
        ("add", _) => index(vm, call, size + 1, kind).and_then(|at| insert(vm, at, call[1])),
        ("set", _) => {
            let at = index(vm, call, size, kind)?;
            Ok(std::mem::replace(&mut vm.list_mut(this)?.items[at], call[1]))
        }
        ("remove", "I") => index(vm, call, size, kind).and_then(|at| take(vm, this, at)),
        ("remove", "Object") => {
            match vm.items(call.this).and_then(|items| vm.position_of(&items, call[0]))? {
                Some(at) => take(vm, this, at).map(|_| true.into()),
                None => Ok(false.into()),
            }
        }
        ("clear", "") => vm.splice(this, 0..size, &[]).map(Value::from),
        ("empty", "") => Ok((size == 0).into()),
        ("sort", _) => vm.sort_list(call.this, call[0]),
        ("pop" | "peek", "") if is_stack && size == 0 => Err(vm.throw_bare("java/util/EmptyStackException")),
        ("pop", "") if is_stack => take(vm, this, size - 1),
        ("peek", "") if is_stack => item(vm, this, size - 1),
        (name, "") => ends(vm, this, name, size).unwrap_or_else(|| collection::methods(vm, call)),
        _ => collection::methods(vm, call),
    }
}

/// A deque's methods that read or remove an end.
fn ends(vm: &mut Vm<'_, '_>, this: Ref, name: &str, size: usize) -> Option<Flow<Value>> {
    let verb = name.trim_end_matches("First").trim_end_matches("Last");
    let at = if name.ends_with("Last") { size.saturating_sub(1) } else { 0 };
    Some(match verb {
        "peek" | "poll" if size == 0 => Ok(Value::NULL),
        "get" | "element" | "remove" | "pop" if size == 0 => Err(vm.throw_bare(NO_SUCH_ELEMENT)),
        "peek" | "get" | "element" => item(vm, this, at),
        "poll" | "remove" | "pop" => take(vm, this, at),
        _ => return None,
    })
}

/// The first argument, if it is below `size`.
fn index(vm: &mut Vm<'_, '_>, call: &Call<'_>, size: usize, kind: Kind) -> Flow<usize> {
    let (index, is_new) = (call[0].int()?, vm.has(OPENJDK_11_BOUNDS));
    match usize::try_from(index) {
        Ok(index) if index < size => Ok(index),
        _ if kind == Kind::Vector => Err(vm.throw_unworded(ARRAY_INDEX)),
        checked if kind == Kind::Plain && (checked.is_ok() || is_new) => {
            let is_worded = call.class() == "ArrayList" && call.signature().0 != "add";
            let levels = if is_worded {
                OPENJDK_11_BOUNDS | (OPENJDK_LIBRARY - UPDATABLE_LIBRARY)
            } else {
                Levels::NONE
            };
            let message = match is_new {
                true => format!("Index {index} out of bounds for length {size}"),
                false => format!("Index: {index}, Size: {size}"),
            };
            Err(vm.throw_worded("java/lang/IndexOutOfBoundsException", message, levels))
        }
        _ => Err(vm.give_up("an index is out of bounds, and releases differ in what that throws")),
    }
}

fn item(vm: &Vm<'_, '_>, list: Ref, at: usize) -> Flow<Value> {
    let Body::List(list) = &vm.heap[list].body else { return UNMODELLED };
    list.items.get(at).copied().ok_or(Stop::Unknown)
}

fn take(vm: &mut Vm<'_, '_>, list: Ref, at: usize) -> Flow<Value> {
    let taken = item(vm, list, at)?;
    vm.splice(list, at..at + 1, &[]).map(|()| taken)
}

fn view_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, array: Ref) -> Flow<Value> {
    match call.signature() {
        ("size", "") => vm.array_length(array.into()).map(Value::from),
        ("get", "I") => vm.get_element(array.into(), call[0]),
        ("set", _) => vm
            .get_element(array.into(), call[0])
            .and_then(|old| vm.put_element(array.into(), call[0], call[1]).and(Ok(old))),
        ("add", _) | ("remove", "I") => Err(vm.throw_bare(UNSUPPORTED)),
        ("iterator", "") => vm.iterator(&ITERATOR, call.receiver()?, Supply::Live),
        ("sort", _) => vm.sort_list(call.this, call[0]),
        // Some releases keep the array's own type.
        ("toArray", "") if vm.type_of(array.into())? != "java.lang.Object[]" => UNMODELLED,
        _ => collection::methods(vm, call),
    }
}

impl Vm<'_, '_> {
    fn list_mut(&mut self, list: Ref) -> Flow<&mut List> {
        match self.body_mut(list) {
            Body::List(list) if !list.is_constant() => Ok(list),
            _ => Err(Stop::Unknown),
        }
    }

    pub(super) fn splice(&mut self, list: Ref, range: std::ops::Range<usize>, new: &[Value]) -> Flow {
        self.reserve(size_of_val(new))?;
        let list = self.list_mut(list)?;
        let moved = list.items.len().checked_sub(range.end).ok_or(Stop::Unknown)?;
        list.items.splice(range, new.iter().copied());
        list.version = list.version.wrapping_add(1);
        self.spend(moved / 8)
    }

    pub(super) fn sort_list(&mut self, list: Value, comparator: Value) -> Flow<Value> {
        let sorted = self.items(list).and_then(|items| self.sorted(&items, comparator))?;
        // Constant lists differ on whether there is anything to refuse.
        if sorted.len() < 2 && !matches!(self.body(list)?, Body::List(list) if !list.is_constant()) {
            return UNMODELLED;
        }
        self.set_items(list, &sorted)
    }

    pub(super) fn set_items(&mut self, list: Value, items: &[Value]) -> Flow<Value> {
        items
            .iter()
            .enumerate()
            .try_for_each(|(at, &item)| self.send(list, SET, &[at.into(), item]).map(drop))
            .map(Value::from)
    }
}
