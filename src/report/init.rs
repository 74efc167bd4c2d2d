//! The text of `init`.
