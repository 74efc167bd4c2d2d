//! The library's face: an [`App`] holds the loaders, and a [`Runtime`] is one process that uses them.
//!
//! Each question returns a record, which serializes as the command line's JSON does.

mod app;
mod cast;
mod classes;
mod elements;
mod find_class;
mod init;
mod library;
mod loaders;
mod outcome;
mod resolve;
mod resources;
mod verify;

pub use app::App;
pub use cast::CastRecord;
pub use classes::ClassRecord;
pub use elements::{DexRecord, ElementRecord};
pub use find_class::FindClassRecord;
pub use init::*;
pub use library::*;
pub use loaders::{LoaderRecord, StepRecord};
pub use outcome::Outcome;
pub use resolve::{ResolveRecord, TargetRecord};
pub use resources::ResourceRecord;
pub use verify::*;

use crate::Error;
use crate::explain::{self, Explainer};
use crate::java::names;
use crate::linker::{ClassId, Failure, History, Linker};
use crate::loader::LoaderId;
use crate::platform::Api;

/// One emulated process. Like a real one it remembers: a class that failed fails differently the
/// second time.
pub struct Runtime<'a> {
    pub(crate) linker: Linker<'a>,
    pub(crate) history: History<'a>,
    pub(crate) explainer: Explainer<'a>,
    /// The loader that questions are put to.
    pub(crate) asked: LoaderId,
}

/// A class name as the user gave it, in both of its forms.
pub(crate) struct ClassName {
    /// The binary name in the source.
    pub source: String,
    /// The binary name in the dex.
    pub dex: String,
}

impl<'a> Runtime<'a> {
    /// A process that has just built the app's loaders.
    pub fn new(app: &'a App) -> Self {
        let (linker, asked) = (Linker::new(&app.loaders), app.loaders.asked);
        Self { linker, history: History::default(), explainer: Explainer::default(), asked }
    }

    /// Makes [`Self::find_class`] report every step of the delegation.
    pub fn trace(&mut self) {
        self.history.start_tracing();
    }

    /// Puts later questions to the loader with this name.
    pub fn ask(&mut self, loader: &str) -> Result<(), Error> {
        self.asked = self.linker.loaders.named(loader)?;
        Ok(())
    }

    /// The release that is emulated.
    pub fn api(&self) -> Api {
        self.linker.api()
    }

    /// Reads any spelling of a class name that is put to `loader`, as a source name if a mapping has it.
    pub(crate) fn class_name(&self, loader: LoaderId, typed: &str) -> ClassName {
        let source = names::binary_name(typed);
        let dex =
            explain::names::obfuscated(self.linker.loaders, loader, &source).unwrap_or(&source).to_owned();
        ClassName { source, dex }
    }

    /// `loader.loadClass(name)`, in this process.
    pub(crate) fn load_class(&mut self, loader: LoaderId, name: &ClassName) -> Result<ClassId, Failure> {
        self.linker.load_class(loader, &name.dex, &mut self.history).result
    }

    /// Why a class that the user named does not load.
    pub(crate) fn outcome_of(&self, failure: Failure) -> Result<Outcome, Error> {
        Outcome::of_failure(failure, |cause| self.explainer.explain_typed(&self.linker, cause))
    }
}
