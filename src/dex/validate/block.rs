//! Questions about 32 bytes at once, in portable SIMD.

use wide::{i8x32, u8x32};

use super::reader::with_window;
use crate::java::Mutf8;

/// 32 bytes of a file. Each question gives a bit for each byte, the first lowest.
#[derive(Clone, Copy)]
pub(super) struct Block(i8x32);

#[inline(always)]
fn splat(byte: u8) -> i8x32 {
    i8x32::splat(byte.cast_signed())
}

impl Block {
    pub const SIZE: usize = 32;

    /// Past the end of `bytes` there are zeros.
    #[inline(always)]
    pub fn at(bytes: &[u8], offset: usize) -> Self {
        with_window(bytes, offset, |window| Self(u8x32::from_array(window).cast_signed()))
    }

    #[inline(always)]
    pub fn equals(self, byte: u8) -> u32 {
        self.0.simd_eq(splat(byte)).to_bitmask()
    }

    /// The bytes whose top bit is set.
    #[inline(always)]
    pub fn high(self) -> u32 {
        self.0.to_bitmask()
    }

    /// The bytes from `first` to `last`, which must be fewer than 255.
    #[inline(always)]
    pub fn within(self, first: u8, last: u8) -> u32 {
        lanes_within(self.0, first, last).to_bitmask()
    }

    /// The bytes that `other` has too, except for NUL.
    #[inline(always)]
    pub fn shared_with(self, other: Self) -> u32 {
        (self.0.simd_eq(other.0) & !self.0.simd_eq(splat(0))).to_bitmask()
    }

    /// ASCII letters, digits, `$`, `-` and `_`.
    #[inline(always)]
    pub fn plain(self) -> u32 {
        let signs = self.0.simd_eq(splat(b'$')) | self.0.simd_eq(splat(b'-')) | self.0.simd_eq(splat(b'_'));
        (lanes_within(self.0 | splat(0x20), b'a', b'z') | lanes_within(self.0, b'0', b'9') | signs)
            .to_bitmask()
    }
}

/// Moves the range to the bottom of the signed bytes, where one comparison tests it.
#[inline(always)]
fn lanes_within(bytes: i8x32, first: u8, last: u8) -> i8x32 {
    (bytes + splat(0x80u8.wrapping_sub(first))).simd_lt(splat(0x81u8.wrapping_add(last - first)))
}

/// The bits up to and including the lowest of `mask`; all of them if it has none.
#[inline(always)]
pub(super) fn through_first(mask: u32) -> u32 {
    mask ^ mask.wrapping_sub(1)
}

/// The offset of the first byte from `start` on that `accepted` leaves out, as it must NUL.
#[inline(always)]
pub(super) fn skip(start: usize, mut accepted: impl FnMut(usize) -> u32) -> usize {
    let mut at = start;
    loop {
        match accepted(at) {
            u32::MAX => at += Block::SIZE,
            run => return at + run.trailing_ones() as usize,
        }
    }
}

/// The text from `start` to the next NUL.
pub(super) fn text_at(bytes: &[u8], start: usize) -> Mutf8<'_> {
    Mutf8(&bytes[start..skip(start, |at| !Block::at(bytes, at).equals(0))])
}
