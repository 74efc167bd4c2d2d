//! `java.util.Arrays` and `java.lang.reflect.Array`.

use std::ops::Range;

use super::private::{Private, RANDOM_ACCESS, SERIALIZABLE};
use super::{Call, UNMODELLED, Vm, boxes};
use crate::interpreter::exceptions::{ARRAY_INDEX, ILLEGAL_ARGUMENT};
use crate::interpreter::heap::{Body, utf16};
use crate::interpreter::{Flow, Stop, Value};
use crate::linker::ClassId;

static AS_LIST: Private =
    Private::named("java.util.Arrays$ArrayList", "java/util/AbstractList", &[RANDOM_ACCESS, SERIALIZABLE]);

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (name, count) = (call.signature().0, call.arguments.len());
    match name {
        "toString" if call[0] == Value::NULL => return vm.intern(utf16("null")),
        "hashCode" if call[0] == Value::NULL => return Ok(0.into()),
        "equals" if count == 2 && call.arguments.contains(&Value::NULL) => {
            return vm.are_same(call[0], call[1]).map(Value::from);
        }
        _ if call.kind(0) == b'[' => vm.required(call[0])?,
        _ => return UNMODELLED,
    };
    let (array, kind) = vm.array(call[0]).map(|(object, array)| (object, array.kind))?;
    match (name, count) {
        ("asList", _) => vm.make_private(&AS_LIST, Body::ArrayView(array)),
        ("copyOf" | "copyOfRange", _) => copy(vm, call, vm.heap[array].class),
        ("fill", _) => {
            let (range, value) = (range(vm, call, count == 4)?, call[count - 1]);
            if kind == b'L' && !vm.can_store(array, value)? {
                return UNMODELLED;
            }
            vm.spend(range.len() / 4)?;
            vm.set_elements(array, range.start, &vec![value; range.len()]).map(Value::from)
        }
        ("sort", _) => {
            let range = range(vm, call, count > 2)?;
            let mut values = vm.elements_in(call[0], range.clone())?;
            if kind == b'L' {
                values = vm.sorted(&values, if count % 2 == 0 { call[count - 1] } else { Value::NULL })?;
            } else {
                values.iter().try_for_each(|it| it.long().map(drop))?;
                values.sort_by(|&a, &b| boxes::compare(kind, a, b).and_then(Value::int).unwrap_or(0).cmp(&0));
            }
            vm.set_elements(array, range.start, &values).map(Value::from)
        }
        ("binarySearch", 2) => search(vm, call, kind),
        ("toString", _) => {
            let parameter = if kind == b'L' { "Object".into() } else { char::from(kind).to_string() };
            vm.elements(call[0]).and_then(|values| vm.listed(&values, &parameter))
        }
        ("hashCode", _) if kind == b'L' => vm.elements(call[0]).and_then(|values| vm.hash_of_all(&values)),
        ("hashCode", _) => {
            let hashes = vm
                .elements(call[0])?
                .into_iter()
                .map(|it| boxes::hash(kind, it))
                .collect::<Flow<Vec<_>>>()?;
            Ok(vm.combine_hashes(&hashes, 1, 31))
        }
        ("equals", 2) => {
            let (left, right) = (vm.elements(call[0])?, vm.elements(call[1])?);
            vm.are_all_equal(kind, &left, &right).map(Value::from)
        }
        _ => UNMODELLED,
    }
}

/// The range in the second and third arguments if there `is_given` one, else the whole array.
fn range(vm: &mut Vm<'_, '_>, call: &Call<'_>, is_given: bool) -> Flow<Range<usize>> {
    let length = vm.array_length(call[0])?;
    match if is_given { (call[1].int()?, call[2].int()?) } else { (0, length as i32) } {
        (from, to) if from > to => Err(vm.throw_unworded(ILLEGAL_ARGUMENT)),
        (from, to) if from < 0 || to as usize > length => Err(vm.throw_unworded(ARRAY_INDEX)),
        (from, to) => Ok(from as usize..to as usize),
    }
}

fn copy(vm: &mut Vm<'_, '_>, call: &Call<'_>, class: ClassId) -> Flow<Value> {
    let (length, has_range) = (vm.array_length(call[0])?, call.kind(2) == b'I');
    let (from, to) = if has_range { (call[1].int()?, call[2].int()?) } else { (0, call[1].int()?) };
    if has_range && (from < 0 || from > to || from as usize > length) {
        return Err(vm.throw_unworded(if from > to { ILLEGAL_ARGUMENT } else { ARRAY_INDEX }));
    }
    let class = if call.key.parameters.ends_with("Class") {
        vm.class_of(call[call.arguments.len() - 1])?
    } else {
        class
    };
    let copy = vm.new_array(class, to - from)?;
    let values = vm.elements_in(call[0], from as usize..length.min(to as usize))?;
    vm.store_checked(copy, 0, &values, from as usize).map(|()| copy.into())
}

fn search(vm: &mut Vm<'_, '_>, call: &Call<'_>, kind: u8) -> Flow<Value> {
    let (mut low, mut high) = (0, vm.array_length(call[0])? as i32 - 1);
    while low <= high {
        let middle = low.midpoint(high);
        let value = vm.get_element(call[0], middle.into())?;
        let order = match kind {
            b'L' => vm.compare(Value::NULL, value, call[1])?,
            _ => boxes::compare(kind, value, call[1])?.int()?.cmp(&0),
        };
        match order {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle - 1,
            std::cmp::Ordering::Equal => return Ok(middle.into()),
        }
    }
    Ok((!low).into())
}

pub fn reflective(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("getLength", _) => Ok(vm.array(call[0])?.1.length.into()),
        ("newInstance", parameters) => {
            let lengths = if parameters == "Class,I" { vec![call[1]] } else { vm.elements(call[1])? };
            let lengths = lengths.into_iter().map(Value::int).collect::<Flow<Vec<_>>>()?;
            let class = vm.class_of(call[0])?.array(lengths.len()).ok_or(Stop::Unknown)?;
            if lengths.iter().any(|&length| length < 0) {
                return Err(vm.throw_unworded("java/lang/NegativeArraySizeException"));
            }
            nested_arrays(vm, class, &lengths)
        }
        _ => UNMODELLED,
    }
}

/// It recurses once for each dimension, of which there are at most 255.
fn nested_arrays(vm: &mut Vm<'_, '_>, class: ClassId, lengths: &[i32]) -> Flow<Value> {
    let ((&length, inner), component) = lengths.split_first().zip(class.component()).ok_or(Stop::Unknown)?;
    let array = vm.new_array(class, length)?;
    for index in (0..length as usize).take_while(|_| !inner.is_empty()) {
        let row = nested_arrays(vm, component, inner)?;
        vm.set_elements(array, index, &[row])?;
    }
    Ok(array.into())
}

impl Vm<'_, '_> {
    /// Whether two sequences of the type with this letter are equal.
    pub(super) fn are_all_equal(&mut self, kind: u8, left: &[Value], right: &[Value]) -> Flow<bool> {
        for (&a, &b) in left.iter().zip(right).filter(|_| left.len() == right.len()) {
            if !if kind == b'L' { self.are_equal(a, b)? } else { boxes::compare(kind, a, b)? == 0.into() } {
                return Ok(false);
            }
        }
        Ok(left.len() == right.len())
    }
}
