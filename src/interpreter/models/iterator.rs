//! The iterators of the modelled collections.

use super::collection::GET;
use super::list::Kind;
use super::private::Private;
use super::table::{Order, Part};
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Ref, Stop, Value};

pub const NO_SUCH_ELEMENT: &str = "java/util/NoSuchElementException";
pub static ITERATOR: Private = Private::below("java/util/Iterator");
pub static LIST_ITERATOR: Private = Private::below("java/util/ListIterator");

/// Where an iterator gets its elements.
pub enum Supply {
    /// From the list or ServiceLoader, as it goes.
    Live,
    Snapshot(Vec<Value>),
    /// From this part of each of a table's entries.
    Entries(Vec<Value>, Part),
}

pub struct Cursor {
    pub source: Ref,
    supply: Supply,
    next: usize,
    may_remove: bool,
    /// The source's size and version, which only this iterator may change.
    size: usize,
    version: u32,
}

impl Vm<'_, '_> {
    pub(super) fn iterator(&mut self, private: &'static Private, source: Ref, supply: Supply) -> Flow<Value> {
        let size = match &supply {
            Supply::Live => self.live_size(source)?,
            Supply::Snapshot(items) | Supply::Entries(items, _) => {
                self.reserve(size_of_val(&**items)).map(|()| items.len())?
            }
        };
        self.reserve(size_of::<Cursor>())?;
        let cursor =
            Cursor { source, supply, next: 0, may_remove: false, size, version: self.version_of(source)? };
        self.make_private(private, Body::Iterator(cursor.into()))
    }

    fn live_size(&mut self, source: Ref) -> Flow<usize> {
        match &self.heap[source].body {
            Body::List(list) => Ok(list.items.len()),
            Body::Services { providers, .. } => Ok(providers.len()),
            _ => self.size_of(source.into()),
        }
    }

    fn version_of(&self, source: Ref) -> Flow<u32> {
        match &self.heap[source].body {
            Body::List(list) => Ok(list.version),
            Body::Table(table) => Ok(table.version),
            Body::Opaque => Err(Stop::Unknown),
            // Its modCount is a field of the platform's, and a change to that makes it escape.
            Body::Skeleton if self.heap[source].has_escaped => Err(Stop::Unknown),
            _ => Ok(0),
        }
    }

    fn cursor_mut(&mut self, iterator: Ref) -> Flow<&mut Cursor> {
        if let Body::Iterator(cursor) = self.body_mut(iterator) { Ok(cursor) } else { Err(Stop::Unknown) }
    }
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let Body::Iterator(cursor) = vm.body(call.this)? else { return UNMODELLED };
    let &Cursor { source, next, size, may_remove, version, ref supply } = &**cursor;
    let is_live = matches!(supply, Supply::Live);
    if !matches!(supply, Supply::Snapshot(_)) && vm.version_of(source)? != version
        || is_live && vm.live_size(source)? != size
    {
        return after_change(vm, call, source, next, size);
    }
    match call.signature() {
        ("hasNext", "") => Ok((next < size).into()),
        ("nextIndex", "") => Ok(next.into()),
        ("next", "") if next >= size => Err(vm.throw_unworded(NO_SUCH_ELEMENT)),
        ("next", "") => advance(vm, call.receiver()?),
        ("remove", "") if may_remove => remove(vm, call.receiver()?).map(Value::from),
        _ => UNMODELLED,
    }
}

/// The collection has changed under the iterator. Most then throw, but not all notice at once.
fn after_change(vm: &mut Vm<'_, '_>, call: &Call<'_>, source: Ref, next: usize, size: usize) -> Flow<Value> {
    let surely_has_next = match &vm.heap[source].body {
        Body::List(list) if list.kind == Kind::Plain => {
            (next < size && next < list.items.len()).then_some(true)
        }
        Body::Table(table) if !table.refuses_null && !matches!(table.order, Order::Ordinal(_)) => {
            Some(next < size)
        }
        _ => None,
    };
    match (call.signature().0, surely_has_next) {
        ("hasNext", Some(has_next)) => Ok(has_next.into()),
        ("next", Some(true)) => Err(vm.throw_bare("java/util/ConcurrentModificationException")),
        _ => Err(
            vm.give_up("a collection changes while it is iterated, which each release treats in its own way")
        ),
    }
}

fn advance(vm: &mut Vm<'_, '_>, iterator: Ref) -> Flow<Value> {
    let Body::Iterator(cursor) = &vm.heap[iterator].body else { return UNMODELLED };
    let (source, next) = (cursor.source, cursor.next);
    let item = match (&cursor.supply, &vm.heap[source].body) {
        (Supply::Snapshot(items), _) => items[next],
        (Supply::Entries(entries, part), _) => vm.part_of(entries[next], *part)?,
        (Supply::Live, Body::List(list)) => list.items[next],
        (Supply::Live, Body::Services { .. }) => vm.provider(source, next)?,
        (Supply::Live, _) => vm.send(source.into(), GET, &[next.into()])?,
    };
    let cursor = vm.cursor_mut(iterator)?;
    (cursor.next, cursor.may_remove) = (next + 1, true);
    Ok(item)
}

fn remove(vm: &mut Vm<'_, '_>, iterator: Ref) -> Flow {
    let cursor = vm.cursor_mut(iterator)?;
    let (source, last) = (cursor.source, cursor.next - 1);
    match &cursor.supply {
        Supply::Entries(entries, _) => {
            entries[last].object().ok_or(Stop::Unknown).and_then(|it| vm.remove_entry(source.into(), it))?
        }
        Supply::Live => {
            (cursor.next, cursor.size) = (last, cursor.size - 1);
            vm.splice(source, last..last + 1, &[])?;
        }
        Supply::Snapshot(_) => return Err(Stop::Unknown),
    }
    let version = vm.version_of(source)?;
    vm.cursor_mut(iterator).map(|cursor| (cursor.may_remove, cursor.version) = (false, version))
}
