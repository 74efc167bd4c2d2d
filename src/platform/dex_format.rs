//! How the rules for a well-formed dex file differ by release.
