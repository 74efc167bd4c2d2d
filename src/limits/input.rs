//! Limits on files and archives.
