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

/// ART, not Dalvik, reads the file. Dalvik masks unknown access flags and allows a longer header, but
/// checks a class's source file index.
pub const ART_VERIFIER: Levels = Levels::since(21);

/// Bytes after `file_size` reject the file.
pub const EXACT_FILE_SIZE: Levels = Levels::range(21, 34);

/// The header's offsets are checked before the map, which would catch most of the same faults.
pub const HEADER_OFFSETS_CHECKED: Levels = Levels::since(23);

/// Members' flags must make sense for their name and class, and members must be in order. Before,
/// little more than the presence of code was checked, but `synchronized` needed `native`.
pub const MEMBER_RULES: Levels = Levels::since(24);

/// Two prototypes may not be equal, nor a shorter one follow one that it begins.
pub const DISTINCT_PROTOS: Levels = Levels::since(24);

/// A file may have at most 65,535 types, and as many prototypes.
pub const TABLE_SIZES_LIMITED: Levels = Levels::since(24);

/// Call sites and method handles are known, as sections and as encoded values.
pub const METHOD_HANDLES: Levels = Levels::since(26);

/// Static values must suit their fields, and constructors' prototypes their names. No other method that a
/// class defines may have a name in angle brackets.
pub const INITIALIZERS_CHECKED: Levels = Levels::since(26);

/// The upper half of a 32-bit type index is taken for padding, and may hold anything.
pub const UPPER_HALVES_IGNORED: Levels = Levels::range(21, 25);

/// A file may have at most 65,536 class data items.
pub const CLASS_DATA_LIMITED: Levels = Levels::since(26);

/// A section that ends where the one before it did is taken for an unknown one.
pub const EMPTY_SECTION_REJECTED: Levels = Levels::since(26);

/// The hidden-API section is known.
pub const HIDDENAPI_SECTION: Levels = Levels::since(29);

/// Names may hold spaces, whatever the file's version.
pub const SPACES_IN_NAMES: Levels = Levels::since(30);

/// The cross-checks of class data never get past an item without members, so later items go unchecked.
pub const EMPTY_CLASS_DATA_ENDS_CHECKS: Levels = Levels::since(30);

/// The verifier was hardened along with the container format: sections must end in the file and start
/// aligned, annotation sets hold no zero offset, and an unreadable constant is a fault, not an abort.
/// Hidden-API flags are no longer read.
pub const HARDENED: Levels = Levels::since(35);

/// A field may not be listed as both static and instance.
pub const DISTINCT_FIELD_LISTS: Levels = Levels::since(36);
