//! The text of `check`.
