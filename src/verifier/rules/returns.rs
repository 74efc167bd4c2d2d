//! The `return` family.

use crate::dex::instruction::{Instruction, ValueKind};
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::flow::keep_only_returned;
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{Kind, RegType, kinds};

const RETURN_VOID_NO_BARRIER: u8 = 0x73;

impl MethodVerifier<'_, '_> {
    #[inline]
    pub fn check_constructor_return(&self) -> Checked {
        if self.is_instance_constructor && !self.line.status.this_is_initialized {
            reject!("Constructor returning without calling superclass constructor");
        }
        Ok(())
    }

    /// What every return checks. Gives the declared type, which for `void` is a conflict.
    #[inline(always)]
    fn leave(&mut self) -> Checked<RegType> {
        self.check_constructor_return()?;
        if self.line.status.locks.depth() > 0 {
            self.soft_failures |= SoftFailures::LOCKING;
        }
        Ok(self.types.declared(self.return_type))
    }

    pub(super) fn return_void(&mut self) -> Checked {
        if self.leave()? != RegType::CONFLICT {
            reject!("return-void not expected");
        }
        Ok(())
    }

    pub(super) fn return_value(&mut self, instruction: Instruction, kind: ValueKind) -> Checked {
        let (declared, register) = (self.leave()?, instruction.a());
        let name = match kind {
            ValueKind::Object => return self.return_object(instruction, declared),
            ValueKind::Wide if declared.is(kinds::LOW_HALF) => "wide",
            ValueKind::Wide => reject!("return-wide not expected"),
            ValueKind::Single if declared.is(kinds::SINGLE) => "1nr",
            ValueKind::Single => reject!("unexpected non-category 1 return type {}", self.show(declared)),
        };
        // Compilers return an int for any narrower type, and a byte for a boolean.
        match self.line.get(register).kind {
            Kind::Int if declared.is(kinds::INTEGRAL) => Ok(()),
            Kind::Byte if declared == RegType::BOOLEAN => Ok(()),
            _ => self.expect(register, declared).map_err(|fault| {
                fault.reworded(|detail| format!("{detail} return-{name} on invalid register v{register}"))
            }),
        }
    }

    #[inline]
    fn return_object(&mut self, instruction: Instruction, declared: RegType) -> Checked {
        if !declared.is(kinds::OBJECT) {
            reject!("return-object not expected");
        }
        let held = self.line.get(instruction.a());
        if self.types.is_assignable(held, declared) {
            Ok(())
        } else {
            self.return_mismatch(instruction, declared)
        }
    }

    #[cold]
    fn return_mismatch(&mut self, instruction: Instruction, declared: RegType) -> Checked {
        let (register, held) = (instruction.a(), self.line.get(instruction.a()));
        let is_unresolved =
            held.is(kinds::OBJECT) && (held.is(kinds::UNRESOLVED) || declared.is(kinds::UNRESOLVED));
        let hard_at = verifying::UNRESOLVED_RETURN_CAN_BE_HARD
            & self.types.target_levels(verifying::TARGET_NEEDS_RETURN_TYPES);
        if is_unresolved && !self.types.device_has(hard_at) {
            if self.table.sole_predecessor(instruction.pc).is_some() {
                keep_only_returned(&mut self.line.registers, instruction);
            }
            self.fail_softly(SoftFailures::LINKING);
            return self.throw_if_cut(instruction);
        }
        let (has, expected) = (self.show(held), self.show(declared));
        let detail = match held.kind {
            Kind::Undefined => "returning undefined register".into(),
            Kind::Conflict => "returning register with conflict".into(),
            _ if held.is(kinds::UNINITIALIZED) => format!("returning uninitialized object '{has}'"),
            _ if !held.is(kinds::OBJECT) => format!("return-object returns a non-reference type {has}"),
            _ if is_unresolved => format!(" can't resolve returned type '{expected}' or '{has}'"),
            _ => format!("returning '{has}', but expected from declaration '{expected}'"),
        };
        reject_register!(self, register, declared, "{detail}")
    }

    /// Only `return-void-no-barrier` can be verified without the table that dex2oat wrote along with it.
    #[cold]
    pub(super) fn quickened(&mut self, instruction: Instruction) -> Checked {
        if instruction.opcode.0 != RETURN_VOID_NO_BARRIER {
            reject!("Unexpected opcode {:#04x}", instruction.opcode.0);
        } else if !self.is_instance_constructor {
            return self.return_void();
        }
        let mut fields = self.class_def.data().fields().inspect(|_| self.types.steps += 1);
        match fields.find(|field| field.flags.is_final() && !field.flags.is_static()) {
            Some(field) => reject!(
                "return-void-no-barrier not expected for {}",
                self.field_text(self.types.class, field.index)
            ),
            None => Ok(()),
        }
    }
}
