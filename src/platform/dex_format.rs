//! How the rules for a well-formed dex file differ by release.

use super::{DALVIK, Levels};

/// The releases that open a dex file of this version.
pub const fn opening(version: u32) -> Levels {
    match version {
        35 => Levels::ALL,
        36 => DALVIK,
        37 => Levels::since(24),
        38 => Levels::since(26),
        39 => Levels::since(28),
        40 => Levels::since(30),
        41 => Levels::since(35),
        _ => Levels::NONE,
    }
}
