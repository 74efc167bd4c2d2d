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
pub use opcode::{Opcode, Row};
pub use payload::{ArrayData, PayloadKind};

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use proptest::prelude::*;

    use crate::dex::{CodeItem, DexFile};

    fn with_code<T>(units: &[u16], look: impl FnOnce(CodeItem<'_>) -> T) -> T {
        let units: Vec<_> = units.iter().map(|unit| unit.to_le_bytes()).collect();
        let mut code = CodeItem::default();
        code.units = &units;
        look(code)
    }

    fn text(units: &[u16]) -> String {
        with_code(units, |code| code.instruction(0).disassemble(&DexFile::new(Bytes::new(), 0)))
    }

    #[test]
    fn operands_of_each_shape() {
        assert_eq!(text(&[0xf112]), "const/4 v1, -1");
        assert_eq!(text(&[0x0215, 0x8000]), "const/high16 v2, -2147483648");
        assert_eq!(text(&[0x0018, 1, 0, 0, 0x8000]), "const-wide v0, -9223372036854775807");
        assert_eq!(text(&[0x21b1]), "sub-int/2addr v1, v2");
        assert_eq!(text(&[0x01d8, 0xfe02]), "add-int/lit8 v1, v2, -2");
        assert_eq!(text(&[0x0003, 300, 400]), "move/16 v300, v400");
        assert_eq!(text(&[0x0138, 6]), "if-eqz v1, 0x0006");
        assert_eq!(text(&[0x556e, 7, 0x4321]), "invoke-virtual {v1, v2, v3, v4, v5}, method@7");
        assert_eq!(text(&[0x0377, 7, 20]), "invoke-static/range {v20 .. v22}, method@7");
    }

    #[test]
    fn payloads_are_stepped_over_and_switches_lead_to_their_cases() {
        let units = [0x002b, 4, 0, 0x000e, 0x0100, 2, 10, 0, 3, 0, 12, 0, 0x000e];
        with_code(&units, |code| {
            assert_eq!(code.instructions().map(|instruction| instruction.pc).collect::<Vec<_>>(), [0, 3, 12]);
            let switch = code.switch(code.instruction(0)).unwrap();
            assert_eq!([9, 10, 11, 12].map(|value| switch.target(value)), [None, Some(3), Some(12), None]);
        });
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]

        #[test]
        fn any_units_disassemble(units: [u16; 5]) {
            prop_assert!(!text(&units).is_empty());
        }
    }
}
