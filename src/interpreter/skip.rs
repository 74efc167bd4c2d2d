//! Goes on past an instruction that cannot be run.
//!
//! A value is reported as it is *if the initialization succeeds*. So an exception that may be thrown
//! matters only where a handler could recover from it: then it is a branch, like any other.

use std::rc::Rc;

use foldhash::HashSet;

use super::outside::Fact;
use super::region::{self, Region};
use super::{Doubt, Flow, Frame, Interpreter, Routine, Stop, Value};
use crate::dex::instruction::{Instruction, InvokeKind, Op};
use crate::linker::{ClassId, Reference, Target};

/// Where to go on after skipping.
pub enum Resume {
    At(u32),
    /// The method has returned something unknown.
    Caller,
}

impl<'l, 'a> Interpreter<'l, 'a> {
    /// Skips the current instruction, which ended in `stop`, and the code that depends on it.
    pub(super) fn skip(&mut self, routine: &Routine<'l, 'a>, at: Instruction, stop: Stop) -> Flow<Resume> {
        if stop == Stop::Unknown {
            match self.why_not_alone(routine, at) {
                Some(reason) => self.doubt_here(routine, at, reason),
                None => {
                    self.assume();
                    let region = self.region(routine, &[at.pc], Some(at.next_pc()));
                    self.apply(&region);
                    return Ok(Resume::At(at.next_pc()));
                }
            }
        }
        let callers = self.frames.len() - 1;
        let is_abandoned =
            stop == Stop::Exhausted || !routine.graph().can_return(at.pc) || self.recovers(callers, None);
        let region = self.region_from(routine, at.pc, is_abandoned);
        self.apply(&region);
        match region.join {
            _ if stop == Stop::Exhausted => Err(stop),
            _ if is_abandoned => Err(Stop::Abandoned),
            Some(pc) => Ok(Resume::At(pc)),
            None => Ok(Resume::Caller),
        }
    }

    /// Why the instruction cannot just be taken to complete, with an unknown result.
    fn why_not_alone(&mut self, routine: &Routine<'l, 'a>, at: Instruction) -> Option<&'static str> {
        let thrown: &[&str] = match at.op() {
            Op::If(_) | Op::IfZero(_) | Op::Switch => return Some("it branches on an unknown value"),
            Op::Throw => return Some("it throws an unknown exception"),
            Op::Invoke(_) if self.calls_unknown_receiver(routine, at) => {
                return Some("it calls the app's code on an unknown object");
            }
            Op::InstanceGet(_) | Op::InstancePut(_) | Op::ArrayLength => &["java/lang/NullPointerException"],
            Op::ArrayGet(_) | Op::ArrayPut(_) | Op::FillArrayData => &[
                "java/lang/NullPointerException",
                "java/lang/ArrayIndexOutOfBoundsException",
                "java/lang/ArrayStoreException",
            ],
            Op::CheckCast => &["java/lang/ClassCastException"],
            Op::Binary(..) | Op::BinaryLiteral(_) => &["java/lang/ArithmeticException"],
            _ => &["java/lang/Throwable"],
        };
        let is_caught = thrown.iter().any(|class| self.is_recovered_from(class));
        is_caught.then_some("whether it throws is unknown, and a handler would recover")
    }

    fn calls_unknown_receiver(&mut self, routine: &Routine<'l, 'a>, at: Instruction) -> bool {
        matches!(at.op(), Op::Invoke(InvokeKind::Virtual | InvokeKind::Interface))
            && self.register(at.arguments().get(0)).origin().is_some()
            && target_of(routine, at).and_then(Target::class).is_some_and(|class| !self.is_platform(class))
    }

    fn doubt_here(&mut self, routine: &Routine<'l, 'a>, at: Instruction, reason: &str) {
        let mut operands = region::used(at);
        let words = at.opcode.register_words;
        let registers = [at.a(), at.b(), at.c()].into_iter().zip(words).skip(at.opcode.writes_a.into());
        operands.extend(registers.filter(|(_, words)| *words > 0).map(|(register, _)| register));
        let origin = operands.into_iter().find_map(|register| self.register(register).origin());
        let source = origin.and_then(|origin| origin.site(&self.trace.origins));
        let site = Some(super::Site { method: routine.method, pc: at.pc });
        self.doubt(Rc::new(Doubt { site, reason: reason.into(), source }));
    }

    /// Takes the current instruction not to throw this boot class, unless a handler would recover.
    pub(super) fn may_throw(&mut self, class: &'static str) -> Flow {
        if self.is_recovered_from(class) {
            return Err(Stop::Unknown);
        }
        self.assume();
        Ok(())
    }

    /// Whether a call in progress could catch this boot class or a subclass, and go on to return.
    pub(super) fn is_recovered_from(&mut self, class: &'static str) -> bool {
        let class = self.boot_class(class).ok();
        self.recovers(self.frames.len(), class)
    }

    /// The same for the outermost `depth` calls. `None` is any exception.
    fn recovers(&mut self, depth: usize, mut thrown: Option<ClassId>) -> bool {
        let error = self.boot_class("java/lang/Error").ok();
        self.budget.owe(depth);
        for (index, Frame { routine, pc, .. }) in self.frames.iter().enumerate().rev() {
            let item = routine.code.try_at(*pc).filter(|_| index < depth);
            for handler in item.into_iter().flat_map(|item| routine.code.handlers(item)) {
                let may_catch = match handler.catch_type.map(|it| routine.cache.class(it).result).zip(thrown)
                {
                    Some((Ok(caught), thrown)) => {
                        self.is_subtype(thrown, caught) != Some(false)
                            || self.is_subtype(caught, thrown) != Some(false)
                    }
                    _ => true,
                };
                if may_catch && routine.graph().can_return(handler.pc) {
                    return true;
                }
                // The handler throws, but perhaps something else.
                thrown = thrown.filter(|_| !may_catch);
            }
            if routine.is_initializer {
                thrown = error;
            }
        }
        false
    }

    fn region_from(&mut self, routine: &Routine<'l, 'a>, pc: u32, to_end: bool) -> Rc<Region> {
        if let Some(region) = routine.regions.borrow().get(&(pc, to_end)) {
            return region.clone();
        }
        let (join, work) = if to_end { (None, 0) } else { routine.graph().join(&routine.code, pc) };
        let pcs = region::between(&routine.code, pc, join);
        self.budget.owe(work + pcs.len());
        let mut region = self.region(routine, &pcs, join);
        // A register that is made unknown may in truth keep its object, which so gets a second name.
        for &register in region.sets.iter().filter(|_| join.is_some()) {
            let (is_used, work) = region::may_use(&routine.code, pc, register);
            self.budget.owe(work);
            region.uses.extend(is_used.then_some(register));
        }
        let region = Rc::new(region);
        routine.regions.borrow_mut().insert((pc, to_end), region.clone());
        region
    }

    /// Hands the instructions to the outside, and works out what they may do with the registers.
    fn region(&mut self, routine: &Routine<'l, 'a>, pcs: &[u32], join: Option<u32>) -> Region {
        let instructions = pcs.iter().map(|&pc| routine.code.instruction(pc));
        let is_alone = pcs.len() == 1;
        let changed: HashSet<u32> = instructions.clone().flat_map(region::written).collect();
        let mut region = Region { join, ..Region::default() };
        // The registers that surely no longer hold what they held on entry.
        let mut replaced = HashSet::default();
        for instruction in instructions {
            if !is_alone
                && (routine.graph().is_target(instruction.pc)
                    || self.site().is_some_and(|it| it.pc == instruction.pc))
            {
                replaced.clear();
            }
            let is_as_on_entry = |register: &u32| !replaced.contains(register);
            let mut uses = region::used(instruction);
            match (instruction.op(), target_of(routine, instruction)) {
                (Op::InstancePut(_), Some(Target::Field(field))) if !changed.contains(&instruction.b()) => {
                    region.stores.push((Some(instruction.b()), field));
                }
                (Op::StaticPut(_), Some(Target::Field(field))) if self.has_started(field.class) => {
                    region.stores.push((None, field));
                }
                (op, target) => {
                    uses.extend(matches!(op, Op::InstancePut(_)).then(|| instruction.b()));
                    if matches!(target, Some(Target::Method(method)) if method.flags.is_constructor() && !self.is_platform(method.class))
                    {
                        region.constructs.extend(uses.first().copied().filter(is_as_on_entry));
                    }
                    region.has_monitors |= matches!(op, Op::MonitorEnter | Op::MonitorExit);
                    self.survey(routine, instruction);
                }
            }
            // What a path that must throw does to the registers is never seen.
            if is_alone || join.is_none() || routine.graph().can_return(instruction.pc) {
                region.uses.extend(uses.into_iter().filter(is_as_on_entry));
                region.sets.extend(region::written(instruction));
            }
            replaced.extend(region::written(instruction));
        }
        for registers in [&mut region.uses, &mut region.sets, &mut region.constructs] {
            registers.sort_unstable();
            registers.dedup();
        }
        region
    }

    /// Forgets what the region may change.
    fn apply(&mut self, region: &Region) {
        self.budget.owe(region.uses.len() + region.sets.len() + region.stores.len());
        let unknown = self.unknown();
        for &(owner, field) in &region.stores {
            match owner.map(|register| self.register(register)) {
                None => self.forget_static(field, unknown),
                Some(Value::Object(object)) => self.forget_field(object, field, unknown),
                Some(_) => self.outside.learn(Fact::Writes(field)),
            }
        }
        for &register in &region.constructs {
            if let Some(object) = self.register(register).object() {
                self.forget_fields(object, unknown);
            }
        }
        for &register in &region.uses {
            self.outside.escape(self.register(register));
        }
        for &register in &region.sets {
            self.set_register(register, unknown);
        }
        if let Some(frame) = self.frames.last_mut() {
            frame.has_unknown_monitors |= region.has_monitors;
        }
        self.run_outside();
    }
}

/// What an instruction names, if that resolves.
pub fn target_of(routine: &Routine<'_, '_>, instruction: Instruction) -> Option<Target> {
    let reference = Reference::of(instruction, routine.cache.dex)?;
    routine.cache.resolve(routine.method.class, reference).result.ok()
}
