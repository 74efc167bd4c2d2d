//! A call as a model sees it, and the calls that models make.

use std::cmp::Ordering;
use std::ops::Index;

use super::{Model, Vm};
use crate::interpreter::exceptions::NULL_POINTER;
use crate::interpreter::invoke::Values;
use crate::interpreter::{Flow, Ref, Stop, Value};
use crate::java::Descriptor;
use crate::linker::{MemberName, Method};
use crate::platform::Levels;

pub const EQUALS: &str = "java/lang/Object.equals(Ljava/lang/Object;)Z";
pub const HASH_CODE: &str = "java/lang/Object.hashCode()I";
pub const TO_STRING: &str = "java/lang/Object.toString()Ljava/lang/String;";
pub const APPLY: &str = "java/util/function/Function.apply(Ljava/lang/Object;)Ljava/lang/Object;";
pub const SUPPLY: &str = "java/util/function/Supplier.get()Ljava/lang/Object;";
const COMPARE_TO: &str = "java/lang/Comparable.compareTo(Ljava/lang/Object;)I";
const COMPARE: &str = "java/util/Comparator.compare(Ljava/lang/Object;Ljava/lang/Object;)I";

/// What models match a method on.
pub struct Key {
    /// The internal name of the declaring class.
    pub class: String,
    pub name: String,
    /// Its parameters' letters and simple names: `String,I`, `[C`, `[Object`.
    pub parameters: String,
    /// The first letter of each parameter's descriptor, and of the result's.
    pub kinds: Vec<u8>,
    pub result: u8,
    /// The model of the class's static methods and constructors.
    pub model: Model,
}

impl Key {
    pub fn new(class: String, member: MemberName<'_>, model: Model) -> Self {
        let short = |parameter: Descriptor<'_>| {
            let name = parameter.element().to_string();
            let simple = name.trim_end_matches(';').rsplit('/').next().unwrap_or_default();
            "[".repeat(parameter.dimensions()) + simple
        };
        let signature = member.signature;
        Self {
            class,
            name: member.name.to_string(),
            parameters: signature.parameters().map(short).collect::<Vec<_>>().join(","),
            kinds: signature.parameters().map(Descriptor::kind).collect(),
            result: signature.result().kind(),
            model,
        }
    }
}

/// Indexing gives an argument.
pub struct Call<'c> {
    pub key: &'c Key,
    pub method: Method,
    /// Unknown for a static method.
    pub this: Value,
    pub arguments: &'c [Value],
}

impl<'c> Call<'c> {
    pub fn new(key: &'c Key, method: Method, values: &'c [Value]) -> Self {
        match values.split_first().filter(|_| !method.flags.is_static()) {
            Some((&this, arguments)) => Self { key, method, this, arguments },
            None => Self { key, method, this: Value::UNKNOWN, arguments: values },
        }
    }

    /// The name and the parameters.
    pub fn signature(&self) -> (&'c str, &'c str) {
        (&self.key.name, &self.key.parameters)
    }

    /// The declaring class, without its package.
    pub fn class(&self) -> &'c str {
        self.key.class.rsplit('/').next().unwrap_or_default()
    }

    /// The first letter of a parameter's descriptor.
    pub fn kind(&self, position: usize) -> u8 {
        self.key.kinds.get(position).copied().unwrap_or(b'V')
    }

    pub fn receiver(&self) -> Flow<Ref> {
        self.this.object().ok_or(Stop::Unknown)
    }
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        self.arguments.get(position).unwrap_or(&Value::UNKNOWN)
    }
}

impl Vm<'_, '_> {
    /// Calls a virtual method of the platform, given as `java/lang/Object.hashCode()I`.
    pub(super) fn send(
        &mut self,
        receiver: Value,
        selector: &'static str,
        arguments: &[Value],
    ) -> Flow<Value> {
        let method = match self.models.selectors.get(selector) {
            Some(&method) => method,
            None => {
                let (class, member) = selector.split_once('.').ok_or(Stop::Unknown)?;
                let (name, descriptor) = member.split_at(member.find('(').unwrap_or(0));
                let class = self.boot_class(class)?;
                let found = self.linker.find_method(class, MemberName::method(name, descriptor)).result;
                *self.models.selectors.entry(selector).or_insert(found.map_err(|_| Stop::Unknown)?)
            }
        };
        self.forward(method, receiver, arguments)
    }

    /// Calls a virtual method on another receiver.
    pub(super) fn forward(&mut self, method: Method, receiver: Value, arguments: &[Value]) -> Flow<Value> {
        let values: Values = [receiver].iter().chain(arguments).copied().collect();
        self.call_virtual(method, &values)
    }

    /// An argument that the platform goes on to use, and so throws if it is null.
    pub(super) fn required(&mut self, value: Value) -> Flow<Value> {
        if value.is_null()? { Err(self.throw_unworded(NULL_POINTER)) } else { Ok(value) }
    }

    /// Throws with a message that differs from release to release.
    pub(super) fn throw_unworded(&mut self, class: &'static str) -> Stop {
        self.throw_worded(class, crate::interpreter::exceptions::UNKNOWN_MESSAGE, Levels::NONE)
    }

    /// `Objects.equals`.
    pub(super) fn are_equal(&mut self, left: Value, right: Value) -> Flow<bool> {
        match left.nullable()? {
            Some(_) if left == right => Ok(true),
            Some(_) => self.send(left, EQUALS, &[right])?.boolean(),
            None => right.is_null(),
        }
    }

    /// `Objects.hashCode`, which may be unknown.
    pub(super) fn hash_of(&mut self, value: Value) -> Flow<Value> {
        if value == Value::NULL { Ok(0.into()) } else { self.send(value, HASH_CODE, &[]) }
    }

    /// `List.hashCode`.
    pub(super) fn hash_of_all(&mut self, values: &[Value]) -> Flow<Value> {
        let hashes = values.iter().map(|&value| self.hash_of(value)).collect::<Flow<Vec<_>>>()?;
        Ok(self.combine_hashes(&hashes, 1, 31))
    }

    pub(super) fn combine_hashes(&mut self, hashes: &[Value], seed: i32, factor: i32) -> Value {
        let combine =
            |sum: i32, hash: &Value| hash.int().map(|hash| sum.wrapping_mul(factor).wrapping_add(hash));
        hashes.iter().try_fold(seed, combine).map_or_else(|_| self.unknown(), Value::from)
    }

    /// By a comparator, or by natural order if that is null.
    pub(super) fn compare(&mut self, comparator: Value, left: Value, right: Value) -> Flow<Ordering> {
        let order = if comparator.is_null()? {
            let comparable = self.boot_class("java/lang/Comparable")?;
            self.cast(left, comparable)?;
            self.send(left, COMPARE_TO, &[right])?
        } else {
            self.send(comparator, COMPARE, &[left, right])?
        };
        Ok(order.int()?.cmp(&0))
    }

    /// A stable sort. Rust's own cannot be stopped, and may panic on a comparator that is inconsistent.
    pub(super) fn sorted(&mut self, values: &[Value], comparator: Value) -> Flow<Vec<Value>> {
        if values.len() < 2 {
            return Ok(values.to_vec());
        }
        let (left, right) = values.split_at(values.len() / 2);
        let (left, right) = (self.sorted(left, comparator)?, self.sorted(right, comparator)?);
        let (mut left, mut right, mut merged) = (&left[..], &right[..], Vec::with_capacity(values.len()));
        while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
            let side = if self.compare(comparator, second, first)?.is_lt() { &mut right } else { &mut left };
            merged.extend(side.split_off_first());
        }
        Ok([&merged, left, right].concat())
    }
}
