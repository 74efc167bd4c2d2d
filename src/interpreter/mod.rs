//! Runs static initializers.
