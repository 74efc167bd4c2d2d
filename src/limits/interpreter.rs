//! Limits on emulated code.
