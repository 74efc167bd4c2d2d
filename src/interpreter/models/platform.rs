//! The rest of the platform: its constants, and what is known of methods that have no model.

use super::private::Private;
use super::{Call, UNMODELLED, Vm, boxes, object};
use crate::interpreter::exceptions::ILLEGAL_ARGUMENT;
use crate::interpreter::heap::{Body, utf16};
use crate::interpreter::outside::{Fact, Power};
use crate::interpreter::{Flow, Stop, Value};
use crate::linker::{Field, Method};
use crate::platform::initializing::{CHARSETS_IN_ICU_PACKAGE, OPENJDK_LIBRARY};

const STRING: &str = "java/lang/String";

static CHARSET: Private =
    Private::named("com.android.icu.charset.CharsetICU", "java/nio/charset/Charset", &[])
        .at(CHARSETS_IN_ICU_PACKAGE);
static BYTE_BUFFER: Private =
    Private::named("java.nio.HeapByteBuffer", "java/nio/ByteBuffer", &[]).at(OPENJDK_LIBRARY);
static CHAR_BUFFER: Private =
    Private::named("java.nio.HeapCharBuffer", "java/nio/CharBuffer", &[]).at(OPENJDK_LIBRARY);
/// In some releases each constant has a class of its own.
static TIME_UNIT: Private = Private::below("java/util/concurrent/TimeUnit");

/// The charsets that every device has.
const CHARSETS: [&str; 9] =
    ["UTF-8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16BE", "UTF-16LE", "UTF-32", "UTF-32BE", "UTF-32LE"];

/// In order, with each one's nanoseconds.
const TIME_UNITS: [(&str, i128); 7] = [
    ("NANOSECONDS", 1),
    ("MICROSECONDS", 1_000),
    ("MILLISECONDS", 1_000_000),
    ("SECONDS", 1_000_000_000),
    ("MINUTES", 60_000_000_000),
    ("HOURS", 3_600_000_000_000),
    ("DAYS", 86_400_000_000_000),
];

/// Methods that, given only primitives and objects that cannot change, neither throw nor have an
/// effect that the app can see: by class, with the exact class of the result where that is known.
const HARMLESS: &[(&str, &[&str], Option<&str>)] = &[
    ("android/util/Log", &["v", "d", "i", "w", "e"], None),
    ("android/os/SystemClock", &["elapsedRealtime", "elapsedRealtimeNanos", "uptimeMillis"], None),
    ("android/os/Process", &["myPid", "myTid", "myUid"], None),
    ("java/lang/System", &["currentTimeMillis", "nanoTime", "gc", "getenv"], None),
    ("java/lang/Runtime", &["getRuntime"], Some("java/lang/Runtime")),
    ("java/lang/Runtime", &["availableProcessors", "maxMemory", "totalMemory", "freeMemory"], None),
    (
        "java/lang/Math",
        &["abs", "acos", "asin", "atan", "atan2", "cbrt", "ceil", "cos", "exp", "floor", "hypot", "log"],
        None,
    ),
    (
        "java/lang/Math",
        &["log10", "max", "min", "pow", "random", "round", "sin", "sqrt", "tan", "toDegrees", "toRadians"],
        None,
    ),
    (
        STRING,
        &["toLowerCase", "toUpperCase", "trim", "concat", "replace", "intern", "toString"],
        Some(STRING),
    ),
    (
        STRING,
        &[
            "contains",
            "endsWith",
            "equals",
            "equalsIgnoreCase",
            "hashCode",
            "indexOf",
            "isEmpty",
            "length",
            "startsWith",
        ],
        None,
    ),
    ("java/lang/Class", &["getName", "getSimpleName"], Some(STRING)),
    ("java/lang/Boolean", &["booleanValue", "parseBoolean"], None),
    (
        "java/lang/Integer",
        &["intValue", "bitCount", "compare", "highestOneBit", "numberOfLeadingZeros"],
        None,
    ),
    ("java/lang/Long", &["longValue", "bitCount", "compare", "highestOneBit", "numberOfLeadingZeros"], None),
    ("java/lang/Float", &["compare", "floatToIntBits", "floatToRawIntBits", "intBitsToFloat", "isNaN"], None),
    (
        "java/lang/Double",
        &["compare", "doubleToLongBits", "doubleToRawLongBits", "isNaN", "longBitsToDouble"],
        None,
    ),
    ("java/lang/Thread", &["currentThread"], None),
    ("java/util/TimeZone", &["getDefault", "getTimeZone"], None),
    ("java/nio/ByteOrder", &["nativeOrder"], Some("java/nio/ByteOrder")),
    ("java/util/logging/Logger", &["getName"], Some(STRING)),
    ("android/os/Looper", &["getMainLooper"], None),
    ("java/math/BigInteger", &["valueOf"], Some("java/math/BigInteger")),
    ("java/util/Locale", &["getDefault"], Some("java/util/Locale")),
    ("java/util/UUID", &["randomUUID"], Some("java/util/UUID")),
    ("java/util/logging/Logger", &["getLogger"], Some("java/util/logging/Logger")),
];

/// Classes whose constructors are harmless in the same way, if they take no argument.
const HARMLESS_TO_MAKE: [&str; 13] = [
    "java/lang/ref/ReferenceQueue",
    "java/util/BitSet",
    "java/util/Date",
    "java/util/Properties",
    "java/util/Random",
    "java/util/WeakHashMap",
    "java/util/concurrent/ConcurrentLinkedQueue",
    "java/util/concurrent/CopyOnWriteArraySet",
    "java/util/concurrent/LinkedBlockingQueue",
    "java/util/concurrent/locks/ReentrantLock",
    "java/util/concurrent/locks/ReentrantReadWriteLock",
    "android/graphics/Rect",
    "android/graphics/RectF",
];

/// Final classes, of which every method and constant that has the class as its type gives an instance.
const VALUE_CLASSES: [&str; 9] = [
    "java/math/BigDecimal",
    "java/math/BigInteger",
    "java/nio/ByteOrder",
    "java/time/Duration",
    "java/time/Instant",
    "java/util/Locale",
    "java/util/UUID",
    "java/util/logging/Level",
    "java/util/regex/Pattern",
];

/// What a method reaches beyond its arguments: by class, and by how its name starts.
const POWERS: &[(&str, &[&str], &[Power])] = &[
    ("java/lang/Class", &["forName"], &[Power::FindClasses]),
    ("java/lang/ClassLoader", &["loadClass"], &[Power::FindClasses]),
    ("java/lang/Class", &["newInstance"], &[Power::Instantiate]),
    ("java/lang/reflect/Constructor", &["newInstance"], &[Power::Instantiate]),
    ("java/lang/reflect/Method", &["invoke"], &[Power::Invoke]),
    ("java/lang/reflect/Field", &["get"], &[Power::GetFields]),
    ("java/lang/reflect/Field", &["set"], &[Power::SetFields]),
    ("java/lang/invoke/MethodHandle", &["invoke"], &[Power::Invoke, Power::Instantiate, Power::SetFields]),
    ("java/lang/invoke/VarHandle", &[""], &[Power::SetFields]),
    ("sun/misc/Unsafe", &["put", "compareAnd", "getAnd", "getObject"], &[Power::SetFields]),
    (super::atomic::UPDATERS[0], &["newUpdater"], &[Power::SetFields]),
    (super::atomic::UPDATERS[1], &["newUpdater"], &[Power::SetFields]),
    (super::atomic::UPDATERS[2], &["newUpdater"], &[Power::SetFields]),
    (
        "java/io/ObjectInputStream",
        &["read"],
        &[Power::FindClasses, Power::Instantiate, Power::Invoke, Power::SetFields],
    ),
    ("java/io/ObjectOutputStream", &["writeObject"], &[Power::Invoke, Power::GetFields]),
    ("java/util/ServiceLoader", &["load"], &[Power::LoadServices]),
    ("java/lang/System", &["setOut"], &[Power::ReplaceOut, Power::Print]),
    ("java/lang/System", &["setPropert", "getProperties", "clearProperty"], &[Power::SetProperties]),
    ("java/lang/System", &["load"], &[Power::LoadLibraries]),
    ("java/lang/Runtime", &["load"], &[Power::LoadLibraries]),
];

/// What can still be said of a call that no model has answered.
pub fn outline(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (class, (name, parameters)) = (&*call.key.class, call.signature());
    match (class, name, parameters) {
        ("java/nio/charset/Charset", "forName", _) => return charset(vm, vm.charset_name(call[0])?),
        ("java/nio/charset/Charset", "defaultCharset", _) => return charset(vm, CHARSETS[0]),
        ("java/util/regex/Pattern", "compile", _) if call[0].object().is_some() => {
            vm.may_throw(ILLEGAL_ARGUMENT)?;
            let body = vm.text(call[0]).map_or(Body::Opaque, Body::Named);
            return vm.make("java/util/regex/Pattern", body);
        }
        ("java/nio/ByteBuffer" | "java/nio/CharBuffer", "wrap" | "allocate", "[B" | "[C" | "I") => {
            return buffer(vm, call);
        }
        ("java/util/concurrent/TimeUnit", "values", "") => {
            let units =
                (0..TIME_UNITS.len()).map(|ordinal| time_unit(vm, ordinal)).collect::<Flow<Vec<_>>>()?;
            return vm.array_of_named(TIME_UNIT.supertype, &units);
        }
        ("java/security/AccessController", "doPrivileged", "PrivilegedAction") => {
            return vm.send(call[0], "java/security/PrivilegedAction.run()Ljava/lang/Object;", &[]);
        }
        ("java/security/AccessController", "doPrivileged", "PrivilegedExceptionAction") => {
            return privileged(vm, call[0]);
        }
        ("android/os/Process", "killProcess", _) | ("java/lang/Runtime", "exit" | "halt", _) => {
            return Err(vm.give_up("it may end the process"));
        }
        (_, "<init>", "")
            if HARMLESS_TO_MAKE.contains(&class) && vm.is_platform(vm.heap[call.receiver()?].class) =>
        {
            return vm.construct(call.receiver()?, Body::Opaque);
        }
        _ => {}
    }
    if !has_inert_arguments(vm, call) {
        return UNMODELLED;
    }
    if let Some((.., result)) =
        HARMLESS.iter().find(|(owner, names, _)| *owner == class && names.contains(&name))
    {
        return if let Some(class) = result { vm.foreign(class) } else { Ok(vm.unknown()) };
    }
    let result = vm.linker.method_name(call.method).signature.result().internal_name();
    match VALUE_CLASSES
        .iter()
        .find(|&&it| it == class && result.is_some_and(|result| result == it) && name != "parse")
    {
        Some(class) => vm.may_throw("java/lang/RuntimeException").and_then(|()| vm.foreign(class)),
        None => UNMODELLED,
    }
}

/// Whether no argument is null, can change, or is the app's. A log takes anything of the platform's.
fn has_inert_arguments(vm: &Vm<'_, '_>, call: &Call<'_>) -> bool {
    let is_log = call.class() == "Log";
    let is_inert = |value: Value| match value.object().map(|object| &vm.heap[object]) {
        Some(object) if !vm.is_platform(object.class) => false,
        Some(object) => {
            is_log
                || matches!(object.body, Body::String(_) | Body::Foreign | Body::Boxed(..) | Body::Named(_))
        }
        None => is_log && matches!(value, Value::NonNull(_)) && call.arguments.len() == 2,
    };
    let references = call.arguments.iter().zip(&call.key.kinds).filter(|(_, kind)| b"L[".contains(kind));
    !call.method.flags.is_constructor()
        && (call.method.flags.is_static() || is_inert(call.this))
        && references.into_iter().all(|(&value, _)| is_inert(value))
}

fn buffer(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    if call[0].object().is_none() && (call.kind(0) != b'I' || !(0..1 << 24).contains(&call[0].int()?)) {
        return UNMODELLED;
    }
    vm.escape_now(call[0]);
    vm.make_private(if call.class() == "ByteBuffer" { &BYTE_BUFFER } else { &CHAR_BUFFER }, Body::Opaque)
}

fn privileged(vm: &mut Vm<'_, '_>, action: Value) -> Flow<Value> {
    match vm.send(action, "java/security/PrivilegedExceptionAction.run()Ljava/lang/Object;", &[]) {
        Err(Stop::Throw(cause))
            if vm.is_a(cause.into(), "java/lang/Exception")?
                && !vm.is_a(cause.into(), "java/lang/RuntimeException")? =>
        {
            let message = vm.unknown();
            Err(vm.throw_with("java/security/PrivilegedActionException", message, Some(cause.into())))
        }
        result => result,
    }
}

fn charset(vm: &mut Vm<'_, '_>, name: &'static str) -> Flow<Value> {
    vm.singleton((name, 0), |vm| vm.make_private(&CHARSET, Body::Named(utf16(name))))
}

pub fn named_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let Body::Named(name) = vm.body(call.this)? else { return UNMODELLED };
    match call.signature() {
        ("name" | "pattern" | "toString", "") => vm.new_string(name.clone()).map(|string| vm.shared(string)),
        ("equals", _) if call[0] == call.this => object::methods(vm, call),
        _ => UNMODELLED,
    }
}

fn time_unit(vm: &mut Vm<'_, '_>, ordinal: usize) -> Flow<Value> {
    vm.singleton((TIME_UNIT.supertype, ordinal as i64), |vm| {
        let name = vm.intern(utf16(TIME_UNITS[ordinal].0))?;
        vm.make_private(&TIME_UNIT, Body::Enum { name, ordinal: ordinal.into() })
    })
}

pub fn time_unit_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, ordinal: Value) -> Flow<Value> {
    const CONVERSIONS: [&str; 7] =
        ["toNanos", "toMicros", "toMillis", "toSeconds", "toMinutes", "toHours", "toDays"];
    let (from, to) = match (call.class(), call.signature(), vm.body(call[1])) {
        ("TimeUnit", ("convert", "J,TimeUnit"), Ok(&Body::Enum { ordinal: from, .. })) => (from, ordinal),
        ("TimeUnit", (name, "J"), _) => {
            (ordinal, CONVERSIONS.iter().position(|&it| it == name).ok_or(Stop::Unknown)?.into())
        }
        _ => return UNMODELLED,
    };
    let nanoseconds = |unit: Value| TIME_UNITS.get(unit.int()? as usize).map(|it| it.1).ok_or(Stop::Unknown);
    let Ok(amount) = call[0].long() else { return Ok(call[0]) };
    let converted = i128::from(amount) * nanoseconds(from)? / nanoseconds(to)?;
    Ok((converted.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into())
}

impl Vm<'_, '_> {
    /// `sget` of a field of the platform.
    pub(in crate::interpreter) fn platform_static(&mut self, field: Field) -> Flow<Value> {
        if self.outside.knows(Fact::Can(Power::ReplaceOut)) && self.is_system_out(field) {
            self.print(None);
            return Ok(self.unknown());
        }
        if let Some(&value) = self.models.platform_statics.get(&field) {
            return Ok(value);
        }
        match super::format::known(self.platform_constant(field))? {
            Some(value) => Ok(*self.models.platform_statics.entry(field).or_insert(value)),
            None => Ok(self.unknown()),
        }
    }

    fn platform_constant(&mut self, field: Field) -> Flow<Value> {
        let member = self.linker.field_name(field);
        let class = self.linker.class(field.class).descriptor.internal_name().unwrap_or_default().to_str();
        let (class, name, own_type) =
            (&*class, &*member.name.to_str(), member.signature.result().internal_name());
        match (class, name) {
            ("android/os/Build$VERSION", "SDK_INT") => Ok(self.linker.api().level().into()),
            ("android/os/Build$VERSION", "CODENAME") => self.shared_string("REL"),
            ("android/os/Build$VERSION", "PREVIEW_SDK_INT") => Ok(0.into()),
            ("java/lang/System", "out" | "err") => self.make_private(&STREAM, Body::Stream(name == "out")),
            ("java/lang/Boolean", "TRUE" | "FALSE") => boxes::boxed(self, b'Z', (name == "TRUE").into()),
            ("java/lang/Void", "TYPE") => self.boot_class("V").and_then(|it| self.class_object(it)),
            (_, "TYPE") => self
                .boot_class(boxes::primitive_of(class).ok_or(Stop::Unknown)?)
                .and_then(|it| self.class_object(it)),
            ("java/io/File", "separator") => self.intern(utf16("/")),
            ("java/io/File", "separatorChar") => Ok(u32::from('/').into()),
            ("java/io/File", "pathSeparator") => self.intern(utf16(":")),
            ("java/io/File", "pathSeparatorChar") => Ok(u32::from(':').into()),
            ("java/util/Collections", _) => {
                self.empty_collection(name.strip_prefix("EMPTY_").ok_or(Stop::Unknown)?)
            }
            ("java/nio/charset/StandardCharsets", _) => {
                charset(self, known_charset(&name.replace('_', "-"))?)
            }
            ("java/util/concurrent/TimeUnit", _) => {
                time_unit(self, TIME_UNITS.iter().position(|it| it.0 == name).ok_or(Stop::Unknown)?)
            }
            ("java/util/Locale", "ROOT" | "US" | "ENGLISH") => {
                let tag =
                    [("US", "en_US"), ("ENGLISH", "en")].iter().find(|it| it.0 == name).map_or("", |it| it.1);
                self.make("java/util/Locale", Body::Named(utf16(tag)))
            }
            _ => match VALUE_CLASSES.iter().find(|&&it| it == class && own_type.is_some_and(|own| own == it))
            {
                Some(class) => self.foreign(class),
                None => UNMODELLED,
            },
        }
    }

    fn is_system_out(&self, field: Field) -> bool {
        self.linker.class(field.class).descriptor == "Ljava/lang/System;"
            && self.linker.field_name(field).name == "out"
    }

    pub(in crate::interpreter) fn release_platform_static(&mut self, field: Field) {
        if self.is_system_out(field) {
            self.outside.learn(Fact::Can(Power::Print));
        }
    }

    pub(in crate::interpreter) fn powers_of(&mut self, method: Method) -> Vec<Power> {
        let key = self.key(method);
        let applies =
            |names: &[&str]| key.name != "setAccessible" && names.iter().any(|it| key.name.starts_with(it));
        POWERS
            .iter()
            .filter(|row| row.0 == key.class && applies(row.1))
            .flat_map(|row| row.2)
            .copied()
            .collect()
    }

    /// Whether it is a locale that surely has English casing and digits.
    pub(super) fn is_english(&self, locale: Value) -> bool {
        matches!(self.body(locale), Ok(Body::Named(_)))
    }

    /// The name of a Charset, or the one that a string stands for.
    pub(super) fn charset_name(&self, charset: Value) -> Flow<&'static str> {
        let (Body::Named(name) | Body::String(name)) = self.body(charset)? else { return Err(Stop::Unknown) };
        known_charset(&String::from_utf16_lossy(name))
    }
}

static STREAM: Private = Private::below("java/io/PrintStream");

fn known_charset(name: &str) -> Flow<&'static str> {
    let name = [("UTF8", "UTF-8"), ("ASCII", "US-ASCII")]
        .iter()
        .find(|it| it.0.eq_ignore_ascii_case(name))
        .map_or(name, |it| it.1);
    CHARSETS.into_iter().find(|it| it.eq_ignore_ascii_case(name)).ok_or(Stop::Unknown)
}
