//! The budgets of emulated code. Code that uses one up is refused, and the next name is answered.

/// Instructions, and like work in the models, for one name.
pub const STEPS: u64 = 50_000_000;
/// Bytes allocated for one name. Nothing is ever collected.
pub const HEAP_BYTES: u64 = 128 << 20;

/// All the names of one process may use this many times the budgets of one.
pub const BUDGETS_PER_PROCESS: u64 = 5;
/// Past that, a name still gets one part in this many, which is enough for an ordinary initializer.
pub const RESERVE_DIVISOR: u64 = 4096;

/// Calls and initializations in progress.
pub const DEPTH: usize = 10_000;
/// The registers of all the calls in progress.
pub const REGISTERS: usize = 1 << 20;

/// How many causes and suppressed exceptions of one exception are reported.
pub const NESTED_THROWABLES: usize = 64;

/// How many steps the loading of a native library counts as.
pub const STEPS_PER_LIBRARY: usize = 10_000;
