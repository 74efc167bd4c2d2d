//! Follows one method's control flow, to learn on which releases each of its instructions can run.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::facts::Facts;
use super::handlers::only_throws;
use super::path::Path;
use super::value::{Truth, Value};
use super::{Handlers, Intrinsic, Intrinsics, When};
use crate::check::program::{FieldNo, MethodNo, Release};
use crate::dex::instruction::{Condition, Instruction, Op};
use crate::dex::{CodeItem, TryItem};
use crate::java::Mutf8;
use crate::limits::check::FLOW_STEPS_PER_UNIT;
use crate::linker::DexCache;

/// What following a method has shown.
#[derive(Default)]
pub struct Flow<'a> {
    /// Each holds from its pc to the next one's.
    runs: Vec<(u32, When)>,
    /// What each `return` gives, by pc.
    pub(super) returns: BTreeMap<u32, (Value<'a>, When)>,
    /// By pc.
    pub(super) writes: BTreeMap<u32, (FieldNo, Value<'a>, When)>,
    /// By pc.
    pub library_calls: BTreeMap<u32, LibraryCall<'a>>,
    /// Whether it compares `SDK_INT` with something that its caller supplies.
    pub(super) tests_arguments: bool,
}

/// A call of `System.loadLibrary` or `System.load`, direct or through a helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LibraryCall<'a> {
    pub(super) name: Value<'a>,
    pub is_path: bool,
    /// What the helper does to protect the call.
    pub guard: super::Guard,
}

impl<'a> LibraryCall<'a> {
    pub fn constant_name(&self) -> Option<Mutf8<'a>> {
        if let Value::Text(name) = self.name { Some(name) } else { None }
    }

    /// Whether the callers name the library, and so have calls of their own.
    pub fn is_in_helper(&self) -> bool {
        matches!(self.name, Value::Argument(_))
    }
}

impl Flow<'_> {
    pub fn has_guards(&self) -> bool {
        self.runs.iter().any(|run| run.1 != When::ALWAYS)
    }

    pub fn when(&self, pc: u32) -> When {
        let after = self.runs.partition_point(|run| run.0 <= pc);
        self.runs[..after].last().map_or(When::NEVER, |run| run.1)
    }
}

#[derive(Clone)]
pub(super) struct State<'a> {
    pub path: Path,
    /// The last holds the result of a call.
    registers: Vec<Value<'a>>,
}

impl<'a> State<'a> {
    pub fn get(&self, register: u32) -> Value<'a> {
        self.registers.get(register as usize).copied().unwrap_or(Value::Unknown)
    }

    pub fn set(&mut self, register: u32, value: Value<'a>) {
        if let Some(slot) = self.registers.get_mut(register as usize) {
            *slot = value;
        }
    }

    pub fn result_register(&self) -> u32 {
        self.registers.len() as u32 - 1
    }
}

pub(super) struct Walk<'w, 'a> {
    pub facts: &'w Facts<'w, 'a>,
    pub release: &'w Release<'a>,
    pub cache: DexCache<'w, 'a>,
    pub intrinsics: &'w Intrinsics,
    pub handlers: Handlers<'a>,
    pub flow: Flow<'a>,
    /// How many predicates are waiting for this one.
    pub depth: usize,
    pub steps_left: usize,
    method: MethodNo,
    code: CodeItem<'a>,
    /// At each place where paths meet.
    states: HashMap<u32, Option<State<'a>>>,
    waiting: BTreeSet<u32>,
    /// By pc.
    whens: Vec<When>,
    /// The number of each undecided branch, by its pc.
    doubts: HashMap<u32, u32>,
    /// By the start of a try range: whether it holds a probe.
    probing: HashMap<u32, bool>,
}

impl<'w, 'a> Walk<'w, 'a> {
    /// `None` for a method that has no code, or that loads nowhere.
    pub fn new(facts: &'w Facts<'w, 'a>, method: MethodNo) -> Option<Self> {
        let (program, class) = (facts.program, facts.program.class_of(method));
        let (code, release) = (program.code(method)?, program.newest_of(facts.loading.levels(class))?);
        let cache = program.dex_cache(release, class)?;
        Some(Self {
            facts,
            release,
            cache,
            intrinsics: &facts.intrinsics[program.unit(class).index],
            handlers: Handlers::new(cache.dex, code),
            flow: Flow::default(),
            depth: 0,
            steps_left: FLOW_STEPS_PER_UNIT * code.units.len(),
            method,
            code,
            states: meeting_points(&code).map(|pc| (pc, None)).collect(),
            waiting: BTreeSet::new(),
            whens: vec![When::NEVER; code.units.len()],
            doubts: HashMap::default(),
            probing: HashMap::default(),
        })
    }

    /// Follows the method, given the values of its argument registers as far as they are known.
    pub fn run(&mut self, arguments: &[Value<'a>]) -> Flow<'a> {
        let registers = vec![Value::Unknown; usize::from(self.code.registers_size) + 1];
        let mut entry = State { path: Path::ENTRY, registers };
        let first = u32::from(self.code.registers_size.saturating_sub(self.code.ins_size));
        for position in 0..self.code.ins_size.into() {
            let given = arguments.get(position as usize).copied();
            entry.set(first + position, given.unwrap_or(Value::Argument(position)));
        }
        self.arrive(0, &entry, Path::ENTRY);
        while let Some(pc) = self.waiting.pop_first() {
            if self.steps_left == 0 {
                let returns = BTreeMap::from([(0, (Value::PROBED, When::PERHAPS))]);
                return Flow { runs: vec![(0, When::PERHAPS)], returns, ..std::mem::take(&mut self.flow) };
            }
            if let Some(state) = self.states.get(&pc).cloned().flatten() {
                self.run_block(pc, state);
            }
        }
        let mut runs: Vec<_> =
            self.code.instructions().map(|it| (it.pc, self.whens[it.pc as usize])).collect();
        runs.dedup_by_key(|run| run.1);
        Flow { runs, ..std::mem::take(&mut self.flow) }
    }

    fn run_block(&mut self, mut pc: u32, mut state: State<'a>) {
        while let Some(when) = self.whens.get_mut(pc as usize).filter(|_| self.steps_left > 0) {
            *when = state.path.when();
            self.steps_left -= 1;
            let instruction = self.code.instruction(pc);
            if let Some(range) = self.code.try_at(pc) {
                self.throw_from(instruction, range, &mut state);
            }
            match instruction.op() {
                Op::If(condition) => {
                    let (left, right) = (state.get(instruction.a()), state.get(instruction.b()));
                    self.flow.tests_arguments |= matches!(
                        (left, right),
                        (Value::Sdk(_), Value::Argument(_)) | (Value::Argument(_), Value::Sdk(_))
                    );
                    self.branch(instruction, left.compare(condition, right), &mut state);
                }
                Op::IfZero(condition) => {
                    let truth = state.get(instruction.a()).compare(condition, Value::Int(0));
                    self.branch(instruction, truth, &mut state);
                }
                Op::Goto => self.arrive(instruction.target(), &state, state.path),
                Op::Switch => self.switch(instruction, &mut state),
                _ => self.step(instruction, &mut state),
            }
            pc = instruction.next_pc();
            if !instruction.opcode.continues || state.path.when().may.is_empty() {
                return;
            }
            if self.states.contains_key(&pc) {
                return self.arrive(pc, &state, state.path);
            }
        }
    }

    /// Brings the registers of `state` to a meeting point, by `path`.
    fn arrive(&mut self, pc: u32, state: &State<'a>, path: Path) {
        let when = path.when();
        let Some(slot) = self.states.get_mut(&pc).filter(|_| !when.may.is_empty() && self.steps_left > 0)
        else {
            return;
        };
        self.steps_left = self.steps_left.saturating_sub(state.registers.len());
        let Some(known) = slot else {
            *slot = Some(State { path, registers: state.registers.clone() });
            self.waiting.insert(pc);
            return;
        };
        let (known_when, joined) = (known.path.when(), known.path.join(&path));
        let mut has_changed = std::mem::replace(&mut known.path, joined) != joined;
        for (register, &value) in known.registers.iter_mut().zip(&state.registers) {
            let joined = register.join(known_when, value, when);
            has_changed |= std::mem::replace(register, joined) != joined;
        }
        if has_changed {
            self.waiting.insert(pc);
        }
    }

    fn branch(&mut self, instruction: Instruction, mut truth: Truth, state: &mut State<'a>) {
        // An assertion is expected to pass, whatever a flag starts out as.
        for (side, other_pc) in
            [(&mut truth.yes, instruction.next_pc()), (&mut truth.no, instruction.target())]
        {
            if side.sure != side.may && is_assertion(&self.code, other_pc) {
                side.sure = side.may;
            }
        }
        let doubt = self.doubt(instruction.pc, truth);
        self.arrive(instruction.target(), state, state.path.branch(truth, true, doubt));
        state.path = state.path.branch(truth, false, doubt);
    }

    pub fn doubt_instruction(&mut self, pc: u32) {
        self.whens[pc as usize] = self.whens[pc as usize].doubted();
    }

    fn doubt(&mut self, pc: u32, truth: Truth) -> u32 {
        let next = self.doubts.len() as u32;
        if truth.undecided().is_empty() { 0 } else { *self.doubts.entry(pc).or_insert(next) }
    }

    fn switch(&mut self, instruction: Instruction, state: &mut State<'a>) {
        let value = state.get(instruction.a());
        let undecided =
            if value == Value::Fixed || value.is_probed() { Truth::PROBED } else { Truth::EITHER };
        let doubt = self.doubt(instruction.pc, undecided);
        let (to_case, mut to_default) =
            (state.path.branch(undecided, true, doubt), state.path.branch(undecided, false, doubt));
        for (key, target) in self.code.switch(instruction).into_iter().flat_map(|switch| switch.cases()) {
            let matches = value.compare(Condition::Eq, Value::Int(key));
            self.arrive(target, state, to_case.only(When::on(matches.yes.may)));
            to_default = to_default.only(When::on(matches.no.may));
        }
        state.path = to_default;
    }

    /// Whether a probe throws is for run time to decide, like a branch to its handlers.
    fn throw_from(&mut self, instruction: Instruction, range: TryItem, state: &mut State<'a>) {
        let is_probing = self.is_probing(range);
        let path = if is_probing && self.is_probe(instruction, range) && !self.finds_class(instruction, state)
        {
            let doubt = self.doubt(instruction.pc, Truth::PROBED);
            let thrown = state.path.branch(Truth::PROBED, false, doubt);
            state.path = state.path.branch(Truth::PROBED, true, doubt);
            thrown
        } else if instruction.opcode.can_throw {
            state.path.only(if is_probing { When::PERHAPS } else { When::ALWAYS })
        } else {
            return;
        };
        for handler in self.code.handlers(range) {
            self.arrive(handler.pc, state, path);
        }
    }

    fn is_probing(&mut self, range: TryItem) -> bool {
        if let Some(&known) = self.probing.get(&range.start) {
            return known;
        }
        let code = self.code;
        let inside = |instruction: Instruction| Some(instruction).filter(|it| it.pc < range.end);
        let mut instructions = std::iter::successors(inside(code.instruction(range.start)), |it| {
            inside(code.instruction(it.next_pc()))
        });
        let is_probing = instructions.any(|instruction| self.is_probe(instruction, range))
            && code.handlers(range).any(|handler| self.handlers.recovers(handler));
        self.probing.insert(range.start, is_probing);
        is_probing
    }

    fn is_probe(&self, instruction: Instruction, range: TryItem) -> bool {
        use Intrinsic::{FindClass, FindMember, LoadLibrary, LoadPath};
        // A handler for a linkage error says that something in the range, or that it calls, may not link.
        let ends_trial = || {
            instruction.next_pc() >= range.end
                && self.code.handlers(range).any(|handler| self.handlers.taken_by(handler).is_about_linking())
        };
        matches!(self.called(instruction), Some(FindClass | FindMember | LoadLibrary | LoadPath))
            || self.facts.caught_faults.contains(&(self.method, instruction.pc))
            || ends_trial()
    }

    /// Whether it looks up, by a constant name, a class that every release has.
    fn finds_class(&self, instruction: Instruction, state: &State<'a>) -> bool {
        let mut names = instruction.arguments().iter().map(|register| state.get(register));
        self.called(instruction) == Some(Intrinsic::FindClass)
            && names.any(
                |name| matches!(name, Value::Text(name) if self.facts.always_has(self.cache.loader, name)),
            )
    }

    pub fn called(&self, instruction: Instruction) -> Option<Intrinsic> {
        matches!(instruction.op(), Op::Invoke(_))
            .then(|| self.intrinsics.method(instruction.method_index()))?
    }
}

fn meeting_points<'a>(code: &CodeItem<'a>) -> impl Iterator<Item = u32> + use<'a> {
    let code = *code;
    let targets = code.instructions().flat_map(move |instruction| {
        let switch = (instruction.op() == Op::Switch).then(|| code.switch(instruction)).flatten();
        let cases = switch.into_iter().flat_map(|switch| switch.cases().map(|case| case.1));
        cases.chain(instruction.opcode.branches.then(|| instruction.target()))
    });
    targets.chain(code.all_handlers().map(|handler| handler.pc)).chain([0])
}

/// Whether the code at `pc` complains of the program's own state, and does nothing else.
fn is_assertion(code: &CodeItem<'_>, pc: u32) -> bool {
    only_throws(code, pc).is_some_and(|throws| throws.len() == 1)
}
