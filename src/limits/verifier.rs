//! Limits on the bytecode verifier's work.
