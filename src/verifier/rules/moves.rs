//! `move`, `move-result` and the constants.

use crate::dex::instruction::{Instruction, ValueKind};
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::MethodVerifier;
use crate::verifier::reg_type::{Kind, RegType, kinds};

impl MethodVerifier<'_, '_> {
    /// A conflict may be copied, though never used; an undefined register may not.
    #[inline]
    pub(super) fn copy(&mut self, to: u32, from: u32, kind: ValueKind) -> Checked {
        let held = self.line.get(from);
        let (allowed, needed, category) = match kind {
            ValueKind::Wide => return self.copy_pair(to, from),
            ValueKind::Single => (kinds::SINGLE, "a 32-bit primitive", 1),
            ValueKind::Object => (kinds::REFERENCE, "a reference", 3),
        };
        if !held.is(allowed) && held != RegType::CONFLICT {
            let has = self.show(held);
            if held.is(kinds::HALF) {
                reject_register!(self, from, needed, "Expected category1 register type not '{has}'");
            }
            reject_register!(self, from, needed, "copy1 v{to}<-v{from} type={has} cat={category}");
        }
        self.line.set(to, held);
        if kind == ValueKind::Object {
            self.line.status.locks.alias(to, from);
        }
        Ok(())
    }

    fn copy_pair(&mut self, to: u32, from: u32) -> Checked {
        let (low, high) = (self.line.get(from), self.line.get(from + 1));
        if !low.pairs_with(high) {
            let (low, high) = (self.show(low), self.show(high));
            reject_register!(self, from, "a whole long or double", "copy2 v{to}<-v{from} type={low}/{high}");
        }
        self.line.set_pair(to, [low, high]);
        Ok(())
    }

    /// Leaves a value for a `move-result` that comes right after `instruction`.
    #[inline]
    pub(super) fn set_result(&mut self, instruction: Instruction, result: RegType) {
        self.result = (instruction.next_pc(), result);
    }

    #[inline]
    pub(super) fn move_result(&mut self, instruction: Instruction, kind: ValueKind) -> Checked {
        let result = if self.result.0 == instruction.pc { self.result.1 } else { RegType::UNDEFINED };
        let (allowed, words) = match kind {
            ValueKind::Single => (kinds::SINGLE, 1),
            ValueKind::Wide => (kinds::LOW_HALF, 2),
            ValueKind::Object => (kinds::OBJECT, 1),
        };
        if !result.is(allowed) {
            reject!("copyRes{words} v{}<- result0 type={}", instruction.a(), self.show(result));
        }
        self.line.set_declared(instruction.a(), result);
        Ok(())
    }

    #[inline]
    pub(super) fn load(&mut self, instruction: Instruction, value: RegType) -> Checked {
        self.line.set(instruction.a(), value);
        Ok(())
    }

    pub(super) fn load_wide_constant(&mut self, instruction: Instruction) -> Checked {
        let bits = instruction.literal();
        let low = RegType { kind: Kind::ConstantLow, value: bits as u32 };
        self.line.set_pair(
            instruction.a(),
            [low, RegType { kind: Kind::ConstantHigh, value: (bits >> 32) as u32 }],
        );
        Ok(())
    }
}
