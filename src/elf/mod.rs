//! Shared objects, read as bionic's dynamic linker reads them, and never run.
//!
//! Tables are found through the program headers and the dynamic section, so a file whose section
//! headers were stripped or forged reads as it would on a device. Reading is not judging: an
//! [`Elf`] can be made of any bytes, and what they lack is empty.

mod hash;
mod headers;
mod jni_tables;
mod relocations;
mod symbols;

use std::sync::OnceLock;

use bytes::Bytes;
use object::LittleEndian as Le;
use object::elf::{self, DynamicTag, FileHeader32, FileHeader64};

pub use hash::HashStyle;
pub use headers::{Header, Section, Segment};
pub use jni_tables::JniNativeMethod;
pub use symbols::{Import, SymbolName};

use crate::limits::native as limits;
use headers::Headers;
use symbols::Symbols;

/// Which of dexload's limits a file is past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PastLimit {
    #[error("a chain of its symbol hash table is longer than {}", limits::HASH_CHAIN)]
    HashChain,
    #[error("its names and relocations unpack to more than {} times its size", limits::EXPANSION)]
    Expansion,
    #[error("it names more than {} dependencies or folders to search", limits::DEPENDENCIES)]
    Dependencies,
}

/// The file as it would be mapped: its bytes by virtual address, and its dynamic section.
pub struct Image {
    pub bytes: Bytes,
    pub header: Header,
    pub segments: Vec<Segment>,
    pub sections: Vec<Section>,
    dynamic: Vec<(DynamicTag, u64)>,
}

/// A shared object.
pub struct Elf {
    pub image: Image,
    pub soname: Option<String>,
    /// `DT_NEEDED`, in order.
    pub needed: Vec<String>,
    /// The folders of `DT_RUNPATH`.
    pub runpath: Vec<String>,
    /// The libraries that `DT_VERNEED` wants symbol versions from.
    pub version_sources: Vec<String>,
    /// What some other library must define, in the order in which relocations ask for it.
    pub imports: Vec<Import>,
    /// The type of the first relocation for an ELF thread-local variable.
    pub tls_relocation: Option<u32>,
    symbols: Symbols,
    jni_tables: OnceLock<Result<Vec<JniNativeMethod>, PastLimit>>,
}

impl Image {
    fn new(bytes: Bytes) -> Self {
        let Headers { header, segments, sections } = Headers::read(&bytes);
        let mut image = Self { bytes, header, segments, sections, dynamic: Vec::new() };
        let data = image.segments_of(elf::PT_DYNAMIC).next().map(|segment| image.at(segment.address));
        image.dynamic = match data.unwrap_or_default() {
            data if header.is_64_bit() => headers::dynamic::<FileHeader64<Le>>(data),
            data => headers::dynamic::<FileHeader32<Le>>(data),
        };
        image
    }

    pub fn segments_of(&self, kind: elf::ProgramType) -> impl Iterator<Item = Segment> + Clone + use<'_> {
        self.segments.iter().copied().filter(move |segment| segment.kind == kind)
    }

    /// The value of a dynamic entry. As in bionic, the last of several counts.
    pub fn dynamic(&self, tag: DynamicTag) -> Option<u64> {
        self.all_dynamic(tag).next_back()
    }

    /// Whether `DT_FLAGS` or `DT_FLAGS_1` has `flag`.
    pub fn has_flag(&self, tag: DynamicTag, flag: u64) -> bool {
        self.dynamic(tag).is_some_and(|flags| flags & flag != 0)
    }

    fn all_dynamic(&self, tag: DynamicTag) -> impl DoubleEndedIterator<Item = u64> {
        self.dynamic.iter().filter(move |entry| entry.0 == tag).map(|entry| entry.1)
    }

    /// The load segment whose file content holds `address`. A later one is mapped over an earlier.
    fn segment_at(&self, address: u64) -> Option<&Segment> {
        self.segments.iter().rfind(|segment| {
            segment.kind == elf::PT_LOAD && address.wrapping_sub(segment.address) < segment.file_size
        })
    }

    /// The bytes from `address` to the end of its segment.
    fn at(&self, address: u64) -> &[u8] {
        self.segment_at(address).map_or(&[], |segment| {
            let skipped = address.wrapping_sub(segment.address);
            part(&self.bytes, segment.offset.saturating_add(skipped), segment.file_size - skipped)
        })
    }

    /// The bytes from where a dynamic entry points to the end of that segment.
    fn table(&self, tag: DynamicTag) -> &[u8] {
        self.dynamic(tag).map_or(&[], |address| self.at(address))
    }

    fn shared_table(&self, tag: DynamicTag) -> Bytes {
        self.bytes.slice_ref(self.table(tag))
    }

    fn word_size(&self) -> usize {
        if self.header.is_64_bit() { 8 } else { 4 }
    }
}

/// As much of `size` bytes at `offset` as `data` has.
fn part(data: &[u8], offset: u64, size: u64) -> &[u8] {
    let rest = usize::try_from(offset).ok().and_then(|offset| data.get(offset..)).unwrap_or_default();
    &rest[..size.min(rest.len() as u64) as usize]
}

/// The text up to the first NUL, or all of it.
fn c_string(data: &[u8]) -> &[u8] {
    &data[..memchr::memchr(0, data).unwrap_or(data.len())]
}

/// What is left to spend on items that the file can repeat at no cost in size.
struct Budget(usize);

impl Budget {
    fn for_file(bytes: &[u8]) -> Self {
        Self(bytes.len().saturating_mul(limits::EXPANSION))
    }

    fn spend(&mut self, amount: usize) -> Result<(), PastLimit> {
        self.0 = self.0.checked_sub(amount).ok_or(PastLimit::Expansion)?;
        Ok(())
    }

    fn name(&mut self, strings: &Bytes, offset: u64) -> Result<Bytes, PastLimit> {
        let name = c_string(part(strings, offset, u64::MAX));
        self.spend(name.len() + 1)?;
        Ok(strings.slice_ref(name))
    }

    fn text(&mut self, strings: &Bytes, offset: u64) -> Result<String, PastLimit> {
        Ok(String::from_utf8_lossy(&self.name(strings, offset)?).into_owned())
    }
}

impl Elf {
    pub fn parse(bytes: Bytes) -> Result<Self, PastLimit> {
        let mut budget = Budget::for_file(&bytes);
        let image = Image::new(bytes);
        let symbols = Symbols::new(&image, &mut budget)?;
        let mut text = |offset| budget.text(&symbols.strings, offset);
        let soname = image.dynamic(elf::DT_SONAME).map(&mut text).transpose()?;
        let needed: Vec<String> =
            image.all_dynamic(elf::DT_NEEDED).map(&mut text).collect::<Result<_, _>>()?;
        let runpath = image.dynamic(elf::DT_RUNPATH).map(&mut text).transpose()?.unwrap_or_default();
        let runpath: Vec<String> =
            runpath.split_terminator(':').take(limits::DEPENDENCIES + 1).map(str::to_owned).collect();
        let versions = symbols.needed_versions(&image, &mut budget)?;
        if needed.len().max(runpath.len()).max(versions.sources.len()) > limits::DEPENDENCIES {
            return Err(PastLimit::Dependencies);
        }
        budget.spend(image.packed_count())?;
        let imports = symbols.imports(&image, &versions, &mut budget)?;
        let (tls_relocation, version_sources) = (image.tls_relocation(), versions.sources);
        let jni_tables = OnceLock::new();
        let elf = Self {
            image,
            soname,
            needed,
            runpath,
            version_sources,
            imports,
            tls_relocation,
            symbols,
            jni_tables,
        };
        elf.jni_exports().try_for_each(|name| budget.spend(name.len()))?;
        Ok(elf)
    }

    /// The `JNINativeMethod` entries in its data: what it could pass to `RegisterNatives`.
    ///
    /// None are listed where the search is [past a limit](Self::has_unread_jni_tables).
    pub fn jni_tables(&self) -> &[JniNativeMethod] {
        self.found_jni_tables().as_deref().unwrap_or_default()
    }

    /// Whether the search for [`Self::jni_tables`] gave up, so that they could hold any method.
    pub fn has_unread_jni_tables(&self) -> bool {
        self.found_jni_tables().is_err()
    }

    fn found_jni_tables(&self) -> &Result<Vec<JniNativeMethod>, PastLimit> {
        self.jni_tables.get_or_init(|| jni_tables::find(&self.image, &self.symbols))
    }
}
