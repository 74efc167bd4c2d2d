//! What follows from the code that the outside may run.

use super::{Fact, Power};
use crate::dex::instruction::{Instruction, InvokeKind, Op};
use crate::dex::{CallSiteIdx, EncodedValue};
use crate::interpreter::skip::target_of;
use crate::interpreter::{Interpreter, Routine};
use crate::java::DescriptorBuf;
use crate::linker::{ClassId, Field, Method, Reference, Target};
use crate::platform::Levels;

const REFLECTION: [Power; 5] =
    [Power::LoadServices, Power::Instantiate, Power::Invoke, Power::GetFields, Power::SetFields];

impl<'l, 'a> Interpreter<'l, 'a> {
    /// The outside may use a member in any way.
    pub(super) fn open(&mut self, target: Target) {
        match target {
            Target::Field(field) => self.open_field(field, true),
            Target::Method(method) => self.open_method(method),
            _ => {}
        }
    }

    pub(super) fn open_field(&mut self, field: Field, may_write: bool) {
        self.outside.learn(Fact::Reads(field));
        if field.flags.is_static() {
            self.outside.learn(Fact::Initializes(field.class));
        }
        if may_write {
            self.outside.learn(Fact::Writes(field));
        }
    }

    pub(super) fn open_method(&mut self, method: Method) {
        if method.flags.is_static() || method.flags.is_constructor() {
            self.outside.learn(Fact::Initializes(method.class));
        }
        if method.flags.is_constructor() && !method.flags.is_static() {
            self.outside.learn(Fact::Holds(method.class));
        }
        self.outside.learn(if method.flags.is_direct() { Fact::Runs(method) } else { Fact::Calls(method) });
    }

    pub(super) fn note_name(&mut self, text: &[u8]) {
        if !text.contains(&b'.') || text.iter().any(|byte| b" /:(".contains(byte)) {
            return;
        }
        let (descriptor, loaders) = (DescriptorBuf::from_encoded_name(text), self.linker.loaders);
        for loader in loaders.declared() {
            loaders
                .definitions(loader.id, descriptor.get())
                .for_each(|it| self.outside.learn(Fact::Names(it)));
        }
    }

    /// Learns what one instruction may do, whatever its registers hold.
    pub(in crate::interpreter) fn survey(&mut self, routine: &Routine<'l, 'a>, instruction: Instruction) {
        let (op, owner) = (instruction.op(), routine.method);
        match op {
            Op::ConstString => return self.note_name(routine.cache.dex.string(instruction.string_index()).0),
            Op::InvokeCustom => self.survey_call_site(routine, CallSiteIdx(instruction.index())),
            _ => {}
        }
        let Some(target) = target_of(routine, instruction) else { return };
        let mut learn = |fact| self.outside.learn(fact);
        if let (
            Op::NewInstance | Op::StaticGet(_) | Op::StaticPut(_) | Op::Invoke(InvokeKind::Static),
            Some(class),
        ) = (op, target.class())
        {
            learn(Fact::Initializes(class));
        }
        match (op, target) {
            (Op::NewInstance, Target::Class(class)) => learn(Fact::Holds(class)),
            (Op::ConstClass, Target::Class(class)) => learn(Fact::Sees(class.element())),
            (Op::StaticGet(_) | Op::InstanceGet(_), Target::Field(field)) => learn(Fact::Reads(field)),
            // An initializer runs once, here or outside, and a constructor's object is a new one.
            (Op::StaticPut(_), Target::Field(field))
                if routine.is_initializer && field.class == owner.class => {}
            (Op::InstancePut(_), _)
                if owner.flags.is_constructor() && routine.is_receiver(instruction.b()) => {}
            (Op::StaticPut(_) | Op::InstancePut(_), Target::Field(field)) => learn(Fact::Writes(field)),
            (Op::Invoke(InvokeKind::Virtual | InvokeKind::Interface), Target::Method(it)) => {
                learn(Fact::Calls(it))
            }
            (Op::Invoke(_) | Op::InvokePolymorphic, Target::Method(method)) => learn(Fact::Runs(method)),
            (Op::InvokeCustom | Op::ConstMethodHandle, _) => self.open(target),
            _ => {}
        }
    }

    fn survey_call_site(&mut self, routine: &Routine<'l, 'a>, index: CallSiteIdx) {
        for argument in routine.cache.dex.call_site(index).into_iter().flatten() {
            if let EncodedValue::MethodHandle(handle) = argument
                && let Some(reference) = Reference::of_handle(routine.cache.dex, handle)
                && let Ok(target) = routine.cache.resolve(routine.method.class, reference).result
            {
                self.open(target);
            }
        }
    }

    pub(super) fn follow(&mut self, fact: Fact) {
        match fact {
            Fact::Runs(method) | Fact::Calls(method) if self.is_platform(method.class) => {
                self.powers_of(method).iter().for_each(|&power| self.outside.learn(Fact::Can(power)));
            }
            Fact::Initializes(class) | Fact::Holds(class) if self.is_platform(class) => {}
            Fact::Runs(method) => self.follow_run(method),
            Fact::Calls(method) => {
                self.outside.called.entry(method.class).or_default().push(method);
                for class in self.outside.held.get(&method.class).cloned().unwrap_or_default() {
                    self.follow_call(class, method);
                }
            }
            Fact::Initializes(class) => self.follow_initialization(class),
            Fact::Holds(class) => self.follow_instance(class),
            Fact::Sees(class) => {
                self.outside.seen.push(class);
                REFLECTION.into_iter().for_each(|power| self.reflect(class, power));
            }
            Fact::Provides(class) => {
                let constructors = self
                    .linker
                    .methods(class)
                    .filter(|it| it.flags.is_constructor() && !it.flags.is_static());
                constructors.for_each(|it| self.open_method(it));
            }
            Fact::Names(class) => {
                self.outside.named.push(class);
                self.reflect(class, Power::FindClasses);
            }
            // A field that it writes reads as unknown, so what that held has to count as escaped too.
            Fact::Reads(field) | Fact::Writes(field) if field.flags.is_static() => self.release_static(field),
            Fact::Reads(field) | Fact::Writes(field) => {
                self.outside.new_objects.extend(self.outside.unread.remove(&field).unwrap_or_default());
            }
            Fact::Can(power) => {
                let classes =
                    if power == Power::FindClasses { &self.outside.named } else { &self.outside.seen };
                classes.clone().into_iter().for_each(|class| self.reflect(class, power));
            }
        }
    }

    fn follow_run(&mut self, method: Method) {
        match self.routine(method) {
            Some(routine) => routine.code.instructions().for_each(|it| self.survey(&routine, it)),
            None if method.flags.is_native() => self.open_to_native_code(method.class),
            None => {}
        }
    }

    /// JNI code can use every member of the class that it belongs to.
    pub(in crate::interpreter) fn open_to_native_code(&mut self, class: ClassId) {
        let linker = self.linker;
        linker.fields(class).for_each(|field| self.open_field(field, !field.flags.is_final()));
        linker.methods(class).filter(|it| !it.flags.is_constructor()).for_each(|it| self.open_method(it));
    }

    fn follow_call(&mut self, receiver: ClassId, method: Method) {
        if let Ok(target) = self.linker.dispatch(receiver, method).result {
            self.outside.learn(Fact::Runs(target));
        }
    }

    fn follow_initialization(&mut self, id: ClassId) {
        if self.has_started(id) {
            return;
        }
        self.state(id).may_have_run_outside = true;
        let (linker, class) = (self.linker, self.linker.class(id));
        let interfaces = class.interfaces.iter().copied().filter(|&it| linker.has_default_methods(it));
        for supertype in class.superclass.into_iter().chain(interfaces).filter(|_| !class.is_interface()) {
            self.outside.learn(Fact::Initializes(supertype));
        }
        if let Some(initializer) = self.initializer_of(id) {
            self.outside.initializers += 1;
            self.outside.learn(Fact::Runs(initializer));
        }
    }

    fn follow_instance(&mut self, class: ClassId) {
        let linker = self.linker;
        self.outside.learn(Fact::Sees(class));
        let supertypes = linker.superclasses(class).chain(linker.class(class).interfaces.iter().copied());
        let (platform, own): (Vec<_>, Vec<_>) = supertypes.partition(|&it| self.is_platform(it));
        for supertype in own {
            self.outside.held.entry(supertype).or_default().push(class);
            for method in self.outside.called.get(&supertype).cloned().unwrap_or_default() {
                self.follow_call(class, method);
            }
            for method in linker.methods(supertype) {
                if self.is_callback(method, &platform) {
                    self.follow_call(class, method);
                }
            }
        }
    }

    /// Whether a method of the app overrides one of these classes of the platform.
    pub(in crate::interpreter) fn is_callback(&self, method: Method, platform: &[ClassId]) -> bool {
        let name = self.linker.method_name(method);
        let declares = |&class: &ClassId| {
            !self.linker.class(class).lists_members()
                || self.linker.declared_method(class, name, &mut { Levels::ALL }).is_some()
        };
        !method.flags.is_direct() && platform.iter().any(declares)
    }

    /// What reflection does to a class that the outside can get at. Final fields are taken to stay.
    fn reflect(&mut self, class: ClassId, power: Power) {
        let linker = self.linker;
        if !self.outside.knows(Fact::Can(power)) {
            return;
        }
        if power == Power::LoadServices {
            for provider in self.providers(class, linker.loaders.asked).unwrap_or_default() {
                self.outside.learn(Fact::Provides(provider));
            }
        }
        if self.is_platform(class) {
            return;
        }
        let holders = || linker.superclasses(class).take_while(|&it| linker.class(it).class_def().is_some());
        match power {
            Power::FindClasses => {
                [Fact::Sees, Fact::Initializes].iter().for_each(|it| self.outside.learn(it(class)))
            }
            Power::Instantiate => self.outside.learn(Fact::Provides(class)),
            Power::Invoke => {
                let methods = holders().flat_map(|it| linker.methods(it));
                methods.filter(|it| !it.flags.is_constructor()).for_each(|it| self.open_method(it));
            }
            Power::GetFields | Power::SetFields => {
                for field in holders().flat_map(|it| linker.fields(it)) {
                    self.open_field(field, power == Power::SetFields && !field.flags.is_final());
                }
            }
            _ => {}
        }
    }
}
