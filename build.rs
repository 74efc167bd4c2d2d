//! Compiles `data/boot-api.tsv.gz` into arrays that the library searches in place.

use std::path::Path;
use std::{env, fs};

#[path = "build/fingerprint.rs"]
mod fingerprint;
#[path = "src/boot/hash.rs"]
mod hash;
#[path = "build/image.rs"]
mod image;
#[path = "build/tsv.rs"]
mod tsv;

const TABLE: &str = "data/boot-api.tsv.gz";

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    println!("cargo::rustc-env=DEXLOAD_OPENING_CODE={:08x}", fingerprint::of_opening_code());
    let text = gunzip(&fs::read(TABLE).expect("the boot table"));
    let table = tsv::Table::parse(&text);
    let image = image::Image::new(&table);
    let newest_api = table.facts().map(|facts| facts.since).max().expect("a class");

    let out_dir = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    let write =
        |name, bytes: &[u8]| fs::write(Path::new(&out_dir).join(name), bytes).expect("a writable OUT_DIR");
    for (name, words) in [("slots", image.slots), ("classes", image.classes), ("rows", image.rows)] {
        write(name, &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    }
    write("strings", &image.strings);
    write("facts.rs", image.source.as_bytes());
    write("newest_api.rs", newest_api.to_string().as_bytes());
}

fn gunzip(compressed: &[u8]) -> String {
    let size = compressed.last_chunk().expect("a gzip trailer");
    let mut text = vec![0; u32::from_le_bytes(*size) as usize];
    libdeflater::Decompressor::new().gzip_decompress(compressed, &mut text).expect("a gzip file");
    String::from_utf8(text).expect("UTF-8")
}
