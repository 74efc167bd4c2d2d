//! One row of the opcode table.

use std::ops::Deref;

use super::format::Layout;
use super::table::OPCODES;
use super::{Format, IndexKind, Op};

/// An instruction's first byte. It reads as its [`Row`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode(pub u8);

impl Deref for Opcode {
    type Target = Row;

    #[inline]
    fn deref(&self) -> &'static Row {
        self.row()
    }
}

impl Opcode {
    #[inline]
    pub const fn row(self) -> &'static Row {
        &OPCODES[self.0 as usize]
    }
}

/// All that an opcode says about an instruction.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Row {
    /// Its name in smali.
    pub name: &'static str,
    pub format: Format,
    pub op: Op,
    pub index_kind: Option<IndexKind>,
    /// How many registers each of `a`, `b` and `c` stands for: 0 if absent, 2 for a pair.
    pub register_words: [u8; 3],
    /// Whether it gives `a` a new value. `check-cast` does not.
    pub writes_a: bool,
    /// Whether the next instruction can follow it.
    pub continues: bool,
    /// Whether it is a `goto` or an `if`.
    pub branches: bool,
    /// Whether it branches or refers to a payload.
    pub has_target: bool,
    pub can_throw: bool,
    pub layout: Layout,
}

impl Row {
    pub(super) const fn new(name: &'static str, format: Format, op: Op) -> Self {
        let mut layout = format.layout();
        if let (Format::F12x, Op::Binary(..)) = (format, op) {
            let [a, b, _] = layout.registers;
            layout.registers = [a, a, b];
        }
        let (pairs, mut register_words, mut position) = (op.pairs(), [0; 3], 0);
        while position < 3 && layout.registers[position].width != 0 {
            register_words[position] = 1 + pairs[position] as u8;
            position += 1;
        }
        Self {
            name,
            format,
            op,
            index_kind: op.index_kind(),
            register_words,
            writes_a: op.writes_a(),
            continues: !matches!(op, Op::ReturnVoid | Op::Return(_) | Op::Throw | Op::Goto | Op::Undefined),
            branches: matches!(op, Op::Goto | Op::If(_) | Op::IfZero(_)),
            has_target: matches!(op, Op::Goto | Op::If(_) | Op::IfZero(_) | Op::Switch | Op::FillArrayData),
            can_throw: op.can_throw(),
            layout,
        }
    }
}
