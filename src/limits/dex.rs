//! Limits on the contents of a dex file.

/// How deeply arrays and annotations may nest in an encoded value. Compilers nest two or three.
pub const VALUE_DEPTH: usize = 256;

/// How many parameters a file's prototypes, or interfaces its classes, may name in all, counting a shared
/// list at each use. The most that Java allows is 65,535 prototypes of 255 parameters: half of this.
pub const TYPE_LIST_USES: usize = 1 << 25;

/// How many times its size a file's references may be, each spelled out in full, beyond
/// [`EXPANSION_FREE_BYTES`].
pub const EXPANSION_RATIO: u64 = 64;

/// How large a file's references may always be.
pub const EXPANSION_FREE_BYTES: u64 = 64 << 20;

/// Names and signatures up to this length cannot add up to much, and are not counted.
pub const ORDINARY_NAME_BYTES: usize = 2048;
