//! Limits on the bytecode verifier's work.
//!
//! A step is one instruction or handler looked at, or one register copied or merged. Real code
//! takes a few steps for each byte; a method can be built to take their square or more.

/// Steps for one method.
pub const METHOD_STEPS: u64 = 1 << 28;

/// Steps for all of an app's methods, beyond [`METHOD_STEPS`], for each byte of its dex files.
pub const STEPS_PER_DEX_BYTE: u64 = 64;

/// Register types stored for one method: its registers times the branch targets that are reached.
pub const STORED_REGISTERS: usize = 1 << 24;

/// What it counts as to keep eight bytes of a message or of a merged type, which bounds those too.
pub const STEPS_PER_KEPT_WORD: u64 = 32;
