//! Arrays.

use std::ops::Range;

use super::exceptions::{ARRAY_INDEX, ARRAY_STORE, NULL_POINTER};
use super::heap::Body;
use super::{Flow, Interpreter, Ref, Stop, Value};
use crate::dex::instruction::ArrayData;
use crate::linker::ClassId;
use crate::platform::{DALVIK, Levels};

/// No device gives an app a heap that holds this many bytes.
const BEYOND_ANY_HEAP: u64 = (1 << 31) - 64;

pub struct Array {
    pub length: usize,
    /// The letter of its elements' descriptor; `L` for any reference.
    pub kind: u8,
    /// The elements up to the last that was set, so that a large buffer costs nothing. The rest are
    /// zero. `None` once the outside can change them.
    items: Option<Vec<Value>>,
}

impl Array {
    #[inline]
    pub fn get(&self, index: usize) -> Value {
        self.items.as_ref().map_or(Value::UNKNOWN, |items| items.get(index).copied().unwrap_or(Value::NULL))
    }

    /// Its first elements, among which are all the known objects that it holds.
    pub fn stored(&self) -> &[Value] {
        self.items.as_deref().unwrap_or_default()
    }

    /// Makes its elements unknown for good, and returns them.
    pub fn forget(&mut self) -> Vec<Value> {
        self.items.take().unwrap_or_default()
    }
}

fn width_of(kind: u8) -> usize {
    match kind {
        b'Z' | b'B' => 1,
        b'C' | b'S' => 2,
        b'J' | b'D' => 8,
        _ => 4,
    }
}

impl Interpreter<'_, '_> {
    /// `new-array`.
    pub(super) fn new_array(&mut self, class: ClassId, length: i32) -> Flow<Ref> {
        let Ok(length) = usize::try_from(length) else {
            return Err(self.throw("java/lang/NegativeArraySizeException", length.to_string()));
        };
        let component = class.component().ok_or(Stop::Unknown)?;
        let kind = component.primitive_descriptor().map_or(b'L', |it| it.kind());
        if length as u64 * width_of(kind) as u64 >= BEYOND_ANY_HEAP {
            return Err(self.throw_worded("java/lang/OutOfMemoryError", "Failed to allocate", Levels::NONE));
        }
        self.reserve(length * width_of(kind))?;
        self.allocate(class, Body::Array(Array { length, kind, items: Some(Vec::new()) }))
    }

    /// A new array that holds `items`, which are known to fit.
    pub(super) fn array_of(&mut self, class: ClassId, items: &[Value]) -> Flow<Value> {
        let array = self.new_array(class, items.len() as i32)?;
        self.set_elements(array, 0, items).map(|()| array.into())
    }

    /// The same for elements of the primitive or the boot class with this name.
    pub(super) fn array_of_named(&mut self, element: &'static str, items: &[Value]) -> Flow<Value> {
        let class = self.boot_class(element)?.array(1).ok_or(Stop::Unknown)?;
        self.array_of(class, items)
    }

    #[inline]
    pub(super) fn array(&self, array: Value) -> Flow<(Ref, &Array)> {
        match array.object().map(|object| (object, &self.heap[object].body)) {
            Some((object, Body::Array(array))) => Ok((object, array)),
            _ => Err(Stop::Unknown),
        }
    }

    /// `array-length`.
    pub(super) fn array_length(&mut self, array: Value) -> Flow<usize> {
        self.check_not_null(array, "Attempt to get length of null array")?;
        Ok(self.array(array)?.1.length)
    }

    #[inline]
    pub(super) fn check_not_null(&mut self, value: Value, message: &str) -> Flow {
        if value == Value::NULL { Err(self.throw_worded(NULL_POINTER, message, !DALVIK)) } else { Ok(()) }
    }

    #[inline]
    fn checked_index(&mut self, array: Value, index: Value) -> Flow<usize> {
        let (length, index) = (self.array(array)?.1.length, index.int()?);
        match usize::try_from(index) {
            Ok(index) if index < length => Ok(index),
            _ => Err(self.throw(ARRAY_INDEX, format!("length={length}; index={index}"))),
        }
    }

    /// `aget`.
    #[inline]
    pub(super) fn get_element(&mut self, array: Value, index: Value) -> Flow<Value> {
        self.check_not_null(array, "Attempt to read from null array")?;
        let index = self.checked_index(array, index)?;
        Ok(match self.array(array)?.1.get(index) {
            Value::UNKNOWN => self.unknown(),
            element => element,
        })
    }

    /// `aput`.
    pub(super) fn put_element(&mut self, array: Value, index: Value, value: Value) -> Flow {
        self.check_not_null(array, "Attempt to write to null array")?;
        let index = self.checked_index(array, index)?;
        let (object, &Array { kind, .. }) = self.array(array)?;
        if kind == b'L' && !self.can_store(object, value)? {
            let (value, array) = (self.type_of(value)?, self.type_of(array)?);
            return Err(
                self.throw(ARRAY_STORE, format!("{value} cannot be stored in an array of type {array}"))
            );
        }
        self.set_elements(object, index, &[value.narrowed(kind)])
    }

    /// An unknown value is taken to fit, since javac lets little else through, unless a handler cares.
    pub(super) fn can_store(&mut self, array: Ref, value: Value) -> Flow<bool> {
        let component = self.heap[array].class.component().ok_or(Stop::Unknown)?;
        match self.fits(value, component) {
            Err(Stop::Unknown) => self.may_throw(ARRAY_STORE).map(|()| true),
            fits => fits,
        }
    }

    /// Stores without checks.
    pub(super) fn set_elements(&mut self, array: Ref, start: usize, values: &[Value]) -> Flow {
        let end = start + values.len();
        let Some(stored) = self.array(array.into())?.1.items.as_ref().map(Vec::len) else {
            values.iter().for_each(|&value| self.outside.escape(value));
            self.settle();
            return Ok(());
        };
        self.reserve(end.saturating_sub(stored) * size_of::<Value>())?;
        self.spend(values.len() / 4)?;
        if let Body::Array(Array { items: Some(items), .. }) = self.body_mut(array) {
            items.resize(end.max(stored), Value::NULL);
            items[start..end].copy_from_slice(values);
        }
        Ok(())
    }

    /// The elements in a range that is known to be inside the array.
    pub(super) fn elements_in(&mut self, array: Value, range: Range<usize>) -> Flow<Vec<Value>> {
        self.spend(range.len())?;
        let array = self.array(array)?.1;
        Ok(range.map(|index| array.get(index)).collect())
    }

    pub(super) fn elements(&mut self, array: Value) -> Flow<Vec<Value>> {
        let length = self.array_length(array)?;
        self.elements_in(array, 0..length)
    }

    /// `fill-array-data`.
    pub(super) fn fill_array(&mut self, array: Value, data: ArrayData<'_>) -> Flow {
        self.check_not_null(array, "null array in FILL_ARRAY_DATA")?;
        let (object, &Array { length, kind, .. }) = self.array(array)?;
        if data.count as usize > length {
            let message = format!("failed FILL_ARRAY_DATA; length={length}, index={}", data.count);
            return Err(self.throw_worded(ARRAY_INDEX, message, !DALVIK));
        }
        if usize::from(data.width) != width_of(kind) {
            return Err(Stop::Unknown);
        }
        let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        let chunks = data.bytes.chunks_exact(data.width.into());
        let values: Vec<_> = chunks.map(|bytes| Value::Bits(bits(bytes)).narrowed(kind)).collect();
        self.set_elements(object, 0, &values)
    }
}
