//! `java.lang.Throwable`, and its subclasses that add nothing to it.

use super::call::TO_STRING;
use super::{Call, UNMODELLED, Vm, object};
use crate::interpreter::exceptions::{ILLEGAL_ARGUMENT, ThrowableState};
use crate::interpreter::heap::{Body, utf16};
use crate::interpreter::{Flow, Stop, Value};

const GET_MESSAGE: &str = "java/lang/Throwable.getMessage()Ljava/lang/String;";
const GET_LOCALIZED_MESSAGE: &str = "java/lang/Throwable.getLocalizedMessage()Ljava/lang/String;";
const FILL_IN_STACK_TRACE: &str = "java/lang/Throwable.fillInStackTrace()Ljava/lang/Throwable;";

/// Besides those of java.lang, which have no other state but for `TypeNotPresentException`.
const PLAIN: [&str; 10] = [
    "java/io/IOException",
    "java/io/EOFException",
    "java/io/FileNotFoundException",
    "java/io/UnsupportedEncodingException",
    "java/util/ConcurrentModificationException",
    "java/util/EmptyStackException",
    "java/util/NoSuchElementException",
    "java/util/concurrent/CancellationException",
    "java/util/concurrent/ExecutionException",
    "java/util/concurrent/TimeoutException",
];

/// Their constructors set the cause, even to null.
const WITH_FIXED_CAUSE: [&str; 2] = ["ClassNotFoundException", "ExceptionInInitializerError"];

pub fn construct(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (class, (name, parameters)) = (call.class(), call.signature());
    let is_plain = call.key.class.strip_prefix("java/lang/") == Some(class)
        && class != "TypeNotPresentException"
        || PLAIN.contains(&&*call.key.class);
    if name != "<init>" || !is_plain || !vm.is_a(call.this, "java/lang/Throwable")? {
        return UNMODELLED;
    }
    let unset = WITH_FIXED_CAUSE.contains(&class).then_some(Value::NULL);
    let (message, cause) = match (class, parameters) {
        (_, "") => (Value::NULL, unset),
        (_, "String") => (call[0], unset),
        (_, "String,Throwable") => (call[0], Some(call[1])),
        (_, "String,Throwable,Z,Z") if call[2].boolean()? => (call[0], Some(call[1])),
        ("ExceptionInInitializerError", "Throwable") => (Value::NULL, Some(call[0])),
        (_, "Throwable") if call[0].is_null()? => (Value::NULL, Some(Value::NULL)),
        (_, "Throwable") => (vm.send(call[0], TO_STRING, &[])?, Some(call[0])),
        ("AssertionError", "Object") => {
            (vm.value_of(call[0])?, vm.is_a(call[0], "java/lang/Throwable")?.then_some(call[0]))
        }
        ("AssertionError", _) => (vm.string_of_primitive(call.kind(0), call[0])?, None),
        _ => return UNMODELLED,
    };
    let state = vm.throwable_state(message, cause);
    vm.construct(call.receiver()?, Body::Throwable(state.into()))?;
    if call.arguments.get(3).map_or(Ok(true), |is_writable| is_writable.boolean())? {
        vm.send(call.this, FILL_IN_STACK_TRACE, &[])?;
    }
    Ok(Value::VOID)
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let Body::Throwable(state) = vm.body(call.this)? else { return UNMODELLED };
    let (message, cause) = (state.message, state.cause);
    match call.signature() {
        ("getMessage", "") => Ok(message),
        ("getLocalizedMessage", "") => vm.send(call.this, GET_MESSAGE, &[]),
        ("getCause" | "getException" | "getTargetException", "") => Ok(cause.unwrap_or(Value::NULL)),
        ("fillInStackTrace", "") => Ok(call.this),
        ("printStackTrace", "") if vm.is_platform(vm.heap[call.receiver()?].class) => Ok(Value::VOID),
        ("setStackTrace", _) => vm.may_throw(crate::interpreter::exceptions::NULL_POINTER).map(Value::from),
        ("toString", "") => to_string(vm, call.this),
        ("initCause", _) if cause.is_some_and(|cause| cause.origin().is_none()) => {
            Err(vm.throw_unworded("java/lang/IllegalStateException"))
        }
        ("initCause" | "addSuppressed", _) if call[0] == call.this => {
            Err(vm.throw_unworded(ILLEGAL_ARGUMENT))
        }
        ("initCause", _) if cause.is_none() => {
            state_mut(vm, call)?.cause = Some(call[0]);
            Ok(call.this)
        }
        ("addSuppressed", _) => {
            let suppressed = vm.required(call[0])?;
            vm.reserve(size_of::<Value>())?;
            state_mut(vm, call)?.suppressed.as_mut().ok_or(Stop::Unknown)?.push(suppressed);
            Ok(Value::VOID)
        }
        ("getSuppressed", "") => {
            let suppressed = state.suppressed.clone().ok_or(Stop::Unknown)?;
            vm.array_of_named("java/lang/Throwable", &suppressed)
        }
        _ => object::methods(vm, call),
    }
}

fn state_mut<'v>(vm: &'v mut Vm<'_, '_>, call: &Call<'_>) -> Flow<&'v mut ThrowableState> {
    if let Body::Throwable(state) = vm.body_mut(call.receiver()?) { Ok(state) } else { Err(Stop::Unknown) }
}

fn to_string(vm: &mut Vm<'_, '_>, this: Value) -> Flow<Value> {
    let (name, message) = (vm.name_of_class_of(this)?, vm.send(this, GET_LOCALIZED_MESSAGE, &[])?);
    match vm.text(message) {
        _ if message == Value::NULL => vm.string_of(&name),
        Ok(message) => vm.new_string([utf16(&(name + ": ")), message].concat()),
        Err(_) => vm.foreign("java/lang/String"),
    }
}
