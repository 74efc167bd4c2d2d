//! Zip archives, read as Android reads them.
//!
//! A device has three zip readers, which disagree about damaged archives: libziparchive (`art`),
//! Dalvik's (`dalvik`) and `java.util.zip` (`java`). An [`Archive`] is the central directory with its
//! oddities noted, so that each reader's verdict, at any release, costs nothing more.
//!
//! Names come from strangers: they are bytes, and never become paths on disk.

mod art;
mod dalvik;
mod directory;
mod end;
mod error;
mod inflate;
mod java;
mod local;
mod record;

use std::sync::Arc;

use bytes::Bytes;

use directory::Directory;
pub use directory::Entry;
use end::End;
pub use error::ZipError;
pub use inflate::{Content, Span};
use local::LocalHeader;
pub use local::Located;

use crate::Error;
use crate::limits::input as limits;
use crate::platform::{self, Api};

/// An archive's bytes and central directory. Clones share both.
#[derive(Clone)]
pub struct Archive {
    /// As the user named it, for messages.
    path: Arc<str>,
    bytes: Bytes,
    directory: Arc<Directory>,
}

impl Archive {
    /// Reads the directory where the runtime looks for it. [`Self::check`] says if a release accepts it.
    pub fn parse(path: &str, bytes: Bytes) -> Result<Self, ZipError> {
        let end = End::last(&bytes)?;
        Self::with_end(path, bytes, end)
    }

    fn with_end(path: &str, bytes: Bytes, end: End) -> Result<Self, ZipError> {
        let directory = Arc::new(Directory::read(&bytes, end)?);
        Ok(Self { path: path.into(), bytes, directory })
    }

    /// The whole file.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// In the directory's order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &Entry> + Clone {
        self.directory.entries.iter()
    }

    /// The first entry with exactly this name.
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&Entry> {
        self.directory.get(name.as_ref())
    }

    /// Whether the native zip reader of a release opens the archive.
    pub fn check(&self, api: Api) -> Result<(), ZipError> {
        if api.has(platform::DALVIK) { dalvik::check(self) } else { art::check(self, api) }
    }

    /// Where the runtime of a release finds the data of a dex entry.
    pub fn locate(&self, entry: &Entry, api: Api) -> Result<Located, ZipError> {
        if api.has(platform::DALVIK) { dalvik::locate(self, entry) } else { art::locate(self, entry, api) }
    }

    /// Where an entry's data starts in the file.
    pub fn data_offset(&self, entry: &Entry) -> Result<u64, ZipError> {
        Ok(art::find_entry(self, entry)?.data_offset)
    }

    /// An entry's content, as Android's resource reader gives it: any method but deflate means stored.
    pub fn read(&self, entry: &Entry) -> Result<Bytes, Error> {
        let unreadable = |error: ZipError| {
            Error::invalid(&*self.path, format!("cannot read {}: {error}", entry.name().escape_ascii()))
        };
        let header = art::find_entry(self, entry).map_err(unreadable)?;
        let span = Span::of(entry, header.data_offset, entry.is_deflated());
        self.check_limits(entry, span)?;
        let extracted = span.extract(&self.bytes).map_err(|error| Error::unreadable(&*self.path, error))?;
        let content = extracted.map_err(unreadable)?;
        if content.is_padded { Err(unreadable(ZipError::Padded)) } else { Ok(content.bytes) }
    }

    /// An entry's content, however its headers disagree: for explaining what Android refused.
    pub fn salvage(&self, entry: &Entry) -> Option<Bytes> {
        let offset = LocalHeader::of(self, entry).ok()?.data_offset;
        let span = Span::of(entry, offset, !entry.is_stored());
        self.check_limits(entry, span).ok()?;
        Some(span.extract(&self.bytes).ok()?.ok()?.bytes)
    }

    /// Refuses to extract from a decompression bomb. It trusts no declared size and allocates nothing.
    pub fn check_limits(&self, entry: &Entry, span: Span) -> Result<(), Error> {
        let refuse = |reason: String| Err(Error::Limit(format!("{}: {reason}", self.path)));
        let name = entry.name().escape_ascii();
        let claims = &self.directory.claims;
        if claims.in_file > self.bytes.len() as u64 * limits::OVERLAP_RATIO + limits::OVERLAP_BYTES {
            return refuse(format!("its entries overlap more than {} times over", limits::OVERLAP_RATIO));
        }
        if span.is_suspect() && claims.suspect.max(span.capacity()) > limits::SUSPECT_BYTES {
            let (ratio, megabytes) = (limits::INFLATE_RATIO, limits::SUSPECT_BYTES >> 20);
            return refuse(format!(
                "{name} inflates more than {ratio}-fold, and such entries total more than {megabytes} MiB"
            ));
        }
        if span.deflated && span.capacity() > limits::INFLATED_ENTRY_BYTES {
            return refuse(format!(
                "{name} inflates to more than {} MiB",
                limits::INFLATED_ENTRY_BYTES >> 20
            ));
        }
        Ok(())
    }

    /// The entries to which `rename` gives a name, under those names: a bundle's module seen as an APK.
    pub fn renamed(&self, rename: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Archive {
        Self { directory: Arc::new(self.directory.renamed(rename)), ..self.clone() }
    }

    fn starts_with_local_header(&self) -> bool {
        self.bytes.starts_with(LocalHeader::SIGNATURE)
    }
}
