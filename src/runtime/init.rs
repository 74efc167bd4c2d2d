//! Class initialization.
