//! How opening archives and their dex files differs by release.
