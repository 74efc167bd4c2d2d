//! A fault as a rule reports it, before it is known how sure it is to crash.

use std::sync::Arc;

use super::graph::Node;
use super::guards::Guard;
use super::program::{ClassNo, MethodNo};
use super::{Basis, Cause, Rule};
use crate::explain::Hint;
use crate::java::Throwable;
use crate::loader::LoaderId;
use crate::platform::{Abi, Levels};

/// What is wrong, whoever runs into it.
#[derive(Clone)]
pub struct Problem {
    pub rule: Rule,
    pub subject: String,
    pub message: String,
    pub fix: String,
    pub cause: Cause,
    pub error: Option<Throwable>,
    pub nearest: Option<String>,
    pub abi: Option<Abi>,
    /// The most that can be made of it, however surely it is reached.
    pub ceiling: Basis,
}

impl Problem {
    /// `what` and `fix` are clauses, as a [`Hint`] has them.
    pub fn new(
        rule: Rule,
        subject: impl Into<String>,
        what: impl Into<String>,
        fix: impl AsRef<str>,
    ) -> Self {
        let (subject, title) = (subject.into(), what.into());
        let (message, fix) = (format!("{title}."), sentence(fix.as_ref()));
        let cause = Cause { key: format!("{rule} {subject}"), title };
        Self {
            rule,
            subject,
            message,
            fix,
            cause,
            error: None,
            nearest: None,
            abi: None,
            ceiling: Basis::Reached,
        }
    }

    /// In the words that the other commands use for it.
    pub fn explained(rule: Rule, subject: String, hint: Option<Hint>, usual_fix: &str) -> Self {
        let (what, fix) =
            hint.map_or((format!("{subject} does not link"), None), |hint| (hint.text, hint.fix));
        Self::new(rule, subject, what, fix.as_deref().unwrap_or(usual_fix))
    }

    pub fn throws(self, error: Option<Throwable>) -> Self {
        Self { error, ..self }
    }

    /// Puts it in a group with the other problems that have this title.
    pub fn caused_by(self, title: String) -> Self {
        Self { cause: Cause { key: title.clone(), title }, ..self }
    }

    pub fn at_most(self, ceiling: Basis) -> Self {
        Self { ceiling: self.ceiling.max(ceiling), ..self }
    }

    /// Makes it at most a warning, and says why in a clause.
    pub fn doubted(mut self, ceiling: Basis, why: &str) -> Self {
        self.message = format!("{} {}", self.message, sentence(why));
        self.at_most(ceiling)
    }
}

/// Gives a clause a capital and a full stop. Any further lines are left as they are, to be pasted.
fn sentence(clause: &str) -> String {
    let (first, pasted) = clause.split_at(clause.find('\n').unwrap_or(clause.len()));
    let is_word = first
        .split(' ')
        .next()
        .is_some_and(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase()));
    let (initial, rest) = first.split_at(is_word.into());
    let end = if pasted.is_empty() { "." } else { ":" };
    format!("{}{rest}{end}{pasted}", initial.to_uppercase())
}

#[derive(Clone)]
pub struct Suspect {
    pub problem: Arc<Problem>,
    pub blame: Blame,
    /// Where it fails, if it is reached.
    pub levels: Levels,
    /// `None` for what fails whatever the code does.
    pub trigger: Option<Trigger>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Blame {
    Class(ClassNo),
    /// With the instruction, if it is one.
    Method(MethodNo, Option<u32>),
    File(Arc<Place>),
}

/// A place outside the code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file that the user named.
    pub app: String,
    pub loader: String,
    pub entry: Option<String>,
    pub line: Option<u32>,
}

/// What has to happen for a fault to throw.
#[derive(Clone, Copy)]
pub struct Trigger {
    pub node: Node,
    /// What has to happen besides.
    pub also: Option<Node>,
    pub guard: Guard,
}

impl Trigger {
    pub fn at(node: Node) -> Self {
        Self { node, also: None, guard: Guard::NONE }
    }
}

impl Suspect {
    /// A fault of one instruction.
    pub fn at_site(
        problem: Arc<Problem>,
        levels: Levels,
        (method, pc, guard): (MethodNo, u32, Guard),
    ) -> Self {
        let trigger = Some(Trigger { guard, ..Trigger::at(Node::Run(method)) });
        Self { problem, blame: Blame::Method(method, Some(pc)), levels, trigger }
    }

    /// A fault of a method itself, which throws when the method is called.
    pub fn in_method(problem: Problem, levels: Levels, method: MethodNo) -> Self {
        Self {
            trigger: Some(Trigger::at(Node::Run(method))),
            ..Self::regardless(problem, levels, Blame::Method(method, None))
        }
    }

    /// A fault that throws when the class is first needed.
    pub fn in_class(problem: Problem, levels: Levels, class: ClassNo) -> Self {
        Self {
            trigger: Some(Trigger::at(Node::Init(class))),
            ..Self::regardless(problem, levels, Blame::Class(class))
        }
    }

    /// A fault that does not wait for any code to run.
    pub fn regardless(problem: Problem, levels: Levels, blame: Blame) -> Self {
        Self { problem: Arc::new(problem), blame, levels, trigger: None }
    }
}

impl Blame {
    pub fn file(
        loaders: &crate::loader::ClassLoaders,
        loader: LoaderId,
        app: &str,
        entry: Option<&str>,
    ) -> Self {
        let (app, loader) = (super::passes::named_path(app).to_owned(), loaders[loader].name().to_owned());
        Self::File(Arc::new(Place { app, loader, entry: entry.map(str::to_owned), line: None }))
    }
}
