//! Which instructions depend on the outcome of one: those up to where all its paths meet again.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::dex::CodeItem;
use crate::dex::instruction::{Instruction, Op, Slot, ValueKind};
use crate::linker::Field;

/// Stands for returning, where a pc is expected.
const EXIT: u32 = u32::MAX;
/// After this many instructions, a register is taken to be in use.
const LONGEST_SEARCH: usize = 256;

/// A method's control flow.
pub struct Graph {
    /// By pc: whether some path leads to a return.
    can_return: Vec<bool>,
    /// By pc: whether a branch or an exception leads there.
    is_target: Vec<bool>,
    pub keeps_first_argument: bool,
}

/// Code that is skipped as one piece.
#[derive(Default)]
pub struct Region {
    /// Where execution goes on; `None` if the method ends first.
    pub join: Option<u32>,
    /// The registers whose objects it may keep, change or pass on.
    pub uses: Vec<u32>,
    /// The registers that it may set.
    pub sets: Vec<u32>,
    /// The registers whose objects it may run a constructor on.
    pub constructs: Vec<u32>,
    /// The fields that it may set, of the object that a register has on entry, or static with `None`.
    pub stores: Vec<(Option<u32>, Field)>,
    pub has_monitors: bool,
}

fn successors(code: &CodeItem<'_>, instruction: Instruction) -> SmallVec<[u32; 4]> {
    let mut next = SmallVec::new();
    match instruction.op() {
        Op::ReturnVoid | Op::Return(_) => next.push(EXIT),
        Op::Switch => {
            next.extend(code.switch(instruction).into_iter().flat_map(|it| it.cases()).map(|it| it.1))
        }
        _ => next.extend(instruction.opcode.branches.then(|| instruction.target())),
    }
    next.extend(instruction.opcode.continues.then(|| instruction.next_pc()));
    if let Some(item) = code.try_at(instruction.pc).filter(|_| instruction.opcode.can_throw) {
        next.extend(code.handlers(item).map(|handler| handler.pc));
    }
    next.retain(|&mut pc| pc == EXIT || (pc as usize) < code.units.len());
    next
}

/// The registers that an instruction sets.
pub fn written(instruction: Instruction) -> impl Iterator<Item = u32> {
    let words = if instruction.opcode.writes_a { instruction.opcode.register_words[0] } else { 0 };
    instruction.a()..instruction.a() + u32::from(words)
}

/// The registers whose objects an instruction may keep, change or pass on. A field's owner aside.
pub fn used(instruction: Instruction) -> SmallVec<[u32; 5]> {
    let (a, b) = (instruction.a(), instruction.b());
    match instruction.op() {
        Op::Move(ValueKind::Object) | Op::ArrayGet(Slot::Object) | Op::InstanceGet(Slot::Object) => {
            [b][..].into()
        }
        Op::Return(ValueKind::Object) | Op::Throw | Op::FillArrayData => [a][..].into(),
        Op::StaticPut(Slot::Object) | Op::InstancePut(Slot::Object) => [a][..].into(),
        Op::ArrayPut(_) => [a, b][..].into(),
        _ if instruction.opcode.format.has_arguments() => instruction.arguments().iter().collect(),
        _ => SmallVec::new(),
    }
}

impl Graph {
    pub fn new(code: &CodeItem<'_>) -> Self {
        let first_argument = u32::from(code.registers_size.saturating_sub(code.ins_size));
        let none = vec![false; code.units.len()];
        let mut graph = Self { can_return: none.clone(), is_target: none, keeps_first_argument: true };
        let mut predecessors: HashMap<u32, SmallVec<[u32; 2]>> = HashMap::default();
        for instruction in code.instructions() {
            graph.keeps_first_argument &= written(instruction).all(|register| register != first_argument);
            for next in successors(code, instruction) {
                predecessors.entry(next).or_default().push(instruction.pc);
            }
        }
        for (&pc, from) in predecessors.iter().filter(|(pc, _)| **pc != EXIT) {
            graph.is_target[pc as usize] = from.iter().any(|&it| code.instruction(it).next_pc() != pc);
        }
        let mut pending = vec![EXIT];
        while let Some(pc) = pending.pop() {
            for from in predecessors.remove(&pc).unwrap_or_default() {
                graph.can_return[from as usize] = true;
                pending.push(from);
            }
        }
        graph
    }

    pub fn can_return(&self, pc: u32) -> bool {
        pc == EXIT || self.can_return.get(pc as usize) == Some(&true)
    }

    /// Whether the instruction before it is not the only way to `pc`.
    pub fn is_target(&self, pc: u32) -> bool {
        self.is_target.get(pc as usize) == Some(&true)
    }

    /// The first instruction after `start` that every path to a return goes through, and the work
    /// that finding it took. It is the first on one such path that no detour leads past.
    pub fn join(&self, code: &CodeItem<'_>, start: u32) -> (Option<u32>, usize) {
        let path = self.path_to_exit(code, start);
        let places: HashMap<u32, usize> = path.iter().copied().zip(0..).collect();
        let (mut seen, mut furthest) = (HashSet::default(), 0);
        for (place, &pc) in path.iter().enumerate() {
            if place > 0 && place >= furthest {
                return ((pc != EXIT).then_some(pc), path.len() + seen.len());
            }
            let mut pending = vec![pc];
            while let Some(pc) = pending.pop() {
                for next in successors(code, code.instruction(pc)) {
                    match places.get(&next) {
                        Some(&place) => furthest = furthest.max(place),
                        None if seen.insert(next) => pending.push(next),
                        None => {}
                    }
                }
            }
        }
        (None, path.len() + seen.len())
    }

    /// Empty if there is none.
    fn path_to_exit(&self, code: &CodeItem<'_>, start: u32) -> Vec<u32> {
        let mut seen: HashSet<u32> = [start].into_iter().collect();
        let mut path = vec![(start, successors(code, code.instruction(start)))];
        while let Some((_, untried)) = path.last_mut() {
            match untried.pop() {
                Some(EXIT) => return path.iter().map(|step| step.0).chain([EXIT]).collect(),
                Some(pc) if self.can_return(pc) && seen.insert(pc) => {
                    path.push((pc, successors(code, code.instruction(pc))));
                }
                Some(_) => {}
                None => drop(path.pop()),
            }
        }
        Vec::new()
    }
}

/// The instructions that `start` leads to short of `join`, itself included, by pc.
pub fn between(code: &CodeItem<'_>, start: u32, join: Option<u32>) -> Vec<u32> {
    let mut seen: HashSet<u32> = [start, EXIT].into_iter().chain(join).collect();
    let (mut found, mut done) = (vec![start], 0);
    while let Some(&pc) = found.get(done) {
        found.extend(successors(code, code.instruction(pc)).into_iter().filter(|&next| seen.insert(next)));
        done += 1;
    }
    found.sort_unstable();
    found
}

/// Whether some path from `start` uses the object in `register` before replacing it, and the work
/// that finding out took.
pub fn may_use(code: &CodeItem<'_>, start: u32, register: u32) -> (bool, usize) {
    let mut seen: HashSet<u32> = [start, EXIT].into_iter().collect();
    let mut pending = vec![start];
    while let Some(pc) = pending.pop() {
        let instruction = code.instruction(pc);
        let is_owner = matches!(instruction.op(), Op::InstancePut(_)) && instruction.b() == register;
        if is_owner || used(instruction).contains(&register) || seen.len() > LONGEST_SEARCH {
            return (true, seen.len());
        }
        let is_replaced = written(instruction).any(|it| it == register);
        let keeps = |&next: &u32| !is_replaced || next != instruction.next_pc();
        pending.extend(successors(code, instruction).into_iter().filter(keeps).filter(|&it| seen.insert(it)));
    }
    (false, seen.len())
}
