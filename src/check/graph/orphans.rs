//! Where code that no entry point leads to would start, if reflection or native code ran it.
//!
//! Its guards count like any others: a helper that is called only under an `SDK_INT` test is guarded,
//! whether or not its callers are ever reached.

use super::{Graph, Node, Slot};
use crate::check::program::MethodNo;

impl Graph<'_, '_> {
    /// The fewest nodes from which all those are reached for which `is_reached` is false.
    pub fn orphans(&self, is_reached: impl Fn(Node) -> bool) -> Vec<Node> {
        let slots = (0..self.slot_count() as u32).map(Slot);
        let is_void = |node| matches!(node, Node::Call(method) if self.program.flags(method).is_direct());
        let is_settled = |node| is_void(node) || is_reached(node);
        let mut settled: Vec<bool> = slots.clone().map(|slot| is_settled(self.program.node(slot))).collect();
        // A method that is called waits only for its class to be made.
        for method in (0..self.program.method_count() as u32).map(MethodNo) {
            if is_reached(Node::Call(method)) {
                self.flood(self.program.slot(Node::Run(method)), &mut settled);
            }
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
        let mut waiting = smallvec::SmallVec::<[Slot; 16]>::from_elem(start, 1);
        while let Some(slot) = waiting.pop() {
            let mut visit =
                |to: Slot| waiting.extend((!std::mem::replace(&mut seen[to.index()], true)).then_some(to));
            self.for_each_step(slot, |step| visit(step.to));
            if let Node::Call(method) = self.program.node(slot) {
                visit(self.program.slot(Node::Run(method)));
            }
        }
        true
    }
}
