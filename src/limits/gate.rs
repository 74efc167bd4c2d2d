//! Limits on the files that configure a check, and on what CI services take.

/// The size of a config or a baseline: some 100,000 findings.
pub const FILE_BYTES: usize = 32 << 20;

/// The ignores in a config. Each is tried on every finding; single findings belong in a baseline.
pub const IGNORES: usize = 1_000;

/// The results in a SARIF log. GitHub refuses a log with more.
pub const SARIF_RESULTS: usize = 25_000;
