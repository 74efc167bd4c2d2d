//! Limits on files and archives.
//!
//! The largest real app seen has 430 MB, 21,000 entries, and 53 dex files that total 250 MB.

const MIB: u64 = 1 << 20;

/// How much is read from a pipe or a device, which cannot be mapped.
pub const PIPE_BYTES: u64 = 1024 * MIB;
/// How large one compressed entry may become.
pub const INFLATED_ENTRY_BYTES: u64 = 1024 * MIB;
/// An entry that grows more than this many times is suspect. Dex files grow about threefold.
pub const INFLATE_RATIO: u64 = 100;
/// How much the suspect entries of an archive may total before none of them is inflated.
pub const SUSPECT_BYTES: u64 = 64 * MIB;
/// Entries may overlap until they claim this many times the archive's size, plus [`OVERLAP_BYTES`].
pub const OVERLAP_RATIO: u64 = 4;
/// See [`OVERLAP_RATIO`].
pub const OVERLAP_BYTES: u64 = 4 * MIB;
/// How many dex files one archive may hold.
pub const DEX_FILES: usize = 2000;
/// How many dex files one container may hold. What they share is validated again for each.
pub const CONTAINER_FILES: usize = 256;
/// How much the dex files of one archive may total.
pub const DEX_BYTES: u64 = 1024 * MIB;
/// How much a cache directory keeps before the least recently used entries go.
pub const CACHE_BYTES: u64 = 2048 * MIB;
/// How many files a cache directory keeps.
pub const CACHE_FILES: usize = 3000;
