//! Reads `.class` files as far as loading needs, and the runtime image in which a JDK keeps its own.

mod error;
mod file;
pub mod jimage;
mod legal;
mod member;
mod pool;
mod release;
#[cfg(test)]
pub mod sample;
#[cfg(test)]
mod tests;

pub use error::ClassFileError;
pub use file::{ClassFile, Definer};
pub use member::Member;
pub use release::JavaRelease;
