//! `debug_info_item`.

use super::block::{Block, through_first};
use super::fault::{Checked, check_index, ensure};
use super::reader::Reader;
use crate::dex::Header;

const END_SEQUENCE: u8 = 0x00;
const ADVANCE_PC: u8 = 0x01;
const ADVANCE_LINE: u8 = 0x02;
const START_LOCAL: u8 = 0x03;
const START_LOCAL_EXTENDED: u8 = 0x04;
const END_LOCAL: u8 = 0x05;
const RESTART_LOCAL: u8 = 0x06;
const SET_FILE: u8 = 0x09;

const REGISTERS: u32 = 1 << 16;

#[inline(always)]
pub(super) fn check(header: &Header, rest: &mut Reader<'_>) -> Checked {
    let (strings, types) = (header.string_ids.size, header.type_ids.size);
    let _first_line = rest.number()?;
    let parameters = rest.count()?;
    ensure!(parameters <= REGISTERS, "Invalid parameters_size: {parameters:x}");
    // Release builds name no parameters.
    if parameters <= u64::from_le_bytes(rest.peek()).trailing_zeros() / 8 {
        rest.at += parameters as usize;
    } else {
        (0..parameters)
            .try_for_each(|_| check_optional_index(rest, strings, "debug_info_item parameter_name"))?;
    }
    skip_positions(rest);
    loop {
        match rest.u8() {
            END_SEQUENCE => return Ok(()),
            ADVANCE_PC | ADVANCE_LINE => drop(rest.number()?),
            opcode @ START_LOCAL => {
                check_register(rest, opcode)?;
                check_optional_index(rest, strings, "DBG_START_LOCAL name_idx")?;
                check_optional_index(rest, types, "DBG_START_LOCAL type_idx")?;
            }
            opcode @ START_LOCAL_EXTENDED => {
                check_register(rest, opcode)?;
                check_optional_index(rest, strings, "DBG_START_LOCAL_EXTENDED name_idx")?;
                check_optional_index(rest, types, "DBG_START_LOCAL_EXTENDED type_idx")?;
                check_optional_index(rest, strings, "DBG_START_LOCAL_EXTENDED sig_idx")?;
            }
            opcode @ (END_LOCAL | RESTART_LOCAL) => check_register(rest, opcode)?,
            SET_FILE => check_optional_index(rest, strings, "DBG_SET_FILE name_idx")?,
            _ => skip_special_opcodes(rest),
        }
    }
}

/// Passes over a block's worth of the opcodes that only move the position: all that a release build has.
#[inline(always)]
fn skip_positions(rest: &mut Reader<'_>) {
    let block = Block::at(rest.bytes, rest.at);
    let (advances, continued) = (block.within(ADVANCE_PC, ADVANCE_LINE), block.high());
    // The carry of an addition runs from the byte after each advance to its operand's last byte.
    let operands = (advances << 1).wrapping_add(continued) ^ continued;
    // That holds until an operand's byte is taken for an advance, or an operand gets too long.
    let long = operands & continued & continued >> 1 & continued >> 2 & continued >> 3;
    let opcodes = !operands & through_first(advances & operands | long);
    let others = opcodes & block.within(END_SEQUENCE, SET_FILE) & !advances;
    rest.at += if others != 0 { others.trailing_zeros() } else { opcodes.ilog2() } as usize;
}

/// Passes over up to eight of the opcodes above [`SET_FILE`], which have no operands and are most of an item.
#[inline(always)]
fn skip_special_opcodes(rest: &mut Reader<'_>) {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    let word = u64::from_le_bytes(rest.peek());
    let lower = word.wrapping_sub(EACH_BYTE * (SET_FILE as u64 + 1)) & !word & (EACH_BYTE << 7);
    rest.at += lower.trailing_zeros() as usize / 8;
}

#[inline(always)]
fn check_register(rest: &mut Reader<'_>, opcode: u8) -> Checked {
    ensure!(rest.count()? < REGISTERS, "Bad reg_num for opcode {opcode:x}");
    Ok(())
}

/// The index is stored plus one, so that zero can stand for none.
#[inline(always)]
fn check_optional_index(rest: &mut Reader<'_>, limit: u32, label: &'static str) -> Checked {
    let stored = rest.number()?;
    if stored > limit { check_index(stored - 1, limit, label) } else { Ok(()) }
}
