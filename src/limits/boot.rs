//! Limits on what `--boot` and a JVM's class path name.

/// Files and folders under one class directory or pulled device folder. A JDK has some 30,000 classes.
pub const MAX_DIRECTORY_ENTRIES: usize = 1_000_000;

/// How many times a class file's size its declarations' names may add up to. Names are shared
/// through the constant pool, so a small file could otherwise cost gigabytes.
pub const MAX_NAME_REUSE: usize = 256;

/// Bytes in a package's or class's name in a JDK's runtime image.
pub const MAX_IMAGE_NAME_BYTES: usize = 1024;
