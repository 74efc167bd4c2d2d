//! Baseline profiles.
