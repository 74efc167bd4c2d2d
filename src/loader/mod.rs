//! The class loaders of one process, as they stand once constructed.
//!
//! A [`Plan`] says what to build. [`ClassLoaders`] opens its files and holds each [`ClassLoader`]
//! with its [`DexPathList`] of [`Element`]s. All of that is immutable, and knows where definitions
//! are; which of them a lookup ends at depends on whether they link, so the walk is the linker's.

mod class_id;
mod class_index;
mod class_loader;
mod class_loaders;
mod context;
mod element;
mod lookup_step;
mod native_path;
mod path_list;
mod plan;
mod resources;
mod source;
mod unloaded;
mod url_class_path;

pub use class_id::ClassId;
pub use class_loader::{ClassLoader, Delegation, Role};
pub use class_loaders::ClassLoaders;
pub use element::{Element, ElementKind};
pub use lookup_step::{LookupSource, LookupStep, NamePattern};
pub use native_path::FoundLibrary;
pub use path_list::DexPathList;
pub use plan::{
    Assertion, EntryPoint, LoaderId, LoaderKind, LoaderSpec, NativePath, NativeSource, PathEntry, Plan,
};
pub use source::{ClassSource, SourceId, SourceKind};
pub use unloaded::Unloaded;
