//! Modified UTF-8, the encoding of every name in a dex or class file.
//!
//! It differs from UTF-8 in two places: NUL takes two bytes, and a supplementary character is two
//! three-byte surrogates.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

/// Borrowed modified UTF-8, without a terminator.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mutf8<'a>(pub &'a [u8]);

impl<'a> Mutf8<'a> {
    /// The UTF-16 code units. Like ART's decoder it trusts lead bytes; a cut-off tail reads as zeros.
    pub fn utf16(self) -> impl Iterator<Item = u16> + 'a {
        let mut bytes = self.0.iter().map(|&byte| u16::from(byte));
        std::iter::from_fn(move || {
            let lead = bytes.next()?;
            let mut tail = || bytes.next().unwrap_or(0) & 0x3f;
            Some(match lead {
                0x00..=0x7f => lead,
                _ if lead & 0x20 == 0 => (lead & 0x1f) << 6 | tail(),
                _ => (lead & 0x0f) << 12 | tail() << 6 | tail(),
            })
        })
    }

    /// The text, with U+FFFD for an unpaired surrogate.
    pub fn to_str(self) -> Cow<'a, str> {
        match str::from_utf8(self.0) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => Cow::Owned(String::from_utf16_lossy(&self.utf16().collect::<Vec<_>>())),
        }
    }

    /// The order of a dex file's string table: by UTF-16 code unit.
    pub fn dex_cmp(self, other: Mutf8<'_>) -> Ordering {
        // Bytes sort like code units, except that NUL is written C0 80 and must come first.
        let rank = |byte: u8| if byte == 0xc0 { 0 } else { byte };
        match self.0.iter().zip(other.0).find(|(a, b)| a != b) {
            Some((&a, &b)) => rank(a).cmp(&rank(b)),
            None => self.0.len().cmp(&other.0.len()),
        }
    }
}

impl PartialEq<&str> for Mutf8<'_> {
    fn eq(&self, ascii: &&str) -> bool {
        self.0 == ascii.as_bytes()
    }
}

impl fmt::Display for Mutf8<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_str())
    }
}

impl fmt::Debug for Mutf8<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_str().fmt(f)
    }
}

/// Encodes `text` as a dex file would hold it.
pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if text.bytes().all(|byte| (1..0xf0).contains(&byte)) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len() + 4);
    for unit in text.encode_utf16() {
        let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
        match unit {
            0x01..=0x7f => bytes.push(unit as u8),
            0x00 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    Cow::Owned(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn nul_and_supplementary_characters_differ_from_utf8() {
        assert_eq!(&*encode("a\0"), b"a\xc0\x80");
        assert_eq!(&*encode("\u{10400}"), b"\xed\xa0\x81\xed\xb0\x80");
    }

    proptest! {
        #[test]
        fn round_trips_and_sorts_as_utf16(a in "[\\x00-\\x02aé\\u{ff21}\\u{10400}]{0,4}", b in "[\\x00aé\\u{ff21}\\u{10400}]{0,4}") {
            let (left, right) = (encode(&a), encode(&b));
            prop_assert_eq!(Mutf8(&left).to_str(), a.as_str());
            prop_assert_eq!(Mutf8(&left).dex_cmp(Mutf8(&right)), a.encode_utf16().cmp(b.encode_utf16()));
        }
    }
}
