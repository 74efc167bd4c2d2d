//! The classes that box primitives.

use super::{Call, UNMODELLED, Vm, numbers};
use crate::dex::instruction::Primitive;
use crate::interpreter::arithmetic::convert;
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};
use crate::linker::ClassId;

pub const CLASSES: [&str; 8] = [
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Short",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Float",
    "java/lang/Double",
];
/// The primitive of each.
const LETTERS: &str = "ZBCSIJFD";

/// The descriptor of the primitive that the class with this internal name boxes.
pub fn primitive_of(class: &str) -> Option<&'static str> {
    CLASSES.iter().position(|&it| it == class).map(|at| &LETTERS[at..=at])
}

/// `valueOf`, which shares the boxes of small values.
pub fn boxed(vm: &mut Vm<'_, '_>, kind: u8, value: Value) -> Flow<Value> {
    let class = CLASSES[LETTERS.find(char::from(kind)).ok_or(Stop::Unknown)?];
    match value.long() {
        _ if matches!(kind, b'F' | b'D') => vm.make(class, Body::Boxed(kind, value)),
        Ok(small @ -128..=127) => vm.singleton((class, small), |vm| vm.make(class, Body::Boxed(kind, value))),
        Ok(_) => vm.make(class, Body::Boxed(kind, value)),
        Err(_) => vm.foreign(class),
    }
}

/// A result as reflection returns it.
pub fn returned(vm: &mut Vm<'_, '_>, kind: u8, value: Value) -> Flow<Value> {
    if b"L[V".contains(&kind) { Ok(value) } else { boxed(vm, kind, value) }
}

/// An argument as reflection passes it to a parameter of this class.
pub fn passed(vm: &mut Vm<'_, '_>, value: Value, class: ClassId) -> Flow<Value> {
    match (class.primitive_descriptor(), vm.body(value)) {
        (Some(wanted), Ok(&Body::Boxed(kind, value))) if wanted.kind() == kind => Ok(value),
        (Some(_), _) => UNMODELLED,
        (None, _) => vm.fits(value, class)?.then_some(value).ok_or(Stop::Unknown),
    }
}

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let kind = primitive_of(&call.key.class).ok_or(Stop::Unknown)?.as_bytes()[0];
    let given = |vm: &mut Vm<'_, '_>| match call.kind(0) {
        b'L' => numbers::parse(vm, kind, call),
        own if own == kind => Ok(call[0]),
        _ => UNMODELLED,
    };
    let (name, is_own) = (call.signature().0, call.kind(0) == kind);
    match name {
        "<init>" => given(vm).and_then(|value| vm.construct(call.receiver()?, Body::Boxed(kind, value))),
        "valueOf" => given(vm).and_then(|value| boxed(vm, kind, value)),
        "parseBoolean" | "parseByte" | "parseShort" | "parseInt" | "parseLong" | "parseFloat"
        | "parseDouble" => given(vm),
        "getBoolean" | "getInteger" | "getLong" if vm.property(call[0])? == Value::NULL => match call.kind(1)
        {
            b'V' => Ok(Value::NULL),
            b'L' => Ok(call[1]),
            _ => boxed(vm, kind, call[1]),
        },
        "toString" if is_own && call.arguments.len() == 1 => vm.string_of_primitive(kind, call[0]),
        "hashCode" => hash(kind, call[0]),
        "compare" => compare(kind, call[0], call[1]),
        _ if kind == b'C' => numbers::characters(call),
        _ => numbers::statics(vm, kind, call),
    }
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let &Body::Boxed(kind, value) = vm.body(call.this)? else { return UNMODELLED };
    let class = vm.heap[call.receiver()?].class;
    let other =
        |vm: &Vm<'_, '_>| if let &Body::Boxed(_, other) = vm.body(call[0])? { Ok(other) } else { UNMODELLED };
    match call.signature() {
        ("toString", "") => vm.string_of_primitive(kind, value),
        ("hashCode", "") => hash(kind, value),
        ("equals", _) => {
            Ok((vm.is_instance(call[0], class)? && compare(kind, value, other(vm)?)? == 0.into()).into())
        }
        ("compareTo", _) => {
            vm.required(call[0]).and_then(|other| vm.cast(other, class))?;
            compare(kind, value, other(vm)?)
        }
        ("isNaN", "") => Ok(numbers::widened(kind, value)?.is_nan().into()),
        ("isInfinite", "") => Ok(numbers::widened(kind, value)?.is_infinite().into()),
        (name, "") if name.ends_with("Value") && call.key.result == kind => Ok(value),
        (name, "") if name.ends_with("Value") => convert(primitive(kind), primitive(call.key.result), value),
        _ => UNMODELLED,
    }
}

pub fn primitive(kind: u8) -> Primitive {
    match kind {
        b'B' => Primitive::Byte,
        b'C' => Primitive::Char,
        b'S' => Primitive::Short,
        b'J' => Primitive::Long,
        b'F' => Primitive::Float,
        b'D' => Primitive::Double,
        _ => Primitive::Int,
    }
}

pub fn hash(kind: u8, value: Value) -> Flow<Value> {
    let bits = numbers::canonical_bits(kind, value)?;
    Ok(match kind {
        b'Z' if bits != 0 => 1231,
        b'Z' => 1237,
        b'J' | b'D' => (bits ^ bits >> 32) as i32,
        _ => bits as i32,
    }
    .into())
}

pub fn compare(kind: u8, left: Value, right: Value) -> Flow<Value> {
    let (left, right) = (numbers::canonical_bits(kind, left)?, numbers::canonical_bits(kind, right)?);
    Ok(match kind {
        b'B' | b'C' | b'S' => (left - right) as i32,
        b'F' => f32::from_bits(left as u32).total_cmp(&f32::from_bits(right as u32)) as i32,
        b'D' => f64::from_bits(left as u64).total_cmp(&f64::from_bits(right as u64)) as i32,
        _ => left.cmp(&right) as i32,
    }
    .into())
}
