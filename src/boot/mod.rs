//! The platform's classes: the embedded table, and what `--boot` names.

mod entry;
mod hash;
mod outline;
mod parsed;
pub mod table;

use std::path::PathBuf;
use std::sync::Arc;

pub use entry::ClassPathEntry;
pub use outline::{Header, Outline, OutlineMember};

use crate::Error;
use crate::input::Input;

/// Where the boot loader finds its classes.
#[derive(Clone, Default)]
pub enum BootClassPath {
    /// The embedded [`table`].
    #[default]
    Table,
    /// A device's jars, in search order.
    DexFiles(Vec<Arc<Input>>),
    /// An SDK's `android.jar`, or a JDK's class library.
    ClassFiles(Vec<Arc<ClassPathEntry>>),
}

impl BootClassPath {
    pub fn open(_paths: &[PathBuf]) -> Result<Self, Error> {
        todo!()
    }

    pub fn is_jdk(&self) -> bool {
        todo!()
    }
}
