//! Limits on the contents of a dex file.

/// How deeply arrays and annotations may nest in an encoded value. Compilers nest two or three.
pub const VALUE_DEPTH: usize = 256;
