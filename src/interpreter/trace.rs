//! What happened while one name was answered.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::exceptions::UNKNOWN_MESSAGE;
use super::heap::utf16;
use super::value::Origin;
use super::{Interpreter, Value};
use crate::java::Throwable;
use crate::linker::{Cause, ClassId, Field, Method};

/// An instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub method: Method,
    pub pc: u32,
}

/// Why the outcome cannot be told.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub site: Option<Site>,
    pub reason: String,
    /// The instruction that gave the unknown value.
    pub source: Option<Site>,
}

/// An exception that nothing caught.
#[derive(Clone, Debug)]
pub struct Thrown {
    pub throwable: Throwable,
    /// Where its innermost cause was made, innermost call first.
    pub stack: Vec<Site>,
    /// What the linker found wrong, if that is the innermost cause.
    pub cause: Option<Arc<Cause>>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Completes,
    Throws(Thrown),
    CannotTell(Doubt),
}

/// What set off a class's initialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Asked,
    Superclass,
    /// It is an interface with default methods.
    Interface,
    Instruction(Site),
}

/// How far a class got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Initialized,
    /// Some of its initializer was skipped.
    Unsure,
    /// It was being initialized already, so its user went on at once.
    Cycle,
    FailedEarlier,
    Rejected,
    ConstraintBroken,
    SupertypeFailed,
    Threw,
}

/// One class in the tree of initializations. It belongs to the nearest earlier step that is less deep.
#[derive(Clone, Debug)]
pub struct Step {
    pub depth: usize,
    pub class: ClassId,
    pub trigger: Trigger,
    pub has_initializer: bool,
    pub ending: Ending,
}

/// A static field that was read before its initializer had set it.
#[derive(Clone, Copy, Debug)]
pub struct Early {
    pub field: Field,
    pub read_at: Site,
}

/// A value, as far as it is reported.
#[derive(Clone, Debug, PartialEq)]
pub enum Observed {
    Null,
    Boolean(bool),
    /// A byte, a short or an int.
    Int(i32),
    Char(u16),
    Long(i64),
    Float(f32),
    Double(f64),
    String(String),
    /// Any other object: the binary name of its class, and a few words on its state.
    Object(String, Option<String>),
}

#[derive(Clone, Debug)]
pub struct StaticField {
    pub field: Field,
    pub prepared: Observed,
    pub constant: Option<Observed>,
    /// `None` where it is not known, or the class has failed.
    pub value: Option<Observed>,
    /// The instruction that gave an unknown value.
    pub source: Option<Site>,
}

/// The answer for one name.
#[derive(Debug)]
pub struct Run {
    pub class: Option<ClassId>,
    pub verdict: Verdict,
    pub steps: Vec<Step>,
    /// The classes whose `<clinit>` completed, in that order, up to the first doubt.
    pub initialized: Vec<ClassId>,
    /// What went to `System.out` up to the first doubt, with a mark for each unknown piece.
    pub output: String,
    pub is_output_known: bool,
    /// Whether the device initializes and prints just that, and code that was not run adds nothing.
    pub is_exact: bool,
    /// Whether it was stopped for using up a budget.
    pub is_past_limit: bool,
    /// The instructions that could not be run, and are taken not to throw.
    pub assumed: Vec<Site>,
    pub fields: Vec<StaticField>,
    pub read_early: Vec<Early>,
    /// The cycles that two threads can enter at different classes.
    pub deadlocks: Vec<Vec<ClassId>>,
    /// Why a native library did not load, and what to do.
    pub library_failure: Option<(String, String)>,
    /// What a called method returned, if that is known and not void.
    pub returned: Option<Observed>,
}

#[derive(Default)]
pub struct Trace {
    pub doubt: Option<Rc<Doubt>>,
    pub steps: Vec<Step>,
    pub initialized: Vec<ClassId>,
    pub output: Vec<u16>,
    pub has_unknown_output: bool,
    pub is_exact: bool,
    pub assumed: IndexSet<Site>,
    pub read_early: Vec<Early>,
    pub deadlocks: Vec<Vec<ClassId>>,
    /// Why the last library that failed to load did, and what to do.
    pub library_failure: Option<(String, String)>,
    /// By [`Origin`]. These two last for the whole process.
    pub origins: Vec<Site>,
    origin_of: HashMap<Site, Origin>,
}

impl Trace {
    /// Starts afresh, and returns what was recorded.
    pub fn restart(&mut self) -> Self {
        let (origins, origin_of) = (std::mem::take(&mut self.origins), std::mem::take(&mut self.origin_of));
        let fresh = Self { is_exact: true, origins, origin_of, ..Self::default() };
        std::mem::replace(self, fresh)
    }
}

impl Interpreter<'_, '_> {
    /// The outcome of this name, and of every class that is being initialized, cannot be told.
    pub(super) fn doubt(&mut self, doubt: Rc<Doubt>) {
        self.trace.is_exact = false;
        self.trace.doubt.get_or_insert_with(|| doubt.clone());
        for class in self.in_progress.iter_mut().rev().take_while(|it| it.doubt.is_none()) {
            class.doubt = Some(doubt.clone());
        }
    }

    /// The current instruction is taken to complete.
    pub(super) fn assume(&mut self) {
        if let Some(site) = self.site() {
            self.assume_at(site);
        }
    }

    pub(super) fn assume_at(&mut self, site: Site) {
        self.trace.assumed.insert(site);
        for class in self.in_progress.iter_mut().rev().take_while(|it| it.assumed.is_none()) {
            class.assumed = Some(site);
        }
    }

    fn origin(&mut self) -> Origin {
        let Some(site) = self.site() else { return Origin::NONE };
        let Trace { origins, origin_of, .. } = &mut self.trace;
        *origin_of.entry(site).or_insert_with(|| {
            origins.push(site);
            Origin(origins.len() as u32 - 1)
        })
    }

    /// An unknown value that comes from the current instruction.
    pub(super) fn unknown(&mut self) -> Value {
        Value::Unknown(self.origin())
    }

    /// Sends text, or something unknown, to `System.out`.
    pub(super) fn print(&mut self, text: Option<&[u16]>) {
        if self.trace.doubt.is_none() {
            self.trace.has_unknown_output |= text.is_none();
            let mark = utf16(UNKNOWN_MESSAGE);
            self.budget.owe_bytes(size_of_val(text.unwrap_or(&mark)));
            self.trace.output.extend(text.unwrap_or(&mark));
        }
    }
}
