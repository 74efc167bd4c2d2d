//! The result of opening one element's dex files.

use super::Dropped;
use crate::dex::DexFile;
use crate::java::Throwable;
use crate::platform::Levels;

/// What one release makes of one file, or of one set of buffers.
#[derive(Clone)]
pub struct DexFiles {
    /// In search order.
    pub files: Vec<OpenedDex>,
    /// The IOException that the loader records. There is one exactly if there are no files.
    pub error: Option<Throwable>,
    /// What Android does not load, and why; the cause comes before what it takes with it.
    pub dropped: Vec<Dropped>,
    /// Where the same files open and the same are dropped. Locations and messages may differ there.
    pub levels: Levels,
}

/// A dex file that Android accepts.
#[derive(Clone)]
pub struct OpenedDex {
    pub dex: DexFile,
    /// The file that holds it, as the user named it.
    pub path: String,
    /// `None` for a raw or in-memory dex file.
    pub entry: Option<String>,
    /// `DexFile::GetLocation`: `app.apk`, `app.apk!classes2.dex`.
    pub location: String,
    /// What oat files and profiles know it by: the entry's CRC-32, or a raw file's Adler-32.
    pub location_checksum: u32,
}
