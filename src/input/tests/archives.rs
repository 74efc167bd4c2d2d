//! What each zip reader accepts.

use proptest::prelude::*;

use super::fixtures::*;
use super::{api, input, message, opens_on};
use crate::platform::Levels;

fn with(extra: Item) -> Vec<u8> {
    zip(&[deflated("classes.dex", &dex(35, 0)), extra])
}

#[test]
fn only_dalvik_takes_trailing_bytes_and_duplicate_names() {
    assert_eq!(opens_on(&[zip(&multidex(1)), vec![0]].concat()), "19-20");
    assert_eq!(opens_on(&with(stored("classes.dex", b"second"))), "19-20");
}

#[test]
fn only_dalvik_minds_the_encryption_flag() {
    assert_eq!(opens_on(&with(Item { flags: 1, ..stored("a", b"") })), "21-36");
}

#[test]
fn names_are_checked_for_the_shape_of_utf8_alone() {
    assert_eq!(opens_on(&with(stored("a\0b", b""))), "21-22");
    assert_eq!(opens_on(&with(stored(b"caf\xe9", b""))), "19-22");
    assert_eq!(opens_on(&with(stored(b"\xc0\x80 \xed\xa0\x80 ../\xf8\x88\x80\x80\x80", b""))), "19-36");
    assert!(message(&with(stored(b"\x80", b"")), 34).ends_with("because: Invalid entry name"));
}

#[test]
fn an_empty_archive_has_its_own_error() {
    assert!(message(&zip(&[]), 34).ends_with("because: Empty archive"));
}

#[test]
fn the_crc_is_never_compared_with_the_data() {
    assert_eq!(opens_on(&zip(&[Item { crc32: 1, ..deflated("classes.dex", &dex(35, 0)) }])), "19-36");
}

#[test]
fn zip64_sizes_need_api_31_but_only_on_a_dex_entry() {
    assert_eq!(opens_on(&zip(&[Item { zip64: true, ..deflated("classes.dex", &dex(35, 0)) }])), "31-36");
    assert_eq!(opens_on(&with(Item { zip64: true, ..stored("a", b"text") })), "19-36");
}

#[test]
fn only_dalvik_inflates_an_unknown_method() {
    assert_eq!(opens_on(&zip(&[Item { method: 9, ..deflated("classes.dex", &dex(35, 0)) }])), "19-20");
}

#[test]
fn a_wrong_data_descriptor_passes_only_where_the_dex_is_mapped() {
    let wrong = |item| Item { flags: 8, trailer: vec![1; 12], ..item };
    let entry = wrong(stored("classes.dex", &dex(35, 0)));
    assert_eq!(opens_on(&zip(&[stored("a", b""), entry.clone()])), "19-36");
    assert_eq!(opens_on(&zip(&[entry])), "19-26");
    assert_eq!(opens_on(&zip(&[wrong(deflated("classes.dex", &dex(35, 0)))])), "19-26");
}

#[test]
fn art_refuses_padding_only_if_it_leaves_a_whole_read_undone() {
    let padded_to = |length| {
        let mut entry = deflated("classes.dex", &dex(35, 0));
        entry.packed.resize(length, 0);
        opens_on(&zip(&[entry]))
    };
    assert_eq!([padded_to(32768), padded_to(32769)], ["19-36", "19-20"]);
}

#[test]
fn an_entry_may_lie_inside_another() {
    let inner = stored("classes.dex", &dex(35, 0));
    let outer = stored("outer", &zip(std::slice::from_ref(&inner)));
    let archive = with_directory(zip(std::slice::from_ref(&outer)), [(&outer, 0), (&inner, 35)].into_iter());
    assert_eq!(opens_on(&archive), "19-36");
}

#[test]
fn the_resource_reader_takes_an_unknown_method_as_stored() {
    let file = input(&with(Item { method: 77, flags: 1, ..stored("AndroidManifest.xml", b"text") }));
    let archive = file.archive().unwrap();
    assert_eq!(archive.read(archive.get("AndroidManifest.xml").unwrap()).unwrap(), "text");
}

#[test]
fn java_finds_resources_behind_a_prefix_but_not_among_duplicates() {
    let prefixed = input(&[b"#!/bin/sh\n".to_vec(), with(stored("folder/", b""))].concat());
    assert_eq!(prefixed.resource("folder", api(34)).unwrap().name(), b"folder/");
    assert!(prefixed.resource("folder", api(23)).is_none());
    assert!(input(&with(stored("classes.dex", b""))).resource("classes.dex", api(34)).is_none());
}

#[test]
fn a_renamed_archive_opens_as_an_apk() {
    let bundle =
        input(&zip(&[stored("BundleConfig.pb", b""), deflated("base/dex/classes.dex", &dex(35, 0))]));
    let module = bundle.archive().unwrap().renamed(|name| name.strip_prefix(b"base/dex/").map(Vec::from));
    let opened =
        crate::input::Input::from_archive("base".into(), module).open_dex_files("base", api(34), None);
    assert_eq!(opened.unwrap().files.len(), 1);
}

proptest! {
    /// Also that nothing panics, whichever bytes are wrong.
    #[test]
    fn an_answer_holds_at_the_levels_that_it_names(
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..4),
    ) {
        let mut items = multidex(2);
        items.push(Item { zip64: true, ..stored("classes3.dex", &container(2)) });
        let mut bytes = zip(&items);
        for (position, byte) in damage {
            *position.get_mut(&mut bytes) = byte;
        }
        let answer = |file: &crate::input::Input, api| {
            let opened = file.open_dex_files("a.apk", api, None).unwrap();
            opened.dropped.iter().for_each(|dropped| drop(file.unchecked_dex_files(dropped)));
            file.resource("classes.dex", api);
            let checksums: Vec<u32> = opened.files.iter().map(|file| file.location_checksum).collect();
            (opened.levels, (checksums, opened.dropped.clone()))
        };
        let shared = input(&bytes);
        let fresh: Vec<_> = Levels::ALL.iter().map(|api| (api, answer(&input(&bytes), api).1)).collect();
        for api in Levels::ALL.iter() {
            let (levels, remembered) = answer(&shared, api);
            prop_assert!(api.has(levels));
            for (_, expected) in fresh.iter().filter(|(other, _)| other.has(levels)) {
                prop_assert_eq!(&remembered, expected);
            }
        }
    }
}
