//! `java.lang.Class` and `java.lang.ClassLoader`.

use super::private::Private;
use super::{Call, UNMODELLED, Vm, object, reflection};
use crate::dex::EncodedValue;
use crate::dex::validate::is_valid_descriptor;
use crate::interpreter::exceptions::CLASS_CAST;
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};
use crate::java::{AccessFlags, DescriptorBuf, Throwable};
use crate::linker::{ClassId, Failure};
use crate::loader::{LoaderId, LoaderKind};
use crate::platform::{DALVIK, initializing};

static BOOT_LOADER: Private = Private::named("java.lang.BootClassLoader", "java/lang/ClassLoader", &[]);
static CUSTOM_LOADER: Private = Private::below("java/lang/ClassLoader");

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (loader, initializes) = match call.signature() {
        ("forName", "String") => (vm.linker.class(vm.site().ok_or(Stop::Unknown)?.method.class).loader, true),
        ("forName", "String,Z,ClassLoader") => (vm.loader_of(call[2])?, call[1].boolean()?),
        _ => return UNMODELLED,
    };
    let name = vm.required(call[0]).and_then(|name| vm.rust_text(name))?;
    let class = vm.load_for_name(loader, &name)?;
    if initializes {
        vm.use_class(class)?;
    }
    vm.class_object(class)
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (linker, id) = (vm.linker, vm.class_of(call.this)?);
    let class = linker.class(id);
    let is_known = |it: bool| if class.has_known_flags { Ok(it.into()) } else { UNMODELLED };
    match call.signature() {
        ("getName", "") => name(vm, id),
        ("getSimpleName" | "getCanonicalName" | "getTypeName" | "getPackageName" | "toString", "") => {
            match other_name(vm, id, call.signature().0) {
                Some(name) => vm.shared_string(&name),
                None if call.signature().0 == "getCanonicalName"
                    && nesting(vm, id.element()).is_some_and(|it| it.is_local()) =>
                {
                    Ok(Value::NULL)
                }
                None => Ok(vm.unknown()),
            }
        }
        ("desiredAssertionStatus", "") => Ok(false.into()),
        ("isArray", "") => Ok(id.is_array().into()),
        ("isPrimitive", "") => Ok(id.is_primitive().into()),
        ("isInterface", "") => is_known(class.is_interface()),
        ("isAnnotation", "") if !vm.is_platform(id) => {
            is_known(class.flags.contains(AccessFlags::ANNOTATION))
        }
        ("isEnum", "") => is_known(vm.is_enum(id)),
        ("getComponentType", "") => id.component().map_or(Ok(Value::NULL), |it| vm.class_object(it)),
        // The boot table skips hidden superclasses.
        ("getSuperclass", "")
            if !vm.is_platform(id)
                || id.is_array()
                || class.superclass.is_none() && class.has_known_flags =>
        {
            class
                .superclass
                .filter(|_| !class.is_interface())
                .map_or(Ok(Value::NULL), |it| vm.class_object(it))
        }
        ("getInterfaces", "") if !vm.is_platform(id) => {
            let interfaces =
                class.direct_interfaces.iter().map(|&it| vm.class_object(it)).collect::<Flow<Vec<_>>>()?;
            vm.array_of_named("java/lang/Class", &interfaces)
        }
        ("getClassLoader", "") if id.is_primitive() => Ok(Value::NULL),
        ("getClassLoader", "") => vm.loader_object(linker.loaders.loader_of(id)),
        ("isInstance", _) => vm.is_instance(call[0], id).map(Value::from),
        ("isAssignableFrom", _) => {
            vm.is_subtype(vm.class_of(call[0])?, id).map(Value::from).ok_or(Stop::Unknown)
        }
        ("asSubclass", _) if vm.is_subtype(id, vm.class_of(call[0])?) == Some(true) => Ok(call.this),
        ("cast", _) if vm.fits(call[0], id)? => Ok(call[0]),
        ("cast", _) => {
            let message =
                format!("Cannot cast {} to {}", vm.name_of_class_of(call[0])?, linker.binary_name(id));
            Err(vm.throw_worded(CLASS_CAST, message, initializing::OPENJDK_LIBRARY))
        }
        ("getEnumConstants", "") if vm.is_enum(id) => {
            let constants = vm.enum_constants(id)?;
            vm.array_of(id.array(1).ok_or(Stop::Unknown)?, &constants)
        }
        ("equals" | "hashCode", _) => object::methods(vm, call),
        _ => reflection::members(vm, call, id),
    }
}

/// A class keeps its name, which some releases intern.
fn name(vm: &mut Vm<'_, '_>, class: ClassId) -> Flow<Value> {
    let object = vm.class_object(class)?.object().ok_or(Stop::Unknown)?;
    vm.singleton(("name of a class", object.0.into()), |vm| vm.shared_string(&vm.linker.binary_name(class)))
}

fn other_name(vm: &Vm<'_, '_>, class: ClassId, getter: &str) -> Option<String> {
    let (linker, element) = (vm.linker, class.element());
    let (name, brackets) = (linker.binary_name(element), "[]".repeat(class.dimensions()));
    let package = crate::java::names::package(&name);
    Some(match getter {
        "getTypeName" => name + &brackets,
        "getPackageName" if !element.is_primitive() => package.to_owned(),
        "toString" if class.is_primitive() => name,
        "toString" if linker.class(class).has_known_flags => {
            format!(
                "{} {}",
                if linker.class(class).is_interface() { "interface" } else { "class" },
                linker.binary_name(class)
            )
        }
        "getSimpleName" => match nesting(vm, element)? {
            Nesting::TopLevel => name[package.len()..].trim_start_matches('.').to_owned() + &brackets,
            Nesting::Member(_, simple) | Nesting::Local(simple) => simple + &brackets,
        },
        "getCanonicalName" => vm.canonical_name(element)? + &brackets,
        _ => return None,
    })
}

/// Where a class is declared, with its name in the source.
enum Nesting {
    TopLevel,
    Member(ClassId, String),
    /// An anonymous class has an empty name.
    Local(String),
}

impl Nesting {
    fn is_local(&self) -> bool {
        matches!(self, Self::Local(_))
    }
}

/// What the dex's annotations say, whatever the class's binary name suggests.
fn nesting(vm: &Vm<'_, '_>, class: ClassId) -> Option<Nesting> {
    let Some(class_def) = vm.linker.class(class).class_def() else {
        return (!vm.linker.binary_name(class).contains('$')).then_some(Nesting::TopLevel);
    };
    let element =
        |annotation, name| class_def.annotation_element(&format!("Ldalvik/annotation/{annotation};"), name);
    match (
        element("InnerClass", "name"),
        element("EnclosingClass", "value"),
        element("EnclosingMethod", "value"),
    ) {
        (None, None, None) => Some(Nesting::TopLevel),
        (Some(EncodedValue::Null), ..) => Some(Nesting::Local(String::new())),
        (Some(EncodedValue::String(name)), None, Some(_)) => {
            Some(Nesting::Local(class_def.dex.string(name).to_string()))
        }
        (Some(EncodedValue::String(name)), Some(EncodedValue::Type(outer)), None) => {
            let outer = vm.type_in(class, class_def.dex.descriptor(outer)).ok()?;
            Some(Nesting::Member(outer, class_def.dex.string(name).to_string()))
        }
        _ => None,
    }
}

pub fn loader_methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let loader = vm.loader_of(call.this)?;
    match call.signature() {
        ("getParent", "") => {
            vm.linker.loaders[loader].parent().map_or(Ok(Value::NULL), |it| vm.loader_object(it))
        }
        ("loadClass", "String") => {
            let name = vm.rust_text(call[0])?;
            let class =
                vm.linker.load_class(loader, &name, vm.history).result.map_err(|failure| vm.fail(failure))?;
            vm.check_still_resolves(class)?;
            vm.class_object(class)
        }
        ("equals" | "hashCode", _) => object::methods(vm, call),
        _ => UNMODELLED,
    }
}

impl Vm<'_, '_> {
    /// `None` if it has none, or that is not known.
    pub(super) fn canonical_name(&self, mut class: ClassId) -> Option<String> {
        let mut nested = String::new();
        for _ in 0..crate::limits::classes::HIERARCHY_DEPTH {
            match nesting(self, class)? {
                Nesting::TopLevel => return Some(self.linker.binary_name(class) + &nested),
                Nesting::Member(outer, name) => (class, nested) = (outer, format!(".{name}{nested}")),
                Nesting::Local(_) => break,
            }
        }
        None
    }

    /// What a Class object stands for.
    pub(super) fn class_of(&self, value: Value) -> Flow<ClassId> {
        if let &Body::Class(class) = self.body(value)? { Ok(class) } else { Err(Stop::Unknown) }
    }

    pub(super) fn loader_of(&self, value: Value) -> Flow<LoaderId> {
        match self.body(value) {
            Ok(&Body::Loader(loader)) => Ok(loader),
            _ if value == Value::NULL && self.has(initializing::NULL_LOADER_IS_BOOT) => Ok(LoaderId::BOOT),
            _ => Err(Stop::Unknown),
        }
    }

    fn loader_object(&mut self, id: LoaderId) -> Flow<Value> {
        let loader = &self.linker.loaders[id];
        self.singleton(("class loader", id.index() as i64), |vm| match loader.kind() {
            LoaderKind::Boot => vm.make_private(&BOOT_LOADER, Body::Loader(id)),
            _ if loader.spec.lookup.is_some() => vm.make_private(&CUSTOM_LOADER, Body::Loader(id)),
            kind => vm.make(kind.class_name(), Body::Loader(id)),
        })
    }

    /// `Class.forName`, short of initializing.
    pub(in crate::interpreter) fn load_for_name(&mut self, loader: LoaderId, name: &str) -> Flow<ClassId> {
        let descriptor = DescriptorBuf::from_binary_name(name);
        let not_found = |message: String| Throwable::new(Throwable::CLASS_NOT_FOUND, message);
        if name.contains('/') || !is_valid_descriptor(descriptor.get().0, self.linker.api()) {
            let message = if self.has(DALVIK) { name.into() } else { format!("Invalid name: {name}") };
            return Err(self.throw_from(&not_found(message), None));
        }
        let (error, cause) = match self.linker.find_class(loader, descriptor.get(), self.history).result {
            Ok(class) => return self.check_still_resolves(class).map(|()| class),
            Err(Failure::Throws(error, cause)) => (error, cause),
            Err(failure) => return Err(self.fail(failure)),
        };
        if self.linker.loaders.is_jvm() || self.linker.loaders[loader].construction_error.is_some() {
            return Err(self.throw_from(&error, Some(cause)));
        }
        match self.throw_from(&error, Some(cause)) {
            Stop::Throw(error)
                if self.has(DALVIK) || !self.is_a(error.into(), "java/lang/LinkageError")? =>
            {
                Err(self.throw_caused(&not_found(name.into()), Some(error)))
            }
            stop => Err(stop),
        }
    }
}
