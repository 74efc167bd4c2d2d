//! Atomics, field updaters and thread-locals: on one thread, plain variables.

use super::call::SUPPLY;
use super::private::Private;
use super::{Call, UNMODELLED, Vm, boxes, object};
use crate::dex::instruction::BinaryOp;
use crate::interpreter::arithmetic::convert;
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};
use crate::java::AccessFlags;
use crate::platform::initializing::OPENJDK_LIBRARY;

pub const CELLS: [&str; 6] = [
    "java/util/concurrent/atomic/AtomicBoolean",
    "java/util/concurrent/atomic/AtomicInteger",
    "java/util/concurrent/atomic/AtomicLong",
    "java/util/concurrent/atomic/AtomicReference",
    "java/lang/ThreadLocal",
    "java/lang/InheritableThreadLocal",
];

pub const UPDATERS: [&str; 3] = [
    "java/util/concurrent/atomic/AtomicIntegerFieldUpdater",
    "java/util/concurrent/atomic/AtomicLongFieldUpdater",
    "java/util/concurrent/atomic/AtomicReferenceFieldUpdater",
];

static UPDATER_CLASSES: [Private; 3] = [
    Private::named(
        "java.util.concurrent.atomic.AtomicIntegerFieldUpdater$AtomicIntegerFieldUpdaterImpl",
        UPDATERS[0],
        &[],
    )
    .at(OPENJDK_LIBRARY),
    Private::named("java.util.concurrent.atomic.AtomicLongFieldUpdater$CASUpdater", UPDATERS[1], &[])
        .at(OPENJDK_LIBRARY),
    Private::named(
        "java.util.concurrent.atomic.AtomicReferenceFieldUpdater$AtomicReferenceFieldUpdaterImpl",
        UPDATERS[2],
        &[],
    )
    .at(OPENJDK_LIBRARY),
];

static SUPPLIED: Private = Private::named("java.lang.ThreadLocal$SuppliedThreadLocal", CELLS[4], &[]);

const INITIAL_VALUE: &str = "java/lang/ThreadLocal.initialValue()Ljava/lang/Object;";

pub fn construct(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let body = match call.signature().0 {
        "withInitial" => {
            return vm
                .required(call[0])
                .and_then(|it| vm.make_private(&SUPPLIED, Body::ThreadLocal { held: None, supplier: it }));
        }
        "<init>" if call.class().ends_with("ThreadLocal") => {
            Body::ThreadLocal { held: None, supplier: Value::NULL }
        }
        "<init>" => Body::Cell(call.arguments.first().copied().unwrap_or(Value::NULL)),
        _ => return UNMODELLED,
    };
    vm.construct(call.receiver()?, body)
}

pub fn new_updater(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let which =
        UPDATERS.iter().position(|it| *it == call.key.class).filter(|_| call.signature().0 == "newUpdater");
    let (which, caller) = which.zip(vm.site()).ok_or(Stop::Unknown)?;
    let field = match vm.find_field(vm.class_of(call[0])?, call[call.arguments.len() - 1], true) {
        Err(Stop::Throw(cause)) => {
            let message = vm.unknown();
            return Err(vm.throw_with("java/lang/RuntimeException", message, Some(cause.into())));
        }
        field => field?,
    };
    let wanted = ["I", "J"].get(which).map(|&letter| vm.boot_class(letter));
    let wanted = wanted.unwrap_or_else(|| vm.class_of(call[1]))?;
    let is_usable = field.flags.contains(AccessFlags::VOLATILE)
        && !field.flags.is_static()
        && vm.type_in(field.class, vm.linker.field_name(field).signature.result())? == wanted
        && vm.linker.can_access_member(caller.method.class, field.class, field.flags);
    if is_usable { vm.make_private(&UPDATER_CLASSES[which], Body::Updater(field)) } else { UNMODELLED }
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let this = call.receiver()?;
    match vm.heap[this].body {
        _ if matches!(call.signature().0, "equals" | "hashCode") => object::methods(vm, call),
        Body::ThreadLocal { held, supplier } => thread_local(vm, call, held, supplier),
        Body::Cell(old) => {
            let (result, new) = update(vm, call, old, call.arguments)?;
            if let Some(new) = new {
                *vm.body_mut(this) = Body::Cell(new);
            }
            Ok(result)
        }
        Body::Updater(field) => {
            vm.is_instance(call[0], field.class)?.then_some(()).ok_or(Stop::Unknown)?;
            let old = vm.get_field(call[0], field)?;
            let (result, new) = update(vm, call, old, &call.arguments[1..])?;
            new.map_or(Ok(()), |new| vm.put_field(call[0], field, new)).map(|()| result)
        }
        _ => UNMODELLED,
    }
}

/// What the call returns, and the variable's new value if it gets one.
fn update(
    vm: &mut Vm<'_, '_>,
    call: &Call<'_>,
    old: Value,
    arguments: &[Value],
) -> Flow<(Value, Option<Value>)> {
    let name = call.signature().0;
    let addend = match (name, arguments) {
        ("get" | "getTarget", []) => return Ok((old, None)),
        ("set" | "lazySet" | "getAndSet", &[new]) => return Ok((old, Some(new))),
        ("compareAndSet", &[expected, new]) => {
            return vm.are_same(old, expected).map(|it| (it.into(), it.then_some(new)));
        }
        ("toString", []) if call.class() == "AtomicReference" => return Ok((vm.value_of(old)?, None)),
        ("toString", []) if call.class().starts_with("Atomic") => {
            return Ok((
                vm.string_of_primitive(if call.class() == "AtomicBoolean" { b'Z' } else { b'J' }, old)?,
                None,
            ));
        }
        (_, []) if name.ends_with("Value") => {
            return Ok((convert(boxes::primitive(b'J'), boxes::primitive(call.key.result), old)?, None));
        }
        ("incrementAndGet" | "getAndIncrement", []) => 1.into(),
        ("decrementAndGet" | "getAndDecrement", []) => (-1).into(),
        ("addAndGet" | "getAndAdd", &[addend]) => addend,
        _ => return Err(Stop::Unknown),
    };
    let new = vm.binary(BinaryOp::Add, boxes::primitive(call.key.result), old, addend)?;
    Ok((if name.starts_with("get") { old } else { new }, Some(new)))
}

fn thread_local(vm: &mut Vm<'_, '_>, call: &Call<'_>, held: Option<Value>, supplier: Value) -> Flow<Value> {
    let new = match (call.signature().0, held) {
        ("initialValue", _) => return Ok(Value::NULL),
        ("get", Some(value)) => return Ok(value),
        ("get", None) if supplier != Value::NULL => Some(vm.send(supplier, SUPPLY, &[])?),
        ("get", None) => Some(vm.send(call.this, INITIAL_VALUE, &[])?),
        ("set", _) => Some(call[0]),
        ("remove", _) => None,
        _ => return UNMODELLED,
    };
    vm.construct(call.receiver()?, Body::ThreadLocal { held: new, supplier })?;
    vm.note_change(call.receiver()?, None);
    Ok(new.unwrap_or(Value::VOID))
}
