//! Limits on the contents of a dex file.

/// How deeply arrays and annotations may nest in an encoded value. Compilers nest two or three.
pub const VALUE_DEPTH: usize = 256;

/// How many parameters a file's prototypes, or interfaces its classes, may name in all, counting a shared
/// list at each use. The most that Java allows is 65,535 prototypes of 255 parameters: half of this.
pub const TYPE_LIST_USES: usize = 1 << 25;
