//! What the targets share. What each one does is in `dexload::fuzzing`.

use std::ops::Range;

use libfuzzer_sys::fuzzer_mutate;

/// The first bytes of a dex file's signature, which choose the releases.
const RELEASES: Range<usize> = 12..14;

/// Declares a target, optionally with one of this crate's mutators.
#[macro_export]
macro_rules! target {
    ($entry:ident $(, $mutator:ident)?) => {
        libfuzzer_sys::fuzz_target!(init: $crate::one_thread(), |bytes: &[u8]| {
            dexload::fuzzing::$entry(bytes)
        });
        $(libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::$mutator(buffer, size, most, seed as usize)
        });)?
    };
}

/// Makes a run repeatable, and spares it the waking of threads.
pub fn one_thread() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("the first pool");
}

/// Mostly changes a dex file in place, since after an insertion every offset is wrong.
pub fn anywhere(buffer: &mut [u8], size: usize, most: usize, seed: usize) -> usize {
    let (kind, choice) = (seed % 64, seed / 64);
    match kind {
        _ if size < RELEASES.end || size > most => return fuzzer_mutate(buffer, size, most),
        0 => return fuzzer_mutate(buffer, size, most),
        1..4 => mutate_in_place(&mut buffer[RELEASES]),
        _ => mutate_in_place(&mut buffer[choice % size..size.min(choice % size + kind)]),
    }
    size
}

/// Mostly changes one method's code, so that the file still opens.
pub fn in_code(buffer: &mut [u8], size: usize, most: usize, seed: usize) -> usize {
    let bodies = dexload::fuzzing::method_bodies(&buffer[..size.min(most)]);
    if bodies.is_empty() || seed.is_multiple_of(5) {
        return anywhere(buffer, size, most, seed / 5);
    }
    mutate_in_place(&mut buffer[bodies[seed / 5 % bodies.len()].clone()]);
    size
}

fn mutate_in_place(window: &mut [u8]) {
    fuzzer_mutate(window, window.len(), window.len());
}
