//! The boot table's hash table, as the build script fills it and the library searches it.
//!
//! It is open-addressed with linear probing. A slot holds 16 bits of the hash above the class's
//! position plus one, so a miss nearly always ends within one cache line, without reading a name.

/// The half of a slot that holds the position. An empty slot is zero.
pub const POSITION: u32 = 0xffff;

/// A name's tag, and the slots to try for it in a table of `slots`, a power of two.
pub fn probe(descriptor: &[u8], slots: usize) -> (u32, impl Iterator<Item = usize>) {
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, tail) = descriptor.as_chunks();
    let hash = words.iter().map(|&word| u64::from_le_bytes(word)).fold(0, mix);
    let hash = mix(hash, tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    let (tag, first) = ((hash >> 16) as u32 & !POSITION, (hash >> 44) as usize);
    (tag, (first..).map(move |slot| slot & (slots - 1)))
}
