//! Targets for what runs on an accepted dex file. Its checksum is repaired, or hardly any would be.

use std::ops::Range;

use bytes::Bytes;

use super::questions::{Files, class_names};
use super::{consume, release};
use crate::dex::DexFile;
use crate::dex::validate::{validate, version_levels};
use crate::{Api, App, Runtime};

/// Where the Adler-32 lies. It covers all that follows.
const CHECKSUM: Range<usize> = 8..12;

/// A code item's counts of registers, tries and code units, which come before the code.
const CODE_HEADER: usize = 16;

/// Loads and links every class and resolves every reference, then checks the file on every release.
pub fn linker(bytes: &[u8]) {
    with_dex(bytes, |app| {
        let mut runtime = Runtime::new(app);
        for name in class_names(&runtime) {
            consume(runtime.find_class(&name));
            consume(runtime.resolve(&name));
        }
    });
    accepted(bytes).iter().for_each(Files::check);
}

/// Verifies every class, and explains each failure.
pub fn verifier(bytes: &[u8]) {
    with_dex(bytes, |app| {
        let runtime = Runtime::new(app);
        let Ok(verification) = runtime.verify_all(|_, _| {}) else { return };
        consume(verification.records());
        consume(verification.groups());
    });
}

/// Initializes every class.
pub fn interpreter(bytes: &[u8]) {
    with_dex(bytes, |app| {
        let mut runtime = Runtime::new(app);
        let names = class_names(&runtime);
        runtime.initializing(|initializer| consume(names.iter().map(|name| initializer.initialize(name))));
    });
}

/// Where each method's code lies, with its counts, for a mutator that leaves the rest of a file whole.
pub fn method_bodies(bytes: &[u8]) -> Vec<Range<usize>> {
    let (dex, api) = repaired(bytes);
    if !is_accepted(&dex, api) {
        return Vec::new();
    }
    let methods = dex.class_defs().flat_map(|class| class.data().methods());
    let bodies = methods.filter_map(|method| method.code(&dex)).filter(|code| !code.units.is_empty());
    let place = |units: &[u8]| {
        let start = units.as_ptr().addr() - dex.bytes().as_ptr().addr();
        start - CODE_HEADER..start + units.len()
    };
    bodies.map(|code| place(code.units.as_flattened())).collect()
}

/// The file with a true checksum, and the release that its signature chooses: Android never reads that.
pub(super) fn repaired(bytes: &[u8]) -> (DexFile, Api) {
    let mut file = bytes.to_vec();
    if let Some(covered) = bytes.get(CHECKSUM.end..) {
        file[CHECKSUM].copy_from_slice(&libdeflater::adler32(covered).to_le_bytes());
    }
    (DexFile::new(Bytes::from(file), 0), release(bytes.get(CHECKSUM.end)))
}

pub(super) fn with_dex<T>(bytes: &[u8], ask: impl FnOnce(&App) -> T) -> Option<T> {
    Some(ask(&accepted(bytes)?.open()?))
}

fn accepted(bytes: &[u8]) -> Option<Files> {
    let (dex, api) = repaired(bytes);
    is_accepted(&dex, api).then(|| Files::new(&[("classes.dex", dex.bytes())], api))
}

pub(super) fn is_accepted(dex: &DexFile, api: Api) -> bool {
    api.has(version_levels(dex.header())) && validate(dex, api).result.is_ok()
}
