//! The text of `rules`.
