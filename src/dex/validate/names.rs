//! The syntax of member names and type descriptors: ART's IsValidMemberName and IsValidDescriptor.
//!
//! Nearly every name is plain ASCII, and is accepted 32 bytes at a time. The rules themselves are in
//! the character-by-character functions, which get the rest.

use super::block::{Block, skip, text_at, through_first};
use super::reader::window;
use crate::java::{Descriptor, Mutf8};
use crate::platform::Api;
use crate::platform::dex_format::SPACES_IN_NAMES;

const MAX_DIMENSIONS: usize = 255;

bitflags::bitflags! {
    /// What a string is good for as a name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Name: u8 {
        /// Valid on every release.
        const VALID = 1;
        /// Valid where names may hold spaces.
        const SPACED = 2;
        /// In angle brackets.
        const SPECIAL = 4;
        const INIT = 8;
        const CLINIT = 16;
        /// Tells an invalid name from one that is yet to be judged.
        const JUDGED = 32;
    }
}

impl Name {
    /// Whether the name is valid; `spaces_allowed` is asked only if that decides.
    #[inline(always)]
    pub fn is_valid(self, spaces_allowed: impl FnOnce() -> bool) -> bool {
        self.contains(Self::VALID) || self.contains(Self::SPACED) && spaces_allowed()
    }
}

/// Whether `descriptor`, in modified UTF-8, is well formed on `api`.
pub fn is_valid_descriptor(descriptor: &[u8], api: Api) -> bool {
    classify_descriptor(Descriptor(descriptor)).is_valid(|| api.has(SPACES_IN_NAMES))
}

fn classify_descriptor(descriptor: Descriptor<'_>) -> Name {
    match (descriptor.dimensions(), descriptor.element().0) {
        (0, b"V") | (..=MAX_DIMENSIONS, [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D']) => {
            Name::VALID
        }
        (..=MAX_DIMENSIONS, [b'L', path @ .., b';']) => {
            let segments = path.split(|&byte| byte == b'/');
            let classes =
                segments.map(|segment| if segment.is_empty() { Name::empty() } else { classify(segment) });
            classes.reduce(|a, b| if a == Name::VALID || b.is_empty() { b } else { a }).unwrap_or_default()
        }
        _ => Name::empty(),
    }
}

fn classify_member(name: &[u8]) -> Name {
    match name {
        b"<init>" => Name::VALID | Name::SPECIAL | Name::INIT,
        b"<clinit>" => Name::VALID | Name::SPECIAL | Name::CLINIT,
        [b'<', inner @ .., b'>'] => classify(inner) | Name::SPECIAL,
        [] => Name::empty(),
        _ => classify(name),
    }
}

/// Judges a run of characters with no separator in it.
fn classify(text: &[u8]) -> Name {
    let mut class = Name::VALID;
    for character in char::decode_utf16(Mutf8(text).utf16()) {
        match character.map(u32::from) {
            Ok(0x20 | 0xa0 | 0x2000..=0x200a | 0x202f) => class = Name::SPACED,
            Ok(0x24 | 0x2d | 0x30..=0x39 | 0x41..=0x5a | 0x5f | 0x61..=0x7a) => {}
            Ok(..=0x9f | 0x200b..=0x200f | 0x2028..=0x202e | 0xfff0..=0xffff) | Err(_) => {
                return Name::empty();
            }
            Ok(_) => {}
        }
    }
    class
}

/// Accepts the text at `start` if it is a plain member name within one block; else says nothing.
#[inline(always)]
pub(super) fn short_member_at(bytes: &[u8], start: usize) -> Name {
    let block = Block::at(bytes, start);
    Name::from_bits_retain(u8::from(through_first(!block.plain()) & block.equals(0) > 1) * Name::VALID.bits())
}

/// Judges the text at `start` as the name of a field or method.
pub(super) fn member_at(bytes: &[u8], start: usize) -> Name {
    let end = skip(start, |at| Block::at(bytes, at).plain());
    if end > start && window(bytes, end) == [0] {
        Name::VALID
    } else {
        classify_member(text_at(bytes, start).0)
    }
}

/// Judges the text at `start` as a descriptor.
#[inline(always)]
pub(super) fn descriptor_at(bytes: &[u8], start: usize) -> Name {
    let dimensions = Block::at(bytes, start).equals(b'[').trailing_ones() as usize;
    let (element, mut follows_plain) = (start + dimensions, 0);
    let end = skip(element + 1, |at| {
        let block = Block::at(bytes, at);
        let plain = block.plain();
        let separators = block.equals(b'/') & (plain << 1 | follows_plain);
        follows_plain = plain >> (Block::SIZE - 1);
        plain | separators
    });
    match (window(bytes, element), window(bytes, end - 1)) {
        ([b'L'], [last, b';', 0]) if last != b'/' && end > element + 1 => Name::VALID,
        _ => classify_descriptor(Descriptor(text_at(bytes, start).0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::mutf8;
    use proptest::prelude::*;

    #[test]
    fn the_worst_segment_decides() {
        let class = |text: &str| classify_descriptor(Descriptor(&mutf8::encode(text)));
        assert_eq!(["La/\u{10400};", "[La b/C;"].map(class), [Name::VALID, Name::SPACED]);
        assert_eq!(["La b/C.;", "La./C d;"].map(class), [Name::empty(); 2]);
    }

    proptest! {
        #[test]
        fn blocks_agree_with_characters(text in "\\[?[L<]?[aZ9$_-]{0,34}[ -~é]{0,2}([a-z]{0,20}/){0,3}a?[;>]?") {
            let bytes = [text.as_bytes(), b"\0a;"].concat();
            let member = classify_member(text.as_bytes());
            prop_assert_eq!(member_at(&bytes, 0), member);
            prop_assert!([Name::empty(), member].contains(&short_member_at(&bytes, 0)));
            prop_assert_eq!(descriptor_at(&bytes, 0), classify_descriptor(Descriptor(text.as_bytes())));
        }
    }
}
