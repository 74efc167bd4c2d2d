//! Prepares and initializes classes, by interpreting their static initializers.
//!
//! `initialize` is ART's state machine, `execute` runs the app's bytecode, and `models` stands in
//! for the platform's classes, which have none. Nothing here reaches the host.
//!
//! What no model knows is [`Value::Unknown`]. An instruction that cannot run without knowing is
//! *skipped*, along with whatever code depends on its outcome (`skip`), and handed to the *outside*
//! (`outside`), which makes unknown all that this code could change, now or later.

mod arithmetic;
mod arrays;
mod budget;
mod constraints;
mod entry;
mod exceptions;
mod execute;
mod heap;
mod initialize;
mod invoke;
mod jni;
mod models;
mod monitors;
mod objects;
mod outside;
mod region;
mod routine;
mod skip;
mod statics;
mod trace;
mod value;

use std::rc::Rc;

use foldhash::HashMap;

pub use constraints::broken_constraint;
pub use trace::{Doubt, Early, Ending, Observed, Run, Site, StaticField, Step, Thrown, Trigger, Verdict};

use crate::Error;
use crate::dex::TypeIdx;
use crate::linker::{ClassId, Failure, History, Linker, Method, Reference, Target};
use crate::native::{LibraryFiles, NativeProcess};
use crate::platform::Levels;
use crate::verifier::ClassVerifier;
use heap::Heap;
use initialize::{ClassState, InProgress};
use routine::Routine;
use value::{Ref, Value};

/// Why an instruction or a call did not give a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    Throw(Ref),
    /// It needs an unknown value, or a method that has no model.
    Unknown,
    /// A call was given up, for a reason that is already recorded. How it ends is not known.
    Abandoned,
    /// A budget or a limit is used up, and every call in progress is given up.
    Exhausted,
}

type Flow<T = ()> = Result<T, Stop>;

/// A call of a method that has code.
struct Frame<'l, 'a> {
    routine: Rc<Routine<'l, 'a>>,
    pc: u32,
    /// Where its registers and its monitors start.
    base: usize,
    first_monitor: usize,
    /// Whether it may hold monitors that are not recorded.
    has_unknown_monitors: bool,
}

/// The one thread of an emulated process.
pub struct Interpreter<'l, 'a> {
    linker: &'l Linker<'a>,
    verifier: ClassVerifier<'l, 'a>,
    history: &'l mut History<'a>,
    heap: Heap,
    classes: HashMap<ClassId, ClassState>,
    routines: HashMap<Method, Rc<Routine<'l, 'a>>>,
    resolved: HashMap<(ClassId, Reference), Target>,
    dispatched: HashMap<(ClassId, Method), Method>,

    frames: Vec<Frame<'l, 'a>>,
    registers: Vec<Value>,
    monitors: Vec<Ref>,
    /// The classes that are being initialized, outermost first.
    in_progress: Vec<InProgress>,

    budget: budget::Budget,
    models: models::State,
    native: NativeProcess<'l>,
    outside: outside::Outside,
    trace: trace::Trace,
    /// One of dexload's limits other than the budgets, once it is passed.
    error: Option<Error>,
}

impl<'l, 'a> Interpreter<'l, 'a> {
    /// A process that has just started.
    pub fn new(linker: &'l Linker<'a>, history: &'l mut History<'a>, files: &'l LibraryFiles) -> Self {
        Self {
            linker,
            verifier: ClassVerifier::new(linker),
            history,
            heap: Heap::default(),
            classes: HashMap::default(),
            routines: HashMap::default(),
            resolved: HashMap::default(),
            dispatched: HashMap::default(),
            frames: Vec::new(),
            registers: Vec::new(),
            monitors: Vec::new(),
            in_progress: Vec::new(),
            budget: budget::Budget::default(),
            models: models::State::default(),
            native: NativeProcess::new(linker.loaders, files),
            outside: outside::Outside::default(),
            trace: trace::Trace::default(),
            error: None,
        }
    }

    fn has(&self, behaviour: Levels) -> bool {
        self.linker.api().has(behaviour)
    }

    /// The instruction that is running.
    fn site(&self) -> Option<Site> {
        self.frames.last().map(Frame::site)
    }

    /// Whether a class is the platform's, whose code is never run even if `--boot` supplies it.
    fn is_platform(&self, class: ClassId) -> bool {
        let class = self.linker.class(class);
        class.class_def().is_none() || class.loader == crate::loader::LoaderId::BOOT
    }

    fn is_subtype(&self, class: ClassId, of: ClassId) -> Option<bool> {
        self.linker.is_assignable(of, class, &mut { Levels::ALL })
    }

    /// What an instruction of `referrer` names.
    fn resolve(&mut self, referrer: Method, reference: Reference) -> Flow<Target> {
        if let Some(&target) = self.resolved.get(&(referrer.class, reference)) {
            return Ok(target);
        }
        let cache = self.linker.dex_cache(referrer.class).ok_or(Stop::Unknown)?;
        let target = cache.resolve(referrer.class, reference).result.map_err(|unresolved| {
            let is_rechecked =
                || self.verifier.verify(referrer.class).is_ok_and(|it| !it.soft_failures.is_empty());
            let failure = cache.failure_given(referrer, reference, unresolved, self.history, is_rechecked);
            self.fail(failure)
        })?;
        self.resolved.insert((referrer.class, reference), target);
        Ok(target)
    }

    fn resolve_class(
        &mut self,
        referrer: Method,
        reference: fn(TypeIdx) -> Reference,
        index: TypeIdx,
    ) -> Flow<ClassId> {
        let class = self.resolve(referrer, reference(index))?.class().ok_or(Stop::Unknown)?;
        self.check_still_resolves(class).map(|()| class)
    }

    /// Throws what the linker says that the device throws.
    fn fail(&mut self, failure: Failure) -> Stop {
        match failure {
            Failure::Throws(throwable, cause) => self.throw_from(&throwable, Some(cause)),
            Failure::CannotTell(reason) => self.give_up(reason),
            Failure::Limit(limit) => self.refuse(Error::Limit(limit)),
        }
    }

    fn refuse(&mut self, error: Error) -> Stop {
        self.error.get_or_insert(error);
        Stop::Exhausted
    }

    /// Records why the outcome of the current instruction cannot be told.
    fn give_up(&mut self, reason: impl Into<String>) -> Stop {
        self.doubt(Rc::new(Doubt { site: self.site(), reason: reason.into(), source: None }));
        Stop::Abandoned
    }
}

impl Frame<'_, '_> {
    fn site(&self) -> Site {
        Site { method: self.routine.method, pc: self.pc }
    }
}
