//! Version 015: a table of sections, each compressed by itself.

use std::borrow::Cow;

use super::{DexProfile, ProfileError, Reader};
use crate::limits::native as limits;

const DEX_FILES: u32 = 0;
const CLASSES: u32 = 2;
const METHODS: u32 = 3;

/// `table` follows the version in `file`, from whose start offsets count.
pub fn read(mut table: Reader<'_>, file: &[u8]) -> Result<Vec<DexProfile>, ProfileError> {
    let mut dex_files = Vec::new();
    let mut room = limits::PROFILE_SIZE;
    for position in 0..table.u32()? {
        let (kind, offset, size, inflated_size) = (table.u32()?, table.u32()?, table.u32()?, table.u32()?);
        if (kind == DEX_FILES) != (position == 0) {
            return Err(ProfileError::Damaged("its list of dex files is not its first section"));
        }
        if ![DEX_FILES, CLASSES, METHODS].contains(&kind) {
            continue;
        }
        // Sections may overlap, so the limit is on their sum.
        room = room.checked_sub(size.max(inflated_size) as usize).ok_or(ProfileError::TooLarge)?;
        let mut stored = Reader(file);
        stored.take(offset)?;
        let data = match (stored.take(size)?, inflated_size) {
            (stored, 0) => Cow::Borrowed(stored.0),
            (stored, size) => Cow::Owned(stored.inflate(size)?),
        };
        let mut data = Reader(&data);
        match kind {
            DEX_FILES => dex_files = (0..data.u16()?).map(|_| header(&mut data)).collect::<Result<_, _>>()?,
            CLASSES => read_classes(data, &mut dex_files)?,
            _ => read_methods(data, &mut dex_files)?,
        }
    }
    Ok(dex_files)
}

fn header(data: &mut Reader<'_>) -> Result<DexProfile, ProfileError> {
    let (checksum, _type_count, method_count, key_length) =
        (data.u32()?, data.u32()?, data.u32()?, data.u16()?);
    Ok(DexProfile { key: data.text(key_length)?, checksum, method_count, ..DexProfile::default() })
}

fn read_classes(mut data: Reader<'_>, dex_files: &mut [DexProfile]) -> Result<(), ProfileError> {
    while !data.0.is_empty() {
        let (dex, count) = (dex_file(&mut data, dex_files)?, data.u16()?);
        dex.read_classes(&mut data, count)?;
    }
    Ok(())
}

fn read_methods(mut data: Reader<'_>, dex_files: &mut [DexProfile]) -> Result<(), ProfileError> {
    while !data.0.is_empty() {
        let (dex, size) = (dex_file(&mut data, dex_files)?, data.u32()?);
        let mut methods = data.take(size)?;
        let flags = methods.u16()?;
        dex.read_bitmap(&mut methods, flags)?;
        dex.read_hot_methods(methods, |data, count| data.take(2 * u16::from(count)).map(drop))?;
    }
    Ok(())
}

fn dex_file<'a>(
    data: &mut Reader<'_>,
    dex_files: &'a mut [DexProfile],
) -> Result<&'a mut DexProfile, ProfileError> {
    let missing = ProfileError::Damaged("it refers to a dex file that it does not list");
    dex_files.get_mut(usize::from(data.u16()?)).ok_or(missing)
}
