//! Limits on native libraries and profiles.
