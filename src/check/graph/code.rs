//! What a class's code does, kept small: the large apps have millions of edges.

use super::{Node, Slot, Step};
use crate::check::guards::Guard;
use crate::check::program::{FieldNo, MethodNo, Program};
use crate::dex::TypeIdx;
use crate::dex::instruction::{Op, Slot as FieldKind};
use crate::linker::Reference;
use crate::platform::Levels;

/// The pc of an edge that no instruction takes.
pub(super) const NO_PC: u32 = u32::MAX;

/// What one class's code does.
#[derive(Default)]
pub struct ClassCode {
    first_method: u32,
    edges: Box<[Edge]>,
    /// For each method, where its edges end.
    ends: Box<[u32]>,
    guards: Box<[Guard]>,
    pub clues: Option<Box<Clues>>,
    pub faults: Box<[Fault]>,
}

/// What the search for guards needs to know of a class, and nothing else does.
pub struct Clues {
    reads: Box<[(MethodNo, FieldNo)]>,
    pub writes: Box<[(MethodNo, FieldNo)]>,
    /// The static booleans that it reads.
    pub switches: Box<[FieldNo]>,
    /// The methods that look at the device.
    pub probing: Box<[MethodNo]>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: Slot,
    pc: u32,
    /// Counts from 1; 0 is no guard.
    guard: u32,
}

/// An instruction that does not resolve on some releases.
#[derive(Clone, Copy)]
pub struct Fault {
    pub method: MethodNo,
    pub pc: u32,
    pub guard: Guard,
    pub reference: Reference,
    /// The class that is absent, if that is the fault.
    pub absent: Option<TypeIdx>,
    pub levels: Levels,
}

impl ClassCode {
    #[inline]
    pub(super) fn steps(&self, position: u32) -> impl Iterator<Item = Step> {
        let end = |position: Option<u32>| {
            position.and_then(|it| self.ends.get(it as usize)).map_or(0, |&end| end as usize)
        };
        self.edges[end(position.checked_sub(1))..end(Some(position))].iter().map(|edge| Step {
            to: edge.to,
            pc: (edge.pc != NO_PC).then_some(edge.pc),
            guard: self.guard(edge),
        })
    }

    /// Its calls of the methods that are wanted: the caller, the callee, the pc and the guard of each.
    pub fn calls_of(
        &self,
        program: &Program<'_>,
        is_wanted: impl Fn(MethodNo) -> bool,
    ) -> Vec<(MethodNo, MethodNo, u32, Guard)> {
        let mut calls = Vec::new();
        for (index, edge) in (0..).zip(&self.edges) {
            if let Node::Run(callee) | Node::Call(callee) = program.node(edge.to)
                && is_wanted(callee)
            {
                let position = self.ends.partition_point(|&end| end <= index) as u32;
                calls.push((MethodNo(self.first_method + position), callee, edge.pc, self.guard(edge)));
            }
        }
        calls
    }

    fn guard(&self, edge: &Edge) -> Guard {
        edge.guard.checked_sub(1).map_or(Guard::NONE, |index| self.guards[index as usize])
    }

    /// Its methods that call or read something of which there is news. Both lists are by number.
    pub fn users(&self, program: &Program<'_>, methods: &[bool], fields: &[bool]) -> Vec<MethodNo> {
        let mut users =
            Vec::from_iter(self.calls_of(program, |it| methods[it.index()]).iter().map(|call| call.0));
        if let Some(clues) = &self.clues {
            users.extend(clues.reads.iter().filter(|read| fields[read.1.index()]).map(|read| read.0));
        }
        users
    }
}

/// A [`ClassCode`] in the making. The buffers serve one class after another.
#[derive(Default)]
pub(super) struct Buffers {
    edges: Vec<Edge>,
    ends: Vec<u32>,
    guards: Vec<Guard>,
    reads: Vec<(MethodNo, FieldNo)>,
    writes: Vec<(MethodNo, FieldNo)>,
    switches: Vec<FieldNo>,
    pub probing: Vec<MethodNo>,
    pub faults: Vec<Fault>,
}

impl Buffers {
    pub fn edge(&mut self, to: Slot, pc: u32, guard: Guard) {
        if guard != Guard::NONE && self.guards.last() != Some(&guard) {
            self.guards.push(guard);
        }
        self.edges.push(Edge {
            to,
            pc,
            guard: if guard == Guard::NONE { 0 } else { self.guards.len() as u32 },
        });
    }

    pub fn field(&mut self, method: MethodNo, op: Op, field: FieldNo, is_write: bool) {
        // No guard is kept in a long, a char and the like.
        if matches!(op, Op::InstanceGet(kind) | Op::InstancePut(kind) if !matches!(kind, FieldKind::Boolean | FieldKind::Object | FieldKind::Single))
        {
            return;
        }
        let uses = if is_write { &mut self.writes } else { &mut self.reads };
        uses.push((method, field));
        self.switches.extend((op == Op::StaticGet(FieldKind::Boolean)).then_some(field));
    }

    /// Keeps the first of the method's edges with each target and guard.
    pub fn end_method(&mut self) {
        let start = self.ends.last().map_or(0, |&end| end as usize);
        self.edges[start..].sort_unstable_by_key(|edge| (edge.to, edge.guard, edge.pc));
        let mut kept = start;
        for index in start..self.edges.len() {
            let edge = self.edges[index];
            let is_covered =
                |last: &Edge| last.to == edge.to && (last.guard == edge.guard || last.guard == 0);
            if !self.edges[start..kept].last().is_some_and(is_covered) {
                self.edges[kept] = edge;
                kept += 1;
            }
        }
        self.edges.truncate(kept);
        self.ends.push(kept as u32);
    }

    pub fn take(&mut self, first_method: u32) -> ClassCode {
        fn distinct<T: Ord>(list: &mut Vec<T>) -> Box<[T]> {
            list.sort_unstable();
            list.dedup();
            list.drain(..).collect()
        }
        let has_clues = !(self.reads.is_empty() && self.writes.is_empty() && self.probing.is_empty());
        let clues = has_clues.then(|| {
            Box::new(Clues {
                reads: distinct(&mut self.reads),
                writes: distinct(&mut self.writes),
                switches: distinct(&mut self.switches),
                probing: distinct(&mut self.probing),
            })
        });
        ClassCode {
            first_method,
            edges: self.edges.drain(..).collect(),
            ends: self.ends.drain(..).collect(),
            guards: self.guards.drain(..).collect(),
            faults: self.faults.drain(..).collect(),
            clues,
        }
    }
}
