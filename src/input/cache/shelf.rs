//! The files of a cache directory: their names, and reading and writing them whole.
//!
//! A file is written under a temporary name and then renamed, and never changed afterwards. So
//! concurrent runs need no lock, and one that is killed leaves nothing that another would read.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use blake3::Hash;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::input as limits;

const PREFIX: &str = "dexload-";
/// Of a name, between the prefix and the extension: a hash in hexadecimal, or random.
const STEM_LENGTH: usize = 2 * blake3::OUT_LEN;
/// An index of the most dex files that an input may have is far smaller.
const LARGEST_RECORD: u64 = 16 << 20;
/// Linux caches a file in blocks as large as the writes that made it, and maps a block whole. A lookup
/// touches a few bytes here and there, and should not make megabytes resident for each.
const WRITE_SIZE: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Data,
    Index,
    Link,
    /// Being written, or left by a run that was killed.
    Partial,
}

impl FileKind {
    fn extension(self) -> &'static str {
        match self {
            Self::Data => ".data",
            Self::Index => ".index",
            Self::Link => ".link",
            Self::Partial => ".partial",
        }
    }

    /// The stem and kind of a file that dexload wrote; `None` for anybody else's.
    pub fn of(name: &str) -> Option<(&str, Self)> {
        let (stem, extension) = name.strip_prefix(PREFIX)?.split_at_checked(STEM_LENGTH)?;
        let kinds = [Self::Data, Self::Index, Self::Link, Self::Partial];
        let kind = kinds.into_iter().find(|kind| kind.extension() == extension)?;
        stem.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some((stem, kind))
    }
}

pub struct Shelf {
    pub directory: PathBuf,
    pub most_bytes: u64,
    pub most_files: usize,
}

impl Shelf {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, most_bytes: limits::CACHE_BYTES, most_files: limits::CACHE_FILES }
    }

    pub fn path(&self, key: Hash, kind: FileKind) -> PathBuf {
        self.directory.join(format!("{PREFIX}{key}{}", kind.extension()))
    }

    /// A small file, if it is whole and was written under this name. Reading it counts as a use.
    pub fn read_record<T: DeserializeOwned>(&self, key: Hash, kind: FileKind) -> Option<T> {
        let (file, mut bytes) = (File::open(self.path(key, kind)).ok()?, Vec::new());
        (&file).take(LARGEST_RECORD).read_to_end(&mut bytes).ok()?;
        let (seal, json) = bytes.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if blake3::keyed_hash(key.as_bytes(), json) != *seal {
            return None;
        }
        // It only orders evictions, and a read-only cache has none.
        file.set_modified(SystemTime::now()).ok();
        serde_json::from_slice(json).ok()
    }

    pub fn write_record(&self, key: Hash, kind: FileKind, record: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_vec(record)?;
        let seal = blake3::keyed_hash(key.as_bytes(), &json);
        self.write(key, kind, &[seal.as_bytes(), &json], |_| Ok(())).map(drop)
    }

    /// Writes `pieces` end to end. `finish` sees the file before any other run can.
    pub fn write(
        &self,
        key: Hash,
        kind: FileKind,
        pieces: &[&[u8]],
        finish: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<File> {
        fs::create_dir_all(&self.directory).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::ErrorKind::NotADirectory.into(),
            _ => error,
        })?;
        self.make_room(pieces.iter().map(|piece| piece.len() as u64).sum(), &key.to_hex())?;
        let mut partial = tempfile::Builder::new()
            .prefix(PREFIX)
            .rand_bytes(STEM_LENGTH)
            .suffix(FileKind::Partial.extension())
            .tempfile_in(&self.directory)?;
        pieces
            .iter()
            .flat_map(|piece| piece.chunks(WRITE_SIZE))
            .try_for_each(|chunk| partial.write_all(chunk))?;
        finish(partial.as_file())?;
        Ok(partial.persist(self.path(key, kind))?)
    }
}
