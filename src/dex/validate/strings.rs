//! `string_data_item` and `string_id_item`.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::File;
use super::block::{Block, skip, text_at, through_first};
use super::fault::{Checked, ensure, fault};
use super::layout::{Layout, Walk};
use super::map::ItemType;
use super::names::{self, Name};
use super::reader::{Reader, window};
use crate::dex::StringIdx;

/// How many strings are taken to be ASCII before their bytes are looked at.
const BATCH: u32 = 32;
/// How many tasks share a large file's strings.
const TASKS: usize = 8;

/// Walks the string data, and says where it ends.
pub(super) fn check_data(walk: &mut Walk<'_>) -> Checked<usize> {
    let mut rest = walk.begin();
    let (mut index, count) = (0, walk.section.count);
    let mut starts = [0; BATCH as usize];
    while index < count {
        let batch = &mut starts[..BATCH.min(count - index) as usize];
        let one_by_one = match skip_ascii(&mut rest, batch) {
            Some(skipped) => {
                batch[..skipped].iter().for_each(|&start| walk.starts.insert(start));
                index += skipped as u32;
                (batch.len() - skipped).min(1)
            }
            None => batch.len(),
        };
        for _ in 0..one_by_one {
            walk.item(index, &mut rest, check_string)?;
            index += 1;
        }
    }
    Ok(rest.at)
}

/// Skips strings that end where ASCII would, notes their starts and says how many there were; or gives
/// `None`, and stays put, if they turn out not to be ASCII.
///
/// Hopping from length to length and then counting over the whole stretch has no branch that depends on
/// a string's length.
#[inline(always)]
fn skip_ascii(rest: &mut Reader<'_>, starts: &mut [usize]) -> Option<usize> {
    // Besides terminators, only a length may have a byte that is zero or has its top bit set.
    let is_special = |byte: u8| byte.cast_signed() <= 0;
    let (mut next, mut skipped, mut specials) = (*rest, 0, 0);
    for start in starts {
        let mut text = next;
        let Some(units) = text.uleb128() else { break };
        let end = text.at.saturating_add(units as usize);
        if units == 0 || text.bytes.get(end) != Some(&0) || text.bytes[text.at - 1].cast_signed() <= 0 {
            break;
        }
        specials += text.at - next.at;
        (*start, next.at) = (next.at, end + 1);
        skipped += 1;
    }
    // Sums of at most 255 bytes let the count run in byte lanes.
    let count = |bytes: &[u8]| usize::from(bytes.iter().map(|&byte| u8::from(is_special(byte))).sum::<u8>());
    let found: usize = rest.bytes[rest.at..next.at].chunks(224).map(count).sum();
    (found == specials).then(|| {
        *rest = next;
        skipped
    })
}

/// The offset of the terminator and the number of UTF-16 units, if the text at `start` is well formed.
fn measure(bytes: &[u8], start: usize) -> Option<(usize, u32)> {
    let (mut at, mut units, mut owed) = (start, 0, 0u64);
    loop {
        let (block, next) = (Block::at(bytes, at), Block::at(bytes, at + 1));
        let (ends, tails) = (block.equals(0), block.within(0x80, 0xbf));
        let pairs = block.within(0xc2, 0xdf) | block.equals(0xc0) & next.equals(0x80);
        let triples = block.within(0xe1, 0xef) | block.equals(0xe0) & next.within(0xa0, 0xbf);
        owed = owed >> Block::SIZE | u64::from(pairs | triples) << 1 | u64::from(triples) << 2;
        let malformed = (owed as u32 ^ tails) | (block.high() ^ (tails | pairs | triples));
        if malformed & through_first(ends) != 0 {
            return None;
        }
        units += (through_first(ends) & !(tails | ends)).count_ones();
        if ends != 0 {
            return Some((at + ends.trailing_zeros() as usize, units));
        }
        at += Block::SIZE;
    }
}

/// Goes through the characters only if [`measure`] objects, to say what is wrong.
fn check_string(rest: &mut Reader<'_>) -> Checked {
    let size = rest.count()?;
    if let Some((end, units)) = measure(rest.bytes, rest.at)
        && units == size
        && end < rest.bytes.len()
    {
        rest.at = end + 1;
        return Ok(());
    }
    for _ in 0..size {
        ensure!(rest.at < rest.bytes.len(), "String data would go beyond end-of-file");
        let lead = u32::from(rest.u8());
        let (value, least) = match lead {
            0x01..=0x7f => continue,
            0x00 => return Err(fault!("String data shorter than indicated utf16_size {size:x}")),
            0xc0..=0xdf => match (lead & 0x1f) << 6 | continuation(rest)? {
                0 => continue,
                value => (value, 0x80),
            },
            0xe0..=0xef => ((lead & 0x0f) << 12 | continuation(rest)? << 6 | continuation(rest)?, 0x800),
            _ => return Err(fault!("Illegal start byte {lead:x} in string data")),
        };
        ensure!(value >= least, "Illegal representation for value {value:x} in string data");
    }
    ensure!(rest.u8() == 0, "String longer than indicated size {size:x}");
    Ok(())
}

#[inline(always)]
fn continuation(rest: &mut Reader<'_>) -> Checked<u32> {
    let byte = rest.u8();
    ensure!(byte & 0xc0 == 0x80, "Illegal continuation byte {byte:x} in string data");
    Ok(u32::from(byte & 0x3f))
}

/// Where a string's text starts.
#[inline(always)]
pub(super) fn text_start(file: &File<'_>, index: StringIdx) -> usize {
    skip_length(file, file.dex.item(file.header.string_ids, index.0).unwrap_or_default())
}

#[inline(always)]
fn skip_length(file: &File<'_>, id: [u8; 4]) -> usize {
    let mut item = file.reader(u32::from_le_bytes(id) as usize);
    item.uleb128();
    item.at
}

/// Checks the ids' offsets and order, and judges each string as a member's name.
pub(super) fn check_ids(file: &File<'_>, layout: &Layout) -> Checked<Names> {
    let ids = file.dex.items::<4>(file.header.string_ids);
    let data = layout.items(ItemType::StringData);
    ids.iter().try_for_each(|&id| data.check(u32::from_le_bytes(id)))?;

    let mut names = vec![0; ids.len()];
    let share = ids.len().div_ceil(TASKS).max(1);
    let tasks = (0..).step_by(share).zip(names.chunks_mut(share)).collect();
    let results = file.each(tasks, |(first, names): (usize, &mut [u8])| {
        let mut previous = first.checked_sub(1).map(|index| skip_length(file, ids[index]));
        for (&id, name) in ids[first..].iter().zip(names) {
            let start = skip_length(file, id);
            if let Some(previous) = previous.replace(start) {
                check_order(file.bytes, previous, start)?;
            }
            *name = names::short_member_at(file.bytes, start).bits();
        }
        Ok(())
    });
    results.into_iter().collect::<Checked>().map(|()| Names(names.into_iter().map(AtomicU8::new).collect()))
}

/// What each string is good for as a member's name. Any but short plain ones are judged on first use,
/// since most of those are literals.
pub(super) struct Names(Vec<AtomicU8>);

impl Names {
    #[inline(always)]
    pub fn get(&self, file: &File<'_>, index: StringIdx) -> Name {
        match self.0[index.0 as usize].load(Relaxed) {
            0 => self.judge(file, index),
            bits => Name::from_bits_retain(bits),
        }
    }

    #[cold]
    fn judge(&self, file: &File<'_>, index: StringIdx) -> Name {
        let name = names::member_at(file.bytes, text_start(file, index)) | Name::JUDGED;
        self.0[index.0 as usize].store(name.bits(), Relaxed);
        name
    }
}

#[inline(always)]
fn check_order(bytes: &[u8], first: usize, second: usize) -> Checked {
    let shared = skip(0, |at| Block::at(bytes, first + at).shared_with(Block::at(bytes, second + at)));
    // Bytes sort like code units, except that NUL is written C0 80 and comes right after the terminator.
    let rank = |start: usize| match window(bytes, start + shared) {
        [0xc0] => 1,
        [byte] => u16::from(byte) * 2,
    };
    ensure!(
        rank(first) < rank(second),
        "Out-of-order string_ids: '{}' then '{}'",
        text_at(bytes, first),
        text_at(bytes, second)
    );
    Ok(())
}
