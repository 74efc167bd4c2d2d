//! A quick test that most instructions pass, and none whose operands the structural pass would reject.
//!
//! It takes no branch, since guessing each instruction's kind wrongly costs more than all the checks.

use std::ops::Range;

use crate::dex::instruction::{Format, IndexKind, Instruction, InvokeKind, Op, Opcode, Row};
use crate::dex::{DexFile, TypeIdx};

/// A byte of 1 in each lane.
const LANES: u64 = u64::from_ne_bytes([1; 8]);
const LANE_TOP: u64 = 0x80;
/// How far a register in the upper half of a byte moves to get a lane of its own.
const UPPER_NIBBLE_SHIFT: u8 = 12;

/// What an instruction's second code unit may be.
#[derive(Clone, Copy)]
enum Pool {
    Anything,
    Strings,
    Types,
    Classes,
    Fields,
    Methods,
    /// A 16-bit register, which has a lane only for its lower byte.
    Bytes,
}

/// The values of each [`Pool`] in one dex file.
pub(super) struct Pools([Range<u32>; 7]);

impl Pools {
    pub fn new(dex: &DexFile) -> Self {
        let header = dex.header();
        let [strings, types, fields, methods] =
            [header.string_ids, header.type_ids, header.field_ids, header.method_ids].map(|it| 0..it.size);
        // Types are sorted by descriptor, so those that start with `L` lie together.
        let first_from = |letter| {
            let mut range = types.clone();
            while !range.is_empty() {
                let middle = range.start.midpoint(range.end);
                let is_before = dex.descriptor(TypeIdx(middle)).kind() < letter;
                range = if is_before { middle + 1..range.end } else { range.start..middle };
            }
            range.start
        };
        let classes = first_from(b'L')..first_from(b'L' + 1);
        Self([0..u32::MAX, strings, types, classes, fields, methods, 0..1 << u8::BITS])
    }
}

/// What is asked of one opcode.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    /// The bits of the registers that start at a byte, and of those in the upper half of one.
    aligned: u64,
    upper: u64,
    /// A 1 in the lane of each register that stands for a pair.
    pairs: u64,
    /// A bit for each value that the top nibble of the first unit may have. Without any, nothing passes.
    top_nibbles: u16,
    pool: Pool,
    /// Whether it has a branch target or a payload, which the screen does not look at.
    pub has_target: bool,
    /// The length in code units, or 0 if the opcode alone does not tell it.
    pub size: u8,
}

static SCREENS: [Screen; 256] = {
    let mut screens = [Screen::new(Opcode(0).row()); 256];
    let mut byte = 1;
    while byte < screens.len() {
        screens[byte] = Screen::new(Opcode(byte as u8).row());
        byte += 1;
    }
    screens
};

impl Screen {
    const fn new(row: &Row) -> Self {
        let top_nibbles = match (row.op, row.format) {
            (Op::NewArray | Op::InvokePolymorphic | Op::Undefined, _) => 0,
            (_, Format::F3rc | Format::F32x | Format::F31c) => 0,
            (op, Format::F35c) => 0b11_1110 | may_have_no_arguments(op) as u16,
            _ => !0,
        };
        let pool = match row.index_kind {
            Some(IndexKind::String) => Pool::Strings,
            Some(IndexKind::Type) if matches!(row.op, Op::NewInstance) => Pool::Classes,
            Some(IndexKind::Type) => Pool::Types,
            Some(IndexKind::Field) => Pool::Fields,
            Some(IndexKind::Method) => Pool::Methods,
            _ if matches!(row.format, Format::F22x) => Pool::Bytes,
            _ => Pool::Anything,
        };
        let size = if matches!(row.op, Op::Nop | Op::Undefined) { 0 } else { row.layout.units };
        let (aligned, upper) =
            if row.format.has_arguments() { (0x0f0f_0000_0f00, 0xf0f0 << 32) } else { (0, 0) };
        let mut screen =
            Self { aligned, upper, pairs: 0, top_nibbles, pool, has_target: row.has_target, size };
        let mut position = 0;
        while position < row.register_words.len() {
            let field = row.layout.registers[position];
            let (bits, is_pair) =
                ((field.mask as u8 as u64) << field.shift, row.register_words[position] == 2);
            if field.shift.is_multiple_of(8) {
                screen.aligned |= bits;
                screen.pairs |= (is_pair as u64) << field.shift;
            } else {
                screen.upper |= bits;
                screen.pairs |= (is_pair as u64) << (field.shift + UPPER_NIBBLE_SHIFT);
            }
            position += 1;
        }
        screen
    }

    #[inline]
    pub fn of(instruction: Instruction) -> &'static Self {
        &SCREENS[usize::from(instruction.opcode.0)]
    }

    /// Each register gets a byte, which is raised so that its top bit is set if the register is too high.
    #[inline]
    pub fn passes(&self, instruction: Instruction, registers_size: u16, pools: &Pools) -> bool {
        let lanes = instruction.bits & self.aligned | (instruction.bits & self.upper) << UPPER_NIBBLE_SHIFT;
        let headroom = LANE_TOP.saturating_sub(registers_size.into()) * LANES;
        let raised = lanes.wrapping_add(self.pairs).wrapping_add(headroom);
        let (pool, index) = (&pools.0[self.pool as usize], u32::from(instruction.unit(1)));
        ((lanes | raised) & (LANE_TOP * LANES) == 0)
            & (self.top_nibbles >> (instruction.unit(0) >> 12) & 1 != 0)
            & (pool.start <= index)
            & (index < pool.end)
    }
}

pub(super) const fn may_have_no_arguments(op: Op) -> bool {
    matches!(op, Op::Invoke(InvokeKind::Static) | Op::InvokeCustom | Op::FilledNewArray)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::dex::CodeItem;

    proptest! {
        #[test]
        fn no_register_out_of_range_passes(bits: u64, sparse: u64, size in prop_oneof![0..20u16, 120..300u16]) {
            let pools = Pools([0, 0, 0, 0, 0, 0, 1].map(|is_bytes| 0..if is_bytes == 1 { 256 } else { u32::MAX }));
            for opcode in 0..=0xff {
                let bytes = ((bits & sparse) << 8 | opcode).to_le_bytes();
                let mut code = CodeItem::default();
                code.units = bytes.as_chunks().0;
                let it = code.instruction(0);
                if Screen::of(it).passes(it, size, &pools) {
                    let operands = [it.a(), it.b(), it.c()].into_iter().zip(it.opcode.register_words);
                    let arguments = it.arguments().iter().filter(|_| it.opcode.format.has_arguments());
                    for (register, words) in operands.chain(arguments.map(|register| (register, 1))) {
                        prop_assert!(register + u32::from(words) <= size.into(), "{it:?}");
                    }
                }
            }
        }
    }
}
