//! On which releases each node is reached: a monotone fixpoint that can be taken back.
//!
//! A path counts or not by the error in question, since handlers stop only some. So the walk first
//! takes the steps that no handler covers, and from there tries each error in turn and rolls back.

use rayon::prelude::*;

use super::{Graph, Node, Slot, Step};
use crate::check::guards::Errors;
use crate::check::program::MethodNo;
use crate::limits::check::PATH_FRAMES;
use crate::platform::Levels;

const NONE: u32 = u32::MAX;
const GAINS_PER_TASK: usize = 8192;

/// Which steps the walk takes.
#[derive(Clone, Copy)]
pub struct Policy {
    /// Only those that no probe of the device decides.
    pub is_strict: bool,
    /// None that are inside a handler for one of these.
    pub stopped_by: Errors,
}

/// A node has been reached on more releases. The list of these is the walk's queue, its record of
/// paths and its undo log.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Gain {
    slot: Slot,
    levels: Levels,
    /// The gain that led to it; none for a root.
    cause: u32,
    /// The pc of the step from `cause`; for a root, its origin.
    by: u32,
    /// The node's gain before this one.
    previous: u32,
}

pub struct Reach<'g, 'a> {
    graph: &'g Graph<'g, 'a>,
    /// By slot.
    levels: Vec<Levels>,
    /// By slot.
    last_gain: Vec<u32>,
    gains: Vec<Gain>,
    /// How many gains have been passed on.
    done: usize,
    /// The gains that a policy kept from taking some step in full.
    held: Vec<u32>,
}

/// A way from a root to a node.
#[derive(Clone, Default)]
pub struct Trace {
    /// What was given with the root.
    pub origin: Option<u32>,
    /// Each method on the way, with the pc at which the way leaves it.
    pub frames: Vec<(MethodNo, Option<u32>)>,
}

impl<'g, 'a> Reach<'g, 'a> {
    pub fn new(graph: &'g Graph<'g, 'a>) -> Self {
        let (levels, last_gain) = (vec![Levels::NONE; graph.slot_count()], vec![NONE; graph.slot_count()]);
        Self { graph, levels, last_gain, gains: Vec::new(), done: 0, held: Vec::new() }
    }

    pub fn levels(&self, node: Node) -> Levels {
        self.levels[self.graph.program.slot(node).index()]
    }

    pub fn add_root(&mut self, node: Node, levels: Levels, origin: Option<u32>) {
        self.gain(self.graph.program.slot(node), levels, NONE, origin.unwrap_or(NONE));
    }

    /// Walks on from the new roots, and from wherever a narrower policy stopped.
    pub fn walk(&mut self, policy: Policy) {
        for index in std::mem::take(&mut self.held) {
            self.pass_on(index, policy);
        }
        while self.done < self.gains.len() {
            let batch = self.done as u32..self.gains.len() as u32;
            self.done = self.gains.len();
            // In a large batch most gains lead nowhere new, which all threads can find out.
            let batch = batch.into_par_iter().with_min_len(GAINS_PER_TASK);
            let is_large = batch.len() > GAINS_PER_TASK;
            let useful: Vec<u32> = batch.filter(|&index| !is_large || self.leads_on(index)).collect();
            useful.into_iter().for_each(|index| self.pass_on(index, policy));
        }
    }

    fn leads_on(&self, index: u32) -> bool {
        let (Gain { slot, levels, .. }, mut leads_on) = (self.gains[index as usize], false);
        self.graph.for_each_step(slot, |step| leads_on |= self.would_gain(step, levels));
        leads_on || matches!(self.graph.program.node(slot), Node::Call(_) | Node::Made(_))
    }

    /// Whether taking `step` on these releases can add anything, under any policy.
    fn would_gain(&self, step: Step, levels: Levels) -> bool {
        !((levels & step.guard.when.may) - self.levels[step.to.index()]).is_empty()
    }

    /// Looks at what `policy` would reach, and forgets it again.
    pub fn trial<T>(&mut self, policy: Policy, look: impl FnOnce(&mut Self) -> T) -> T {
        let (count, held) = (self.gains.len(), self.held.clone());
        self.walk(policy);
        let seen = look(self);
        for gain in self.gains.drain(count..).rev() {
            self.levels[gain.slot.index()] &= !gain.levels;
            self.last_gain[gain.slot.index()] = gain.previous;
        }
        (self.done, self.held) = (count, held);
        seen
    }

    /// One way to `node` on one of `levels`.
    pub fn trace(&self, node: Node, levels: Levels) -> Trace {
        let gain_at = |index: u32| self.gains.get(index as usize);
        let latest = gain_at(self.last_gain[self.graph.program.slot(node).index()]);
        let gains = std::iter::successors(latest, |gain| gain_at(gain.previous));
        let first = gains.filter(|gain| !(gain.levels & levels).is_empty()).last();
        let (mut trace, mut pc) = (Trace::default(), None);
        for gain in std::iter::successors(first, |gain| gain_at(gain.cause)) {
            if let Node::Run(method) = self.graph.program.node(gain.slot) {
                trace.frames.truncate(PATH_FRAMES - 1);
                trace.frames.push((method, pc));
            }
            pc = (gain.by != NONE).then_some(gain.by);
        }
        trace.origin = pc;
        trace.frames.reverse();
        trace
    }

    #[inline]
    fn gain(&mut self, slot: Slot, levels: Levels, cause: u32, by: u32) {
        let levels = levels - self.levels[slot.index()];
        if !levels.is_empty() {
            self.levels[slot.index()] |= levels;
            let previous = std::mem::replace(&mut self.last_gain[slot.index()], self.gains.len() as u32);
            self.gains.push(Gain { slot, levels, cause, by, previous });
        }
    }

    fn pass_on(&mut self, index: u32, policy: Policy) {
        let (graph, Gain { slot, levels, .. }) = (self.graph, self.gains[index as usize]);
        let mut is_held = false;
        graph.for_each_step(slot, |step| {
            let open = match step.guard {
                guard if guard.caught.intersects(policy.stopped_by) => Levels::NONE,
                guard if policy.is_strict => guard.when.sure,
                guard => guard.when.may,
            };
            self.gain(step.to, levels & open, index, step.pc.unwrap_or(NONE));
            is_held |= open != step.guard.when.may && self.would_gain(step, levels);
        });
        self.held.extend(is_held.then_some(index));
        // A virtual method runs where it is called and its class is made, whichever comes to be known last.
        let program = graph.program;
        let mut run = |method, other| {
            let levels = levels & self.levels(other);
            self.gain(program.slot(Node::Run(method)), levels, index, NONE);
        };
        match program.node(slot) {
            Node::Call(method) => run(method, Node::Made(program.class_of(method))),
            Node::Made(class) => program.methods(class).for_each(|method| run(method, Node::Call(method))),
            _ => {}
        }
    }
}
