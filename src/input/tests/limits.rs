//! Bombs and lies.

use super::fixtures::*;
use super::{api, input, message};
use crate::Error;
use crate::limits::input as limits;

fn refusal(bytes: &[u8]) -> String {
    match input(bytes).open_dex_files("a.apk", api(35), None) {
        Err(Error::Limit(text)) => text,
        _ => panic!("no limit was reached"),
    }
}

/// Not deflate data at all, so a reader that got as far as inflating it would say something else.
fn bomb(name: &str, length: usize) -> Item {
    Item { method: 8, size: length as u32 * 1000, ..stored(name, &vec![7; length]) }
}

#[test]
fn an_inflate_bomb_is_refused_unread_even_in_pieces() {
    assert!(refusal(&zip(&[bomb("classes.dex", 100_000)])).contains("100-fold"));
    assert!(refusal(&zip(&[bomb("classes.dex", 50_000), bomb("classes2.dex", 50_000)])).contains("100-fold"));
}

#[test]
fn a_bomb_among_the_resources_stops_only_its_own_reading() {
    let file = input(&zip(&[deflated("classes.dex", &dex(35, 0)), bomb("a", 100_000)]));
    assert_eq!(file.open_dex_files("a.apk", api(35), None).unwrap().files.len(), 1);
    let archive = file.archive().unwrap();
    assert!(matches!(archive.read(archive.get("a").unwrap()), Err(Error::Limit(_))));
}

#[test]
fn a_size_that_the_data_cannot_reach_gets_androids_answer() {
    let archive = zip(&[Item { size: u32::MAX - 1, ..deflated("classes.dex", &dex(35, 0)) }]);
    assert!(message(&archive, 34).ends_with("Inconsistent information"));
}

#[test]
fn entries_that_all_share_their_data_are_refused() {
    let entry = stored("classes.dex", &[7; 100_000]);
    let copies: Vec<Item> =
        (0..100).map(|copy| Item { name: format!("{copy}").into(), ..entry.clone() }).collect();
    let all: Vec<_> = copies.iter().chain([&entry]).map(|item| (item, 0)).collect();
    assert!(refusal(&with_directory(zip(std::slice::from_ref(&entry)), all.into_iter())).contains("overlap"));
}

#[test]
fn dex_files_are_counted_in_archives_and_in_containers() {
    assert!(refusal(&zip(&multidex(limits::DEX_FILES + 1))).contains("dex files"));
    assert!(refusal(&container(limits::CONTAINER_FILES as u32 + 1)).contains("dex files"));
}
