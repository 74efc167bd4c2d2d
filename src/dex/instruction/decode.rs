//! Reading instructions from a method's code units.

use super::format::Bits;
use super::{Format, Op, Opcode, PayloadKind};
use crate::dex::{CodeItem, FieldIdx, MethodIdx, ProtoIdx, StringIdx, TypeIdx};

/// One instruction. Its operands are extracted on demand; a register that it lacks reads as 0.
///
/// It fits two machine registers, which is what keeps loops over code fast.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The first four code units, of which the later ones may belong to the next instruction.
    pub bits: u64,
    /// The fifth, which only `const-wide` has.
    fifth: u16,
    pub pc: u32,
}

impl<'a> CodeItem<'a> {
    /// The instruction at `pc`. Units past the end read as 0, and a payload as a `nop`.
    #[inline]
    pub fn instruction(&self, pc: u32) -> Instruction {
        let rest = self.units.get(pc as usize..).unwrap_or_default().as_flattened();
        let bytes: [u8; 10] = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let [first @ .., low, high] = bytes;
        let (bits, fifth) = (u64::from_le_bytes(first), u16::from_le_bytes([low, high]));
        Instruction { opcode: Opcode(bits as u8), bits, fifth, pc }
    }

    /// Every instruction in order, dead ones too, but not the payloads.
    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = Instruction> + Clone + use<'a> {
        self.instructions_and_payloads().filter(|instruction| instruction.payload_kind().is_none())
    }

    /// Everything that tiles the code. The last may reach past its end.
    #[inline]
    pub fn instructions_and_payloads(&self) -> impl Iterator<Item = Instruction> + Clone + use<'a> {
        let (code, mut pc) = (*self, 0);
        std::iter::from_fn(move || {
            let instruction = ((pc as usize) < code.units.len()).then(|| code.instruction(pc))?;
            pc = pc.saturating_add(instruction.size());
            Some(instruction)
        })
    }
}

#[inline]
fn padded(rest: &[u8]) -> [u8; 10] {
    let unit = |at: usize| rest.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; 2]);
    let ([a, b], [c, d], [e, f], [g, h]) = (unit(0), unit(2), unit(4), unit(6));
    [a, b, c, d, e, f, g, h, 0, 0]
}

impl Instruction {
    #[inline]
    pub fn op(self) -> Op {
        self.opcode.op
    }

    /// Code unit 0 to 3.
    #[inline]
    pub fn unit(self, position: u32) -> u16 {
        (self.bits >> (16 * position)) as u16
    }

    #[inline]
    fn unsigned(self, field: Bits) -> u32 {
        (self.bits >> field.shift) as u32 & u32::from(field.mask)
    }

    #[inline]
    fn signed(self, field: Bits) -> i64 {
        let left_aligned = (self.bits >> field.shift).unbounded_shl(u64::BITS - u32::from(field.width));
        (left_aligned as i64).wrapping_shr(u64::BITS - u32::from(field.width))
    }

    #[inline]
    pub fn a(self) -> u32 {
        self.unsigned(self.opcode.layout.registers[0])
    }

    #[inline]
    pub fn b(self) -> u32 {
        self.unsigned(self.opcode.layout.registers[1])
    }

    #[inline]
    pub fn c(self) -> u32 {
        self.unsigned(self.opcode.layout.registers[2])
    }

    /// The index into the table that `opcode.index_kind` names.
    #[inline]
    pub fn index(self) -> u32 {
        if self.opcode.format == Format::F31c { (self.bits >> 16) as u32 } else { self.unit(1).into() }
    }

    #[inline]
    pub fn string_index(self) -> StringIdx {
        StringIdx(self.index())
    }

    #[inline]
    pub fn type_index(self) -> TypeIdx {
        TypeIdx(self.unit(1).into())
    }

    #[inline]
    pub fn field_index(self) -> FieldIdx {
        FieldIdx(self.unit(1).into())
    }

    #[inline]
    pub fn method_index(self) -> MethodIdx {
        MethodIdx(self.unit(1).into())
    }

    /// The type of an `invoke-polymorphic` call.
    #[inline]
    pub fn proto(self) -> ProtoIdx {
        ProtoIdx(self.unit(3).into())
    }

    /// The constant, sign-extended and, for a `/high16`, shifted into place.
    #[inline]
    pub fn literal(self) -> i64 {
        let value = self.signed(self.opcode.layout.operand);
        match (self.opcode.format, self.op()) {
            (Format::F21h, Op::Const) => value << 16,
            (Format::F21h, _) => value << 48,
            (Format::F51l, _) => (self.bits >> 16 | u64::from(self.fifth) << 48) as i64,
            _ => value,
        }
    }

    /// The distance to a branch's target or to a payload.
    #[inline]
    pub fn offset(self) -> i32 {
        self.signed(self.opcode.layout.operand) as i32
    }

    /// The pc of a branch's target or of a payload.
    #[inline]
    pub fn target(self) -> u32 {
        self.pc.wrapping_add_signed(self.offset())
    }

    /// The registers of a call or `filled-new-array`.
    #[inline]
    pub fn arguments(self) -> Arguments {
        let (high_byte, registers) = (u32::from(self.unit(0) >> 8), u32::from(self.unit(2)));
        if self.opcode.format.is_range() {
            Arguments { count: high_byte, registers, is_range: true }
        } else {
            Arguments {
                count: high_byte >> 4,
                registers: registers | (high_byte & 0xf) << 16,
                is_range: false,
            }
        }
    }

    /// Which payload this `nop` really is, if any.
    #[inline]
    pub fn payload_kind(self) -> Option<PayloadKind> {
        PayloadKind::of(self.unit(0))
    }

    /// The length in code units; of a payload, all of it.
    #[inline]
    pub fn size(self) -> u32 {
        match self.payload_kind() {
            None => self.opcode.layout.units.into(),
            Some(kind) => self.size_as(kind),
        }
    }

    /// The length that it would have as a payload of `kind`. The product wraps, as ART's does.
    pub fn size_as(self, kind: PayloadKind) -> u32 {
        let (short, long) = (u32::from(self.unit(1)), (self.bits >> 32) as u32);
        match kind {
            PayloadKind::PackedSwitch => 4 + short * 2,
            PayloadKind::SparseSwitch => 2 + short * 4,
            PayloadKind::ArrayData => 4 + short.wrapping_mul(long).wrapping_add(1) / 2,
        }
    }

    /// The kind of payload that a switch needs.
    pub fn switch_kind(self) -> PayloadKind {
        if self.opcode.name == "packed-switch" {
            PayloadKind::PackedSwitch
        } else {
            PayloadKind::SparseSwitch
        }
    }

    /// The pc that follows an instruction which is no payload.
    #[inline]
    pub fn next_pc(self) -> u32 {
        self.pc.wrapping_add(self.opcode.layout.units.into())
    }
}

/// A list or range of registers. A wide argument is two of them.
#[derive(Clone, Copy, Debug)]
pub struct Arguments {
    /// As encoded: a list that says more than [`Self::LIST_CAPACITY`] is malformed.
    pub count: u32,
    /// The first of a range, or a list's nibbles.
    registers: u32,
    is_range: bool,
}

impl Arguments {
    pub const LIST_CAPACITY: u32 = 5;

    /// The register at `position`, which should be below `count`.
    #[inline]
    pub fn get(self, position: u32) -> u32 {
        if self.is_range {
            self.registers + position
        } else {
            self.registers.unbounded_shr(4 * position) & 0xf
        }
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> + Clone {
        (0..self.count).map(move |position| self.get(position))
    }
}
