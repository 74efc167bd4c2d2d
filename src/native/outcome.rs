//! What one attempt to load a library came to.

use super::{Library, Tree};
use crate::java::Throwable;
use crate::loader::LoaderId;

/// The answer to `System.loadLibrary` or `System.load`.
pub struct LibraryLoad {
    pub loader: LoaderId,
    /// `libx.so`.
    pub file_name: String,
    /// What `findLibrary` returned.
    pub path: Option<String>,
    /// What the dynamic linker made of it; `None` if it was never asked.
    pub tree: Option<Tree>,
    /// The first is what the device throws. The others would follow once it was fixed.
    pub failures: Vec<Failure>,
    /// Why it cannot be told whether the load works.
    pub doubts: Vec<Remark>,
    /// What works here, but is worth fixing.
    pub warnings: Vec<Remark>,
    /// The file whose `JNI_OnLoad` the first load calls.
    pub jni_onload: Option<String>,
    /// Whether this loader had loaded the same path before, so that nothing happens.
    pub was_loaded: bool,
}

/// One reason why a library does not load.
#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// The file to blame: the absent one, the refused one, or the importer of an undefined symbol.
    pub library: String,
    /// The library whose `DT_NEEDED` leads to it; `None` if Java asked for it.
    pub needed_by: Option<String>,
    pub error: Throwable,
    /// What is wrong, as a sentence without its full stop.
    pub reason: String,
    /// What to do, as an imperative clause.
    pub fix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// No file of that name is within reach, or the name cannot be a file's.
    Missing,
    /// The file is there, and the linker refuses it.
    Bad,
    /// It is not aligned for the device's pages, in the archive or in its segments.
    Misaligned,
    /// Another loader has opened the same path.
    Taken,
}

/// Something to be said about one library.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub library: String,
    /// A sentence without its full stop.
    pub text: String,
}

impl LibraryLoad {
    pub(super) fn new(loader: LoaderId, file_name: String) -> Self {
        let (failures, doubts, warnings) = Default::default();
        let (path, tree, jni_onload, was_loaded) = Default::default();
        Self { loader, file_name, path, tree, failures, doubts, warnings, jni_onload, was_loaded }
    }

    /// `None`: cannot tell, for the reasons in `doubts`.
    pub fn ok(&self) -> Option<bool> {
        if self.failures.is_empty() { self.doubts.is_empty().then_some(true) } else { Some(false) }
    }

    /// What the device throws.
    pub fn error(&self) -> Option<&Throwable> {
        self.failures.first().map(|failure| &failure.error)
    }

    /// The app's libraries that are in memory because of it: itself, then breadth first.
    pub fn loaded(&self) -> impl Iterator<Item = &Library> {
        self.tree.iter().filter(|_| self.failures.is_empty()).flat_map(Tree::libraries)
    }

    /// A failure of the library that Java asked for, before the linker has a say.
    pub(super) fn fail(&mut self, kind: FailureKind, error: Throwable, (reason, fix): (String, String)) {
        self.failures.push(Failure {
            kind,
            library: self.file_name.clone(),
            needed_by: None,
            error,
            reason,
            fix,
        });
    }
}

impl FailureKind {
    /// Its stable name in output.
    pub fn code(self) -> &'static str {
        match self {
            Self::Missing => "missing-library",
            Self::Bad => "bad-library",
            Self::Misaligned => "misaligned-library",
            Self::Taken => "opened-by-another-loader",
        }
    }
}

impl Remark {
    pub(super) fn new(library: &str, text: String) -> Self {
        Self { library: library.to_owned(), text }
    }
}

pub(super) fn unsatisfied(message: impl Into<String>) -> Throwable {
    Throwable::new(Throwable::UNSATISFIED_LINK, message)
}
