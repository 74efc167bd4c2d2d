//! The file, program and section headers, widened so that one type serves 32 and 64 bits.

use object::elf::{self, DynamicTag, FileHeader32, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as Le, Pod, ReadRef};

use super::part;

/// The file header's fields as they stand; zeros if the file is too short for them.
#[derive(Clone, Copy, Default)]
pub struct Header {
    pub magic: [u8; 4],
    pub class: elf::FileClass,
    pub encoding: elf::DataEncoding,
    pub file_type: elf::FileType,
    pub machine: elf::Machine,
    pub version: u32,
    pub segments_offset: u64,
    pub segment_count: u16,
    pub sections_offset: u64,
    pub section_count: u16,
    pub section_size: u16,
    /// `e_shstrndx`.
    pub section_names: u16,
}

/// A program header.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    pub kind: elf::ProgramType,
    pub flags: elf::ProgramFlags,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub alignment: u64,
}

/// What bionic looks at in a section header.
#[derive(Clone, Copy)]
pub struct Section {
    pub kind: elf::SectionType,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
}

impl Header {
    /// The most bytes of program headers that bionic accepts.
    pub const SEGMENT_TABLE_SIZE: usize = 65536;

    pub fn is_64_bit(&self) -> bool {
        self.class == elf::ELFCLASS64
    }
}

impl Segment {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.memory_size)
    }
}

#[derive(Default)]
pub(super) struct Headers {
    pub header: Header,
    pub segments: Vec<Segment>,
    pub sections: Vec<Section>,
}

impl Headers {
    pub fn read(data: &[u8]) -> Self {
        let class = data.get(elf::ELFMAG.len()).copied().map(elf::FileClass);
        // The 32-bit header is the shorter, and its identification is the same.
        let wide = (class == Some(elf::ELFCLASS64)).then(|| Self::read_as::<FileHeader64<Le>>(data));
        wide.flatten().or_else(|| Self::read_as::<FileHeader32<Le>>(data)).unwrap_or_default()
    }

    fn read_as<E: FileHeader<Endian = Le>>(data: &[u8]) -> Option<Self> {
        let file: &E = data.read_at(0).ok()?;
        let header = Header {
            magic: file.e_ident().magic,
            class: file.e_ident().class,
            encoding: file.e_ident().data,
            file_type: file.e_type(Le),
            machine: file.e_machine(Le),
            version: file.e_version(Le),
            segments_offset: file.e_phoff(Le).into(),
            segment_count: file.e_phnum(Le),
            sections_offset: file.e_shoff(Le).into(),
            section_count: file.e_shnum(Le),
            section_size: file.e_shentsize(Le),
            section_names: file.e_shstrndx(Le).0,
        };
        if header.magic != elf::ELFMAG {
            return Some(Self { header, ..Self::default() });
        }
        let segments = items(part(data, header.segments_offset, Header::SEGMENT_TABLE_SIZE as u64));
        let segments = segments.iter().take(header.segment_count.into()).map(segment::<E>).collect();
        let sections = items(part(data, header.sections_offset, u64::MAX));
        let sections = sections.iter().take(header.section_count.into()).map(section::<E>).collect();
        Some(Self { header, segments, sections })
    }
}

fn segment<E: FileHeader<Endian = Le>>(header: &E::ProgramHeader) -> Segment {
    Segment {
        kind: header.p_type(Le),
        flags: header.p_flags(Le),
        offset: header.p_offset(Le).into(),
        address: header.p_vaddr(Le).into(),
        file_size: header.p_filesz(Le).into(),
        memory_size: header.p_memsz(Le).into(),
        alignment: header.p_align(Le).into(),
    }
}

fn section<E: FileHeader<Endian = Le>>(header: &E::SectionHeader) -> Section {
    Section {
        kind: header.sh_type(Le),
        offset: header.sh_offset(Le).into(),
        size: header.sh_size(Le).into(),
        link: header.sh_link(Le),
    }
}

/// The dynamic entries at the start of `data`.
pub(super) fn dynamic<E: FileHeader<Endian = Le>>(data: &[u8]) -> Vec<(DynamicTag, u64)> {
    let entries = items::<E::Dyn>(data).iter().map(|entry| (entry.tag(Le), entry.val(Le)));
    entries.take_while(|entry| entry.0 != elf::DT_NULL).collect()
}

/// As many whole items as `data` holds.
pub(super) fn items<T: Pod>(data: &[u8]) -> &[T] {
    data.read_slice_at(0, data.len() / size_of::<T>()).unwrap_or_default()
}
