//! Limits on what `--boot` and a JVM's class path name.

/// Files and folders under one class directory or pulled device folder. A JDK has some 30,000 classes.
pub const MAX_DIRECTORY_ENTRIES: usize = 1_000_000;
