//! What the code that is not run could do: the platform's, native code, and the app's that was skipped.
//!
//! This is a rapid type analysis that only grows. It holds for the rest of the process, since such
//! code may keep what it is given and use it at any later call, or from another thread.

use foldhash::{HashMap, HashSet};

use super::heap::Body;
use super::skip::target_of;
use super::{Interpreter, Ref, Routine, Value};
use crate::dex::instruction::{Instruction, InvokeKind, Op};
use crate::dex::{CallSiteIdx, EncodedValue};
use crate::java::DescriptorBuf;
use crate::linker::{ClassId, Field, Method, Reference, Target};
use crate::platform::Levels;

/// Something that the outside may do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact {
    Runs(Method),
    /// It calls this method of the app on any object that it has.
    Calls(Method),
    Initializes(ClassId),
    /// It has an instance.
    Holds(ClassId),
    /// It has the Class object, and so may reflect on it.
    Sees(ClassId),
    /// It has a string that names the class.
    Names(ClassId),
    /// It may make an instance, as a ServiceLoader does.
    Provides(ClassId),
    Reads(Field),
    Writes(Field),
    Can(Power),
}

/// Something beyond its arguments that a method of the platform reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Power {
    FindClasses,
    LoadServices,
    Instantiate,
    Invoke,
    GetFields,
    SetFields,
    Print,
    ReplaceOut,
    SetProperties,
    LoadLibraries,
}

const REFLECTION: [Power; 5] =
    [Power::LoadServices, Power::Instantiate, Power::Invoke, Power::GetFields, Power::SetFields];

#[derive(Default)]
pub struct Outside {
    facts: HashSet<Fact>,
    new_facts: Vec<Fact>,
    new_objects: Vec<Ref>,
    /// By supertype: the classes that it holds, and the methods that it calls.
    held: HashMap<ClassId, Vec<ClassId>>,
    called: HashMap<ClassId, Vec<Method>>,
    seen: Vec<ClassId>,
    named: Vec<ClassId>,
    /// What escaped objects hold in fields that it does not read yet.
    unread: HashMap<Field, Vec<Ref>>,
    /// The fields that have changed since it first could read them.
    pub changed: HashSet<Field>,
    /// How many static initializers it may have run that have not been emulated since.
    pub initializers: usize,
    /// Whether a class counts as initialized here that the device may have yet to initialize.
    pub has_unsure_order: bool,
    /// The objects, or fields of them, that code changed which an exception may have cut off.
    unsure_objects: HashSet<(Ref, Option<Field>)>,
    pub unsure_statics: HashSet<Field>,
}

impl Outside {
    pub fn learn(&mut self, fact: Fact) {
        if self.facts.insert(fact) {
            self.new_facts.push(fact);
        }
    }

    #[inline]
    pub fn knows(&self, fact: Fact) -> bool {
        !self.facts.is_empty() && self.facts.contains(&fact)
    }

    pub fn escape(&mut self, value: Value) {
        self.new_objects.extend(value.object());
    }

    /// An escaped object now holds `value` in `field`.
    pub fn offer(&mut self, field: Field, value: Value) {
        match value.object() {
            Some(object) if !self.knows(Fact::Reads(field)) && !self.knows(Fact::Writes(field)) => {
                self.unread.entry(field).or_default().push(object)
            }
            _ => self.escape(value),
        }
    }
}

impl<'l, 'a> Interpreter<'l, 'a> {
    /// The outside gets control, and can see the classes that are being initialized.
    pub(super) fn run_outside(&mut self) {
        for index in (0..self.in_progress.len()).rev() {
            if !self.expose(self.in_progress[index].class) {
                break;
            }
        }
        self.settle();
        self.trace.is_exact &= self.outside.initializers == 0 && !self.outside.knows(Fact::Can(Power::Print));
    }

    /// Draws the consequences of what has been learnt, and of what has escaped.
    pub(super) fn settle(&mut self) {
        loop {
            if let Some(object) = self.outside.new_objects.pop() {
                self.take_in(object);
            } else if let Some(fact) = self.outside.new_facts.pop() {
                self.follow(fact);
            } else {
                return;
            }
        }
    }

    pub(super) fn escape_now(&mut self, value: Value) {
        self.outside.escape(value);
        self.settle();
    }

    pub(super) fn escape_body(&mut self, object: Ref) {
        self.release_body(object);
        self.settle();
    }

    fn take_in(&mut self, object: Ref) {
        if std::mem::replace(&mut self.heap[object].has_escaped, true) {
            return;
        }
        let class = self.heap[object].class;
        if !self.is_platform(class) {
            self.outside.learn(Fact::Holds(class));
            for (field, slot) in self.instance_fields(class) {
                self.outside.offer(field, self.heap[object].fields[slot]);
            }
        }
        self.release_body(object);
    }

    /// Lets out what the body holds, and forgets it if it can change.
    fn release_body(&mut self, object: Ref) {
        let (outside, body) = (&mut self.outside, &mut self.heap[object].body);
        let mut escape = |values: &[Value]| values.iter().for_each(|&value| outside.escape(value));
        match body {
            Body::Array(array) => return escape(&array.forget()),
            Body::Builder(text) => return *text = None,
            Body::Throwable(state) => return escape(&state.forget()),
            Body::List(list) if list.is_constant() => return escape(&list.items),
            Body::Table(table) if table.is_constant() => return escape(&table.contents()),
            Body::ArrayView(of) | Body::View(of, _) => return escape(&[(*of).into()]),
            Body::Wrapper { of, .. } => return escape(&[*of]),
            Body::Blank => {}
            Body::List(list) => escape(&list.items),
            Body::Table(table) => escape(&table.contents()),
            Body::Entry { key, value, table } => escape(&[*key, *value, (*table).into()]),
            Body::Iterator(cursor) => escape(&[cursor.source.into()]),
            Body::Cell(value) => escape(&[*value]),
            Body::Services { providers, made } => {
                escape(made);
                providers.iter().for_each(|&class| outside.learn(Fact::Provides(class)));
            }
            Body::ThreadLocal(value) => escape(value.as_slice()),
            _ => return self.release_meaning(object),
        }
        *body = Body::Opaque;
    }

    /// An object that cannot change may still stand for something that can.
    fn release_meaning(&mut self, object: Ref) {
        match self.heap[object].body {
            Body::Class(class) => self.outside.learn(Fact::Sees(class.element())),
            Body::Field { field, .. } | Body::Updater(field) => self.open_field(field, true),
            Body::Method { method, .. } => self.open_method(method),
            Body::Handle(ref handle) => self.open(handle.target),
            Body::Stream(true) => self.outside.learn(Fact::Can(Power::Print)),
            Body::String(ref text) if text.len() < u8::MAX.into() => {
                self.note_name(String::from_utf16_lossy(text).as_bytes());
            }
            _ => {}
        }
    }

    /// The outside may use a member in any way.
    fn open(&mut self, target: Target) {
        match target {
            Target::Field(field) => self.open_field(field, true),
            Target::Method(method) => self.open_method(method),
            _ => {}
        }
    }

    fn open_field(&mut self, field: Field, may_write: bool) {
        self.outside.learn(Fact::Reads(field));
        if field.flags.is_static() {
            self.outside.learn(Fact::Initializes(field.class));
        }
        if may_write {
            self.outside.learn(Fact::Writes(field));
        }
    }

    fn open_method(&mut self, method: Method) {
        if method.flags.is_static() || method.flags.is_constructor() {
            self.outside.learn(Fact::Initializes(method.class));
        }
        if method.flags.is_constructor() && !method.flags.is_static() {
            self.outside.learn(Fact::Holds(method.class));
        }
        self.outside.learn(if method.flags.is_direct() { Fact::Runs(method) } else { Fact::Calls(method) });
    }

    fn note_name(&mut self, text: &[u8]) {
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
    pub(super) fn survey(&mut self, routine: &Routine<'l, 'a>, instruction: Instruction) {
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

    fn follow(&mut self, fact: Fact) {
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
    pub(super) fn open_to_native_code(&mut self, class: ClassId) {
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
    pub(super) fn is_callback(&self, method: Method, platform: &[ClassId]) -> bool {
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

    /// After a doubt, the device may have thrown before this change. That matters to later names if
    /// the object is not of the making of the initializer that changes it, and so outlives its failure.
    #[inline]
    pub(super) fn note_change(&mut self, object: Ref, field: Option<Field>) {
        if self.trace.doubt.is_some()
            && self.initializing().is_none_or(|it| self.heap[object].maker != Some(it))
        {
            self.outside.unsure_objects.insert((object, field));
        }
    }

    /// Forgets those changes, once the name that had the doubt is answered.
    pub(super) fn forget_unsure_changes(&mut self) {
        for (object, field) in std::mem::take(&mut self.outside.unsure_objects) {
            match field {
                Some(field) => self.forget_field(object, field, Value::UNKNOWN),
                None => self.outside.escape(object.into()),
            }
        }
        for field in std::mem::take(&mut self.outside.unsure_statics) {
            self.forget_static(field, Value::UNKNOWN);
        }
        self.settle();
    }
}
