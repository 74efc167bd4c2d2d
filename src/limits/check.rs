//! Bounds on the analyses of `check`. Passing one never hides a finding, and only the first four are errors.

/// The size of an app's layouts, one that several resources name counting for each.
pub const LAYOUT_BYTES: u64 = 256 << 20;

/// What the class names in layouts and service files may take: some 300,000 ordinary ones.
pub const NAMED_BYTES: usize = 128 << 20;

/// How many inherited methods, counted for each class that inherits them, are looked up at least.
pub const INHERITED_METHODS: usize = 1 << 24;

/// How many more for each method of the app. A method that is found to lack a body counts as this many.
pub const INHERITED_PER_METHOD: usize = 64;

/// Registers that the search for guards may touch, for each code unit of a method. Past that, nothing
/// in the method counts as guarded, nor as sure to run.
pub const FLOW_STEPS_PER_UNIT: usize = 4096;

/// How many helpers and flags a guard may pass through on its way to a branch.
pub const GUARD_ROUNDS: usize = 12;

/// How deeply predicates that take arguments may call one another.
pub const PREDICATE_DEPTH: usize = 4;

/// How many instructions of a handler are read to see whether it throws again. A longer one catches.
pub const HANDLER_LENGTH: usize = 2048;

/// How many handlers an exception is followed through within one method.
pub const HANDLER_DEPTH: usize = 32;

/// How many outlines may stand between a fault and the code to blame.
pub const OUTLINE_DEPTH: usize = 4;

/// How many frames of a path are kept, those nearest to the fault and the entry point itself.
pub const PATH_FRAMES: usize = 64;

/// How many methods without a body are looked up again in each subclass of the class that leaves them.
pub const INHERITED_GAPS: usize = 256;
