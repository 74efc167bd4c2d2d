//! Android's class loading, offline.

// Each module uses only those above it.
mod error;
mod java;
mod limits;
mod platform;

mod archive;
mod classfile;
mod dex;
mod elf;
mod manifest;
mod mapping;
mod profile;

mod input;

mod boot;
mod package;

mod loader;

mod linker;

mod native;
mod verifier;

mod interpreter;

mod setup;

mod runtime;

mod check;
mod dexopt;

pub use error::Error;
pub use java::Throwable;
pub use platform::{Abi, Api, Device, Levels, PageSize};
