//! Method handles and call sites, where a call has exactly the handle's type.

use std::rc::Rc;

use super::{Call, UNMODELLED, Vm};
use crate::dex::instruction::{Instruction, InvokeKind};
use crate::dex::{CallSiteIdx, EncodedValue, MethodHandleIdx, ProtoIdx};
use crate::interpreter::heap::Body;
use crate::interpreter::invoke::without_high_words;
use crate::interpreter::{Flow, Routine, Stop, Value};
use crate::linker::{ClassId, Method, Reference, Signature, Target};

use super::private::Private;

pub const CLASSES: [&str; 3] =
    ["java/lang/invoke/MethodType", "java/lang/invoke/MethodHandles", "java/lang/invoke/ConstantCallSite"];
const METHOD_TYPE: &str = CLASSES[0];
const LOOKUP: &str = "java/lang/invoke/MethodHandles$Lookup";
static HANDLE: Private = Private::below("java/lang/invoke/MethodHandle");

pub struct Handle {
    pub target: Target,
    /// Whether it sets its field, or dispatches its method on the receiver.
    is_write_or_virtual: bool,
    /// The result's class, then the arguments'.
    types: Rc<[ClassId]>,
}

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.signature() {
        ("<init>", "MethodHandle") => {
            vm.required(call[0]).and_then(|it| vm.construct(call.receiver()?, Body::Cell(it)))
        }
        ("lookup", "") => vm.make(LOOKUP, Body::Opaque),
        ("methodType", "Class" | "Class,Class" | "Class,[Class" | "Class,Class,[Class") => {
            let mut types = call.arguments.to_vec();
            if call.key.kinds.last() == Some(&b'[') {
                let rest = vm.elements(types.pop().ok_or(Stop::Unknown)?)?;
                types.extend(rest);
            }
            let types = types.into_iter().map(|it| vm.class_of(it)).collect::<Flow<_>>()?;
            vm.make(METHOD_TYPE, Body::MethodType(types))
        }
        _ => UNMODELLED,
    }
}

/// A lookup's own class is not kept, so it finds only what its user could name.
pub fn methods(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (LOOKUP, name @ ("findStatic" | "findVirtual")) = (&*call.key.class, call.signature().0) else {
        return UNMODELLED;
    };
    let (linker, class, wanted) = (vm.linker, vm.class_of(call[0])?, vm.rust_text(call[1])?);
    let (Body::MethodType(types), Some(site)) = (vm.body(call[2])?, vm.site()) else { return UNMODELLED };
    let is_wanted = |&it: &Method| {
        linker.method_name(it).name == &*wanted
            && it.flags.is_static() == (name == "findStatic")
            && !it.flags.is_constructor()
            && linker.can_access_member(site.method.class, class, it.flags)
            && vm.types_of(it).is_ok_and(|own| own[..] == types[..])
    };
    let method =
        linker.methods(class).find(is_wanted).filter(|_| !vm.is_platform(class)).ok_or(Stop::Unknown)?;
    vm.new_handle(Target::Method(method), !method.flags.is_direct())
}

impl<'l, 'a> Vm<'l, 'a> {
    fn new_handle(&mut self, target: Target, is_write_or_virtual: bool) -> Flow<Value> {
        let (mut types, owner, flags) = match target {
            Target::Method(method) => (self.types_of(method)?, method.class, method.flags),
            Target::Field(field) => {
                let class = self.type_in(field.class, self.linker.field_name(field).signature.result())?;
                (
                    if is_write_or_virtual { vec![self.boot_class("V")?, class] } else { vec![class] },
                    field.class,
                    field.flags,
                )
            }
            _ => return UNMODELLED,
        };
        if flags.is_constructor() {
            types[0] = owner;
        } else if !flags.is_static() {
            types.insert(1, owner);
        }
        self.make_private(
            &HANDLE,
            Body::Handle(Handle { target, is_write_or_virtual, types: types.into() }.into()),
        )
    }

    /// `const-method-handle`.
    pub(in crate::interpreter) fn handle_constant(
        &mut self,
        referrer: Method,
        index: MethodHandleIdx,
    ) -> Flow<Value> {
        let cache = self.linker.dex_cache(referrer.class).ok_or(Stop::Unknown)?;
        let reference = Reference::of_handle(cache.dex, index).ok_or(Stop::Unknown)?;
        let is_write_or_virtual = matches!(
            reference,
            Reference::Field { is_write: true, .. }
                | Reference::Method { kind: InvokeKind::Virtual | InvokeKind::Interface, .. }
        );
        self.resolve(referrer, reference).and_then(|target| self.new_handle(target, is_write_or_virtual))
    }

    /// `const-method-type`.
    pub(in crate::interpreter) fn type_constant(&mut self, referrer: Method, index: ProtoIdx) -> Flow<Value> {
        let types = self.types_in(referrer, index)?;
        self.make(METHOD_TYPE, Body::MethodType(types))
    }

    fn types_in(&mut self, referrer: Method, index: ProtoIdx) -> Flow<Rc<[ClassId]>> {
        self.resolve(referrer, Reference::MethodType(index))?;
        let dex = self.linker.dex_cache(referrer.class).ok_or(Stop::Unknown)?.dex;
        Signature::Proto(dex, index).types().map(|it| self.type_in(referrer.class, it)).collect()
    }

    pub(in crate::interpreter) fn invoke_polymorphic(
        &mut self,
        routine: &Routine<'l, 'a>,
        at: Instruction,
    ) -> Flow<Value> {
        self.target(routine, at)?;
        let words = self.words(at);
        let (&handle, words) = words.split_first().ok_or(Stop::Unknown)?;
        self.required(handle).and_then(|handle| self.call_handle(routine, handle, at.proto(), words))
    }

    pub(in crate::interpreter) fn invoke_custom(
        &mut self,
        routine: &Routine<'l, 'a>,
        at: Instruction,
    ) -> Flow<Value> {
        let encoded: Vec<_> =
            routine.cache.dex.call_site(CallSiteIdx(at.index())).into_iter().flatten().collect();
        let (&[_, _, EncodedValue::MethodType(proto), ..], Some(site)) = (&encoded[..], self.site()) else {
            return UNMODELLED;
        };
        let call_site = match self.models.call_sites.get(&site) {
            Some(&linked) => linked,
            None => match self.bootstrap(routine.method, &encoded) {
                Err(Stop::Throw(_)) => return Err(self.give_up("the bootstrap method of a call site throws")),
                linked => *self.models.call_sites.entry(site).or_insert(linked?),
            },
        };
        let &Body::Cell(handle) = self.body(call_site)? else { return UNMODELLED };
        self.call_handle(routine, handle, proto, &self.words(at))
    }

    fn bootstrap(&mut self, referrer: Method, encoded: &[EncodedValue]) -> Flow<Value> {
        let constant = |vm: &mut Self, value| match value {
            EncodedValue::MethodHandle(index) => vm.handle_constant(referrer, index),
            EncodedValue::MethodType(index) => vm.type_constant(referrer, index),
            _ => vm.constant(referrer.class, value),
        };
        let mut arguments = encoded.iter().map(|&value| constant(self, value)).collect::<Flow<Vec<_>>>()?;
        let handle = std::mem::replace(&mut arguments[0], self.make(LOOKUP, Body::Opaque)?);
        let Body::Handle(handle) = self.body(handle)? else { return UNMODELLED };
        let handle = handle.clone();
        let is_plain = |(class, value): (&ClassId, &Value)| {
            class.is_primitive() == value.object().is_none() && !class.is_array()
        };
        if handle.types.len() != arguments.len() + 1
            || !handle.types[1..].iter().zip(&arguments).all(is_plain)
        {
            return UNMODELLED;
        }
        self.run_handle(&handle, &arguments)
    }

    fn call_handle(
        &mut self,
        routine: &Routine<'l, 'a>,
        handle: Value,
        proto: ProtoIdx,
        words: &[Value],
    ) -> Flow<Value> {
        let types = self.types_in(routine.method, proto)?;
        match self.body(handle)? {
            Body::Handle(handle) if handle.types == types => self.run_handle(
                &handle.clone(),
                &without_high_words(Signature::Proto(routine.cache.dex, proto), 0, words),
            ),
            _ => UNMODELLED,
        }
    }

    fn run_handle(&mut self, handle: &Handle, arguments: &[Value]) -> Flow<Value> {
        match (handle.target, handle.is_write_or_virtual, arguments) {
            (Target::Field(field), false, []) => self.get_static(field),
            (Target::Field(field), false, &[owner]) => self.get_field(owner, field),
            (Target::Field(field), true, &[value]) => self.put_static(field, value).map(Value::from),
            (Target::Field(field), true, &[owner, value]) => {
                self.put_field(owner, field, value).map(Value::from)
            }
            (Target::Method(method), true, _) => self.call_virtual(method, arguments),
            (Target::Method(method), ..) if method.flags.is_constructor() => {
                self.new_instance(method, arguments)
            }
            (Target::Method(method), ..)
                if method.flags.is_static() || arguments.first() != Some(&Value::NULL) =>
            {
                self.use_class(method.class).and_then(|()| self.call(method, arguments))
            }
            _ => UNMODELLED,
        }
    }
}
