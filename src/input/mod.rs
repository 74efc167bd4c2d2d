//! Owns files, maps and inflated buffers, and opens the dex files in them.
//!
//! Opening has a cheap half and a costly one. `survey` reads headers only, and decides which dex files
//! a release would try. `unpack` inflates and validates them, and remembers the results for every
//! release at which they hold. `open` puts the two together.

mod cache;
mod dex_files;
mod dropped;
mod failure;
mod file;
mod format;
mod identity;
mod in_memory;
mod multidex;
mod open;
mod schedule;
mod survey;
#[cfg(test)]
mod tests;
mod unpack;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

pub use cache::Cache;
pub use dex_files::{DexFiles, OpenedDex};
pub use dropped::{DropReason, Dropped};
use file::MappedFile;
pub use file::read_file;
pub use in_memory::open_in_memory;
use unpack::Unpacked;

use crate::Error;
use crate::archive::{Archive, Entry, Span, ZipError};
use crate::platform::{Api, opening};

/// A file or directory that the user named, or a file inside a bundle.
pub struct Input {
    path: String,
    kind: Kind,
    /// Empty for a directory; the whole bundle for a module.
    bytes: Bytes,
    archive: OnceLock<Result<Archive, ZipError>>,
    java_archive: OnceLock<Option<Archive>>,
    unpacked: Unpacked,
}

enum Kind {
    Directory(PathBuf),
    Mapped(MappedFile),
    /// Read from a pipe, or taken out of a bundle.
    Buffer,
    /// Some entries of a bundle, which are no file by themselves.
    Module,
}

impl Input {
    /// Opens the file, pipe or directory at `host`. Answers and messages call it `path`.
    pub fn open(path: &str, host: &Path) -> Result<Arc<Input>, Error> {
        let (kind, bytes) = if host.is_dir() {
            (Kind::Directory(host.to_owned()), Bytes::new())
        } else {
            let (bytes, mapped) = file::open(host).map_err(|error| file::error(path, error))?;
            (mapped.map_or(Kind::Buffer, Kind::Mapped), bytes)
        };
        Ok(Arc::new(Self::new(path.to_owned(), kind, bytes)))
    }

    /// A file that is already in memory.
    pub fn from_bytes(path: String, bytes: Bytes) -> Arc<Input> {
        Arc::new(Self::new(path, Kind::Buffer, bytes))
    }

    /// An archive that has no file of its own: see [`Archive::renamed`].
    pub fn from_archive(path: String, archive: Archive) -> Arc<Input> {
        let input = Self::new(path, Kind::Module, archive.bytes().clone());
        Arc::new(Self { archive: Ok(archive.clone()).into(), java_archive: Some(archive).into(), ..input })
    }

    fn new(path: String, kind: Kind, bytes: Bytes) -> Self {
        let (archive, java_archive, unpacked) = Default::default();
        Self { path, kind, bytes, archive, java_archive, unpacked }
    }

    /// As the user named it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Where it is on the host, if it is a directory.
    pub fn directory(&self) -> Option<&Path> {
        match &self.kind {
            Kind::Directory(directory) => Some(directory),
            _ => None,
        }
    }

    /// Where it is on the host, unless it came from a pipe or a bundle.
    pub fn host(&self) -> Option<&Path> {
        self.directory().or_else(|| Some(&self.mapped()?.host))
    }

    /// The content, unless it is a directory or a bundle's module.
    pub fn bytes(&self) -> Option<&Bytes> {
        matches!(self.kind, Kind::Mapped(_) | Kind::Buffer).then_some(&self.bytes)
    }

    /// Its entries, if any of Android's or a JVM's zip readers can find them.
    ///
    /// A release may still refuse the archive: see [`Archive::check`] and [`Self::resource`].
    pub fn archive(&self) -> Option<&Archive> {
        self.native_archive().ok().or_else(|| self.java_archive())
    }

    /// The entry that a class loader's `findResource` finds on a device. A folder needs no final slash.
    pub fn resource(&self, name: &str, api: Api) -> Option<&Entry> {
        let archive =
            if api.has(opening::OPENJDK_ZIP_FILE) { self.java_archive() } else { self.native_archive().ok() };
        archive?.resource(name, api)
    }

    fn mapped(&self) -> Option<&MappedFile> {
        match &self.kind {
            Kind::Mapped(file) => Some(file),
            _ => None,
        }
    }

    fn has_changed(&self) -> bool {
        self.mapped().is_some_and(MappedFile::has_changed)
    }

    /// Says that a span is not likely to be read again.
    fn release(&self, span: Span) {
        if let Some(file) = self.mapped() {
            file.release(span.offset, span.length);
        }
    }

    fn native_archive(&self) -> Result<&Archive, ZipError> {
        let archive = self.archive.get_or_init(|| Archive::parse(&self.path, self.bytes.clone()));
        archive.as_ref().map_err(|error| *error)
    }

    fn java_archive(&self) -> Option<&Archive> {
        let parse = || match self.native_archive() {
            Ok(archive) if archive.is_plain() => Some(archive.clone()),
            _ => Archive::parse_as_java(&self.path, self.bytes.clone()).ok(),
        };
        self.java_archive.get_or_init(parse).as_ref()
    }
}
