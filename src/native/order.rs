//! The order in which each release's linker works through a tree, which decides what it fails on first.

use super::defects::Stage;
use super::{Conditions, Target, Tree};
use crate::platform::native as rules;

/// An edge by its node and position; `None` is the root.
pub(super) type Place = Option<(usize, usize)>;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Find(Place),
    /// An edge back to a library that is still being loaded.
    Cycle(Place),
    Judge(usize, Stage),
}

pub(super) struct Order {
    pub steps: Vec<Step>,
    /// The edge by which the linker reaches each node.
    pub reached_by: Vec<Place>,
}

const BEFORE_LINKING: [Stage; 3] = [Stage::Read, Stage::Map, Stage::Prelink];

impl Order {
    pub fn of(tree: &Tree, on: Conditions) -> Self {
        let mut walk = DepthFirst {
            tree,
            order: Self { steps: Vec::new(), reached_by: vec![None; tree.nodes.len()] },
            is_linked: vec![None; tree.nodes.len()],
        };
        if !on.has(rules::LOCAL_GROUP) {
            walk.visit(None);
        }
        if !on.has(rules::BREADTH_FIRST) {
            return walk.order;
        }
        let cycles = walk.order.steps.into_iter().filter(|step| matches!(step, Step::Cycle(_)));
        Self::breadth_first(tree, on, cycles)
    }

    fn breadth_first(tree: &Tree, on: Conditions, cycles: impl Iterator<Item = Step>) -> Self {
        let (at_once, later) = BEFORE_LINKING.split_at(if on.has(rules::READS_BEFORE_MAPPING) {
            1
        } else {
            BEFORE_LINKING.len()
        });
        let nodes = 0..tree.nodes.len();
        let edges =
            nodes.clone().flat_map(|node| (0..tree.nodes[node].needed.len()).map(move |at| Some((node, at))));
        let mut steps = Vec::new();
        for place in [None].into_iter().chain(edges) {
            steps.push(Step::Find(place));
            if let Target::Node(node) = tree.edge(place).target
                && tree.nodes[node].parent == place
            {
                steps.extend(at_once.iter().map(|&stage| Step::Judge(node, stage)));
            }
        }
        steps.extend(cycles);
        steps.extend(later.iter().flat_map(|&stage| nodes.clone().map(move |node| Step::Judge(node, stage))));
        let links = nodes.map(|node| Step::Judge(node, Stage::Link));
        match on.has(rules::LOCAL_GROUP) {
            true => steps.extend(links),
            false => steps.extend(links.rev()),
        }
        Self { steps, reached_by: tree.nodes.iter().map(|node| node.parent).collect() }
    }
}

struct DepthFirst<'a> {
    tree: &'a Tree,
    order: Order,
    /// `None` until a node is reached.
    is_linked: Vec<Option<bool>>,
}

impl DepthFirst<'_> {
    /// Recursion is bounded by the limit on libraries in one load.
    fn visit(&mut self, place: Place) {
        self.order.steps.push(Step::Find(place));
        let Target::Node(node) = self.tree.edge(place).target else { return };
        match self.is_linked[node] {
            Some(true) => {}
            Some(false) => self.order.steps.push(Step::Cycle(place)),
            None => {
                (self.is_linked[node], self.order.reached_by[node]) = (Some(false), place);
                self.order.steps.extend(BEFORE_LINKING.map(|stage| Step::Judge(node, stage)));
                (0..self.tree.nodes[node].needed.len())
                    .for_each(|position| self.visit(Some((node, position))));
                self.order.steps.push(Step::Judge(node, Stage::Link));
                self.is_linked[node] = Some(true);
            }
        }
    }
}
