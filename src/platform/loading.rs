//! How the class loaders differ by release.
