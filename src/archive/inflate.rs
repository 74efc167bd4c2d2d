//! Getting an entry's content: in place if it is stored, else inflated into fresh memory.

use std::io;

use bytes::Bytes;
use libdeflate_sys as sys;
use memmap2::MmapMut;
use serde::Serialize;

use super::{Entry, ZipError, record};
use crate::limits::input as limits;

/// Deflate can do no better than 258 bytes for two bits.
const BEST_RATIO: u64 = 1032;
/// libziparchive feeds zlib this much at a time.
const READ_SIZE: usize = 32 << 10;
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

/// The content of a [`Span`].
#[derive(Clone)]
pub struct Content {
    pub bytes: Bytes,
    /// The deflate stream ended a whole read before the data did, which libziparchive refuses.
    pub is_padded: bool,
}

impl From<Bytes> for Content {
    fn from(bytes: Bytes) -> Self {
        Self { bytes, is_padded: false }
    }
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
    pub fn extract(self, file: &Bytes) -> io::Result<Result<Content, ZipError>> {
        let Some(packed) = self.packed(file) else {
            return Ok(Err(ZipError::DataOutOfBounds));
        };
        if !self.deflated {
            return Ok(Ok(file.slice_ref(packed).into()));
        }
        let capacity = usize::try_from(self.capacity()).map_err(io::Error::other)?;
        if capacity < HUGE_PAGE {
            return self.inflate(packed, vec![0; capacity], capacity);
        }
        self.inflate(packed, fresh_pages(capacity)?, capacity)
    }

    fn inflate<B>(
        self,
        packed: &[u8],
        mut buffer: B,
        capacity: usize,
    ) -> io::Result<Result<Content, ZipError>>
    where
        B: AsRef<[u8]> + AsMut<[u8]> + Send + 'static,
    {
        let (result, read, written) = decompress(packed, &mut buffer.as_mut()[..capacity])?;
        Ok(match result {
            sys::libdeflate_result_LIBDEFLATE_SUCCESS if written as u64 == self.size => Ok(Content {
                bytes: Bytes::from_owner(buffer).slice(..written),
                is_padded: read.next_multiple_of(READ_SIZE) < packed.len(),
            }),
            sys::libdeflate_result_LIBDEFLATE_SUCCESS => Err(ZipError::Smaller),
            sys::libdeflate_result_LIBDEFLATE_INSUFFICIENT_SPACE => Err(ZipError::Larger),
            _ => Err(ZipError::BadDeflate),
        })
    }
}

/// libdeflate's result, and how much it read and wrote. Its safe wrapper does not tell how much it read.
fn decompress(input: &[u8], output: &mut [u8]) -> io::Result<(sys::libdeflate_result, usize, usize)> {
    let (mut read, mut written) = (0, 0);
    // SAFETY: the decompressor is checked, used by this thread alone and freed once; libdeflate stays
    // within the two lengths, which are those of live slices.
    let result = unsafe {
        let decompressor = sys::libdeflate_alloc_decompressor();
        if decompressor.is_null() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let result = sys::libdeflate_deflate_decompress_ex(
            decompressor,
            input.as_ptr().cast(),
            input.len(),
            output.as_mut_ptr().cast(),
            output.len(),
            &mut read,
            &mut written,
        );
        sys::libdeflate_free_decompressor(decompressor);
        result
    };
    Ok((result, read, written))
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
