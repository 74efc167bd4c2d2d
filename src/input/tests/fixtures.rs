//! Dex files and archives, built so that one field at a time can be made wrong.

use libdeflater::{CompressionLvl, Compressor, adler32, crc32};

const MAP_SIZE: u32 = 28;

/// A valid dex file with no classes. `tag` goes into the signature, which nothing checks.
pub fn dex(version: u32, tag: u8) -> Vec<u8> {
    logical_dex(version, tag, 0, 1)
}

/// A version 041 container of `count` files.
pub fn container(count: u32) -> Vec<u8> {
    (0..count).flat_map(|position| logical_dex(41, position as u8, position, count)).collect()
}

fn logical_dex(version: u32, tag: u8, position: u32, count: u32) -> Vec<u8> {
    let is_container = version >= 41;
    let header_size = if is_container { 0x78 } else { 0x70 };
    let size = header_size + MAP_SIZE;
    let (start, map) = (position * size, position * size + header_size);
    let mut words = vec![size, header_size, 0x1234_5678, 0, 0, map];
    words.extend([0; 12]);
    words.extend(if is_container { vec![0, 0, count * size, start] } else { vec![MAP_SIZE, map] });
    words.extend([2, 0, 1, start, 0x1000, 1, map]);
    let checked = [&[tag; 20][..], &little_endian(&words)].concat();
    [format!("dex\n{version:03}\0").as_bytes(), &adler32(&checked).to_le_bytes(), &checked].concat()
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// One entry, with what both of its headers say.
#[derive(Clone, Default)]
pub struct Item {
    pub name: Vec<u8>,
    pub packed: Vec<u8>,
    pub flags: u16,
    pub method: u16,
    pub crc32: u32,
    pub size: u32,
    /// Whether the sizes are deferred to a zip64 field.
    pub zip64: bool,
    /// Written after the data, as a data descriptor is.
    pub trailer: Vec<u8>,
}

pub fn stored(name: impl AsRef<[u8]>, content: &[u8]) -> Item {
    let (crc32, size) = (crc32(content), content.len() as u32);
    Item { name: name.as_ref().into(), packed: content.into(), crc32, size, ..Item::default() }
}

pub fn deflated(name: impl AsRef<[u8]>, content: &[u8]) -> Item {
    let mut compressor = Compressor::new(CompressionLvl::default());
    let mut packed = vec![0; compressor.deflate_compress_bound(content.len())];
    let length = compressor.deflate_compress(content, &mut packed).unwrap();
    packed.truncate(length);
    Item { packed, method: 8, ..stored(name, content) }
}

impl Item {
    /// The fields that the local and the central header share, and the extra field.
    fn header(&self) -> (Vec<u8>, Vec<u8>) {
        let length = self.packed.len() as u32;
        let (sizes, extra) = match self.zip64 {
            true => ([u32::MAX; 2], little_endian(&[1 | 16 << 16, self.size, 0, length, 0])),
            false => ([length, self.size], Vec::new()),
        };
        let lengths = (self.name.len() | extra.len() << 16) as u32;
        let packing = u32::from(self.flags) | u32::from(self.method) << 16;
        (
            [&[20, 0], &little_endian(&[packing, 0, self.crc32, sizes[0], sizes[1], lengths])[..]].concat(),
            extra,
        )
    }
}

pub fn zip(items: &[Item]) -> Vec<u8> {
    let (mut body, mut offsets) = (Vec::new(), Vec::new());
    for item in items {
        offsets.push(body.len() as u32);
        let (header, extra) = item.header();
        body.extend([&b"PK\x03\x04"[..], &header, &item.name, &extra, &item.packed, &item.trailer].concat());
    }
    with_directory(body, items.iter().zip(offsets))
}

/// Appends a central directory whose entries may point anywhere.
pub fn with_directory<'a>(
    mut body: Vec<u8>,
    items: impl ExactSizeIterator<Item = (&'a Item, u32)>,
) -> Vec<u8> {
    let (start, count) = (body.len() as u32, items.len() as u32);
    for (item, offset) in items {
        let (header, extra) = item.header();
        body.extend(
            [&b"PK\x01\x02\0\0"[..], &header, &[0; 10], &offset.to_le_bytes(), &item.name, &extra].concat(),
        );
    }
    let end = little_endian(&[0, count | count << 16, body.len() as u32 - start, start]);
    [&body[..], b"PK\x05\x06", &end, &[0, 0]].concat()
}

/// `count` good dex entries, in order.
pub fn multidex(count: usize) -> Vec<Item> {
    (1..=count)
        .map(|number| deflated(crate::input::multidex::entry_name(number), &dex(35, number as u8)))
        .collect()
}
