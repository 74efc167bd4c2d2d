//! Arithmetic, conversions and `cmp`. No result is a constant.

use crate::dex::instruction::{BinaryOp, Instruction, Primitive};
use crate::verifier::fault::Checked;
use crate::verifier::method::MethodVerifier;
use crate::verifier::reg_type::{RegType, kinds};

impl MethodVerifier<'_, '_> {
    pub(super) fn compare(&mut self, instruction: Instruction, operands: Primitive) -> Checked {
        self.expect_primitive(instruction.b(), operands)?;
        self.expect_primitive(instruction.c(), operands)?;
        self.load(instruction, RegType::INT)
    }

    pub(super) fn convert(&mut self, instruction: Instruction, from: Primitive, to: Primitive) -> Checked {
        self.expect_primitive(instruction.b(), from)?;
        self.line.set_declared(instruction.a(), RegType::of_primitive(to));
        Ok(())
    }

    #[inline]
    pub(super) fn binary(&mut self, instruction: Instruction, op: BinaryOp, operands: Primitive) -> Checked {
        self.expect_primitive(instruction.b(), operands)?;
        self.expect_primitive(instruction.c(), if op.is_shift() { Primitive::Int } else { operands })?;
        let is_logical =
            self.is_logical(instruction, op) && self.line.get(instruction.c()).is(kinds::BOOLEAN);
        let result = if is_logical { RegType::BOOLEAN } else { RegType::of_primitive(operands) };
        self.line.set_declared(instruction.a(), result);
        Ok(())
    }

    #[inline]
    pub(super) fn binary_literal(&mut self, instruction: Instruction, op: BinaryOp) -> Checked {
        self.expect(instruction.b(), RegType::INT)?;
        let is_logical = self.is_logical(instruction, op) && matches!(instruction.literal(), 0 | 1);
        self.load(instruction, if is_logical { RegType::BOOLEAN } else { RegType::INT })
    }

    /// Whether the result is a boolean, provided that the second operand is one.
    #[inline]
    fn is_logical(&self, instruction: Instruction, op: BinaryOp) -> bool {
        matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
            && self.line.get(instruction.b()).is(kinds::BOOLEAN)
    }

    #[inline]
    fn expect_primitive(&mut self, register: u32, needed: Primitive) -> Checked {
        self.expect(register, RegType::of_primitive(needed))
    }
}
