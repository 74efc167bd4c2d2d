//! Libraries as an APK ships them.

use std::fs;

use crate::common::{self, Scratch};
use crate::elf::Lib;
use crate::{APP, SPLITS, entry_of, needing};

/// `app.apk`, whose libraries the installer extracts.
fn app(files: &[(&str, &[u8])]) -> Scratch {
    let [manifest, dex] = ["AndroidManifest.xml", "classes.dex"].map(|name| entry_of(APP, name));
    Scratch::new()
        .zip("app.apk", &[&[("AndroidManifest.xml", &*manifest), ("classes.dex", &dex)], files].concat())
}

#[test]
fn a_data_file_is_a_fault_only_when_it_is_loaded() {
    let data = ("lib/arm64-v8a/libbundle.so", &[7; 100][..]);
    let alone = app(&[data]);
    alone.run("find-library app.apk").says(0, &["0 libraries", "libbundle.so is data"]);
    alone.run("find-library app.apk bundle").says(1, &["has bad ELF magic"]);
    let needed = app(&[data, ("lib/arm64-v8a/liba.so", &needing(&["libbundle.so"]).bytes())]);
    needed.run("find-library app.apk").says(1, &["libbundle.so, needed by liba.so"]);
    app(&[("lib/arm64-v8a/libcut.so", b"\x7fELF")]).run("find-library app.apk").says(1, &["not an ELF"]);
}

#[test]
fn a_miss_says_where_the_app_has_the_file() {
    let library = Lib::default().bytes();
    let app = app(&[
        ("lib/arm64-v8a/liba.so", &needing(&["libb.so.1", "libc.so.6"]).bytes()),
        ("lib/arm64-v8a/libb.so", &library),
        ("lib/arm64-v8a/plugins/libdeep.so", &library),
        ("assets/libasset.so", &library),
    ]);
    app.run("find-library app.apk a").says(1, &["-Wl,-soname,libb.so,", "its name on desktop Linux"]);
    app.run("find-library app.apk deep asset").says(
        1,
        &["app.apk!/lib/arm64-v8a/plugins/libdeep.so is not directly", "app.apk!/assets/libasset.so"],
    );
}

#[test]
fn a_miss_names_the_split_that_is_not_installed() {
    let manifest = entry_of(&format!("{SPLITS}/maps.apk"), "AndroidManifest.xml");
    let library = Lib::default().bytes();
    let scratch =
        Scratch::new().file("base.apk", fs::read(common::root(SPLITS).join("base.apk")).unwrap()).zip(
            "maps.apk",
            &[
                ("AndroidManifest.xml", &manifest),
                ("classes.dex", b""),
                ("lib/arm64-v8a/libmap.so", &library),
            ],
        );
    let path = std::env::join_paths(["base.apk", "maps.apk"]).unwrap().into_string().unwrap();
    scratch.run(&format!("find-library {path} map")).says(0, &["loads maps.apk!/lib/arm64-v8a/libmap.so"]);
    scratch
        .run(&format!("find-library {path} map --splits none"))
        .says(1, &["it is in maps.apk, a split that is not installed"]);
}
