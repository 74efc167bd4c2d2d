//! Decides how sure each suspect is to crash, and makes findings of them.
//!
//! The graph is walked three times over, each walk carrying on from the last: by steps that are sure
//! (errors), by those that run time decides (warnings), and from code that no entry point leads to
//! (warnings). A suspect that none of them exposes has a guard or a handler on every way to it.

mod outlines;
mod source;
mod versions;
mod wording;

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::analysis::Evidence;
use super::graph::{Graph, Node, Policy, Reach, Trace};
use super::guards::{Errors, When};
use super::program::{ClassNo, MethodNo, Program};
use super::suspect::{Suspect, Trigger};
use super::{Basis, Counts, Finding};
use crate::Error;
use crate::loader::ClassLoader;
use crate::platform::Levels;

const PAST_HANDLERS: Policy = Policy { is_strict: false, stopped_by: Errors::empty() };

/// A suspect, and what has been decided about it.
struct Case {
    suspect: Suspect,
    error: Errors,
    /// `None` while it is open.
    basis: Option<Basis>,
    /// Where that holds.
    levels: Levels,
    trace: Option<Trace>,
}

pub fn judge(
    program: &Program<'_>,
    mut evidence: Evidence,
    suspects: Vec<Suspect>,
) -> Result<(Vec<Finding>, Counts), Error> {
    let mut cases: Vec<Case> =
        outlines::blame_callers(program, &evidence.code, suspects).into_iter().map(Case::new).collect();
    let graph =
        Graph::new(program, &evidence.code, std::mem::take(&mut evidence.links), evidence.resource_count);
    let reachable_methods =
        Court { program, evidence: &evidence, reach: Reach::new(&graph), cases: &mut cases }.sit(&graph);
    let has_code =
        |loader: &&ClassLoader| loader.spec.files().next().is_some() || !loader.spec.apps.is_empty();
    let counts = Counts {
        loaders: program.loaders().declared().iter().filter(has_code).count(),
        classes: program.class_count(),
        methods: program.method_count(),
        reachable_methods,
        entry_points: evidence.entries.class_count(),
    };
    drop(graph);
    let Evidence { code, entries, .. } = evidence;
    let (findings, ()) = rayon::join(|| wording::findings(program, &entries, cases), || drop(code));
    Ok((findings?, counts))
}

struct Court<'c, 'a> {
    program: &'c Program<'a>,
    evidence: &'c Evidence,
    reach: Reach<'c, 'a>,
    cases: &'c mut [Case],
}

impl<'c, 'a> Court<'c, 'a> {
    /// Decides every case. Returns how many methods the entry points lead to.
    fn sit(mut self, graph: &Graph<'_, '_>) -> usize {
        let program = self.program;
        self.enter(|when| when.sure);
        self.decide(Basis::Reached);

        self.enter(|when| when.may);
        let (orphans, reachable_methods) = self.look_past_handlers(|reach| {
            let methods = (0..program.method_count() as u32).map(MethodNo);
            let reachable =
                methods.filter(|&it| !(reach.levels(Node::Run(it)) & program.levels()).is_empty());
            (graph.orphans(|node| !reach.levels(node).is_empty()), reachable.count())
        });
        self.decide(Basis::Conditional);

        orphans.into_iter().for_each(|node| self.reach.add_root(node, Levels::ALL, None));
        self.look_past_handlers(|reach| {
            // A class that only its own methods make is as much an orphan as any.
            for class in (0..program.class_count() as u32).map(|class| Node::Made(ClassNo(class))) {
                reach.add_root(
                    class,
                    if reach.levels(class).is_empty() { Levels::ALL } else { Levels::NONE },
                    None,
                );
            }
            reach.walk(PAST_HANDLERS);
        });
        self.decide(Basis::Unreached);
        self.dismiss();
        reachable_methods
    }

    /// Starts from the entry points, on the releases that `levels` picks.
    fn enter(&mut self, levels: impl Fn(When) -> Levels) {
        // First, so that a callback's path leads through the place where its object is made.
        for &(method, levels) in &self.evidence.callbacks {
            self.reach.add_root(Node::Call(method), levels, None);
        }
        self.reach.walk(Policy { is_strict: true, stopped_by: Errors::all() });
        for root in self.evidence.entries.roots(self.program) {
            self.reach.add_root(root.node, levels(root.when), Some(root.origin));
        }
    }

    /// Lets `look` see what is reached if handlers are ignored. The objects that are made there outlive
    /// those handlers, and so count as made from then on.
    fn look_past_handlers<T>(&mut self, look: impl FnOnce(&mut Reach<'c, 'a>) -> T) -> T {
        let classes = (0..self.program.class_count() as u32).map(ClassNo);
        let classes = classes.flat_map(|class| [Node::New(class), Node::Made(class)]);
        self.reach.walk(Policy { is_strict: false, stopped_by: Errors::all() });
        let (seen, made) = self.reach.trial(PAST_HANDLERS, |reach| {
            (look(reach), classes.clone().map(|class| reach.levels(class)).collect::<Vec<_>>())
        });
        classes.zip(made).for_each(|(class, levels)| self.reach.add_root(class, levels, None));
        seen
    }

    /// Gives `basis` to each open case that a way without a handler for its error leads to.
    fn decide(&mut self, basis: Basis) {
        let is_strict = basis == Basis::Reached;
        self.reach.walk(Policy { is_strict, stopped_by: Errors::all() });
        let errors: BTreeSet<_> =
            self.cases.iter().filter(|case| case.basis.is_none()).map(|it| it.error).collect();
        for error in errors {
            self.reach.trial(Policy { is_strict, stopped_by: error }, |reach| {
                let open =
                    self.cases.par_iter_mut().filter(|case| case.basis.is_none() && case.error == error);
                open.for_each(|case| case.decide(reach, basis));
            });
        }
    }

    /// Says of each case that is still open what protects it.
    fn dismiss(&mut self) {
        self.reach.walk(PAST_HANDLERS);
        for case in self.cases.iter_mut().filter(|case| case.basis.is_none()) {
            let Some(trigger) = case.suspect.trigger else { continue };
            let failing = case.levels & trigger.guard.when.may;
            let is_caught = trigger.guard.caught.intersects(case.error);
            let exposed = if is_caught { failing } else { failing & reached(&self.reach, trigger) };
            case.basis = Some(match trigger.node {
                Node::New(_) if self.reach.levels(trigger.node).is_empty() => Basis::Harmless,
                _ if exposed.is_empty() => Basis::Guarded,
                _ => Basis::Handled,
            });
        }
    }
}

fn reached(reach: &Reach<'_, '_>, trigger: Trigger) -> Levels {
    reach.levels(trigger.node) & trigger.also.map_or(Levels::ALL, |node| reach.levels(node))
}

impl Case {
    fn new(suspect: Suspect) -> Self {
        let error = suspect.problem.error.as_ref().map_or(Errors::LINKAGE, Errors::of);
        let basis = suspect.trigger.is_none().then_some(Basis::Certain);
        Self { error, basis, levels: suspect.levels, trace: None, suspect }
    }

    fn decide(&mut self, reach: &Reach<'_, '_>, basis: Basis) {
        let Some(trigger) = self.suspect.trigger.filter(|it| !it.guard.caught.intersects(self.error)) else {
            return;
        };
        let When { may, sure } = trigger.guard.when;
        let exposed =
            self.levels & reached(reach, trigger) & if basis == Basis::Reached { sure } else { may };
        if exposed.is_empty() {
            return;
        }
        (self.basis, self.levels) = (Some(basis), exposed);
        self.trace = (basis != Basis::Unreached).then(|| reach.trace(trigger.node, exposed));
    }

    fn basis(&self) -> Basis {
        self.basis.unwrap_or(Basis::Unreached).max(self.suspect.problem.ceiling)
    }
}
