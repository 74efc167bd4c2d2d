//! `JNINativeMethod` arrays, found by their shape in a library's relocated data.
//!
//! An entry is three pointers in a row: to a name, to a method descriptor and to code. An array
//! that the library builds on its stack leaves no such trace, and no array names its class.

use bytes::Bytes;
use foldhash::HashMap;
use object::elf;

use super::symbols::Symbols;
use super::{Budget, Image, PastLimit, c_string, part};
use crate::limits::native as limits;

/// One entry of an array for `RegisterNatives`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JniNativeMethod {
    pub name: Bytes,
    /// A method descriptor.
    pub signature: Bytes,
}

/// Where a relocated word points.
#[derive(Clone, Copy)]
enum Target {
    Address(u64),
    OtherLibrary,
}

/// Every entry, by address.
pub(super) fn find(image: &Image, symbols: &Symbols) -> Result<Vec<JniNativeMethod>, PastLimit> {
    let word = image.word_size() as u64;
    // Few pointers lead to a parenthesis, so those are found first, and then their neighbours.
    let mut budget = Budget::for_file(&image.bytes);
    let mut signatures: HashMap<u64, &[u8]> = HashMap::default();
    for (place, target) in pointers(image, symbols) {
        let Some(text) = parenthesized(image, target) else { continue };
        budget.spend(text.len())?;
        signatures.extend(is_method_descriptor(text).then_some((place, text)));
    }
    let beside = |place: u64| {
        [place.wrapping_add(word), place.wrapping_sub(word)]
            .iter()
            .any(|place| signatures.contains_key(place))
    };
    let neighbours: HashMap<u64, Target> =
        pointers(image, symbols).filter(|pointer| beside(pointer.0)).collect();

    let mut signatures: Vec<_> = signatures.into_iter().collect();
    signatures.sort_unstable_by_key(|entry| entry.0);
    let named = signatures.into_iter().filter_map(|(place, signature)| {
        let [name, code] = [place.wrapping_sub(word), place.wrapping_add(word)].map(|at| neighbours.get(&at));
        is_code(image, *code?).then_some((c_string(bytes(image, *name?)), signature))
    });
    let mut entries = Vec::new();
    for (name, signature) in named {
        budget.spend(name.len())?;
        if is_method_name(name) {
            let [name, signature] = [name, signature].map(|text| image.bytes.slice_ref(text));
            entries.push(JniNativeMethod { name, signature });
        }
    }
    Ok(entries)
}

/// Each word of the file that relocation turns into a pointer, with its place.
fn pointers<'a>(image: &'a Image, symbols: &'a Symbols) -> impl Iterator<Item = (u64, Target)> + 'a {
    let stored = |place| {
        let word = image.at(place).get(..image.word_size())?;
        Some(word.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
    };
    let listed = image.relocations().filter_map(move |relocation| {
        let stored = stored(relocation.address)?;
        let addend = relocation.addend.map_or(stored, |addend| addend as u64);
        let base = match relocation.symbol {
            0 => Some(0),
            index => symbols.get(index)?.address,
        };
        let target = base.map_or(Target::OtherLibrary, |base| Target::Address(base.wrapping_add(addend)));
        Some((relocation.address, target))
    });
    listed.chain(
        image.relative_places().filter_map(move |place| Some((place, Target::Address(stored(place)?)))),
    )
}

fn bytes(image: &Image, target: Target) -> &[u8] {
    match target {
        Target::Address(address) => part(image.at(address), 0, limits::JNI_TEXT as u64),
        Target::OtherLibrary => &[],
    }
}

fn parenthesized(image: &Image, target: Target) -> Option<&[u8]> {
    let bytes = bytes(image, target);
    // A leading `!` once asked for a fast call, and is still accepted.
    let text = bytes.strip_prefix(b"!").unwrap_or(bytes);
    text.starts_with(b"(").then(|| c_string(text))
}

fn is_method_descriptor(text: &[u8]) -> bool {
    let mut tails = std::iter::successors(text.strip_prefix(b"("), |rest| after_type(rest));
    let result = tails.find_map(|rest| rest.strip_prefix(b")"));
    result.is_some_and(|result| result == b"V" || after_type(result) == Some(&[]))
}

fn after_type(text: &[u8]) -> Option<&[u8]> {
    match &text[text.iter().position(|&byte| byte != b'[')?..] {
        [b'L', rest @ ..] => Some(&rest[memchr::memchr(b';', rest)? + 1..]),
        [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D', rest @ ..] => Some(rest),
        _ => None,
    }
}

fn is_method_name(name: &[u8]) -> bool {
    !name.is_empty()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_$-".contains(byte))
}

fn is_code(image: &Image, target: Target) -> bool {
    match target {
        Target::Address(address) => {
            image.segment_at(address).is_some_and(|code| code.flags.contains(elf::PF_X))
        }
        Target::OtherLibrary => true,
    }
}
