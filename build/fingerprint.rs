//! A checksum of the code that decides which dex files open, for the cache to key on. Two builds
//! from git can share a version number and still disagree.

use std::fs;
use std::path::Path;

use libdeflater::Crc;

const SOURCES: [&str; 5] = ["src/archive", "src/dex", "src/input", "src/limits", "src/platform"];

pub fn of_opening_code() -> u32 {
    let mut crc = Crc::new();
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        add(&mut crc, Path::new(folder));
    }
    crc.sum()
}

fn add(crc: &mut Crc, path: &Path) {
    let Ok(entries) = path.read_dir() else {
        return crc.update(&fs::read(path).expect("a source file"));
    };
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a source folder").path()).collect();
    paths.sort();
    paths.iter().for_each(|path| add(crc, path));
}
