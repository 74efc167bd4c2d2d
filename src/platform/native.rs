//! How loading native libraries differs by release.
