//! Reads `.class` files, as far as loading needs: no code.

mod error;

pub use error::ClassFileError;
