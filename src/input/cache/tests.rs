//! Each promise of `docs/cache.md`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::Cache;
use super::entry::CacheEntry;
use super::shelf::FileKind;
use crate::archive::Span;
use crate::input::Input;
use crate::input::identity::TIMESTAMP_STEP;
use crate::input::tests::api;
use crate::input::tests::fixtures::{Item, dex, stored, zip};

/// Where the fixture keeps its tag.
const TAG: usize = 12;

struct Setup {
    root: TempDir,
    cache: Cache,
}

/// Apps with different tags have the same size and the same recorded CRCs.
fn app(version: u32, tag: u8) -> Vec<u8> {
    let dex = dex(version, tag);
    let length = dex.len() as u16;
    let block = [&[1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), &dex].concat();
    let first = Item { method: 8, packed: block, crc32: 1, ..stored("classes.dex", &dex) };
    zip(&[first, Item { crc32: 2, ..stored("classes2.dex", &dex) }])
}

fn set_modified(path: &Path, time: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

impl Setup {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let setup = Self { cache: Cache::new(root.path().join("cache")), root };
        setup.write(&app(38, 1));
        setup
    }

    fn path(&self) -> PathBuf {
        self.root.path().join("a.apk")
    }

    /// In place, and always with the same modification time.
    fn write(&self, bytes: &[u8]) {
        fs::write(self.path(), bytes).unwrap();
        set_modified(&self.path(), SystemTime::UNIX_EPOCH);
    }

    /// The tags of the dex files that a new run opens.
    fn run(&self, level: u32) -> Vec<u8> {
        let input = Input::open("a.apk", &self.path()).unwrap();
        let opened = input.open_dex_files("a.apk", api(level), Some(&self.cache)).unwrap();
        opened.files.iter().map(|file| file.dex.bytes()[TAG]).collect()
    }

    /// Whether a new run would neither inflate nor validate.
    fn is_served(&self) -> bool {
        let input = Input::open("a.apk", &self.path()).unwrap();
        let archive = input.archive().unwrap();
        let spans: Vec<Span> =
            archive.entries().map(|entry| archive.locate(entry, api(34)).unwrap().span).collect();
        let parts = CacheEntry::find(&self.cache, &input, &spans).load();
        parts.is_some_and(|parts| {
            parts.into_iter().all(|part| part.is_some_and(|part| !part.judgements.is_empty()))
        })
    }

    fn files(&self, wanted: FileKind) -> Vec<PathBuf> {
        let is_wanted = |name: &str| FileKind::of(name).is_some_and(|(_, kind)| kind == wanted);
        let files = fs::read_dir(&self.cache.shelf.directory).unwrap().map(Result::unwrap);
        files.filter(|file| is_wanted(file.file_name().to_str().unwrap())).map(|file| file.path()).collect()
    }
}

#[test]
fn a_second_run_is_served() {
    let setup = Setup::new();
    assert!(!setup.is_served());
    assert_eq!(setup.run(34), [1, 1]);
    assert!(setup.is_served());
    assert_eq!(setup.run(34), [1, 1]);
    assert!(setup.cache.take_warnings().is_empty());
}

#[test]
fn a_file_that_has_just_changed_is_known_only_by_its_content() {
    let setup = Setup::new();
    for tag in 1..10 {
        setup.write(&app(38, tag));
        assert_eq!(setup.run(34), [tag, tag]);
    }
    assert!(setup.files(FileKind::Link).is_empty());
}

#[test]
#[cfg(unix)]
fn a_replacement_with_the_same_size_time_and_crcs_is_noticed() {
    let setup = Setup::new();
    thread::sleep(TIMESTAMP_STEP + Duration::from_millis(50));
    assert_eq!([setup.run(34), setup.run(34)], [[1, 1]; 2]);
    assert_eq!(setup.files(FileKind::Link).len(), 1);
    setup.write(&app(38, 2));
    assert_eq!(setup.run(34), [2, 2]);
}

#[test]
#[cfg(unix)]
fn a_file_rewritten_during_a_run_is_not_kept() {
    let setup = Setup::new();
    let input = Input::open("a.apk", &setup.path()).unwrap();
    fs::write(setup.path(), [app(38, 2), vec![0]].concat()).unwrap();
    input.open_dex_files("a.apk", api(34), Some(&setup.cache)).unwrap();
    assert!(!setup.cache.shelf.directory.exists());
}

#[test]
fn another_level_gets_its_own_verdict() {
    let setup = Setup::new();
    assert_eq!([34, 25, 19, 26].map(|level| setup.run(level).len()), [2, 0, 0, 2]);
    assert!(setup.is_served());
}

#[test]
fn another_version_starts_afresh() {
    let mut setup = Setup::new();
    setup.run(34);
    setup.cache.version = "another";
    assert!(!setup.is_served());
}

#[test]
fn a_restored_cache_serves_a_fresh_checkout() {
    let (first, second) = (Setup::new(), Setup::new());
    first.run(34);
    fs::create_dir(&second.cache.shelf.directory).unwrap();
    for path in [FileKind::Data, FileKind::Index].into_iter().flat_map(|kind| first.files(kind)) {
        fs::copy(&path, second.cache.shelf.directory.join(path.file_name().unwrap())).unwrap();
    }
    assert!(second.is_served());
}

#[test]
fn a_truncated_or_damaged_entry_is_rebuilt() {
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |bytes| bytes.truncate(50), |bytes| bytes[TAG] ^= 4];
    for (kind, damage) in
        [FileKind::Data, FileKind::Index].into_iter().flat_map(|kind| damages.map(|damage| (kind, damage)))
    {
        let setup = Setup::new();
        setup.run(34);
        let path = setup.files(kind).remove(0);
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        assert!(!setup.is_served());
        assert_eq!(setup.run(34), [1, 1]);
        assert!(setup.is_served());
    }
}

#[test]
fn concurrent_runs_agree() {
    let setup = Setup::new();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(setup.run(34), [1, 1])));
        }
    });
    assert!(setup.is_served() && setup.cache.take_warnings().is_empty());
}

#[test]
fn what_a_killed_run_leaves_is_ignored_and_later_deleted() {
    let setup = Setup::new();
    setup.run(34);
    fs::remove_file(setup.files(FileKind::Index).remove(0)).unwrap();
    let [old, recent] =
        [b"old", b"new"].map(|name| setup.cache.shelf.path(blake3::hash(name), FileKind::Partial));
    [&old, &recent].into_iter().for_each(|path| fs::write(path, "half").unwrap());
    set_modified(&old, SystemTime::UNIX_EPOCH);
    assert_eq!(setup.run(34), [1, 1]);
    assert!(setup.is_served());
    assert_eq!(setup.files(FileKind::Partial), [recent]);
}

#[test]
fn an_unwritable_directory_is_one_warning() {
    let setup = Setup::new();
    fs::write(&setup.cache.shelf.directory, "a file, which stops even root").unwrap();
    assert_eq!([setup.run(34), setup.run(34)], [[1, 1]; 2]);
    assert!(matches!(&setup.cache.take_warnings()[..], [warning] if warning.ends_with("not a directory")));
}

#[test]
fn the_least_recently_used_entry_goes_and_nobody_elses_file() {
    let mut setup = Setup::new();
    setup.run(34);
    let size = |kind| fs::metadata(setup.files(kind).remove(0)).unwrap().len();
    setup.cache.shelf.most_bytes = (size(FileKind::Data) + size(FileKind::Index)) * 5 / 2;
    let foreign = ["notes.txt", "dexload-mine.data"].map(|name| setup.cache.shelf.directory.join(name));
    foreign.iter().for_each(|path| fs::write(path, [0; 10_000]).unwrap());
    for tag in [2, 1, 3] {
        thread::sleep(Duration::from_millis(20));
        setup.write(&app(38, tag));
        setup.run(34);
    }
    let served = [1, 2, 3].map(|tag| {
        setup.write(&app(38, tag));
        setup.is_served()
    });
    assert_eq!(served, [true, false, true]);
    assert!(foreign.iter().all(|path| path.exists()));
}
