//! Android's class loading, offline: which loader, element and dex supply a class, why, and whether
//! it will link, verify and initialize, for any release from 4.4 on.
//!
//! [`App::open`] builds the loaders that a device would, and a [`Runtime`] is one emulated process
//! that answers questions about them.
//!
//! ```
//! use dexload::{App, Options, Runtime};
//!
//! let app = App::open("testdata/demo/app.apk", &Options::default())?;
//! let mut runtime = Runtime::new(&app);
//!
//! let foo = runtime.find_class("com.Foo")?;
//! assert_eq!(foo.outcome.ok, Some(true));
//! assert_eq!(foo.location.entry, Some("classes.dex"));
//! assert_eq!(foo.shadows[0].location.entry, Some("classes2.dex"));
//!
//! let miss = runtime.find_class("com.Bar")?;
//! assert!(miss.outcome.error.unwrap().is("java.lang.ClassNotFoundException"));
//! # Ok::<(), dexload::Error>(())
//! ```
//!
//! Three outcomes stay apart. An [`Error`] means that dexload could not do the job. A [`Throwable`]
//! is an answer: what the device would throw. And where only a device could know, an
//! [`Outcome`] says so, with the reason.

// A few helpers and limits serve only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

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

mod explain;
mod native;
mod verifier;

mod interpreter;

mod setup;

mod runtime;

mod check;
mod dexopt;

#[cfg(any(feature = "cli", fuzzing, test))]
mod gate;
#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;

pub use check::{
    Basis, Cause, Counts, EntryPath, Explanation, Finding, Frame, HostNeeds, LibraryVersion, Need,
    NeededMember, Report, Rule, Severity, check, host_needs,
};
pub use dexopt::{DexCoverage, Dexopt, DexoptRecord, ProfiledMethod, ProfiledRecord};
pub use error::Error;
pub use explain::{Hint, Location, NearestMember, OtherCopy, TraceLine};
pub use java::Throwable;
pub use loader::LoaderKind;
pub use platform::{Abi, Api, Device, Levels, PageSize};
pub use runtime::*;
pub use setup::Options;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
