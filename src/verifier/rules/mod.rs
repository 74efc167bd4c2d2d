//! The rule for each instruction. [`MethodVerifier::check_instruction`] is the index.

mod arithmetic;
mod arrays;
mod branches;
mod calls;
mod dynamic_calls;
mod exceptions;
mod fields;
mod method_lookup;
mod monitors;
mod moves;
mod objects;
mod operands;
mod returns;

use super::fault::{Checked, reject};
use super::method::MethodVerifier;
use super::reg_type::RegType;
use crate::dex::instruction::{Instruction, Op};

impl MethodVerifier<'_, '_> {
    /// Checks one instruction against the working line, applies its effect, and follows its branches.
    #[inline(always)]
    pub fn check_instruction(&mut self, instruction: Instruction) -> Checked {
        match instruction.op() {
            Op::Nop if instruction.unit(0) != 0 => reject!("encountered data table in instruction stream"),
            Op::Nop => Ok(()),

            Op::Move(kind) => self.copy(instruction.a(), instruction.b(), kind),
            Op::MoveResult(kind) => self.move_result(instruction, kind),
            Op::Const => self.load(instruction, RegType::constant(instruction.literal() as i32)),
            Op::ConstWide => self.load_wide_constant(instruction),
            Op::ConstString => self.load(instruction, self.types.roots.string),
            Op::ConstMethodHandle => self.load(instruction, self.types.roots.method_handle),
            Op::ConstMethodType => self.load(instruction, self.types.roots.method_type),

            Op::ReturnVoid => self.return_void(),
            Op::Return(kind) => self.return_value(instruction, kind),

            Op::MoveException => self.move_exception(instruction),
            Op::Throw => self.throw(instruction),

            Op::MonitorEnter => self.monitor_enter(instruction),
            Op::MonitorExit => self.monitor_exit(instruction),

            Op::ConstClass => self.const_class(instruction),
            Op::CheckCast => self.check_cast(instruction),
            Op::InstanceOf => self.instance_of(instruction),
            Op::NewInstance => self.new_instance(instruction),

            Op::ArrayLength => self.array_length(instruction),
            Op::NewArray => self.new_array(instruction),
            Op::FilledNewArray => self.filled_new_array(instruction),
            Op::FillArrayData => self.fill_array_data(instruction),
            Op::ArrayGet(slot) => self.array_get(instruction, slot),
            Op::ArrayPut(slot) => self.array_put(instruction, slot),

            Op::Goto => self.branch_to(instruction.target()),
            Op::Switch => self.switch(instruction),
            Op::If(condition) => self.if_compare(instruction, condition),
            Op::IfZero(condition) => self.if_zero(instruction, condition),

            Op::InstanceGet(slot) => self.instance_get(instruction, slot),
            Op::InstancePut(slot) => self.instance_put(instruction, slot),
            Op::StaticGet(slot) => self.static_get(instruction, slot),
            Op::StaticPut(slot) => self.static_put(instruction, slot),

            Op::Invoke(kind) => self.invoke(instruction, kind),
            Op::InvokePolymorphic => self.invoke_polymorphic(instruction),
            Op::InvokeCustom => self.invoke_custom(instruction),

            Op::Compare { operands, .. } => self.compare(instruction, operands),
            Op::Unary(_, operand) => self.convert(instruction, operand, operand),
            Op::Convert { from, to } => self.convert(instruction, from, to),
            Op::Binary(op, operands) => self.binary(instruction, op, operands),
            Op::BinaryLiteral(op) => self.binary_literal(instruction, op),

            // The structural pass lets only the quickened opcodes through.
            Op::Undefined => self.quickened(instruction),
        }
    }
}
