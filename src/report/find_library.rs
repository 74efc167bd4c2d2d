//! The text of `find-library`.
