//! Version 010: one zlib stream, with every dex file's header before the first one's data.

use super::{DexProfile, Hotness, ProfileError, Reader};

pub fn read(mut file: Reader<'_>) -> Result<Vec<DexProfile>, ProfileError> {
    let (count, size, compressed_size) = (file.u8()?, file.u32()?, file.u32()?);
    let data = file.take(compressed_size)?.inflate(size)?;
    if !file.0.is_empty() {
        return Err(ProfileError::Damaged("bytes follow its data"));
    }
    let mut data = Reader(&data);
    let headers: Vec<_> = (0..count).map(|_| header(&mut data)).collect::<Result<_, _>>()?;
    let body = |(mut dex, class_count, hot_size): (DexProfile, u16, u32)| {
        dex.read_hot_methods(data.take(hot_size)?, skip_types)?;
        dex.read_classes(&mut data, class_count)?;
        dex.read_bitmap(&mut data, Hotness::all().bits())?;
        Ok(dex)
    };
    headers.into_iter().map(body).collect()
}

/// Also gives the number of classes and the size of the hot records.
fn header(data: &mut Reader<'_>) -> Result<(DexProfile, u16, u32), ProfileError> {
    let (key_length, class_count, hot_size) = (data.u16()?, data.u16()?, data.u32()?);
    let (checksum, method_count, key) = (data.u32()?, data.u32()?, data.text(key_length)?);
    Ok((DexProfile { key, checksum, method_count, ..DexProfile::default() }, class_count, hot_size))
}

/// An inline cache groups its classes by dex file.
fn skip_types(data: &mut Reader<'_>, groups: u8) -> Result<(), ProfileError> {
    for _ in 0..groups {
        let (_dex, count) = (data.u8()?, data.u8()?);
        data.take(2 * u16::from(count))?;
    }
    Ok(())
}
