//! Dalvik instructions: one opcode table, and the decoding and printing that it drives.
//!
//! Whoever walks code matches on [`Instruction::op`], and reads the operands that the [`Op`] names.

mod decode;
mod disassemble;
mod format;
mod op;
mod opcode;
mod payload;
mod table;

pub use decode::{Arguments, Instruction};
pub use format::Format;
pub use op::{BinaryOp, Condition, IndexKind, InvokeKind, Op, Primitive, Slot, UnaryOp, ValueKind};
pub use opcode::Opcode;
pub use payload::{ArrayData, PayloadKind, Switch};
