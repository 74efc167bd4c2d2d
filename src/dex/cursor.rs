//! Little-endian and LEB128 reads that give zero past the end.

/// The `N` bytes at `offset`, or zeros if they are not all there.
#[inline]
pub(super) fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

#[inline]
pub(super) fn u16_at(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes(array_at(bytes, offset))
}

#[inline]
pub(super) fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(array_at(bytes, offset))
}

/// The unread rest of a variable-length item.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn at(bytes: &'a [u8], offset: usize) -> Self {
        Self(bytes.get(offset..).unwrap_or_default())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn u8(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// Like ART, it stops after five bytes whatever the last one says.
    #[inline]
    pub fn uleb128(&mut self) -> u32 {
        self.leb128().0
    }

    pub fn sleb128(&mut self) -> i32 {
        let (value, bits) = self.leb128();
        let unused = u32::BITS.saturating_sub(bits);
        (value << unused) as i32 >> unused
    }

    #[inline]
    fn leb128(&mut self) -> (u32, u32) {
        let (mut value, mut bits) = (0, 0);
        loop {
            let byte = self.u8();
            value |= u32::from(byte & 0x7f) << bits;
            bits += 7;
            if byte < 0x80 || bits > u32::BITS {
                return (value, bits);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leb128() {
        assert_eq!(Cursor(&[0x80, 0x7f]).uleb128(), 16256);
        assert_eq!(Cursor(&[0x80, 0x7f]).sleb128(), -128);
        assert_eq!(Cursor(&[0xff; 6]).uleb128(), u32::MAX);
        assert_eq!(Cursor(&[0x81]).uleb128(), 1);
    }
}
