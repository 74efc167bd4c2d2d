//! The class loaders.

mod lookup_step;
mod plan;

pub use lookup_step::{LookupSource, LookupStep, NamePattern};
pub use plan::{LoaderId, LoaderKind, LoaderSpec, NativePath, NativeSource, PathEntry, Plan};
