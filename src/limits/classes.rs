//! Limits on class hierarchies and loader graphs.

/// How many supertypes may stand above one another. Real hierarchies stay below 40.
pub const HIERARCHY_DEPTH: usize = 512;

/// How many loaders may be waiting on one another in a lookup. Real chains stay below 10.
pub const DELEGATION_DEPTH: usize = 256;

/// How many times one lookup may ask a loader, its supertypes' lookups included.
pub const LOOKUP_STEPS: u32 = 1_000_000;

/// How many class definitions one process may have; a class's id has 24 bits for it.
pub const DEFINITIONS: u32 = 1 << 24;

/// How many interfaces a class may have, inherited ones included. Real classes stay below 1,000.
pub const INTERFACES: usize = 16_384;

/// How many misses of one process get a "did you mean", each of which looks at every name.
pub const SUGGESTIONS: usize = 100;

/// The longest name that is considered in explaining a miss. Real ones stay below 500 bytes.
pub const SUGGESTED_NAME: usize = 2048;

/// How long a list of names on standard input may be. The largest apps' come to 30 MB.
pub const NAME_LIST_BYTES: u64 = 256 << 20;

/// The work that one process may spend on what is out of the ordinary: long lists of interfaces, and
/// failures with long names or deep causes. It is counted in the bytes that these take.
pub const UNUSUAL_WORK: usize = 1 << 27;

/// Up to this much work on one class is ordinary, and is not counted.
pub const ORDINARY_WORK: usize = 4096;

/// How many members of a class and its supertypes are looked at for the nearest to a missing one.
pub const NEAREST_MEMBERS: usize = 4096;

/// How many of those are compared in full, once they look alike.
pub const NEAREST_COMPARED: usize = 64;
