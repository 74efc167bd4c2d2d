//! What libziparchive accepts: ART, the installer and the resource reader all use it.

use super::record::{self, DEFERRED, HAS_DESCRIPTOR, Record};
use super::{Archive, Entry, LocalHeader, Located, Span, ZipError};
use crate::platform::{Api, opening};

const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
/// A stored dex file that is aligned to this is mapped, not extracted.
const DEX_ALIGNMENT: u64 = 4;

/// `MapCentralDirectory` and `ParseZipArchive`.
pub fn check(archive: &Archive, api: Api) -> Result<(), ZipError> {
    let (end, odd) = (&archive.directory.end, &archive.directory.oddities);
    ZipError::first([
        (end.trailing != 0, ZipError::MisplacedEndRecord),
        ((end.zip64 || odd.zip64_offset) && !api.has(opening::READS_ZIP64), ZipError::Zip64),
        (archive.directory.entries.is_empty(), ZipError::Empty),
        (odd.stray_offset || end.shift != 0, ZipError::BadDirectory),
        ((odd.nul_in_name || odd.malformed_name) && api.has(opening::CHECKS_ENTRY_NAMES), ZipError::BadName),
        (odd.duplicate_name, ZipError::DuplicateName),
        (api.has(opening::CHECKS_FIRST_HEADER) && !archive.starts_with_local_header(), ZipError::Prefixed),
    ])
}

/// `FindEntry`, in a release that reads zip64.
pub fn find_entry<'a>(archive: &'a Archive, entry: &Entry) -> Result<LocalHeader<'a>, ZipError> {
    entry.zip64.transpose()?;
    let header = LocalHeader::of(archive, entry)?;
    if header.name != &archive.bytes[entry.recorded_name.clone()] {
        return Err(ZipError::HeaderMismatch);
    }
    let sizes = match header.sizes {
        [DEFERRED, DEFERRED] => record::widen(header.sizes, header.extra)?,
        [DEFERRED, _] | [_, DEFERRED] => return Err(ZipError::BadZip64),
        sizes => sizes,
    };
    let agrees = (header.crc32, sizes) == (entry.crc32(), [entry.size(), entry.compressed_size]);
    if header.flags & HAS_DESCRIPTOR == 0 && !agrees {
        return Err(ZipError::HeaderMismatch);
    }
    header.check_bounds(archive, entry)?;
    Ok(header)
}

/// `FindEntry`, and the checks of `ExtractToWriter` that need no data.
pub fn locate(archive: &Archive, entry: &Entry, api: Api) -> Result<Located, ZipError> {
    let header = find_entry(archive, entry)?;
    let has_descriptor = header.flags & HAS_DESCRIPTOR != 0;
    let needs_zip64 = entry.zip64.is_some() || (!has_descriptor && header.sizes.contains(&DEFERRED));
    if needs_zip64 && !api.has(opening::READS_ZIP64) {
        return Err(ZipError::Zip64);
    }
    let span = Span::of(entry, header.data_offset, entry.is_deflated());
    let is_mapped = entry.is_stored() && span.offset.is_multiple_of(DEX_ALIGNMENT);
    let reads_descriptor = has_descriptor && !is_mapped && api.has(opening::CHECKS_DATA_DESCRIPTOR);
    let refusal = ZipError::first([
        (!entry.is_stored() && !entry.is_deflated(), ZipError::UnknownMethod(entry.method)),
        (reads_descriptor && !descriptor_agrees(archive, entry, span.end()), ZipError::DescriptorMismatch),
    ]);
    Ok(Located { span, refusal: refusal.err() })
}

/// `ValidateDataDescriptor`. Its sizes are 64-bit only for entries far past dexload's limits.
fn descriptor_agrees(archive: &Archive, entry: &Entry, offset: u64) -> bool {
    let signed = Record::<4>::at(&archive.bytes, offset, DESCRIPTOR_SIGNATURE).is_some();
    Record::<12>::at(&archive.bytes, offset + if signed { 4 } else { 0 }, b"").is_some_and(|descriptor| {
        let sizes = [descriptor.u32(4).into(), descriptor.u32(8).into()];
        (descriptor.u32(0), sizes) == (entry.crc32(), [entry.compressed_size, entry.size()])
    })
}
