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
