//! One fault, and what the user needs to fix it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Rule;
use crate::Error;
use crate::java::Throwable;
use crate::platform::{Abi, Levels};

/// How sure a crash is. They order from [`Note`](Self::Note) up to [`Error`](Self::Error).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Guarded by an `SDK_INT` test or a handler, or harmless.
    Note,
    /// Unguarded, but no path to it was found, or it depends on what happens at run time.
    Warning,
    /// A device in the range throws, on a path from an entry point that no guard covers.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Severity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = [Self::Error, Self::Warning, Self::Note].into_iter().find(|it| it.name() == text.trim());
        known
            .ok_or_else(|| Error::Usage(format!("`{text}` is not a severity; choose error, warning or note")))
    }
}

/// Why a finding has its severity. It prints as a clause: `no path from an entry point was found`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A path from an entry point leads to it, past no guard.
    Reached,
    /// It fails at installation or start-up, whatever the code does.
    Certain,
    /// The path to it passes a test that only run time decides, or it throws only for some values.
    Conditional,
    /// Only some devices fail, or the boot table cannot settle it.
    Unsettled,
    /// Nothing throws, but the app does not behave as it was built to.
    Silent,
    /// No path from an entry point was found.
    Unreached,
    /// A handler catches it.
    Handled,
    /// An `SDK_INT` test keeps it from running where it would fail.
    Guarded,
    /// It is a member of a hidden class, whose members the boot table does not list.
    Unlisted,
    /// Nothing is lost by it.
    Harmless,
}

impl Basis {
    /// The severity that follows from it.
    pub fn severity(self) -> Severity {
        match self {
            Self::Reached | Self::Certain => Severity::Error,
            Self::Conditional | Self::Unsettled | Self::Silent | Self::Unreached => Severity::Warning,
            Self::Handled | Self::Guarded | Self::Unlisted | Self::Harmless => Severity::Note,
        }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reached => "reached from an entry point, unguarded",
            Self::Certain => "fails whatever the code does",
            Self::Conditional => "depends on what happens at run time",
            Self::Unsettled => "depends on the device",
            Self::Silent => "nothing throws",
            Self::Unreached => "no path from an entry point was found",
            Self::Handled => "caught by a handler",
            Self::Guarded => "guarded by an SDK_INT test",
            Self::Unlisted => "in a hidden class, whose members are not known",
            Self::Harmless => "harmless",
        })
    }
}

/// One fault. Names are source names wherever there is a mapping; `error` is the device's own text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that fired.
    pub rule: Rule,
    /// How sure a crash is.
    pub severity: Severity,
    /// Why it has that severity.
    pub basis: Basis,
    /// The binary name of the class to blame.
    pub class: Option<String>,
    /// The method to blame, as `run(I)V`.
    pub method: Option<String>,
    /// Its source file under its package's folder (`com/example/Main.java`), where the dex names
    /// one; for a finding that blames no code, the entry (`AndroidManifest.xml`).
    pub file: Option<String>,
    /// The line in `file`.
    pub line: Option<u32>,
    /// What is missing or wrong: a class, member, library, entry or code, by rule.
    pub subject: String,
    /// What the device throws, at the first of `levels`.
    pub error: Option<Throwable>,
    /// The releases on which it occurs.
    #[serde(rename = "api")]
    pub levels: Levels,
    /// The file that holds what is blamed, as the user named it.
    pub app: String,
    /// The loader of what is blamed.
    pub loader: String,
    /// The ABI that it occurs with, for a native fault.
    pub abi: Option<Abi>,
    /// Identifies it across builds: a hash of `rule`, `class`, `method`, `subject` and `abi`.
    pub fingerprint: String,
    /// One sentence on what is wrong here.
    pub message: String,
    /// What it shares with the findings that one fix would remove too.
    pub cause: Cause,
    /// One way there from an entry point.
    pub path: Option<EntryPath>,
    /// The existing class or member that is most like `subject`.
    pub nearest: Option<String>,
    /// The packaged libraries that bear on it.
    pub versions: Vec<LibraryVersion>,
    /// What to do, as a sentence. Any further lines are text to paste.
    pub fix: String,
}

/// What findings are grouped by.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Cause {
    /// Equal for the findings of one group, and for no others.
    pub key: String,
    /// A heading for the group, without a full stop.
    pub title: String,
}

/// A chain of calls from an entry point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EntryPath {
    /// What makes the first frame an entry point: `activity in AndroidManifest.xml`.
    pub entry: String,
    /// From the entry point to the code to blame, both included.
    pub frames: Vec<Frame>,
}

/// A place in the code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    /// The class's binary name.
    pub class: String,
    /// The method, as `run(I)V`.
    pub method: String,
    /// The source file, as in [`Finding::file`].
    pub file: Option<String>,
    /// The line at which the next frame is entered.
    pub line: Option<u32>,
}

/// A library that the app packages, by its `META-INF/*.version` file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct LibraryVersion {
    /// Its coordinates: `androidx.core:core`.
    pub library: String,
    /// Its version.
    pub version: String,
    /// The file that packages it, as the user named it.
    pub app: String,
}
