//! What the code that is not run could do: the platform's, native code, and the app's that was skipped.
//!
//! This is a rapid type analysis that only grows. It holds for the rest of the process, since such
//! code may keep what it is given and use it at any later call, or from another thread.

mod escape;
mod survey;

use foldhash::{HashMap, HashSet};

use super::{Interpreter, Ref, Value};
use crate::linker::{ClassId, Field, Method};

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

impl Interpreter<'_, '_> {
    /// The outside gets control, and can see the classes that are being initialized.
    pub(super) fn run_outside(&mut self) {
        self.budget.owe(self.in_progress.len());
        for index in 0..self.in_progress.len() {
            self.expose(self.in_progress[index].class);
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
