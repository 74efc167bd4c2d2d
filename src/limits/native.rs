//! Limits on native libraries and profiles.

/// The longest chain in a library's symbol hash table. Linkers aim for fewer than ten.
pub const HASH_CHAIN: usize = 1024;

/// How many bytes of names and relocations a library may stand for, per byte of its file.
/// Both can be shared or packed, but real libraries stay below one.
pub const EXPANSION: usize = 8;

/// The longest name or signature that is read from a `JNINativeMethod`.
pub const JNI_TEXT: usize = 4096;

/// How many of the app's libraries one `loadLibrary` may bring in. Large games reach a hundred.
pub const LIBRARIES_PER_LOAD: usize = 1024;

/// How many `DT_NEEDED` entries, or `DT_RUNPATH` folders, a library may have.
pub const DEPENDENCIES: usize = 1024;

/// The size of an inflated profile. Those of large apps stay below a megabyte.
pub const PROFILE_SIZE: usize = 64 << 20;

/// How many of the faults that stop one `loadLibrary` are described. Android stops at the first.
pub const FAILURES_PER_LOAD: usize = 64;

/// How many libraries of one loader and ABI `find-library` lists.
pub const LIBRARIES_LISTED: usize = 4096;
