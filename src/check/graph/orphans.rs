//! Where code that no entry point leads to would start, if reflection or native code ran it.
//!
//! Its guards count like any others: a helper that is called only under an `SDK_INT` test is guarded,
//! whether or not its callers are ever reached.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Graph, Node, Slot};

impl Graph<'_, '_> {
    /// The fewest nodes from which all those are reached for which `is_reached` is false.
    pub fn orphans(&self, is_reached: impl Fn(Node) -> bool + Sync) -> Vec<Node> {
        let slots = (0..self.slot_count() as u32).map(Slot);
        let mut has_subtypes = vec![false; self.program.class_count()];
        for link in &self.links {
            if let Node::Made(class) = self.program.node(link.to) {
                has_subtypes[class.index()] = true;
            }
        }
        // A base class that nothing instantiates is there for its subtypes.
        let is_void = |node| match node {
            Node::Call(method) => self.program.flags(method).is_direct(),
            Node::New(class) => has_subtypes[class.index()],
            _ => false,
        };
        let is_settled = |slot| is_void(self.program.node(slot)) || is_reached(self.program.node(slot));
        let par_slots = (0..self.slot_count() as u32).into_par_iter().map(Slot);
        let mut settled: Vec<bool> = par_slots.clone().map(is_settled).collect();
        // What reached code leads to is no orphan, even if guards keep every release from getting there.
        let borders = |&slot: &Slot| {
            let mut is_border = false;
            self.for_each_successor(slot, |to| is_border |= !settled[to.index()]);
            is_border
        };
        let border: Vec<Slot> =
            par_slots.filter(|&slot| is_reached(self.program.node(slot))).filter(borders).collect();
        for slot in border {
            settled[slot.index()] = false;
            self.flood(slot, &mut settled);
        }
        // A start that a later one leads to is no orphan. No start leads to a later one.
        let mut seen = settled.clone();
        let mut starts: Vec<Slot> = slots.filter(|&slot| self.flood(slot, &mut seen)).collect();
        starts.reverse();
        seen = settled;
        starts
            .into_iter()
            .filter(|&slot| self.flood(slot, &mut seen))
            .map(|slot| self.program.node(slot))
            .collect()
    }

    /// Marks all that `start` leads to. Returns whether it was unmarked itself.
    fn flood(&self, start: Slot, seen: &mut [bool]) -> bool {
        if std::mem::replace(&mut seen[start.index()], true) {
            return false;
        }
        let mut waiting = SmallVec::<[Slot; 16]>::from_elem(start, 1);
        while let Some(slot) = waiting.pop() {
            self.for_each_successor(slot, |to| {
                waiting.extend((!std::mem::replace(&mut seen[to.index()], true)).then_some(to))
            });
        }
        true
    }

    /// Where a node leads, whatever guards the way and whichever classes are made.
    fn for_each_successor(&self, slot: Slot, mut visit: impl FnMut(Slot)) {
        self.for_each_step(slot, |step| visit(step.to));
        if let Node::Call(method) = self.program.node(slot) {
            visit(self.program.slot(Node::Run(method)));
        }
    }
}
