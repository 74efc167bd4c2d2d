//! `code_item`: a method's instructions and its exception tables.

use super::cursor::{array_at, u16_at, u32_at};
use super::{Cursor, DexFile, TypeIdx};

/// A method's body.
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeItem<'a> {
    pub registers_size: u16,
    pub ins_size: u16,
    pub outs_size: u16,
    pub debug_info_offset: u32,
    /// The 16-bit code units, little-endian. A dex pc indexes them.
    pub units: &'a [[u8; 2]],
    tries: &'a [[u8; 8]],
    /// `encoded_catch_handler_list`.
    handlers: &'a [u8],
}

/// A range of instructions that share handlers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryItem {
    pub start: u32,
    /// The first pc past the range.
    pub end: u32,
    handler_offset: u16,
}

/// One `catch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// `None` catches everything, as `finally` does.
    pub catch_type: Option<TypeIdx>,
    pub pc: u32,
}

impl<'a> CodeItem<'a> {
    /// The item at `offset`; none for offset 0.
    #[inline]
    pub fn at(dex: &'a DexFile, offset: u32) -> Option<Self> {
        if offset == 0 {
            return None;
        }
        let header: [u8; 16] = array_at(dex.bytes(), offset as usize);
        let body = Cursor::at(dex.bytes(), offset as usize + 16).0;
        let units = body.as_chunks().0.get(..u32_at(&header, 12) as usize)?;
        let after = Cursor::at(body, (units.len() * 2).next_multiple_of(4)).0;
        let tries = after.as_chunks().0.get(..u16_at(&header, 6).into())?;
        Some(Self {
            registers_size: u16_at(&header, 0),
            ins_size: u16_at(&header, 2),
            outs_size: u16_at(&header, 4),
            debug_info_offset: u32_at(&header, 8),
            units,
            tries,
            handlers: if tries.is_empty() { &[] } else { &after[tries.len() * 8..] },
        })
    }

    /// The try ranges, in order and without overlap.
    pub fn tries(&self) -> impl ExactSizeIterator<Item = TryItem> + Clone + use<'a> {
        self.tries.iter().map(TryItem::read)
    }

    /// The range that covers `pc`.
    pub fn try_at(&self, pc: u32) -> Option<TryItem> {
        let after = self.tries.partition_point(|item| u32_at(item, 0) <= pc);
        self.tries[..after].last().map(TryItem::read).filter(|item| pc < item.end)
    }

    /// A range's handlers, in the order in which they are tried.
    pub fn handlers(&self, item: TryItem) -> impl Iterator<Item = Handler> + Clone + use<'a> {
        HandlerList::new(Cursor::at(self.handlers, item.handler_offset.into()))
    }

    /// The handlers of every list, whether or not a range uses it.
    pub fn all_handlers(&self) -> impl Iterator<Item = Handler> + use<'a> {
        let mut list = HandlerList { rest: Cursor(self.handlers), typed: 0, catch_all: false };
        let mut lists_left = list.rest.uleb128();
        std::iter::from_fn(move || {
            list.next().or_else(|| {
                lists_left = lists_left.checked_sub(1)?;
                list = HandlerList::new(list.rest);
                list.next()
            })
        })
    }
}

impl TryItem {
    fn read(item: &[u8; 8]) -> Self {
        let start = u32_at(item, 0);
        Self { start, end: start.saturating_add(u16_at(item, 4).into()), handler_offset: u16_at(item, 6) }
    }
}

/// `encoded_catch_handler`.
#[derive(Clone)]
struct HandlerList<'a> {
    rest: Cursor<'a>,
    typed: u32,
    catch_all: bool,
}

impl<'a> HandlerList<'a> {
    fn new(mut rest: Cursor<'a>) -> Self {
        let size = rest.sleb128();
        Self { rest, typed: size.unsigned_abs(), catch_all: size <= 0 }
    }
}

impl Iterator for HandlerList<'_> {
    type Item = Handler;

    fn next(&mut self) -> Option<Handler> {
        if self.rest.is_empty() {
            return None;
        }
        let catch_type = match self.typed.checked_sub(1) {
            Some(left) => {
                self.typed = left;
                Some(TypeIdx(self.rest.uleb128()))
            }
            None if std::mem::take(&mut self.catch_all) => None,
            None => return None,
        };
        Some(Handler { catch_type, pc: self.rest.uleb128() })
    }
}
