//! Fields, methods and constructors that are found by name. Whatever would throw is left unknown,
//! but for a member that is absent and an exception of the called code.

use super::{Call, UNMODELLED, Vm, boxes};
use crate::interpreter::heap::Body;
use crate::interpreter::invoke::Values;
use crate::interpreter::{Flow, Stop, Value};
use crate::java::{AccessFlags, Descriptor};
use crate::linker::{ClassId, Field, Method};
use crate::platform::Levels;

/// The flags that `getModifiers` gives of a field.
const FIELD_MODIFIERS: u32 = 0x50df;

/// The methods of Class that find a member.
pub fn members(vm: &mut Vm<'_, '_>, call: &Call<'_>, class: ClassId) -> Flow<Value> {
    let getter = call.signature().0;
    let is_declared = getter.starts_with("getDeclared");
    match getter {
        "getField" | "getDeclaredField" => {
            let field = vm.find_field(class, call[0], is_declared)?;
            vm.make("java/lang/reflect/Field", Body::Field { field, is_accessible: false })
        }
        "getMethod" | "getDeclaredMethod" => {
            let name =
                vm.rust_text(call[0]).ok().filter(|name| !name.starts_with('<')).ok_or(Stop::Unknown)?;
            let method = find_method(vm, &holders(vm, class, is_declared), &name, call[1], !is_declared)?;
            vm.make("java/lang/reflect/Method", Body::Method { method, is_accessible: false })
        }
        "getConstructor" | "getDeclaredConstructor" => {
            let method = find_method(vm, &[class], "<init>", call[0], !is_declared)?;
            vm.make("java/lang/reflect/Constructor", Body::Method { method, is_accessible: false })
        }
        "newInstance" => {
            let constructor = vm.default_constructor(class)?;
            check_access(vm, class, constructor.flags, false)?;
            vm.new_instance(constructor, &[])
        }
        _ => UNMODELLED,
    }
}

fn holders(vm: &Vm<'_, '_>, class: ClassId, is_declared: bool) -> Vec<ClassId> {
    let linker = vm.linker;
    let classes = linker.superclasses(class).filter(|&it| it == class || !linker.class(class).is_interface());
    classes
        .chain(linker.class(class).interfaces.iter().copied())
        .take(if is_declared { 1 } else { usize::MAX })
        .collect()
}

fn find_method(
    vm: &mut Vm<'_, '_>,
    holders: &[ClassId],
    name: &str,
    types: Value,
    is_public: bool,
) -> Flow<Method> {
    let types = if types == Value::NULL { Vec::new() } else { vm.elements(types)? };
    let types = types.into_iter().map(|it| vm.class_of(it)).collect::<Flow<Vec<_>>>()?;
    let linker = vm.linker;
    for &holder in holders {
        let mut found = Vec::new();
        for method in linker.methods(holder) {
            vm.spend(1)?;
            if linker.method_name(method).name == name && vm.types_of(method)?[1..] == types {
                found.push(method);
            }
        }
        found.retain(|it| !is_public || it.flags.is_public());
        match found.into_iter().min_by_key(|it| it.flags.contains(AccessFlags::SYNTHETIC)) {
            Some(method) if linker.method_outline(method).is_some_and(|it| it.hidden) => {
                return Err(Stop::Unknown);
            }
            Some(method) => return Ok(method),
            None => {}
        }
    }
    Err(absent(vm, holders, "java/lang/NoSuchMethodException", name))
}

/// The platform's classes have members that the boot table does not list.
fn absent(vm: &mut Vm<'_, '_>, holders: &[ClassId], exception: &'static str, name: &str) -> Stop {
    let is_marker = |it| vm.linker.class(it).is_interface() && vm.linker.methods(it).next().is_none();
    let has_no_public_secrets = |it| holders.len() > 1 && (vm.linker.class(it).is_object() || is_marker(it));
    match holders.iter().any(|&it| vm.is_platform(it) && !has_no_public_secrets(it)) {
        true => Stop::Unknown,
        false => vm.throw_worded(exception, name, Levels::NONE),
    }
}

fn check_access(vm: &Vm<'_, '_>, class: ClassId, flags: AccessFlags, is_accessible: bool) -> Flow {
    let may_use =
        |caller| vm.linker.can_access(caller, class) && vm.linker.can_access_member(caller, class, flags);
    (is_accessible || vm.site().is_some_and(|site| may_use(site.method.class)))
        .then_some(())
        .ok_or(Stop::Unknown)
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (class, name) = match *vm.body(call.this)? {
        Body::Field { field, .. } => (field.class, vm.linker.field_name(field).name),
        Body::Method { method, .. } => (method.class, vm.linker.method_name(method).name),
        _ => return UNMODELLED,
    };
    match (call.signature(), &mut vm.heap[call.receiver()?].body) {
        (("setAccessible", "Z"), Body::Field { is_accessible, .. } | Body::Method { is_accessible, .. }) => {
            *is_accessible = call[0].boolean()?;
            Ok(Value::VOID)
        }
        (("getName", ""), _) if name != "<init>" => vm.intern(name.utf16().collect()),
        (("getDeclaringClass", ""), _) => vm.class_object(class),
        (_, &mut Body::Field { field, is_accessible }) => field_methods(vm, call, field, is_accessible),
        (_, &mut Body::Method { method, is_accessible }) => method_methods(vm, call, method, is_accessible),
        _ => UNMODELLED,
    }
}

fn field_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, field: Field, is_accessible: bool) -> Flow<Value> {
    let descriptor = vm.linker.field_name(field).signature.result();
    let (name, kind, class) = (call.signature().0, descriptor.kind(), vm.type_in(field.class, descriptor)?);
    match name {
        "getType" => return vm.class_object(class),
        "getModifiers" if !vm.is_platform(field.class) => {
            return Ok((field.flags.bits() & FIELD_MODIFIERS).into());
        }
        _ if call.kind(0) != b'L' || !call.key.parameters.starts_with("Object") => return UNMODELLED,
        _ => check_access(vm, field.class, field.flags, is_accessible)?,
    }
    if !field.flags.is_static() && !vm.is_instance(call[0], field.class)? {
        return UNMODELLED;
    }
    if name == "get" || name.starts_with("get") && call.key.result == kind {
        let value =
            if field.flags.is_static() { vm.get_static(field)? } else { vm.get_field(call[0], field)? };
        return if name == "get" { boxes::returned(vm, kind, value) } else { Ok(value) };
    }
    let value = match name {
        _ if field.flags.is_final() && !is_accessible => return UNMODELLED,
        "set" => boxes::passed(vm, call[1], class)?,
        _ if name.starts_with("set") && call.kind(1) == kind => call[1],
        _ => return UNMODELLED,
    };
    if field.flags.is_static() { vm.put_static(field, value) } else { vm.put_field(call[0], field, value) }
        .map(Value::from)
}

fn method_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>, method: Method, is_accessible: bool) -> Flow<Value> {
    let types = vm.types_of(method)?;
    let packed = match call.signature() {
        ("getReturnType", "") => return vm.class_object(types[0]),
        ("invoke", _) if method.flags.is_static() || vm.is_instance(call[0], method.class)? => call[1],
        ("newInstance", _) => call[0],
        _ => return UNMODELLED,
    };
    check_access(vm, method.class, method.flags, is_accessible)?;
    let packed = if packed == Value::NULL { Vec::new() } else { vm.elements(packed)? };
    if packed.len() + 1 != types.len() {
        return UNMODELLED;
    }
    let arguments = packed.iter().zip(&types[1..]).map(|(&it, &class)| boxes::passed(vm, it, class));
    let mut arguments = arguments.collect::<Flow<Values>>()?;
    vm.use_class(method.class)?;
    if call.signature().0 == "invoke" && !method.flags.is_static() {
        arguments.insert(0, call[0]);
    }
    let result = match method.flags {
        flags if flags.is_constructor() => vm.new_instance(method, &arguments),
        flags if flags.is_direct() => vm.call(method, &arguments),
        _ => vm.call_virtual(method, &arguments),
    };
    match result {
        Err(Stop::Throw(cause)) => {
            Err(vm.throw_with("java/lang/reflect/InvocationTargetException", Value::NULL, Some(cause.into())))
        }
        _ if method.flags.is_constructor() => result,
        _ => boxes::returned(vm, vm.linker.method_name(method).signature.result().kind(), result?),
    }
}

impl Vm<'_, '_> {
    /// The class that `descriptor` means to `referrer`.
    pub(super) fn type_in(&self, referrer: ClassId, descriptor: Descriptor<'_>) -> Flow<ClassId> {
        self.linker
            .try_class(self.linker.class(referrer).loader, descriptor)
            .result
            .map_err(|_| Stop::Unknown)
    }

    /// The result's class, then the parameters'.
    pub(super) fn types_of(&self, method: Method) -> Flow<Vec<ClassId>> {
        self.linker.method_name(method).signature.types().map(|it| self.type_in(method.class, it)).collect()
    }

    pub(super) fn find_field(&mut self, class: ClassId, name: Value, is_declared: bool) -> Flow<Field> {
        let (linker, name, holders) = (self.linker, self.rust_text(name)?, holders(self, class, is_declared));
        let fields: Vec<_> = holders.iter().flat_map(|&it| linker.fields(it)).collect();
        self.spend(fields.len())?;
        let is_wanted =
            |it: &Field| linker.field_name(*it).name == &*name && (is_declared || it.flags.is_public());
        match fields.into_iter().filter(is_wanted).collect::<Vec<_>>()[..] {
            [] => Err(absent(self, &holders, "java/lang/NoSuchFieldException", &name)),
            [field, ref others @ ..]
                if (others.is_empty() || field.class == class)
                    && linker.field_outline(field).is_none_or(|it| !it.hidden) =>
            {
                self.type_in(field.class, linker.field_name(field).signature.result()).map(|_| field)
            }
            _ => Err(Stop::Unknown),
        }
    }

    pub(super) fn default_constructor(&self, class: ClassId) -> Flow<Method> {
        let name = crate::linker::MemberName::method("<init>", "()V");
        self.linker.declared_method(class, name, &mut { Levels::ALL }).ok_or(Stop::Unknown)
    }

    pub(super) fn new_instance(&mut self, constructor: Method, arguments: &[Value]) -> Flow<Value> {
        if self
            .linker
            .class(constructor.class)
            .flags
            .intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE | AccessFlags::ENUM)
        {
            return UNMODELLED;
        }
        self.use_class(constructor.class)?;
        let object = self.allocate(constructor.class, Body::Blank)?.into();
        self.call(constructor, &[&[object], arguments].concat()).map(|_| object)
    }
}
