//! `header_item`: ART's CheckHeader.

use super::File;
use super::fault::{Checked, ensure};
use crate::dex::{Header, Section};
use crate::platform::dex_format::{
    ART_VERIFIER, EXACT_FILE_SIZE, HARDENED, HEADER_OFFSETS_CHECKED, TABLE_SIZES_LIMITED,
};

const ENDIAN_CONSTANT: u32 = 0x1234_5678;
/// The checksum covers what follows the magic and itself.
const CHECKSUM_START: usize = 12;

fn expected_size(header: &Header) -> usize {
    if header.is_container() { Header::CONTAINER_SIZE } else { Header::SIZE }
}

pub(super) fn check_size(file: &File<'_>) -> Checked {
    let real = file.dex.bytes().len().saturating_sub(file.dex.header_offset());
    let (declared, least) = (file.header.file_size as usize, expected_size(file.header));
    ensure!(real == declared || !file.has(EXACT_FILE_SIZE), "Bad file size ({real}, expected {declared})");
    ensure!(declared >= least, "Bad file size ({declared}, expected at least {least})");
    ensure!(declared <= real, "Bad file size ({declared}, expected at most {real})");
    Ok(())
}

/// Needs [`check_size`] to have passed.
pub(super) fn check_checksum(file: &File<'_>) -> Checked {
    let own = &file.dex.bytes()[file.dex.header_offset()..][..file.header.file_size as usize];
    let (computed, stored) = (libdeflater::adler32(&own[CHECKSUM_START..]), file.header.checksum);
    ensure!(computed == stored, "Bad checksum ({computed:08x}, expected {stored:08x})");
    Ok(())
}

pub(super) fn check_fields(file: &File<'_>) -> Checked {
    let header = file.header;
    ensure!(header.endian_tag == ENDIAN_CONSTANT, "Unexpected endian_tag: {:x}", header.endian_tag);
    let (size, expected) = (header.header_size as usize, expected_size(header));
    ensure!(
        size == expected || size > expected && !file.has(ART_VERIFIER),
        "Bad header size: {size}d expected {expected}d"
    );
    if header.is_container() {
        check_container(header, file.dex.header_offset())?;
    }
    // The map has no size here; it takes at least a count and one entry.
    let map = Section { size: if header.map_offset == 0 { 0 } else { 16 }, offset: header.map_offset };
    let sections = [
        ("link", header.link, 1, u32::MAX),
        ("map", map, 4, u32::MAX),
        ("string-ids", header.string_ids, 4, u32::MAX),
        ("type-ids", header.type_ids, 4, u16::MAX.into()),
        ("proto-ids", header.proto_ids, 4, u16::MAX.into()),
        ("field-ids", header.field_ids, 4, u32::MAX),
        ("method-ids", header.method_ids, 4, u32::MAX),
        ("class-defs", header.class_defs, 4, u32::MAX),
        ("data", header.data, 1, u32::MAX),
    ];
    for (label, section, alignment, limit) in sections {
        file.under(HEADER_OFFSETS_CHECKED, check_section(file, label, section, alignment))?;
        ensure!(
            section.size <= limit || !file.has(TABLE_SIZES_LIMITED),
            "Size({}) should not exceed limit({limit}) for {label}.",
            section.size
        );
    }
    Ok(())
}

fn check_container(header: &Header, found_at: usize) -> Checked {
    let (size, offset, file_size) = (header.container_size, header.header_offset, header.file_size);
    ensure!(offset < size, "Dex container is too small: size={size}d header_offset={offset}d");
    let rest = size - offset;
    ensure!(file_size <= rest, "Header file_size({file_size}d) is past multi-dex size({rest}d)");
    ensure!(offset as usize == found_at, "Header at {found_at:x}, expected {offset:x}");
    Ok(())
}

fn check_section(file: &File<'_>, label: &'static str, section: Section, alignment: usize) -> Checked {
    let (offset, size) = (section.offset as usize, section.size as usize);
    let (start, end) = (file.dex.header_offset(), file.bytes.len());
    // ART prints offsets as signed.
    let shown = section.offset as i32;
    if size == 0 {
        ensure!(offset == 0, "Offset({shown}) should be zero when size is zero for {label}.");
        return Ok(());
    }
    ensure!(offset >= start, "Offset({shown}) should be after header({start}) for {label}.");
    ensure!(offset < end, "Offset({shown}) should be within file size({end}) for {label}.");
    ensure!(
        size <= end - offset || !file.has(HARDENED),
        "Section end({}) should be within file size({end}) for {label}.",
        shown.wrapping_add_unsigned(section.size)
    );
    ensure!(
        offset.is_multiple_of(alignment),
        "Offset({shown}) should be aligned by {alignment} for {label}."
    );
    Ok(())
}
