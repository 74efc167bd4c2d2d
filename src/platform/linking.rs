//! How defining, linking and resolving differ by release.
