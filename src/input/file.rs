//! The one place where files are mapped.
//!
//! A map shows the file as it is now, not as it was. If another process truncates an input while
//! dexload runs, dexload is killed by SIGBUS; if it rewrites one, that run's answer is undefined.
//! Replacing a file by renaming, as build tools do, is harmless.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use memmap2::Mmap;

use super::identity::{self, Identity};
use crate::Error;
use crate::limits::input as limits;

/// A regular file, and the map that its [`Bytes`] keep alive.
#[derive(Clone)]
pub struct MappedFile {
    map: Arc<Mmap>,
    pub host: Arc<Path>,
    /// As it was just after `opened`.
    pub identity: Option<Identity>,
    pub opened: SystemTime,
}

impl AsRef<[u8]> for MappedFile {
    fn as_ref(&self) -> &[u8] {
        &self.map
    }
}

impl MappedFile {
    /// The identity, unless the file was changed so lately that a second change might not show in it.
    pub fn settled_identity(&self) -> Option<Identity> {
        self.identity.filter(|file| identity::is_settled(file.changed, self.opened))
    }

    /// Whether the file is known to have been changed or replaced since it was opened.
    pub fn has_changed(&self) -> bool {
        self.host.metadata().ok().and_then(|metadata| Identity::of(&metadata)) != self.identity
    }

    /// Takes bytes that have been read out of the resident set. They can still be read again.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn release(&self, offset: u64, length: u64) {
        #[cfg(unix)]
        if offset.saturating_add(length) <= self.map.len() as u64 {
            let (offset, length) = (offset as usize, length as usize);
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
    let (file, opened) = (File::open(host)?, SystemTime::now());
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return Ok((drain(file)?, None));
    }
    // SAFETY: the map is only read, and with bounds checks against its fixed length. No program can
    // stop another from changing the file; the top of this module says what happens then.
    let map = Arc::new(unsafe { Mmap::map(&file) }?);
    let mapped = MappedFile { map, host: host.into(), identity: Identity::of(&metadata), opened };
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
