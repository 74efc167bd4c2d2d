//! The text of `verify`.
