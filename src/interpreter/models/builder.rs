//! `java.lang.StringBuilder` and `java.lang.StringBuffer`.

use std::ops::Range;

use super::string::{code_point, sequence_methods};
use super::{Call, UNMODELLED, Vm, object};
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};

pub fn construct(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let text = match call.signature() {
        ("<init>", "") => Some(Vec::new()),
        ("<init>", "I") if call[0].int()? >= 0 => Some(Vec::new()),
        ("<init>", parameter @ ("String" | "CharSequence")) => {
            vm.required(call[0]).and_then(|it| vm.text_of(parameter, it))?.map(|text| text.to_vec())
        }
        _ => return UNMODELLED,
    };
    vm.reserve(text.as_deref().map_or(0, size_of_val))?;
    vm.construct(call.receiver()?, Body::Builder(text))
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (name, parameters) = call.signature();
    if name == "append" && call.arguments.len() == 1 {
        let text = vm.text_of(parameters, call[0])?;
        return splice(vm, call, None, text.as_deref());
    }
    let Body::Builder(text) = vm.body(call.this)? else { return UNMODELLED };
    let (length, index) = (text.as_ref().map(Vec::len).ok_or(Stop::Unknown), call[0].int());
    let (range, new) = match (name, parameters) {
        ("toString", "") => {
            let Some(text) = text.clone() else { return vm.foreign("java/lang/String") };
            return vm.same_or_new(call.this, &text);
        }
        ("equals" | "hashCode", _) => return object::methods(vm, call),
        ("ensureCapacity" | "trimToSize", _) => return Ok(Value::VOID),
        ("appendCodePoint", _) => (length?..length?, code_point(index?)?),
        ("append", "CharSequence,I,I" | "[C,I,I") => (length?..length?, part(vm, call)?.into()),
        ("insert", _) if call.arguments.len() == 2 => {
            let text = vm.text_of(parameters.trim_start_matches("I,"), call[1])?.ok_or(Stop::Unknown)?;
            (vm.text_range(index?, index?, length?)?, text)
        }
        ("setCharAt", _) => {
            vm.text_index(index?, length?).and_then(|at| Ok((at..at + 1, code_point(call[1].int()?)?)))?
        }
        ("deleteCharAt", _) => vm.text_index(index?, length?).map(|at| (at..at + 1, [].into()))?,
        ("delete" | "replace", _) => {
            let range = vm.text_range(index?, call[1].int()?.min(length? as i32), length?)?;
            (range, call.arguments.get(2).map_or(Ok([].into()), |&new| vm.text(new))?)
        }
        ("setLength", _) => {
            let wanted = vm.text_range(0, index?, usize::MAX)?.end;
            vm.reserve(wanted.saturating_sub(length?))?;
            (wanted.min(length?)..length?, vec![0; wanted.saturating_sub(length?)].into())
        }
        ("reverse", "") => {
            let text = String::from_utf16(text.as_ref().ok_or(Stop::Unknown)?).map_err(|_| Stop::Unknown)?;
            (0..length?, text.chars().rev().collect::<String>().encode_utf16().collect())
        }
        _ => return read(vm, call),
    };
    splice(vm, call, Some(range), Some(&new))
}

/// Lends the text to a method that only reads it, and calls none of the app's code.
fn read(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let Body::Builder(held) = &mut vm.heap[call.receiver()?].body else { return UNMODELLED };
    let text = held.take().ok_or(Stop::Unknown)?;
    let result = sequence_methods(vm, call, &text);
    vm.heap[call.receiver()?].body = Body::Builder(Some(text));
    result
}

fn part(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Vec<u16>> {
    let is_array = call.kind(0) == b'[';
    let text = vm.text_of(if is_array { "[C" } else { "Object" }, call[0])?.ok_or(Stop::Unknown)?;
    let (start, second) = (call[1].int()? as u32 as usize, call[2].int()? as u32 as usize);
    text.get(start..if is_array { start.saturating_add(second) } else { second })
        .map(<[u16]>::to_vec)
        .ok_or(Stop::Unknown)
}

/// Replaces a range, or with `None` appends. Unknown `new` text makes the whole unknown.
fn splice(
    vm: &mut Vm<'_, '_>,
    call: &Call<'_>,
    range: Option<Range<usize>>,
    new: Option<&[u16]>,
) -> Flow<Value> {
    vm.reserve(new.map_or(0, size_of_val))?;
    let Body::Builder(held) = vm.body_mut(call.receiver()?) else { return UNMODELLED };
    match (held.as_mut(), new, range) {
        (Some(text), Some(new), None) => text.extend(new),
        (Some(text), Some(new), Some(range)) if range.end <= text.len() => {
            let moved = text.len() - range.start;
            text.splice(range, new.iter().copied());
            vm.spend(moved / 16)?;
        }
        _ => *held = None,
    }
    Ok(call.this)
}
