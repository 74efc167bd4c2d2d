//! `debug_info_item`, as far as line numbers.

use super::{CodeItem, Cursor, DexFile};

const FIRST_SPECIAL: u8 = 0x0a;
const LINE_BASE: i32 = -4;
const LINE_RANGE: u8 = 15;

/// The source line of the instruction at `pc`, where the dex records one.
pub fn line_at(dex: &DexFile, code: &CodeItem<'_>, pc: u32) -> Option<u32> {
    if code.debug_info_offset == 0 {
        return None;
    }
    let mut program = Cursor::at(dex.bytes(), code.debug_info_offset as usize);
    let mut line = program.uleb128();
    let parameters = program.uleb128();
    skip(&mut program, parameters);
    let (mut address, mut found) = (0u32, None);
    loop {
        match program.u8() {
            0x00 => return found,
            0x01 => address = address.wrapping_add(program.uleb128()),
            0x02 => line = line.wrapping_add_signed(program.sleb128()),
            0x03 => skip(&mut program, 3),
            0x04 => skip(&mut program, 4),
            0x05 | 0x06 | 0x09 => skip(&mut program, 1),
            0x07 | 0x08 => {}
            opcode => {
                let special = opcode - FIRST_SPECIAL;
                address = address.wrapping_add((special / LINE_RANGE).into());
                line = line.wrapping_add_signed(LINE_BASE + i32::from(special % LINE_RANGE));
                if address > pc {
                    return found;
                }
                found = Some(line);
            }
        }
    }
}

fn skip(program: &mut Cursor<'_>, operands: u32) {
    for _ in 0..program.0.len().min(operands as usize) {
        program.uleb128();
    }
}
