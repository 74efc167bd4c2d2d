//! Define, link and resolve.
