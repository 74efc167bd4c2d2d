//! What the targets under `fuzz/` call, since the readers are private. Each takes any bytes, and must
//! neither panic, hang nor exhaust memory.
//!
//! The inputs that once did are under `testdata/fuzz/<target>`, and are replayed as a test.

mod code;
mod questions;
mod readers;

pub use code::{interpreter, linker, method_bodies, verifier};
pub use readers::{archive, class_file, dex, manifest, native, text};

use crate::Api;

/// Lets a byte of the input choose the release, so that the fuzzer explores those too.
fn release(choice: Option<&u8>) -> Api {
    let releases: Vec<_> = crate::Levels::ALL.iter().collect();
    releases[usize::from(*choice.unwrap_or(&0)) % releases.len()]
}

/// Keeps the compiler from skipping a read whose result nothing needs.
fn consume<T>(items: impl IntoIterator<Item = T>) {
    items.into_iter().for_each(|item| drop(std::hint::black_box(item)));
}

#[cfg(test)]
mod tests;
