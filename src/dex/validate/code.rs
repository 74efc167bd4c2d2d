//! `code_item`. The instructions are not examined: that is the bytecode verifier's work.

use super::fault::{Checked, check_index, ensure};
use super::reader::Reader;
use crate::dex::Header;
use crate::dex::cursor::{u16_at, u32_at};

/// A call names up to this many registers one by one, and may name one twice.
const LISTED_ARGUMENTS: u16 = 5;
const MAX_HANDLERS: u32 = 1 << 16;

/// `handlers` is scratch space.
#[inline(always)]
pub(super) fn check(header: &Header, rest: &mut Reader<'_>, handlers: &mut Vec<usize>) -> Checked {
    let item = rest.item::<16>("code")?;
    let (registers, ins, outs, tries) = (u16_at(item, 0), u16_at(item, 2), u16_at(item, 4), u16_at(item, 6));
    ensure!(ins <= registers, "ins_size ({ins}d) > registers_size ({registers}d)");
    ensure!(outs <= registers.max(LISTED_ARGUMENTS), "outs_size ({outs}d) > registers_size ({registers}d)");
    let units = u32_at(item, 12);
    rest.items::<2>(units, "insns size")?;
    if tries != 0 {
        rest.at = check_tries(header, *rest, tries, units, handlers)?;
    }
    Ok(())
}

/// Says where the item ends.
#[inline(never)]
fn check_tries(
    header: &Header,
    mut rest: Reader<'_>,
    count: u16,
    units: u32,
    handlers: &mut Vec<usize>,
) -> Checked<usize> {
    let padded = units % 2;
    let padding = u32::from(u16::from_le_bytes(rest.peek())) * padded;
    ensure!(padding == 0, "Non-zero padding: {padding:x}");
    rest.at += 2 * padded as usize;
    let tries = rest.items::<8>(count.into(), "try_items size")?;

    let (base, lists) = (rest.at, rest.count()?);
    ensure!((1..MAX_HANDLERS).contains(&lists), "Invalid handlers_size: {lists}d");
    handlers.clear();
    for _ in 0..lists {
        handlers.push(rest.at - base);
        check_handler(header, &mut rest, units)?;
    }

    let mut last_end = 0;
    for item in tries {
        let (start, length, handler) = (u32_at(item, 0), u16_at(item, 4), u16_at(item, 6));
        ensure!(start >= last_end, "Out-of_order try_item with start_addr: {start:x}");
        ensure!(start < units, "Invalid try_item start_addr: {start:x}");
        ensure!(handlers.binary_search(&handler.into()).is_ok(), "Bogus handler offset: {handler:x}");
        last_end = start + u32::from(length);
        ensure!(last_end <= units, "Invalid try_item insn_count: {length:x}");
    }
    Ok(rest.at)
}

#[inline(always)]
fn check_handler(header: &Header, rest: &mut Reader<'_>, units: u32) -> Checked {
    let size = rest.signed()?;
    ensure!(size.unsigned_abs() <= MAX_HANDLERS, "Invalid exception handler size: {size}");
    for _ in 0..size.unsigned_abs() {
        check_index(rest.number()?, header.type_ids.size, "handler type_idx")?;
        let address = rest.number()?;
        ensure!(address < units, "Invalid handler addr: {address:x}");
    }
    if size <= 0 {
        let address = rest.number()?;
        ensure!(address < units, "Invalid handler catch_all_addr: {address:x}");
    }
    Ok(())
}
