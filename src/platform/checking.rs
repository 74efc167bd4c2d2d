//! Which devices `check` tries unasked.

use super::Levels;

/// The releases for code that has no manifest to say: those that run ART.
pub const WITHOUT_MANIFEST: Levels = Levels::since(21);
/// A 64-bit device may have 16 KB pages.
pub const LARGE_PAGES: Levels = Levels::since(35);
