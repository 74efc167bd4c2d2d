//! The vocabulary that every layer shares: names, access flags and throwables.

mod descriptor;
mod flags;
pub mod mutf8;
pub mod names;
mod throwable;

pub use descriptor::{Descriptor, DescriptorBuf, MethodDescriptor};
pub use flags::AccessFlags;
pub use mutf8::Mutf8;
pub use throwable::Throwable;
