//! `System.loadLibrary`, from the Java call down to the dynamic linker, and the binding of native methods.
//!
//! A [`NativeProcess`] holds what one process has loaded. Each call gives a [`LibraryLoad`]: the
//! dependency [`Tree`], and every [`Failure`] in it in the order in which Android would meet them.
//! Libraries are read through [`LibraryFiles`], which any number of processes can share, and are
//! never run: constructors and `JNI_OnLoad` are taken to succeed.

mod advice;
mod defects;
mod files;
mod java;
mod jni;
mod link;
mod order;
mod outcome;
mod pages;
mod process;
mod search;
mod symbols;
mod system;
mod tree;

pub use files::{Library, LibraryFiles};
pub use jni::{Binding, JniLibraries, NativeMethod};
pub use outcome::{Failure, FailureKind, LibraryLoad, Remark};
pub use pages::Alignment;
pub use process::NativeProcess;
pub use system::SystemLibrary;
pub use tree::{Edge, Target, Tree};

use crate::platform::{Abi, Api, Levels, PageSize};

/// The device and app that a library is loaded for.
#[derive(Clone, Copy)]
struct Conditions {
    api: Api,
    abi: Abi,
    /// What a library must be aligned to: 4 KB on any device that runs the app in compatibility mode.
    page_size: PageSize,
    target_sdk: u32,
}

impl Conditions {
    fn has(self, behaviour: Levels) -> bool {
        self.api.has(behaviour)
    }

    /// Whether a rule that spares older apps applies to this one.
    fn enforces(self, rule: Levels) -> bool {
        self.has(rule) && rule.contains(self.target_sdk)
    }

    /// This release's entry in a table that covers every release.
    fn choose(self, table: &[(Levels, &'static str)]) -> &'static str {
        table.iter().find(|entry| self.has(entry.0)).map_or("", |entry| entry.1)
    }

    /// `lib` or `lib64`.
    fn lib(self) -> &'static str {
        if self.abi.is_64_bit() { "lib64" } else { "lib" }
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
