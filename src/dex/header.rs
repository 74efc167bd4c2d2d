//! `header_item`.

use super::cursor::{array_at, u32_at};

/// A table's place in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Section {
    /// The number of items; for `link` and `data`, of bytes.
    pub size: u32,
    pub offset: u32,
}

/// The header's fields as they stand, checked or not.
#[derive(Clone, Debug)]
pub struct Header {
    pub magic: [u8; 8],
    /// The Adler-32 of everything after this field.
    pub checksum: u32,
    pub file_size: u32,
    pub header_size: u32,
    pub endian_tag: u32,
    pub link: Section,
    pub map_offset: u32,
    pub string_ids: Section,
    pub type_ids: Section,
    pub proto_ids: Section,
    pub field_ids: Section,
    pub method_ids: Section,
    pub class_defs: Section,
    pub data: Section,
    /// Meaningful only in a container.
    pub container_size: u32,
    /// Meaningful only in a container.
    pub header_offset: u32,
}

impl Header {
    pub const MAGIC: &[u8] = b"dex\n";
    pub const SIZE: usize = 0x70;
    pub const CONTAINER_SIZE: usize = 0x78;
    const CONTAINER_VERSION: u32 = 41;

    /// Reads the header at the start of `bytes`.
    pub fn read(bytes: &[u8]) -> Self {
        let word = |offset| u32_at(bytes, offset);
        let section = |offset| Section { size: word(offset), offset: word(offset + 4) };
        Self {
            magic: array_at(bytes, 0),
            checksum: word(0x08),
            file_size: word(0x20),
            header_size: word(0x24),
            endian_tag: word(0x28),
            link: section(0x2c),
            map_offset: word(0x34),
            string_ids: section(0x38),
            type_ids: section(0x40),
            proto_ids: section(0x48),
            field_ids: section(0x50),
            method_ids: section(0x58),
            class_defs: section(0x60),
            data: section(0x68),
            container_size: word(0x70),
            header_offset: word(0x74),
        }
    }

    /// 35 for `035\0`; `None` unless the version is three digits and a NUL.
    pub fn version(&self) -> Option<u32> {
        let digits = self.magic[4..].strip_suffix(b"\0")?;
        digits.iter().try_fold(0, |version, &digit| Some(version * 10 + char::from(digit).to_digit(10)?))
    }

    /// Whether several logical files may follow each other, with offsets from the first one's start.
    pub fn is_container(&self) -> bool {
        self.version() >= Some(Self::CONTAINER_VERSION)
    }
}
