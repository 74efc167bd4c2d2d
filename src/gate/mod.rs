//! Decides which findings fail a build: thresholds, ignores and baselines.
