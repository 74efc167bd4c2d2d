//! Reads that, unlike [`Cursor`](crate::dex::Cursor)'s, fail at the end of the file as ART's do.

use super::fault::{Checked, ensure, fault};
use crate::dex::Cursor;

/// Reads the `N` bytes at `offset`, with zeros for those past the end.
#[inline(always)]
pub(super) fn with_window<const N: usize, T>(bytes: &[u8], offset: usize, read: impl Fn([u8; N]) -> T) -> T {
    #[cold]
    #[inline(never)]
    fn padded<const N: usize, T>(rest: &[u8], read: impl Fn([u8; N]) -> T) -> T {
        read(std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)))
    }
    match bytes.get(offset..offset.wrapping_add(N)).and_then(<[u8]>::first_chunk) {
        Some(&whole) => read(whole),
        None => padded(Cursor::at(bytes, offset).0, read),
    }
}

#[inline(always)]
pub(super) fn window<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    with_window(bytes, offset, |window| window)
}

/// A position in a file.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    /// May pass the end, where ART moves on without looking.
    pub at: usize,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn peek<const N: usize>(&self) -> [u8; N] {
        window(self.bytes, self.at)
    }

    /// Zero past the end; the item is then found to end out of bounds.
    #[inline(always)]
    pub fn u8(&mut self) -> u8 {
        self.at += 1;
        self.bytes.get(self.at - 1).copied().unwrap_or(0)
    }

    /// `count` items of `N` bytes.
    #[inline(always)]
    pub fn items<const N: usize>(&mut self, count: u32, label: &'static str) -> Checked<&'a [[u8; N]]> {
        let (at, size) = (self.at, self.bytes.len());
        ensure!(at <= size, "Offset beyond end of file for {label}: {at:x} to {size:x}");
        let Some(items) = self.bytes[at..].as_chunks().0.get(..count as usize) else {
            return Err(fault!("List too large for {label}: {at:x}+{count}*{N} > {size:x}"));
        };
        self.at += items.len() * N;
        Ok(items)
    }

    #[inline(always)]
    pub fn item<const N: usize>(&mut self, label: &'static str) -> Checked<&'a [u8; N]> {
        Ok(&self.items(1, label)?[0])
    }

    /// A 32-bit count, then that many items.
    #[inline(always)]
    pub fn list<const N: usize>(&mut self, label: &'static str) -> Checked<&'a [[u8; N]]> {
        let count = u32::from_le_bytes(*self.item(label)?);
        self.items(count, label)
    }

    /// Like ART, it stops after five bytes whatever the last one says.
    #[inline(always)]
    pub fn uleb128(&mut self) -> Option<u32> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = *self.bytes.get(self.at)?;
            self.at += 1;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Some(value)
    }

    /// Faster for a number whose length cannot be predicted.
    #[inline(always)]
    pub fn branchless_uleb128(&mut self) -> Option<u32> {
        let word = u64::from_le_bytes(self.peek());
        // The fifth byte is the last whatever it says.
        let last_bytes = !word & 0x8080_8080 | 0x80 << 32;
        let bits = word & (last_bytes ^ (last_bytes - 1));
        self.at += last_bytes.trailing_zeros() as usize / 8 + 1;
        let value = (0..5).fold(0, |value, byte| value | bits >> byte & 0x7f << (7 * byte));
        (self.at <= self.bytes.len()).then_some(value as u32)
    }

    /// A count or a register: usually small.
    #[inline(always)]
    pub fn count(&mut self) -> Checked<u32> {
        within_bounds(self.uleb128())
    }

    /// An index, an address or a line: of any size.
    #[inline(always)]
    pub fn number(&mut self) -> Checked<u32> {
        within_bounds(self.branchless_uleb128())
    }

    #[inline(always)]
    pub fn signed(&mut self) -> Checked<i32> {
        let value = Cursor::at(self.bytes, self.at).sleb128();
        self.count().map(|_| value)
    }
}

#[inline(always)]
fn within_bounds(value: Option<u32>) -> Checked<u32> {
    value.ok_or_else(|| fault!("Read out of bounds"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn decodes_as_the_cursor_does(bytes: [u8; 6]) {
            let (mut reader, mut cursor) = (Reader { bytes: &bytes, at: 0 }, Cursor(&bytes));
            let expected = Some(cursor.uleb128());
            prop_assert_eq!({ reader }.uleb128(), expected);
            prop_assert_eq!(reader.branchless_uleb128(), expected);
            prop_assert_eq!(reader.at, bytes.len() - cursor.0.len());
        }
    }

    #[test]
    fn a_cut_off_number_is_out_of_bounds() {
        assert_eq!(Reader { bytes: &[0x81], at: 0 }.uleb128(), None);
    }
}
