//! Good files, damaged one field at a time, and files that are built to be costly.

use std::fs;
use std::path::Path;

use super::map::ItemType;
use super::*;
use crate::limits;

const GOOD: &[u8] = include_bytes!("../../../testdata/validate/good.dex");
const RECORDED_FAULTS: &str = include_str!("../../../testdata/validate/faults.tsv");

fn api(level: u32) -> Api {
    Api::new(level).unwrap()
}

fn put(file: &mut [u8], offset: usize, value: usize) {
    file[offset..offset + 4].copy_from_slice(&(value as u32).to_le_bytes());
}

/// Repairs the checksum of the file at `start`.
fn seal(file: &mut [u8], start: usize) {
    let size = Header::read(&file[start..]).file_size as usize;
    let checksum = libdeflater::adler32(file[start..].get(12..size).unwrap_or_default());
    put(file, start + 8, checksum as usize);
}

fn view(mut file: Vec<u8>) -> DexFile {
    seal(&mut file, 0);
    DexFile::new(file.into(), 0)
}

fn damaged(file: &[u8], offset: usize, bytes: &[u8]) -> DexFile {
    let mut file = file.to_vec();
    file[offset..offset + bytes.len()].copy_from_slice(bytes);
    view(file)
}

fn outcome(dex: &DexFile, level: u32) -> String {
    validate(dex, api(level)).result.map_or_else(|fault| fault.to_string(), |()| "ok".into())
}

/// The levels that accept a file, each asked by itself.
fn accepting(dex: &DexFile) -> String {
    let accepts = |&api: &Api| api.has(version_levels(dex.header())) && validate(dex, api).result.is_ok();
    Levels::ALL.iter().filter(accepts).map(Levels::only).fold(Levels::NONE, |all, one| all | one).to_string()
}

fn recorded_faults() -> impl Iterator<Item = (usize, u8, &'static str)> {
    RECORDED_FAULTS.lines().map(|line| {
        let [offset, byte, message] = line.splitn(3, '\t').collect::<Vec<_>>().try_into().unwrap();
        (usize::from_str_radix(offset, 16).unwrap(), u8::from_str_radix(byte, 16).unwrap(), message)
    })
}

fn suite_file(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/conformance/dex-format").join(path))
        .unwrap()
}

/// Writes a dex file section by section.
struct Builder {
    file: Vec<u8>,
    start: usize,
    map: Vec<[usize; 3]>,
}

impl Builder {
    /// Starts a file after those in `file`.
    fn new(mut file: Vec<u8>, magic: &[u8]) -> Self {
        let start = file.len();
        let size = if Header::read(&[magic, &[0; 8]].concat()).is_container() { 0x78 } else { 0x70 };
        file.extend(magic);
        file.resize(start + size, 0);
        put(&mut file, start + 0x24, size);
        put(&mut file, start + 0x28, 0x1234_5678);
        Self { file, start, map: vec![[0, 1, start]] }
    }

    /// Says where the section is.
    fn section(&mut self, item_type: ItemType, count: usize, bytes: &[u8]) -> usize {
        let (code, offset) = (usize::from(item_type.code()), self.file.len().next_multiple_of(4));
        self.file.resize(offset, 0);
        self.file.extend(bytes);
        self.map.push([code, count, offset]);
        if item_type.id_table(&Header::read(&[])).is_some() {
            put(&mut self.file, self.start + 0x30 + 8 * code, count);
            put(&mut self.file, self.start + 0x34 + 8 * code, offset);
        }
        offset
    }

    fn finish(mut self) -> Vec<u8> {
        let map = self.section(ItemType::MapList, 1, &[]);
        self.file.extend(words([self.map.len()].into_iter().chain(self.map.concat())));
        let Self { mut file, start, .. } = self;
        let (end, data) = (file.len(), start + Header::SIZE);
        for (field, value) in [(0x20, end - start), (0x34, map), (0x68, end - data), (0x6c, data)] {
            put(&mut file, start + field, value);
        }
        file
    }
}

fn words(values: impl IntoIterator<Item = usize>) -> Vec<u8> {
    values.into_iter().flat_map(|value| (value as u32).to_le_bytes()).collect()
}

fn with_array(array: &[u8]) -> DexFile {
    let mut builder = Builder::new(Vec::new(), b"dex\n035\0");
    builder.section(ItemType::EncodedArray, 1, array);
    view(builder.finish())
}

#[test]
fn says_what_android_11_says() {
    for (offset, byte, expected) in recorded_faults() {
        let result = validate(&damaged(GOOD, offset, &[byte]), api(30)).result;
        let message = result.map_or_else(|fault| fault.message("x.dex"), |()| "ok".into());
        assert_eq!(message, expected, "{byte:#x} at {offset:#x}");
    }
}

#[test]
fn a_file_checked_in_parallel_has_the_same_first_fault() {
    let mut large = GOOD.to_vec();
    large.resize(PARALLEL_FROM, 0);
    put(&mut large, 0x20, PARALLEL_FROM);
    // Faults that depend on the file's size would differ.
    let faults: Vec<_> = recorded_faults().filter(|(.., text)| text.contains("Bad index")).collect();
    for (first, second) in faults.iter().zip(faults.iter().rev()) {
        let twice = |file: &[u8]| damaged(damaged(file, first.0, &[first.1]).bytes(), second.0, &[second.1]);
        assert_eq!(outcome(&twice(&large), 30), outcome(&twice(GOOD), 30));
    }
}

#[test]
fn any_damage_gets_a_verdict_that_holds_where_it_says() {
    let mut old = suite_file("class-data-indexes/good.dex");
    old[4..7].copy_from_slice(b"035");
    for (file, level) in [(GOOD, 30), (GOOD, 36), (&old, 19), (&old, 24)] {
        for (offset, change) in (0x20..file.len()).flat_map(|offset| [(offset, 0x01), (offset, 0xa0)]) {
            let dex = damaged(file, offset, &[file[offset] ^ change]);
            let Verdict { result, levels } = validate(&dex, api(level));
            assert!(api(level).has(levels));
            for other in [levels.iter().next(), levels.iter().next_back()].into_iter().flatten() {
                assert_eq!(validate(&dex, other).result, result, "{offset:#x} on {other}");
            }
        }
    }
}

#[test]
fn an_ordinary_file_passes_everywhere_after_one_run() {
    let verdict = validate(&view(suite_file("checksum/repaired.dex")), api(30));
    assert_eq!((verdict.result, verdict.levels), (Ok(()), Levels::ALL));
}

#[test]
fn rules_differ_by_release() {
    for (path, levels) in [
        ("names-with-spaces/member-035.dex", "30-36"),
        ("names-with-spaces/type-035.dex", "30-36"),
        ("method-access-flags/synchronized.dex", "24-36"),
        ("method-access-flags/public-protected.dex", "19-23"),
        ("method-access-flags/high-bit.dex", "19-20"),
        ("class-access-flags/high-bit.dex", "19-20"),
        ("class-def-indexes/source-file.dex", "21-36"),
        ("constructor-flags/no-constructor-flag.dex", "24-36"),
        ("constructor-signature/init-result.dex", "19-25"),
        ("static-value-types/int-in-long.dex", "19-25"),
        ("angle-bracket-names/defined-method.dex", "19-25"),
        ("class-def-indexes/super-high-half.dex", "21-25"),
        ("proto-id-order/duplicate.dex", "19-23"),
        ("data-section-bounds/oversized.dex", "19-34"),
        ("call-site/v035.dex", "26-36"),
        ("version-036/v036.dex", "19-20"),
    ] {
        assert_eq!(accepting(&view(suite_file(path))), levels, "{path}");
    }
    let trailing = [&suite_file("checksum/repaired.dex")[..], b"more"].concat();
    assert_eq!(accepting(&view(trailing)), "19-20, 35-36");
}

#[test]
fn an_unreadable_static_value_aborts_until_android_15() {
    let good = view(GOOD.to_vec());
    let first_value = good.mapped(ItemType::EncodedArray.code()).offset as usize + 1;
    let as_enum = damaged(GOOD, first_value, &[0x1b, 0]);
    assert!(validate(&as_enum, api(34)).result.unwrap_err().is_abort());
    assert!(!validate(&as_enum, api(35)).result.unwrap_err().is_abort());
}

#[test]
fn the_files_of_a_container_share_its_offsets() {
    let mut first = Builder::new(Vec::new(), b"dex\n041\0");
    first.section(ItemType::EncodedArray, 1, &[0]);
    let first = first.finish();
    let start = first.len();
    let mut second = Builder::new(first, b"dex\n041\0");
    let text = second.section(ItemType::StringData, 1, b"\x01a\0");
    let ids = second.section(ItemType::StringId, 1, &words([text]));
    let file = second.finish();
    let outcomes = |changes: &[(usize, usize)]| {
        let mut file = file.clone();
        let size = file.len();
        for &(offset, value) in
            [(0x70, size), (start + 0x70, size), (start + 0x74, start)].iter().chain(changes)
        {
            put(&mut file, offset, value);
        }
        [0, start].map(|start| {
            seal(&mut file, start);
            outcome(&DexFile::new(file.clone().into(), start), 35)
        })
    };
    assert_eq!(outcomes(&[]), ["ok", "ok"]);
    assert_eq!(outcomes(&[(ids, text - start)])[1], "No data map entry found @ 78; expected 2002");
    assert!(outcomes(&[(start + 0x3c, 0x70)])[1].contains("should be after header"));
    assert!(outcomes(&[(0x70, 0x80)])[0].contains("is past multi-dex size"));
    assert_eq!(outcomes(&[(0x24, 0x70)])[0], "Bad header size: 112d expected 120d");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| with_array(&[&[1, 0x1c].repeat(depth)[..], &[0]].concat());
    assert_eq!(outcome(&nested(limits::dex::VALUE_DEPTH), 36), "ok");
    assert!(validate(&nested(100_000), api(36)).result.unwrap_err().is_limit());
}

#[test]
fn a_huge_count_fails_at_the_end_of_the_file() {
    let dex = with_array(&[0xff, 0xff, 0xff, 0xff, 0x0f]);
    assert!(!validate(&dex, api(36)).result.unwrap_err().is_limit());
}

#[test]
fn a_shared_type_list_is_counted_at_each_use() {
    const PARAMETERS: usize = 1 << 20;
    let classes = limits::dex::TYPE_LIST_USES / PARAMETERS + 1;
    let mut builder = Builder::new(Vec::new(), b"dex\n035\0");
    let names = (0..classes).map(|class| format!("\x05L{class:03};\0").into_bytes());
    let shorty = [&[0x81, 0x80, 0x40][..], &[b'L'; PARAMETERS + 1], &[0]].concat();
    let strings: Vec<_> = names.chain([shorty]).collect();
    let text = builder.section(ItemType::StringData, strings.len(), &strings.concat());
    let list =
        builder.section(ItemType::TypeList, 1, &[words([PARAMETERS]), vec![0; 2 * PARAMETERS]].concat());
    builder.section(ItemType::StringId, strings.len(), &words((0..=classes).map(|index| text + 7 * index)));
    builder.section(ItemType::TypeId, classes, &words(0..classes));
    builder.section(
        ItemType::ProtoId,
        classes,
        &words((0..classes).flat_map(|class| [classes, class, list])),
    );
    assert!(validate(&view(builder.finish()), api(36)).result.unwrap_err().is_limit());
}
