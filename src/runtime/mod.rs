//! One emulated process.
