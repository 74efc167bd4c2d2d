//! The text of `dexopt`.
