//! The one place where files are mapped.
//!
//! A map shows the file as it is now, not as it was. If another process truncates an input while
//! dexload runs, dexload is killed by SIGBUS; if it rewrites one, that run's answer is undefined.
//! Replacing a file by renaming, as build tools do, is harmless.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

use crate::Error;
use crate::archive::Span;
use crate::limits::input as limits;

/// A regular file, and the map that its [`Bytes`] keep alive.
#[derive(Clone)]
pub struct MappedFile {
    map: Arc<Mmap>,
}

impl AsRef<[u8]> for MappedFile {
    fn as_ref(&self) -> &[u8] {
        &self.map
    }
}

impl MappedFile {
    /// Takes bytes that have been read out of the resident set. They can still be read again.
    pub fn release(&self, span: Span) {
        #[cfg(unix)]
        if span.packed(&self.map).is_some() {
            let (offset, length) = (span.offset as usize, span.length as usize);
            // SAFETY: the map is read-only and backed by the file, so the same bytes are paged in again.
            unsafe { self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, length) }
                .ok();
        }
    }
}

/// The content of the file or pipe at `host`. Messages call it `path`.
pub fn read_file(path: &str, host: &Path) -> Result<Bytes, Error> {
    open(host).map(|(bytes, _)| bytes).map_err(|cause| error(path, cause))
}

pub fn open(host: &Path) -> io::Result<(Bytes, Option<MappedFile>)> {
    let file = File::open(host)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return Ok((drain(file)?, None));
    }
    // SAFETY: the map is only read, and with bounds checks against its fixed length. No program can
    // stop another from changing the file; the top of this module says what happens then.
    let mapped = MappedFile { map: Arc::new(unsafe { Mmap::map(&file) }?) };
    Ok((Bytes::from_owner(mapped.clone()), Some(mapped)))
}

fn drain(pipe: File) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    if pipe.take(limits::PIPE_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::PIPE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes.into())
}

pub fn error(path: &str, error: io::Error) -> Error {
    if error.kind() != io::ErrorKind::FileTooLarge {
        return Error::unreadable(path, error);
    }
    Error::Limit(format!("{path}: more than {} MiB from a pipe; save it as a file", limits::PIPE_BYTES >> 20))
}
