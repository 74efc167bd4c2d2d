//! What leads to what: calls, instantiation, class initialization and the use of resources.

mod code;
mod hierarchy;
mod orphans;
mod reach;
mod scan;

pub use code::{ClassCode, Clues, Fault};
pub use hierarchy::{Hierarchy, Unimplemented};
pub use reach::{Policy, Reach, Trace};
pub use scan::Scanner;

use super::guards::{Guard, When};
use super::program::{ClassNo, MethodNo, Program};
use crate::platform::Levels;

/// Something that can happen as the app runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The method's body runs.
    Run(MethodNo),
    /// A virtual call is made that the method would answer, given a receiver of its class.
    Call(MethodNo),
    /// The class itself is instantiated.
    New(ClassNo),
    /// The class or a subtype is instantiated.
    Made(ClassNo),
    /// The class is initialized, or a class that does not link is needed.
    Init(ClassNo),
    /// A layout is inflated, or a service type is looked up.
    Resource(u32),
}

/// A [`Node`] as an index into a table of them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(u32);

impl Slot {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Program<'_> {
    /// Where the slots of `Call`, `New`, `Made`, `Init` and `Resource` nodes start.
    #[inline]
    fn slot_bounds(&self) -> [u32; 5] {
        let (methods, classes) = (self.method_count() as u32, self.class_count() as u32);
        let of_classes = |kinds_before| 2 * methods + kinds_before * classes;
        [methods, of_classes(0), of_classes(1), of_classes(2), of_classes(3)]
    }

    #[inline]
    fn slot(&self, node: Node) -> Slot {
        let [calls, new, made, inits, resources] = self.slot_bounds();
        Slot(match node {
            Node::Run(method) => method.0,
            Node::Call(method) => calls + method.0,
            Node::New(class) => new + class.0,
            Node::Made(class) => made + class.0,
            Node::Init(class) => inits + class.0,
            Node::Resource(resource) => resources + resource,
        })
    }

    #[inline]
    fn node(&self, Slot(slot): Slot) -> Node {
        let [calls, new, made, inits, resources] = self.slot_bounds();
        match slot {
            _ if slot < calls => Node::Run(MethodNo(slot)),
            _ if slot < new => Node::Call(MethodNo(slot - calls)),
            _ if slot < made => Node::New(ClassNo(slot - new)),
            _ if slot < inits => Node::Made(ClassNo(slot - made)),
            _ if slot < resources => Node::Init(ClassNo(slot - inits)),
            _ => Node::Resource(slot - resources),
        }
    }
}

/// An edge that is no instruction: one thing implies another on some releases.
#[derive(Clone, Copy)]
pub struct Link {
    from: Slot,
    to: Slot,
    levels: Levels,
}

impl Link {
    pub fn new(program: &Program<'_>, from: Node, to: Node, levels: Levels) -> Self {
        Self { from: program.slot(from), to: program.slot(to), levels }
    }
}

/// One way from a node to the next.
#[derive(Clone, Copy)]
struct Step {
    to: Slot,
    /// The instruction that takes it, if one does.
    pc: Option<u32>,
    guard: Guard,
}

pub struct Graph<'p, 'a> {
    program: &'p Program<'a>,
    code: &'p [ClassCode],
    /// In order of `from`.
    links: Vec<Link>,
    /// For each slot after the `Run` nodes, where its links start; with one more for the end.
    link_starts: Vec<u32>,
}

impl<'p, 'a> Graph<'p, 'a> {
    pub fn new(
        program: &'p Program<'a>,
        code: &'p [ClassCode],
        mut links: Vec<Link>,
        resources: usize,
    ) -> Self {
        links.sort_unstable_by_key(|link| (link.from, link.to, link.levels));
        let slots = program.method_count() as u32..=program.slot(Node::Resource(resources as u32)).0;
        let mut start = 0;
        let link_starts = slots.map(|slot| {
            start += links[start..].iter().take_while(|link| link.from.0 < slot).count();
            start as u32
        });
        Self { program, code, link_starts: link_starts.collect(), links }
    }

    fn slot_count(&self) -> usize {
        self.program.method_count() + self.link_starts.len() - 1
    }

    /// Every step from a node but the one from `Call` to `Run`, which also takes a `Made`.
    #[inline]
    fn for_each_step(&self, from: Slot, mut visit: impl FnMut(Step)) {
        let program = self.program;
        if let Node::Run(method) = program.node(from) {
            return self.code[program.class_of(method).index()]
                .steps(program.position(method))
                .for_each(visit);
        }
        if let Node::New(class) = program.node(from) {
            return visit(Step { to: program.slot(Node::Made(class)), pc: None, guard: Guard::NONE });
        }
        let starts = &self.link_starts[from.index() - program.method_count()..];
        for link in &self.links[starts[0] as usize..starts[1] as usize] {
            visit(Step { to: link.to, pc: None, guard: Guard::only(When::on(link.levels)) });
        }
    }
}
