//! `move-exception` and `throw`.

use crate::dex::TypeIdx;
use crate::dex::instruction::Instruction;
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{RegType, kinds};

impl MethodVerifier<'_, '_> {
    pub(super) fn throw(&mut self, instruction: Instruction) -> Checked {
        let (register, throwable) = (instruction.a(), self.types.roots.throwable);
        let held = self.line.get(register);
        if self.types.is_assignable(held, throwable) {
            return Ok(());
        } else if held.is(kinds::UNRESOLVED) {
            self.fail_softly(SoftFailures::LINKING);
            return Ok(());
        }
        let has = self.show(held);
        if held.is(kinds::UNINITIALIZED) {
            reject_register!(self, register, throwable, "thrown exception not initialized");
        } else if held.is(kinds::OBJECT) {
            reject_register!(self, register, throwable, "thrown class {has} not instanceof Throwable");
        }
        reject_register!(self, register, throwable, "thrown value of non-reference type {has}")
    }

    /// The value covers every type that any handler list sends here, whether or not that list is reached.
    pub(super) fn move_exception(&mut self, instruction: Instruction) -> Checked {
        if instruction.pc == 0 {
            reject!("move-exception at pc 0x0");
        }
        let (mut resolved, mut unresolved) = (None, None);
        for handler in self.code.all_handlers() {
            self.spend(1)?;
            match handler.catch_type {
                _ if handler.pc != instruction.pc => {}
                None => resolved = Some(self.types.roots.throwable),
                Some(index) => {
                    let caught = self.caught_type(index)?;
                    let so_far = if caught.is(kinds::UNRESOLVED) { &mut unresolved } else { &mut resolved };
                    *so_far = Some(so_far.map_or(caught, |earlier| self.types.merge(earlier, caught)));
                }
            }
        }
        self.throw_if_cut(instruction)?;
        if unresolved.is_some() {
            self.soft_failures |= SoftFailures::LINKING;
        }
        let caught = match (unresolved, resolved) {
            (Some(unresolved), Some(resolved)) => self.types.merge(unresolved, resolved),
            (Some(unresolved), None) => {
                self.is_dead_handler = !self.is_cut && self.soft_failures_cut();
                unresolved
            }
            (None, Some(resolved)) => resolved,
            (None, None) => reject!("unable to find exception handler"),
        };
        self.load(instruction, caught)
    }

    fn caught_type(&mut self, index: TypeIdx) -> Checked<RegType> {
        let caught = self.types.declared(index);
        if caught.class().is_some_and(|class| !self.types.is_usable(class)) {
            self.soft_failures |= SoftFailures::LINKING;
            self.is_cut |= self.types.device_has(verifying::INACCESSIBLE_CATCH_TYPE_CUTS);
        }
        if !caught.is(kinds::UNRESOLVED) && !self.types.is_assignable(caught, self.types.roots.throwable) {
            let word =
                if self.types.device_has(verifying::SAYS_NON_THROWABLE) { "throwable" } else { "exception" };
            reject!("unexpected non-{word} class {}", self.show(caught));
        }
        Ok(caught)
    }
}
