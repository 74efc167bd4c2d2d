//! `java.lang.System` and its streams. Nothing here reaches the host.

use super::{Call, UNMODELLED, Vm};
use crate::interpreter::exceptions::{ARRAY_INDEX, ARRAY_STORE, NULL_POINTER};
use crate::interpreter::heap::{Body, utf16};
use crate::interpreter::outside::{Fact, Power};
use crate::interpreter::{Flow, Stop, Value};
use crate::platform::DALVIK;

/// The properties that every device has, and that no app can change.
const FIXED_PROPERTIES: [(&str, &str); 11] = [
    ("file.encoding", "UTF-8"),
    ("file.separator", "/"),
    ("java.runtime.name", "Android Runtime"),
    ("java.specification.version", "0.9"),
    ("java.vendor", "The Android Project"),
    ("java.version", "0"),
    ("java.vm.name", "Dalvik"),
    ("java.vm.vendor", "The Android Project"),
    ("line.separator", "\n"),
    ("os.name", "Linux"),
    ("path.separator", ":"),
];

/// How the names of the properties start that the platform may set. Any other is unset at first.
const PLATFORM_PROPERTIES: [&str; 22] = [
    "android",
    "com.android.",
    "dalvik.",
    "file.",
    "ftp.",
    "http",
    "java",
    "jdk.",
    "libcore.",
    "line.",
    "native.",
    "net",
    "os.",
    "path.",
    "persist.",
    "proxy",
    "ro.",
    "socks",
    "stderr.",
    "stdout.",
    "sun.",
    "user.",
];

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("arraycopy", _) => copy_array(vm, call).map(Value::from),
        (name @ ("load" | "loadLibrary"), _) => {
            vm.required(call[0]).and_then(|it| vm.load_library(it, name == "load"))
        }
        ("lineSeparator", "") => vm.intern(utf16("\n")),
        ("getSecurityManager", "") => Ok(Value::NULL),
        ("identityHashCode", _) => Ok(if call[0] == Value::NULL { 0.into() } else { vm.unknown() }),
        ("getProperty", _) => match vm.property(call[0])? {
            Value::NULL => Ok(call.arguments.get(1).copied().unwrap_or(Value::NULL)),
            Value::Unknown(origin) if call[1].is_null() == Ok(false) => Ok(Value::NonNull(origin)),
            value => Ok(value),
        },
        ("setProperty", _) if !call[1].is_null()? => {
            let (old, name) = (vm.property(call[0])?, vm.text(call[0])?);
            // The platform refuses some changes, and a device may not have got as far as this one.
            let is_sure = old.origin().is_none() && vm.trace.doubt.is_none();
            vm.models.properties.insert(name, if is_sure { call[1] } else { Value::UNKNOWN });
            Ok(old)
        }
        ("exit", _) => Err(vm.give_up("it ends the process")),
        _ => UNMODELLED,
    }
}

fn copy_array(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow {
    let sides = [(call[0], "src", "source"), (call[2], "dst", "destination")];
    if let Some((_, name, _)) = sides.iter().find(|side| side.0 == Value::NULL) {
        return Err(vm.throw(NULL_POINTER, format!("{name} == null")));
    }
    for (value, _, role) in sides {
        if !vm.heap[value.object().ok_or(Stop::Unknown)?].class.is_array() {
            return Err(
                vm.throw(ARRAY_STORE, format!("{role} of type {} is not an array", vm.type_of(value)?))
            );
        }
    }
    let ((_, source), (target, destination)) = (vm.array(call[0])?, vm.array(call[2])?);
    let (from, to, count) = (call[1].long()?, call[3].long()?, call[4].long()?);
    let (kind, lengths) = (source.kind, [source.length as i64, destination.length as i64]);
    if from.min(to).min(count) < 0 || from + count > lengths[0] || to + count > lengths[1] {
        let message = format!(
            "src.length={} srcPos={from} dst.length={} dstPos={to} length={count}",
            lengths[0], lengths[1]
        );
        return Err(vm.throw(ARRAY_INDEX, message));
    }
    if kind != destination.kind {
        let message =
            format!("Incompatible types: src={}, dst={}", vm.type_of(call[0])?, vm.type_of(call[2])?);
        return Err(vm.throw_worded(ARRAY_STORE, message, !DALVIK));
    }
    let elements = vm.elements_in(call[0], from as usize..(from + count) as usize)?;
    vm.store_checked(target, to as usize, &elements, from as usize)
}

pub fn stream_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (name, parameters) = call.signature();
    let text = match (name, parameters) {
        ("flush", "") => return Ok(Value::VOID),
        ("println", "") => Some([].into()),
        ("print" | "println", _) => vm.text_of(parameters, call[0])?,
        ("append", "C" | "CharSequence") => vm.text_of(parameters, call[0])?,
        ("printf" | "format", "String,[Object") => {
            vm.format(call[0], call[1], false).and_then(|it| vm.text_of("String", it))?
        }
        _ => return UNMODELLED,
    };
    if let Body::Stream(true) = vm.body(call.this)? {
        vm.print(text.as_deref());
        vm.print(Some(&utf16(if name == "println" { "\n" } else { "" })));
    }
    Ok(call.this)
}

impl Vm<'_, '_> {
    /// `System.getProperty`.
    pub(super) fn property(&mut self, name: Value) -> Flow<Value> {
        let text = self.rust_text(name).ok().filter(|name| !name.is_empty()).ok_or(Stop::Unknown)?;
        if let Some((_, value)) = FIXED_PROPERTIES.iter().find(|(name, _)| *name == text) {
            return self.shared_string(value);
        }
        if self.outside.knows(Fact::Can(Power::SetProperties))
            || PLATFORM_PROPERTIES.iter().any(|it| text.starts_with(it))
        {
            return Ok(self.unknown());
        }
        Ok(self.models.properties.get(&utf16(&text)).copied().unwrap_or(Value::NULL))
    }

    /// Stores elements, as far as they fit the array's type. `first` is the index that they came from.
    pub(super) fn store_checked(
        &mut self,
        array: crate::interpreter::Ref,
        start: usize,
        values: &[Value],
        first: usize,
    ) -> Flow {
        let checked = if self.array(array.into())?.1.kind == b'L' { values } else { &[] };
        for (position, &value) in checked.iter().enumerate() {
            if !self.can_store(array, value)? {
                self.set_elements(array, start, &values[..position])?;
                let (index, value, array) =
                    (first + position, self.type_of(value)?, self.type_of(array.into())?);
                let message = format!(
                    "source[{index}] of type {value} cannot be stored in destination array of type {array}"
                );
                return Err(self.throw(ARRAY_STORE, message));
            }
        }
        self.set_elements(array, start, values)
    }
}
