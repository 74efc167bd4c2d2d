//! `java.lang.Enum` and `java.util.EnumSet`.

use super::private::{Private, SERIALIZABLE};
use super::table::{Order, Table};
use super::{Call, UNMODELLED, Vm, object, platform};
use crate::interpreter::exceptions::{CLASS_CAST, ILLEGAL_ARGUMENT};
use crate::interpreter::heap::Body;
use crate::interpreter::{Flow, Stop, Value};
use crate::java::AccessFlags;
use crate::linker::ClassId;
use crate::platform::initializing::OPENJDK_LIBRARY;

static SMALL_SET: Private =
    Private::named("java.util.RegularEnumSet", "java/util/EnumSet", &[SERIALIZABLE]).at(OPENJDK_LIBRARY);
static LARGE_SET: Private =
    Private::named("java.util.JumboEnumSet", "java/util/EnumSet", &[SERIALIZABLE]).at(OPENJDK_LIBRARY);

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("<init>", "String,I") => {
            vm.construct(call.receiver()?, Body::Enum { name: call[0], ordinal: call[1] })
        }
        ("valueOf", "Class,String") => {
            let class = vm.class_of(call[0])?;
            let name = vm.required(call[1])?;
            for constant in vm.enum_constants(class)? {
                if let &Body::Enum { name: own, .. } = vm.body(constant)?
                    && vm.text(own)? == vm.text(name)?
                {
                    return Ok(constant);
                }
            }
            let canonical = vm.canonical_name(class);
            let levels = if canonical.is_some() { OPENJDK_LIBRARY } else { crate::platform::Levels::NONE };
            let class = canonical.unwrap_or_else(|| vm.linker.binary_name(class));
            let message = format!("No enum constant {class}.{}", vm.rust_text(name)?);
            Err(vm.throw_worded(ILLEGAL_ARGUMENT, message, levels))
        }
        _ => UNMODELLED,
    }
}

pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let &Body::Enum { name, ordinal } = vm.body(call.this)? else { return UNMODELLED };
    match call.signature() {
        ("name" | "toString", "") => Ok(name),
        ("ordinal", "") => Ok(ordinal),
        ("getDeclaringClass", "") => vm.class_object(vm.enum_class(call.this)?),
        ("compareTo", _) => {
            let other = vm.required(call[0])?;
            match *vm.body(other)? {
                Body::Enum { ordinal: theirs, .. }
                    if vm.enum_class(other)? == vm.enum_class(call.this)? =>
                {
                    Ok(ordinal.int()?.wrapping_sub(theirs.int()?).into())
                }
                Body::Enum { .. } => Err(vm.throw_bare(CLASS_CAST)),
                _ => UNMODELLED,
            }
        }
        ("equals" | "hashCode", _) => object::methods(vm, call),
        _ => platform::time_unit_methods(vm, call, ordinal),
    }
}

pub fn sets(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (class, members) = match call.signature() {
        ("noneOf", _) => (vm.class_of(call[0])?, Vec::new()),
        ("allOf", _) => vm.class_of(call[0]).and_then(|class| Ok((class, vm.enum_constants(class)?)))?,
        ("of", "Enum,[Enum") => (vm.enum_class(call[0])?, [vec![call[0]], vm.elements(call[1])?].concat()),
        ("of", _) => (vm.enum_class(call[0])?, call.arguments.to_vec()),
        ("copyOf", _) => {
            let members = vm.members(call[0])?;
            (vm.enum_class(*members.first().ok_or(Stop::Unknown)?)?, members)
        }
        _ => return UNMODELLED,
    };
    let private = if vm.enum_constants(class)?.len() > u64::BITS as usize { &LARGE_SET } else { &SMALL_SET };
    let set = vm.make_private(private, Body::Table(Table::set(Order::Ordinal(class)).into()))?;
    vm.add_members(set, &members).map(|()| set)
}

impl Vm<'_, '_> {
    /// `Enum.getDeclaringClass`.
    pub(super) fn enum_class(&self, constant: Value) -> Flow<ClassId> {
        let class = self.heap[constant.object().ok_or(Stop::Unknown)?].class;
        self.linker.superclasses(class).find(|&it| self.is_enum(it)).ok_or(Stop::Unknown)
    }

    pub(super) fn is_enum(&self, class: ClassId) -> bool {
        let class = self.linker.class(class);
        let extends_enum =
            class.superclass.is_some_and(|it| self.linker.class(it).descriptor == "Ljava/lang/Enum;");
        extends_enum && class.flags.contains(AccessFlags::ENUM)
    }

    /// What the class's `values()` gives, which the platform finds by reflection.
    pub(super) fn enum_constants(&mut self, class: ClassId) -> Flow<Vec<Value>> {
        let linker = self.linker;
        let is_values = |name: crate::linker::MemberName<'_>| {
            name.name == "values" && name.signature.parameters().next().is_none()
        };
        let found =
            linker.methods(class).find(|&it| it.flags.is_static() && is_values(linker.method_name(it)));
        let values = found.filter(|_| self.is_enum(class)).ok_or_else(|| {
            self.give_up(format!(
                "{} is no enum with a values() method; a shrinker may have removed it",
                linker.pretty_class(class)
            ))
        })?;
        self.use_class(class)?;
        match self.call(values, &[]) {
            Err(Stop::Throw(_)) => Err(self.give_up("an enum's values() throws inside the platform's code")),
            array => self.elements(array?),
        }
    }
}
