//! Multidex, containers, locations, messages and reasons.

use super::fixtures::*;
use super::{api, input, message, open};
use crate::input::{Input, open_in_memory};

/// One line for each thing dropped at API 34.
fn reasons(bytes: &[u8]) -> Vec<String> {
    let line = |dropped: &crate::input::Dropped| {
        format!("{}: {}", dropped.entry.as_deref().unwrap_or("-"), dropped.reason)
    };
    open(bytes, 34).dropped.iter().map(line).collect()
}

#[test]
fn a_sound_app_is_unpacked_once_for_all_of_art() {
    let file = input(&zip(&multidex(3)));
    let [old, new] = [21, 36].map(|level| file.open_dex_files("a.apk", api(level), None).unwrap());
    assert_eq!(old.levels.to_string(), "21-36");
    assert_eq!(old.files[1].dex.bytes().as_ptr(), new.files[1].dex.bytes().as_ptr());
    assert_eq!(
        [&old.files[1].location, &new.files[1].location],
        ["a.apk:classes2.dex", "a.apk!classes2.dex"]
    );
}

#[test]
fn old_releases_read_fewer_dex_files() {
    let archive = zip(&multidex(101));
    assert_eq!([19, 21, 23].map(|level| open(&archive, level).files.len()), [1, 99, 101]);
    assert_eq!(open(&archive, 19).dropped.len(), 100);
}

#[test]
fn a_gap_or_a_bad_dex_hides_the_rest_without_an_exception() {
    let mut items = multidex(3);
    items[1] = stored("classes2.dex", &dex(41, 0));
    let expected = [
        "classes2.dex: it is dex version 041, which needs API 35",
        "classes3.dex: Android stops at classes2.dex, which it cannot open",
    ];
    assert_eq!(reasons(&zip(&items)), expected);
    assert!(open(&zip(&items), 34).error.is_none());
    items.remove(1);
    assert_eq!(
        reasons(&zip(&items)),
        ["classes3.dex: there is no classes2.dex, and Android stops at the first gap"]
    );
    assert_eq!(input(&zip(&items)).unchecked_dex_files(&open(&zip(&items), 34).dropped[0]).len(), 1);
}

#[test]
fn a_misnamed_dex_is_told_from_an_asset() {
    let mut items = multidex(1);
    items.extend(
        ["classes02.dex", "lib/Classes2.dex", "assets/classes.dex"].map(|name| stored(name, &dex(35, 0))),
    );
    let opened = open(&zip(&items), 34);
    let deliberate: Vec<bool> = opened.dropped.iter().map(|dropped| dropped.reason.is_deliberate()).collect();
    assert_eq!(deliberate, [false, false, true]);
    assert_eq!(opened.dropped[0].reason.fix(), "name it classes2.dex, at the root of the archive");
}

#[test]
fn a_file_of_another_kind_is_named() {
    let archive = |names: &[&str]| zip(&names.iter().map(|name| stored(name, b"")).collect::<Vec<_>>());
    for (bytes, words) in [
        (b"vdex027\0".to_vec(), "vdex"),
        (b"dey\n036\0".to_vec(), "odex"),
        (b"cdex001\0".to_vec(), "compact dex"),
        (b"\x7fELF\x02".to_vec(), "oat"),
        (archive(&["AndroidManifest.xml", "classes.jar"]), ".aar"),
        (archive(&["a/B.class"]), ".class files"),
        (archive(&["base.apk"]), "bundle"),
        (archive(&["a.txt"]), "no classes.dex"),
    ] {
        assert!(matches!(&reasons(&bytes)[..], [reason] if reason.contains(words)), "{words}");
    }
}

#[test]
fn a_container_moves_later_locations_and_counts_up_its_checksum() {
    let items = [deflated("classes.dex", &container(3)), deflated("classes2.dex", &dex(35, 0))];
    let opened = open(&zip(&items), 35);
    assert_eq!(opened.files[2].location_checksum, items[0].crc32 + 2);
    assert_eq!(opened.files[3].entry.as_deref(), Some("classes2.dex"));
    assert_eq!(opened.files[3].location, "a.apk!classes4.dex");
    assert_eq!(opened.levels.to_string(), "35-36");
}

#[test]
fn dalvik_needs_a_raw_dex_to_be_named_so() {
    let file = input(&dex(35, 0));
    assert_eq!(
        ["a.apk", "a.dex"].map(|name| file.open_dex_files(name, api(19), None).unwrap().files.len()),
        [0, 1]
    );
}

#[test]
fn each_release_words_a_missing_dex_its_own_way() {
    let expected = [
        (19, "unable to open DEX file"),
        (21, "Zip archive 'a.apk' doesn't contain classes.dex (error msg: Entry not found)"),
        (23, "No original dex files found for dex location a.apk"),
        (30, "No original dex files found for dex location (arm64) a.apk"),
        (31, "Failed to open dex files from a.apk because: Entry not found"),
        (
            36,
            "Failed to open dex files from a.apk because: Failed to find entry 'classes.dex': Entry not found",
        ),
    ];
    for (level, text) in expected {
        assert_eq!(message(&zip(&[stored("a", b"")]), level), text);
    }
}

#[test]
fn each_release_words_a_bad_dex_its_own_way() {
    let archive = zip(&[Item { method: 8, ..stored("classes.dex", &[7; 200]) }]);
    let reason = "Failed to extract 'classes.dex' from 'a.apk': Zlib error";
    assert_eq!(message(&archive, 22), reason);
    assert_eq!(message(&archive, 23), "Failed to open dex files from a.apk");
    assert_eq!(message(&archive, 24), format!("Failed to open dex files from a.apk because: {reason}"));
}

#[test]
fn one_bad_buffer_fails_them_all() {
    let good = Input::from_bytes("good.dex".into(), dex(35, 0).into());
    assert_eq!(open_in_memory(&[good.clone(), good.clone()], api(34)).unwrap().files.len(), 2);
    let opened = open_in_memory(&[good, input(&zip(&multidex(1)))], api(34)).unwrap();
    assert!(opened.files.is_empty());
    assert_eq!(opened.dropped[0].entry.as_deref(), Some("a.apk"));
}
