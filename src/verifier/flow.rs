//! The second pass: carries register types along every path until nothing changes.
//!
//! An instruction is checked each time that it is reached, with the state so far, so the order of
//! visits can decide a verdict. It is ART's order (`CodeFlowVerifyMethod`).

use super::fault::{Checked, Fault, reject};
use super::method::{MethodVerifier, SoftFailures};
use super::reg_type::RegType;
use crate::dex::instruction::{Instruction, Op};
use crate::limits;

impl MethodVerifier<'_, '_> {
    /// Starts from the working line, which holds the arguments.
    pub fn check_flow(&mut self) -> Checked {
        let mut resume = 0;
        if self.table.is_target(0) {
            self.table.store(0, &self.line);
        }
        self.follow(0, &mut resume)?;
        while let Some(pc) = self.table.take_pending(resume, &mut self.types.steps) {
            self.table.load(pc, &mut self.line);
            self.follow(pc, &mut resume)?;
        }
        Ok(())
    }

    /// Checks from `start` up to the next branch target, or to where the path ends.
    /// `resume` becomes the pc from which to look for the next pending target.
    fn follow(&mut self, start: u32, resume: &mut u32) -> Checked {
        let has_tries = self.code.tries().len() != 0;
        let mut instruction = self.reader.instruction(start);
        loop {
            self.pc = Some(instruction.pc);
            // A failing `monitor-exit` counts as done, so ART follows no exception from it.
            let throws =
                has_tries && instruction.opcode.can_throw && !matches!(instruction.op(), Op::MonitorExit);
            if throws {
                self.reach_handlers(instruction.pc)?;
            }
            self.check_instruction(instruction)?;
            if (throws || self.is_cut) && self.line.status.locks.depth() > 0 {
                self.check_lock_is_released(instruction)?;
            }
            let next = instruction.next_pc();
            if std::mem::take(&mut self.is_cut) || !instruction.opcode.continues {
                if matches!(instruction.op(), Op::Goto) {
                    *resume = instruction.target();
                }
                return self.spend((next - start) as usize + self.line.registers.len());
            }
            *resume = next;
            if std::mem::take(&mut self.is_dead_handler) {
                return Ok(());
            }
            instruction = self.reader.instruction(next);
            if !self.table.is_plain_start(next) || matches!(instruction.op(), Op::MoveException) {
                self.spend((next - start) as usize)?;
                return self.fall_into(instruction);
            }
        }
    }

    fn fall_into(&mut self, next: Instruction) -> Checked {
        if next.pc as usize >= self.code.units.len() {
            reject!("Execution can walk off end of code area");
        } else if matches!(next.op(), Op::MoveException) {
            reject!("invalid use of move-exception");
        } else if is_return(next) {
            self.check_early_constructor_return(next)?;
            keep_only_returned(&mut self.line.registers, next);
        }
        self.merge_into(next)
    }

    /// Follows a `goto`, an `if` or one case of a switch.
    pub fn branch_to(&mut self, pc: u32) -> Checked {
        let target = self.reader.instruction(pc);
        match target.op() {
            Op::MoveException => reject!("invalid use of move-exception"),
            Op::MoveResult(_) => reject!("invalid use of move-result*"),
            _ => self.merge_into(target),
        }
    }

    /// Carries the working line to each handler for `pc`. Call it before the instruction changes the line.
    pub fn reach_handlers(&mut self, pc: u32) -> Checked {
        let Some(item) = self.code.try_at(pc) else { return Ok(()) };
        self.code.handlers(item).try_for_each(|handler| self.merge_into(self.reader.instruction(handler.pc)))
    }

    /// ART's `UpdateRegisters`.
    fn merge_into(&mut self, target: Instruction) -> Checked {
        let (width, locks) = (self.line.registers.len(), &self.line.status.locks);
        self.spend(1 + width + locks.holder_count().pow(2))?;
        let has_changed = match self.table.stored(target.pc, width) {
            Some((registers, status)) => {
                let mut has_changed = status.this_is_initialized && !self.line.status.this_is_initialized;
                status.this_is_initialized &= self.line.status.this_is_initialized;
                for (stored, &incoming) in registers.iter_mut().zip(&self.line.registers) {
                    let merged = self.types.merge(*stored, incoming);
                    has_changed |= std::mem::replace(stored, merged) != merged;
                }
                self.types.steps += status.locks.holder_count().pow(2) as u64;
                if !status.locks.merge(&self.line.status.locks) {
                    self.soft_failures |= SoftFailures::LOCKING;
                }
                has_changed
            }
            None => self.reach_first_time(target).map(|()| true)?,
        };
        // ART clears an instruction's mark after following it, so one that leads to itself is not repeated.
        if has_changed && Some(target.pc) != self.pc {
            self.table.set_pending(target.pc);
        }
        Ok(())
    }

    fn reach_first_time(&mut self, target: Instruction) -> Checked {
        let most = limits::verifier::STORED_REGISTERS;
        if self.table.stored_registers() + self.line.registers.len() > most {
            return Err(Box::new(Fault::Limit(format!("needs more than {most} stored register types"))));
        }
        self.table.store(target.pc, &self.line);
        if is_return(target) {
            self.check_early_constructor_return(target)?;
            if let Some((registers, _)) = self.table.stored(target.pc, self.line.registers.len()) {
                keep_only_returned(registers, target);
            }
        }
        Ok(())
    }

    /// ART asks this on the way to a `return-void` that is a branch target, and so blames the jump.
    fn check_early_constructor_return(&self, target: Instruction) -> Checked {
        if matches!(target.op(), Op::ReturnVoid) { self.check_constructor_return() } else { Ok(()) }
    }
}

fn is_return(instruction: Instruction) -> bool {
    matches!(instruction.op(), Op::ReturnVoid | Op::Return(_))
}

/// ART's `AdjustReturnLine`: at a return, every register but its operand is dead.
pub(super) fn keep_only_returned(registers: &mut [RegType], instruction: Instruction) {
    let (before, rest) = registers.split_at_mut(instruction.a() as usize);
    before.fill(RegType::CONFLICT);
    rest[instruction.opcode.register_words[0].into()..].fill(RegType::CONFLICT);
}
