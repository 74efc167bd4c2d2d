//! `java.lang.Object` and `java.util.Objects`.

use super::call::SUPPLY;
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::exceptions::NULL_POINTER;
use crate::interpreter::heap::Body;
use crate::interpreter::monitors::ILLEGAL_MONITOR_STATE;
use crate::interpreter::{Flow, Value};
use crate::platform::DALVIK;

pub fn construct(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("<init>", "") => vm.construct(call.receiver()?, Body::Plain),
        _ => UNMODELLED,
    }
}

/// Those that no class can override.
pub fn final_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match (call.signature().0, call.this) {
        ("getClass", Value::Object(this)) => {
            let (class, private) = (vm.heap[this].class, vm.heap[this].private);
            match private.map_or(Some(class), |it| vm.boot_class(it.name(vm.linker.api())?).ok()) {
                Some(class) => vm.class_object(class),
                None => vm.foreign("java/lang/Class"),
            }
        }
        ("getClass", Value::NonNull(_)) => vm.foreign("java/lang/Class"),
        ("getClass", _) => vm.may_throw(NULL_POINTER).and_then(|()| vm.foreign("java/lang/Class")),
        (name @ ("notify" | "notifyAll" | "wait"), Value::Object(this)) if !vm.holds_lock(this)? => Err(vm
            .throw_worded(
                ILLEGAL_MONITOR_STATE,
                format!("object not locked by thread before {name}()"),
                !DALVIK,
            )),
        ("notify" | "notifyAll", Value::Object(_)) => Ok(Value::VOID),
        ("wait", _) => Err(vm.give_up("it waits for another thread")),
        _ => UNMODELLED,
    }
}

/// For an object whose class of the platform inherits them.
pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("equals", "Object") => {
            Ok(vm.are_same(call.this, call[0]).map_or_else(|_| vm.unknown(), Value::from))
        }
        ("hashCode", "") => Ok(vm.unknown()),
        ("toString", "") => match vm.hash_of(call.this)?.int() {
            Ok(hash) => vm.string_of(&format!("{}@{hash:x}", vm.name_of_class_of(call.this)?)),
            Err(_) => vm.foreign("java/lang/String"),
        },
        ("clone", "") => clone(vm, call),
        ("finalize", "") => Ok(Value::VOID),
        _ => UNMODELLED,
    }
}

fn clone(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let class = vm.heap[call.receiver()?].class;
    if class.is_array() {
        let elements = vm.elements(call.this)?;
        return vm.array_of(class, &elements);
    }
    if !vm.is_a(call.this, "java/lang/Cloneable")? {
        let message = format!("Class {} doesn't implement Cloneable", vm.linker.binary_name(class));
        return Err(vm.throw_worded("java/lang/CloneNotSupportedException", message, !DALVIK));
    }
    if !matches!(vm.body(call.this)?, Body::Plain) {
        return UNMODELLED;
    }
    let copy = vm.allocate(class, Body::Plain)?;
    for (field, slot) in vm.instance_fields(class) {
        vm.heap[copy].fields[slot] = vm.get_field(call.this, field)?;
    }
    Ok(copy.into())
}

pub fn utilities(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("requireNonNull", _) if call[0] != Value::NULL => {
            if call[0].is_null().is_err() {
                vm.may_throw(NULL_POINTER)?;
            }
            Ok(call[0])
        }
        ("requireNonNull", "Object") => Err(vm.throw_bare(NULL_POINTER)),
        ("requireNonNull", "Object,String") => Err(vm.throw_with(NULL_POINTER, call[1], None)),
        ("requireNonNullElse", _) if call[0].is_null()? => vm.required(call[1]),
        ("requireNonNullElseGet", _) if call[0].is_null()? => {
            vm.send(call[1], SUPPLY, &[]).and_then(|it| vm.required(it))
        }
        ("requireNonNullElse" | "requireNonNullElseGet", _) => Ok(call[0]),
        ("isNull", _) => call[0].is_null().map(Value::from),
        ("nonNull", _) => Ok((!call[0].is_null()?).into()),
        ("equals", _) => vm.are_equal(call[0], call[1]).map(Value::from),
        ("hashCode", _) => vm.hash_of(call[0]),
        ("hash", _) if call[0] == Value::NULL => Ok(0.into()),
        ("hash", _) => vm.elements(call[0]).and_then(|values| vm.hash_of_all(&values)),
        ("toString", "Object,String") if call[0].is_null()? => Ok(call[1]),
        ("toString", _) => vm.value_of(call[0]),
        _ => UNMODELLED,
    }
}
