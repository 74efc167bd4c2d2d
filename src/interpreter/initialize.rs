//! `ClassLinker::InitializeClass`, for one thread.

use std::rc::Rc;

use super::outside::Fact;
use super::statics::Static;
use super::{Doubt, Ending, Flow, Interpreter, Ref, Site, Step, Stop, Trigger, broken_constraint};
use crate::java::{AccessFlags, Throwable};
use crate::linker::{ClassId, MemberName, Method};
use crate::platform::{DALVIK, Levels, initializing, linking};
use crate::verifier::erroneous_supertype;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Linked,
    Verified,
    Initializing,
    Initialized,
    /// With the exception that it failed with.
    Erroneous(Ref),
}

/// What one process knows of a class of the app.
#[derive(Default)]
pub struct ClassState {
    pub status: Status,
    /// By [`Field::position`](crate::linker::Field::position).
    pub statics: Vec<Static>,
    /// The slot of its first own instance field, and the count of all of them.
    pub first_slot: usize,
    pub size: usize,
    /// Whether the outside can have seen its static fields.
    pub is_exposed: bool,
    /// Whether the outside may have initialized it already, at another time than it is here.
    pub may_have_run_outside: bool,
    /// Whether it is in a cycle that the outside may have entered at another class.
    pub is_entangled: bool,
    /// Whether the device may have thrown before it got to this class, and so initializes it later.
    may_be_pending: bool,
    /// Why its status may be another, and the first instruction that is taken not to have thrown.
    doubt: Option<Rc<Doubt>>,
    assumed: Option<Site>,
    /// For an interface: whether it and those above it have been visited for default methods.
    is_visited: bool,
}

pub struct InProgress {
    pub class: ClassId,
    /// Whether it, or a class that is waiting for it, may have been initialized outside.
    pub is_replay: bool,
    pub doubt: Option<Rc<Doubt>>,
    pub assumed: Option<Site>,
    /// The classes that it has found waiting for it.
    cycles: Vec<ClassId>,
}

impl Interpreter<'_, '_> {
    /// The state of a class of the app, prepared on first use.
    pub(super) fn state(&mut self, class: ClassId) -> &mut ClassState {
        if !self.classes.contains_key(&class) {
            let linker = self.linker;
            let is_new = |it: &ClassId| !self.classes.contains_key(it);
            let new: Vec<_> = linker.superclasses(class).take_while(is_new).collect();
            new.into_iter().rev().for_each(|class| self.prepare(class));
        }
        self.classes.entry(class).or_default()
    }

    fn prepare(&mut self, id: ClassId) {
        let class = self.linker.class(id);
        let above = class.superclass.and_then(|it| self.classes.get(&it)).map_or(0, |it| it.size);
        let mut state = ClassState { first_slot: above, size: above, ..ClassState::default() };
        match class.class_def().filter(|_| !self.is_platform(id)).map(|it| it.data()) {
            Some(data) => {
                state.statics = vec![Static::ZERO; data.static_fields as usize];
                state.size += data.instance_fields as usize;
            }
            None => state.status = Status::Initialized,
        }
        self.classes.insert(id, state);
    }

    /// The innermost class that is being initialized.
    pub(super) fn initializing(&self) -> Option<ClassId> {
        self.in_progress.last().map(|it| it.class)
    }

    pub(super) fn has_started(&mut self, class: ClassId) -> bool {
        !matches!(self.state(class).status, Status::Linked | Status::Verified)
    }

    pub(super) fn initializer_of(&self, class: ClassId) -> Option<Method> {
        let found =
            self.linker.declared_method(class, MemberName::method("<clinit>", "()V"), &mut { Levels::ALL });
        found.filter(|method| method.flags.is_static())
    }

    /// Initializes a class because the current instruction uses it.
    #[inline]
    pub(super) fn use_class(&mut self, class: ClassId) -> Flow {
        match self.classes.get(&class) {
            Some(ClassState {
                status: Status::Initialized,
                doubt: None,
                assumed: None,
                may_be_pending: false,
                ..
            }) => Ok(()),
            _ => self.initialize(class, self.site().map_or(Trigger::Asked, Trigger::Instruction)),
        }
    }

    pub(super) fn initialize(&mut self, class: ClassId, trigger: Trigger) -> Flow {
        match self.state(class).status {
            Status::Initialized => self.inherit_doubts(class),
            Status::Initializing => {
                self.note_cycle(class, trigger);
                Ok(())
            }
            Status::Erroneous(stored) => {
                self.inherit_doubts(class)?;
                self.add_step(class, trigger, Ending::FailedEarlier);
                Err(self.earlier_failure(class, stored))
            }
            Status::Linked | Status::Verified => self.nested(|this| this.attempt(class, trigger)),
        }
    }

    /// If a class may have failed, using it may throw.
    fn inherit_doubts(&mut self, class: ClassId) -> Flow {
        self.trace.is_exact &= !self.state(class).may_be_pending;
        let ClassState { doubt, assumed, .. } = self.state(class);
        let (doubt, assumed) = (doubt.clone(), *assumed);
        let may_differ = doubt.is_some() || assumed.is_some();
        doubt.into_iter().for_each(|doubt| self.doubt(doubt));
        assumed.into_iter().for_each(|site| self.assume_at(site));
        if may_differ && self.is_recovered_from("java/lang/NoClassDefFoundError") {
            let name = self.linker.pretty_class(class);
            return Err(
                self.give_up(format!("{name} may have failed to initialize, and a handler would recover"))
            );
        }
        Ok(())
    }

    fn add_step(&mut self, class: ClassId, trigger: Trigger, ending: Ending) -> usize {
        let (depth, has_initializer) = (self.in_progress.len(), self.initializer_of(class).is_some());
        self.budget.owe_bytes(size_of::<Step>());
        self.trace.steps.push(Step { depth, class, trigger, has_initializer, ending });
        self.trace.steps.len() - 1
    }

    fn attempt(&mut self, class: ClassId, trigger: Trigger) -> Flow {
        let step = self.add_step(class, trigger, Ending::Rejected);
        let may_have_run = self.state(class).may_have_run_outside;
        self.trace.is_exact &= !may_have_run;
        let is_replay = may_have_run || self.in_progress.last().is_some_and(|it| it.is_replay);
        self.in_progress.push(InProgress {
            class,
            is_replay,
            doubt: None,
            assumed: None,
            cycles: Vec::new(),
        });
        let mut phase = Ending::Rejected;
        let result = self.run_phases(class, &mut phase);
        let (doubt, assumed) = self.in_progress.pop().map(|it| (it.doubt, it.assumed)).unwrap_or_default();

        let (status, ending) = match result {
            Err(Stop::Throw(error)) => (Status::Erroneous(error), phase),
            // Given up before its own code, which the next use will run.
            Err(_) if phase != Ending::Threw => (Status::Linked, Ending::Unsure),
            _ => (Status::Initialized, if doubt.is_some() { Ending::Unsure } else { Ending::Initialized }),
        };
        self.trace.steps[step].ending = ending;
        let state = self.state(class);
        (state.status, state.doubt, state.assumed) = (status, doubt, assumed);
        if status == Status::Linked {
            self.outside.learn(Fact::Initializes(class));
        } else {
            self.state(class).may_be_pending = self.trace.doubt.is_some();
        }
        self.expose(class);
        self.settle();
        result
    }

    /// Leaves in `phase` what an exception from it would mean.
    fn run_phases(&mut self, class: ClassId, phase: &mut Ending) -> Flow {
        self.verify(class)?;
        *phase = Ending::ConstraintBroken;
        if let Some(broken) =
            broken_constraint(self.linker, class, self.history).map_err(|it| self.fail(it))?
        {
            return Err(self.throw_from(&broken.throwable, None));
        }
        self.state(class).status = Status::Initializing;
        *phase = Ending::SupertypeFailed;
        self.initialize_supertypes(class)?;
        self.store_constants(class)?;
        *phase = Ending::Threw;
        let Some(initializer) = self.initializer_of(class) else { return Ok(()) };
        if self.state(class).may_have_run_outside {
            self.outside.initializers = self.outside.initializers.saturating_sub(1);
        }
        match self.call(initializer, &[]) {
            Ok(_) => {
                self.trace.initialized.extend(self.trace.doubt.is_none().then_some(class));
                Ok(())
            }
            Err(Stop::Throw(thrown)) => Err(self.wrap_in_initializer_error(thrown)),
            Err(Stop::Unknown) => {
                self.linker.fields(class).for_each(|field| self.outside.learn(Fact::Writes(field)));
                Err(self.give_up("its static initializer is native code"))
            }
            Err(stop) => Err(stop),
        }
    }

    /// `ClassLinker::VerifyClass`. The verifier judges the code; what has failed before counts too.
    fn verify(&mut self, id: ClassId) -> Flow {
        if self.state(id).status != Status::Linked {
            return Ok(());
        }
        let result = self.verify_supertypes(id).and_then(|()| {
            let verdict = self.verifier.verify(id).map_err(|error| self.refuse(error))?;
            verdict.rejection.map_or(Ok(()), |it| Err(self.throw_from(&it.throwable(self.linker), None)))
        });
        match result {
            Ok(()) => self.state(id).status = Status::Verified,
            Err(Stop::Throw(error)) => self.state(id).status = Status::Erroneous(error),
            Err(_) => {}
        }
        result
    }

    fn verify_supertypes(&mut self, id: ClassId) -> Flow {
        if self.has(DALVIK) {
            return Ok(());
        }
        let (linker, class) = (self.linker, self.linker.class(id));
        let counts_interfaces = self.has(initializing::DEFAULT_METHODS) && !class.is_interface();
        let interfaces = class.interfaces.iter().copied().filter(|_| counts_interfaces);
        for supertype in class.superclass.into_iter().chain(interfaces) {
            let status = self.state(supertype).status;
            if !matches!(status, Status::Linked | Status::Erroneous(_))
                || linker.class(supertype).is_interface() && !linker.has_default_methods(supertype)
            {
                continue;
            }
            self.check_still_resolves(supertype)?;
            let cause = match self.nested(|this| this.verify(supertype)) {
                Ok(()) if status == Status::Linked => continue,
                Ok(()) => self.inherit_doubts(supertype).map(|()| None)?,
                Err(Stop::Throw(cause)) => Some(cause),
                Err(stop) => return Err(stop),
            };
            let error = erroneous_supertype(linker, id, supertype);
            return Err(self.throw_caused(&error, cause));
        }
        Ok(())
    }

    fn initialize_supertypes(&mut self, id: ClassId) -> Flow {
        let class = self.linker.class(id);
        if class.is_interface() {
            return Ok(());
        }
        class.superclass.map_or(Ok(()), |superclass| self.initialize(superclass, Trigger::Superclass))?;
        if self.has(initializing::DEFAULT_METHODS) { self.initialize_default_interfaces(id) } else { Ok(()) }
    }

    /// `InitializeDefaultInterfaceRecursive`.
    fn initialize_default_interfaces(&mut self, class: ClassId) -> Flow {
        for &interface in &self.linker.class(class).direct_interfaces {
            if self.is_platform(interface) || self.state(interface).is_visited {
                continue;
            }
            self.nested(|this| this.initialize_default_interfaces(interface))?;
            if self.linker.has_default_methods(interface) {
                self.initialize(interface, Trigger::Interface)?;
            }
            self.state(interface).is_visited = true;
        }
        Ok(())
    }

    /// `WrapExceptionInInitializer`.
    fn wrap_in_initializer_error(&mut self, thrown: Ref) -> Stop {
        match self.is_a(thrown.into(), "java/lang/Error") {
            Ok(true) => Stop::Throw(thrown),
            _ => self
                .throw_caused(&Throwable::without_message(Throwable::EXCEPTION_IN_INITIALIZER), Some(thrown)),
        }
    }

    /// `ThrowEarlierClassFailure`.
    fn earlier_failure(&mut self, class: ClassId, stored: Ref) -> Stop {
        let (name, kind) =
            (self.linker.pretty_class(class), self.linker.binary_name(self.heap[stored].class));
        let is_verify_error = kind == Throwable::VERIFY;
        let not_found = |name| Throwable::new(Throwable::NO_CLASS_DEF_FOUND, name);
        if self.has(DALVIK) {
            let kind = if is_verify_error { Throwable::VERIFY } else { Throwable::NO_CLASS_DEF_FOUND };
            self.throw_from(&Throwable::new(kind, name.replace('.', "/")), None)
        } else if !self.has(linking::RETHROWS_STORED_ERROR) {
            let is_kept =
                kind != Throwable::EXCEPTION_IN_INITIALIZER && self.is_platform(self.heap[stored].class);
            self.throw_from(&if is_kept { Throwable::new(kind, name) } else { not_found(name) }, None)
        } else if self.has(initializing::FAILED_CLASS_DOES_NOT_RESOLVE)
            || is_verify_error && self.has(initializing::RETHROWS_VERIFY_ERROR)
        {
            Stop::Throw(stored)
        } else {
            self.throw_caused(&not_found(name), Some(stored))
        }
    }

    /// On older releases, even a class literal of a failed class throws.
    #[inline]
    pub(super) fn check_still_resolves(&mut self, class: ClassId) -> Flow {
        let applies = self.has(initializing::FAILED_CLASS_DOES_NOT_RESOLVE);
        match applies.then(|| self.state(class.element()).status) {
            Some(Status::Erroneous(_)) => self.use_class(class.element()),
            _ => Ok(()),
        }
    }

    fn note_cycle(&mut self, class: ClassId, trigger: Trigger) {
        let Some(user) =
            self.in_progress.last_mut().filter(|it| it.class != class && !it.cycles.contains(&class))
        else {
            return;
        };
        user.cycles.push(class);
        let start = self.in_progress.iter().rposition(|it| it.class == class).unwrap_or(0);
        let cycle: Vec<_> = self.in_progress[start..].iter().map(|it| it.class).collect();
        self.budget.owe_bytes(size_of_val(&*cycle));
        self.add_step(class, trigger, Ending::Cycle);
        if cycle.iter().any(|&member| self.state(member).may_have_run_outside) {
            cycle.iter().for_each(|&member| self.state(member).is_entangled = true);
        }
        if cycle[1..].iter().any(|&member| self.can_be_used_alone(member)) {
            self.trace.deadlocks.push(cycle);
        }
    }

    /// Whether other code can name a class: it is no enum constant's body, lambda or anonymous class.
    fn can_be_used_alone(&self, class: ClassId) -> bool {
        let class = self.linker.class(class);
        let nested_name = class.descriptor.0.rsplit(|&byte| byte == b'$').next().unwrap_or_default();
        let is_enum = |id| self.linker.class(id).flags.contains(AccessFlags::ENUM);
        !class.flags.contains(AccessFlags::SYNTHETIC)
            && !nested_name.first().is_some_and(u8::is_ascii_digit)
            && !class.superclass.is_some_and(is_enum)
    }
}
