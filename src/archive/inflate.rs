//! Getting an entry's content: in place if it is stored, else inflated into fresh memory.

use std::io;

use bytes::Bytes;
use libdeflater::{DecompressionError, Decompressor};
use memmap2::MmapMut;
use serde::Serialize;

use super::{Entry, ZipError, record};
use crate::limits::input as limits;

/// Deflate can do no better than 258 bytes for two bits.
const BEST_RATIO: u64 = 1032;
const HUGE_PAGE: usize = 2 << 20;

/// Where some content lies in a file, and how it is packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Span {
    pub offset: u64,
    /// How much of the file it takes.
    pub length: u64,
    /// The size of the content, as declared.
    pub size: u64,
    pub deflated: bool,
}

impl Span {
    /// All of a file.
    pub fn whole(file: &[u8]) -> Self {
        Self { offset: 0, length: file.len() as u64, size: file.len() as u64, deflated: false }
    }

    /// Android goes by the uncompressed size of a stored entry.
    pub(super) fn of(entry: &Entry, offset: u64, deflated: bool) -> Self {
        let length = if deflated { entry.compressed_size } else { entry.size() };
        Self { offset, length, size: entry.size(), deflated }
    }

    pub(super) fn end(self) -> u64 {
        self.offset.saturating_add(self.length)
    }

    /// The most that the content can be: a declared size that the data cannot reach costs nothing.
    pub fn capacity(self) -> u64 {
        self.size.min(self.length.saturating_mul(BEST_RATIO))
    }

    pub(super) fn is_suspect(self) -> bool {
        self.capacity() > self.length.saturating_mul(limits::INFLATE_RATIO)
    }

    /// The bytes as the file has them.
    pub fn packed(self, file: &[u8]) -> Option<&[u8]> {
        record::slice(file, self.offset, self.length)
    }

    /// The content. The outer error is the host's: it has no memory for it.
    pub fn extract(self, file: &Bytes) -> io::Result<Result<Bytes, ZipError>> {
        let Some(packed) = self.packed(file) else {
            return Ok(Err(ZipError::DataOutOfBounds));
        };
        if !self.deflated {
            return Ok(Ok(file.slice_ref(packed)));
        }
        let capacity = usize::try_from(self.capacity()).map_err(io::Error::other)?;
        if capacity < HUGE_PAGE {
            return Ok(self.inflate(packed, vec![0; capacity], capacity));
        }
        Ok(self.inflate(packed, fresh_pages(capacity)?, capacity))
    }

    fn inflate<B>(self, packed: &[u8], mut buffer: B, capacity: usize) -> Result<Bytes, ZipError>
    where
        B: AsRef<[u8]> + AsMut<[u8]> + Send + 'static,
    {
        match Decompressor::new().deflate_decompress(packed, &mut buffer.as_mut()[..capacity]) {
            Ok(size) if size as u64 == self.size => Ok(Bytes::from_owner(buffer).slice(..size)),
            Ok(_) => Err(ZipError::Smaller),
            Err(DecompressionError::InsufficientSpace) => Err(ZipError::Larger),
            Err(DecompressionError::BadData) => Err(ZipError::BadDeflate),
        }
    }
}

/// Zeroed once, by the kernel, as it is first written.
fn fresh_pages(capacity: usize) -> io::Result<MmapMut> {
    // Linux aligns a map for huge pages only if its length is a multiple of theirs.
    let map = MmapMut::map_anon(capacity.next_multiple_of(HUGE_PAGE))?;
    // One fault for 512, where the kernel allows it. A mostly empty last page is not worth zeroing.
    #[cfg(target_os = "linux")]
    map.advise_range(memmap2::Advice::HugePage, 0, (capacity + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE).ok();
    Ok(map)
}
