//! A JDK's runtime image, `lib/modules`: the only copy of its classes where it ships no `jmods`.
//!
//! A header of seven words is followed by two hash-table arrays, the locations, their strings, and
//! then the files. A location is a list of numbered attributes.

use std::ops::Range;

use crate::java::Mutf8;
use crate::limits::boot::MAX_IMAGE_NAME_BYTES;

const MAGIC: u32 = 0xcafe_dada;
const HEADER_SIZE: usize = 28;

/// One class file in an image.
pub struct ImageClass<'a> {
    pub module: Mutf8<'a>,
    /// With slashes.
    pub package: Mutf8<'a>,
    pub simple_name: Mutf8<'a>,
    /// Where it lies in the image, unless jlink compressed it.
    pub contents: Option<Range<usize>>,
}

pub fn is_image(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes())
}

/// The class files in an image; `None` if its index is damaged.
pub fn classes(image: &[u8]) -> Option<Vec<ImageClass<'_>>> {
    let word = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes) as usize;
    let (header, mut rest) = image.split_at_checked(HEADER_SIZE)?;
    let [.., table_length, locations_size, strings_size] = header.as_chunks().0 else { return None };
    let table_size = word(table_length).checked_mul(4)?;
    let [_redirects, offsets, locations, strings] =
        [table_size, table_size, word(locations_size), word(strings_size)].map(|size| rest.split_off(..size));
    let (locations, strings, files_start) = (locations?, strings?, image.len() - rest.len());
    let string = |offset: usize| {
        let tail = strings.get(offset..)?;
        Some(Mutf8(&tail[..memchr::memchr(0, &tail[..tail.len().min(MAX_IMAGE_NAME_BYTES)])?]))
    };

    let mut classes = Vec::new();
    for offset in offsets?.as_chunks().0 {
        let [_, module, package, base, extension, start, compressed_size, size] =
            attributes(locations.get(word(offset)..)?)?;
        if string(extension)? == "class" {
            let start = files_start.checked_add(start)?;
            let contents = start..start.checked_add(size)?;
            classes.push(ImageClass {
                module: string(module)?,
                package: string(package)?,
                simple_name: string(base)?,
                contents: if compressed_size == 0 {
                    Some(image.get(contents.clone()).map(|_| contents)?)
                } else {
                    None
                },
            });
        }
    }
    Some(classes)
}

/// Each attribute is a byte, holding its number and its length less one, then a big-endian value.
/// Number 0 ends the list.
fn attributes(mut location: &[u8]) -> Option<[usize; 8]> {
    let mut values = [0; 8];
    for _ in 0..values.len() {
        let head = usize::from(*location.split_off_first()?);
        if head >> 3 == 0 {
            return Some(values);
        }
        let bytes = location.split_off(..=head & 7)?;
        *values.get_mut(head >> 3)? = bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
    }
    None
}
