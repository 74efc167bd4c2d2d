//! How class initialization differs by release.
