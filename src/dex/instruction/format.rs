//! Instruction formats: where the operands lie.

/// A format, by its name in the Dalvik specification. The first digit is the length in code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Format {
    F10x, F12x, F11n, F11x, F10t,
    F20t, F22x, F21t, F21s, F21h, F21c, F23x, F22b, F22t, F22s, F22c,
    F30t, F32x, F31i, F31t, F31c, F35c, F3rc,
    F45cc, F4rcc,
    F51l,
}

/// A run of bits in an instruction's first four code units.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub shift: u8,
    pub width: u8,
    /// Enough for a register.
    pub mask: u16,
}

/// Where a format keeps its operands. With these as data, decoding takes no branch.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub units: u8,
    pub registers: [Bits; 3],
    /// The index, literal or branch offset.
    pub operand: Bits,
}

const fn bits(shift: u8, width: u8) -> Bits {
    Bits { shift, width, mask: !(!0u64 << width) as u16 }
}

impl Format {
    pub(super) const fn layout(self) -> Layout {
        use Format::*;
        const NONE: Bits = bits(0, 0);
        const NIBBLES: [Bits; 3] = [bits(8, 4), bits(12, 4), NONE];
        const BYTE: [Bits; 3] = [bits(8, 8), NONE, NONE];
        let (units, registers, operand) = match self {
            F10x => (1, [NONE; 3], NONE),
            F12x => (1, NIBBLES, NONE),
            F11n => (1, [bits(8, 4), NONE, NONE], bits(12, 4)),
            F11x => (1, BYTE, NONE),
            F10t => (1, [NONE; 3], bits(8, 8)),
            F20t => (2, [NONE; 3], bits(16, 16)),
            F22x => (2, [bits(8, 8), bits(16, 16), NONE], NONE),
            F21t | F21s | F21h | F21c => (2, BYTE, bits(16, 16)),
            F23x => (2, [bits(8, 8), bits(16, 8), bits(24, 8)], NONE),
            F22b => (2, [bits(8, 8), bits(16, 8), NONE], bits(24, 8)),
            F22t | F22s | F22c => (2, NIBBLES, bits(16, 16)),
            F30t => (3, [NONE; 3], bits(16, 32)),
            F32x => (3, [bits(16, 16), bits(32, 16), NONE], NONE),
            F31i | F31t | F31c => (3, BYTE, bits(16, 32)),
            F35c | F3rc => (3, [NONE; 3], bits(16, 16)),
            F45cc | F4rcc => (4, [NONE; 3], bits(16, 16)),
            F51l => (5, BYTE, bits(16, 48)),
        };
        Layout { units, registers, operand }
    }

    /// Whether it has a list or a range of argument registers.
    pub const fn has_arguments(self) -> bool {
        matches!(self, Self::F35c | Self::F45cc) || self.is_range()
    }

    pub const fn is_range(self) -> bool {
        matches!(self, Self::F3rc | Self::F4rcc)
    }
}
