//! Writes small arm64 shared objects: one read-only, executable segment that holds every table.

const DT_NEEDED: u64 = 1;
const DT_SONAME: u64 = 14;
const DT_RUNPATH: u64 = 29;
const R_AARCH64_GLOB_DAT: u64 = 1025;
const R_AARCH64_RELATIVE: u64 = 1027;
/// The file header and two program headers.
const HEADERS: usize = 64 + 2 * 56;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Relocations {
    #[default]
    Plain,
    Packed,
    Relr,
}

#[derive(Clone, Default)]
pub struct Lib<'a> {
    pub soname: Option<&'a str>,
    pub needed: &'a [&'a str],
    pub runpath: Option<&'a str>,
    pub exports: &'a [&'a str],
    pub imports: &'a [&'a str],
    /// The library that `DT_VERNEED` says every import is from.
    pub versions_from: Option<&'a str>,
    /// `JNINativeMethod` entries.
    pub table: &'a [[&'a str; 2]],
    pub relocations: Relocations,
    pub gnu_hash_only: bool,
    pub dynamic: &'a [(u64, u64)],
}

/// Little-endian fields, each given with its size.
fn fields(fields: &[(usize, u64)]) -> Vec<u8> {
    fields.iter().flat_map(|&(size, value)| value.to_le_bytes().into_iter().take(size)).collect()
}

fn words(size: usize, values: impl IntoIterator<Item = u64>) -> Vec<u8> {
    fields(&values.into_iter().map(|value| (size, value)).collect::<Vec<_>>())
}

/// Signed LEB128, padded to a fixed length.
fn sleb(value: u64) -> [u8; 6] {
    std::array::from_fn(|index| (value as i64 >> (7 * index)) as u8 & 0x7f | if index < 5 { 0x80 } else { 0 })
}

struct File {
    bytes: Vec<u8>,
    dynamic: Vec<(u64, u64)>,
}

impl File {
    fn add(&mut self, data: &[u8]) -> u64 {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        self.bytes.extend(data);
        (self.bytes.len() - data.len()) as u64
    }

    /// The whole file serves as the string table.
    fn string(&mut self, text: &str) -> u64 {
        self.add(&[text.as_bytes(), b"\0"].concat())
    }

    fn table(&mut self, tag: u64, size_tag: Option<u64>, data: &[u8]) {
        let address = self.add(data);
        self.dynamic.extend([(tag, address)].into_iter().chain(size_tag.map(|tag| (tag, data.len() as u64))));
    }
}

impl Lib<'_> {
    pub fn bytes(&self) -> Vec<u8> {
        let mut file = File { bytes: vec![0; HEADERS], dynamic: [&[(5, 0)], self.dynamic].concat() };
        let names = self.needed.iter().map(|&name| (DT_NEEDED, Some(name)));
        for (tag, text) in names.chain([(DT_SONAME, self.soname), (DT_RUNPATH, self.runpath)]) {
            let entry = text.map(|text| (tag, file.string(text)));
            file.dynamic.extend(entry);
        }
        self.write_symbols(&mut file);
        self.write_relocations(&mut file);

        let entries = words(8, file.dynamic.iter().chain(&[(0, 0)]).flat_map(|&(tag, value)| [tag, value]));
        let (dynamic, size) = (file.add(&entries), entries.len() as u64);
        let section = |kind: u64, offset, size, link| words(8, [kind << 32, 0, 0, offset, size, link, 0, 0]);
        let sections =
            file.add(&[section(0, 0, 0, 0), section(3, 1, 1, 0), section(6, dynamic, size, 1)].concat());
        let segment =
            |kind: u64, offset, size| words(8, [kind | 5 << 32, offset, offset, offset, size, size, 16384]);
        let headers = [
            b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
            fields(&[(2, 3), (2, 183), (4, 1), (8, 0), (8, 64), (8, sections), (4, 0)]),
            words(2, [64, 56, 2, 64, 3, 1]),
            segment(1, 0, sections),
            segment(2, dynamic, size),
        ];
        file.bytes[..HEADERS].copy_from_slice(&headers.concat());
        file.bytes
    }

    /// Imports come first. Either hash table has one bucket.
    fn write_symbols(&self, file: &mut File) {
        let (imports, count) = (self.imports.len() as u64, (self.imports.len() + self.exports.len()) as u64);
        let mut symbols = vec![0; 24];
        for (index, name) in self.imports.iter().chain(self.exports).enumerate() {
            let section = u64::from(index >= self.imports.len());
            symbols.extend(fields(&[(4, file.string(name)), (2, 0x12), (2, section), (8, 8), (8, 0)]));
        }
        file.table(6, None, &symbols);
        if self.gnu_hash_only {
            let hash = |name: &str| {
                name.bytes().fold(5381u32, |hash, byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
            };
            let chain = self
                .exports
                .iter()
                .map(|name| u64::from(hash(name) & !1 | u32::from(Some(name) == self.exports.last())));
            let first = if self.exports.is_empty() { 0 } else { imports + 1 };
            file.table(
                0x6fff_fef5,
                None,
                &words(4, [1, imports + 1, 1, 0, !0, !0, first].into_iter().chain(chain)),
            );
        } else {
            file.table(4, None, &words(4, [1, count + 1, count, 0].into_iter().chain(0..count)));
        }
        if let Some(source) = self.versions_from {
            let (source, version) = (file.string(source), file.string("V1"));
            let need =
                [(2, 1), (2, 1), (4, source), (4, 16), (4, 0), (4, 0), (2, 0), (2, 2), (4, version), (4, 0)];
            file.table(0x6fff_fffe, None, &fields(&need));
            file.table(
                0x6fff_fff0,
                None,
                &words(2, (0..=count).map(|index| 1 + u64::from(index <= imports))),
            );
            file.dynamic.push((0x6fff_ffff, 1));
        }
    }

    fn write_relocations(&self, file: &mut File) {
        let targets: Vec<u64> =
            self.table.iter().flat_map(|entry| [file.string(entry[0]), file.string(entry[1]), 8]).collect();
        let is_relr = self.relocations == Relocations::Relr;
        let start = file.add(&words(8, targets.iter().map(|&target| if is_relr { target } else { 0 })));
        let mut listed: Vec<[u64; 3]> =
            (1..=self.imports.len() as u64).map(|symbol| [8, symbol << 32 | R_AARCH64_GLOB_DAT, 0]).collect();
        if is_relr {
            file.table(36, Some(35), &words(8, [start, (1 << targets.len()) - 1]));
        } else {
            listed.extend(
                (start..).step_by(8).zip(targets).map(|(place, target)| [place, R_AARCH64_RELATIVE, target]),
            );
        }
        if self.relocations != Relocations::Packed {
            return file.table(7, Some(8), &words(8, listed.concat()));
        }
        let mut numbers = vec![listed.len() as u64, 0, listed.len() as u64, 8];
        for (last, [place, info, addend]) in [[0; 3]].iter().chain(&listed).zip(&listed) {
            numbers.extend([place.wrapping_sub(last[0]), *info, addend.wrapping_sub(last[2])]);
        }
        let table: Vec<u8> = b"APS2".iter().copied().chain(numbers.into_iter().flat_map(sleb)).collect();
        file.table(0x6000_0011, Some(0x6000_0012), &table);
    }
}
