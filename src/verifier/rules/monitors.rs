//! `monitor-enter` and `monitor-exit`. Unbalanced locking is soft: ART then counts locks as the method runs.

use crate::dex::instruction::{Instruction, Op, ValueKind};
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{RegType, kinds};

impl MethodVerifier<'_, '_> {
    pub(super) fn monitor_enter(&mut self, instruction: Instruction) -> Checked {
        let is_null = self.check_lockable(instruction)?;
        if !self.line.status.locks.enter(instruction.a(), is_null) {
            self.fail_softly(SoftFailures::LOCKING);
        }
        match self.fresh_alias(instruction) {
            Some(alias) => self.copy(alias, instruction.a(), ValueKind::Object),
            None => Ok(()),
        }
    }

    pub(super) fn monitor_exit(&mut self, instruction: Instruction) -> Checked {
        let is_null = self.check_lockable(instruction)?;
        let holder = self.line.status.locks.innermost_holder(instruction.a(), is_null);
        if holder.is_none() {
            self.fail_softly(SoftFailures::LOCKING);
            self.throw_if_cut(instruction)?;
        }
        self.line.status.locks.exit(holder);
        Ok(())
    }

    /// Gives whether the operand is the constant null.
    fn check_lockable(&mut self, instruction: Instruction) -> Checked<bool> {
        self.spend(self.line.status.locks.holder_count())?;
        let (held, name) = (self.line.get(instruction.a()), instruction.opcode.row().name);
        if !held.is(kinds::REFERENCE) {
            reject_register!(
                self,
                instruction.a(),
                "a reference",
                "{name} on non-object ({})",
                self.show(held)
            );
        }
        Ok(held == RegType::ZERO)
    }

    /// A register that was given the same object just before `enter`: by a copy, or by a second `const-class`.
    fn fresh_alias(&self, enter: Instruction) -> Option<u32> {
        let before = |instruction: Instruction| {
            Some(self.reader.instruction(self.table.sole_predecessor(instruction.pc)?))
        };
        let last = before(enter)?;
        match last.op() {
            Op::Move(ValueKind::Object) => (last.b() == enter.a()).then_some(last.a()),
            Op::ConstClass => {
                let first = before(last)
                    .filter(|first| matches!(first.op(), Op::ConstClass) && first.index() == last.index())?;
                let pairs = [(last.a(), first.a()), (first.a(), last.a())];
                pairs.into_iter().find(|&(locked, _)| locked == enter.a()).map(|(_, other)| other)
            }
            _ => None,
        }
    }

    /// Inside a try range, an exception under a lock must reach a handler that could release it.
    pub fn check_lock_is_released(&mut self, instruction: Instruction) -> Checked {
        let Some(item) = self.code.try_at(instruction.pc) else { return Ok(()) };
        // If the outermost `monitor-enter` throws, nothing is locked yet.
        if matches!(instruction.op(), Op::MonitorEnter) && self.line.status.locks.depth() == 1 {
            return Ok(());
        }
        let throwable = self.types.roots.throwable;
        let mut catch_types = self.code.handlers(item).map(|handler| handler.catch_type);
        if !catch_types.any(|caught| caught.is_none_or(|index| self.types.declared(index) == throwable)) {
            reject!("expected to be within a catch-all for an instruction where a monitor is held");
        }
        Ok(())
    }
}
