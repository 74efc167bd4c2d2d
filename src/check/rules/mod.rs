//! The rules: one file each, with its explanation and its check.

pub(super) mod abstract_method;
pub(super) mod bad_library;
pub(super) mod illegal_access;
pub(super) mod incompatible_change;
pub(super) mod ineffective_patch;
mod linking;
pub(super) mod loader_conflict;
mod members;
pub(super) mod missing_class;
pub(super) mod missing_component;
pub(super) mod missing_field;
pub(super) mod missing_jni;
pub(super) mod missing_library;
pub(super) mod missing_method;
pub(super) mod new_api;
pub(super) mod not_installable;
pub(super) mod shadowed_class;
pub(super) mod stale_profile;
pub(super) mod unloaded_dex;
pub(super) mod verify_error;

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::analysis::Analysis;
use super::libraries::Devices;
use super::suspect::Suspect;
use crate::Error;
use crate::loader::{ClassLoaders, LoaderId};

/// What a rule is for. `dexload rules`, the manual and SARIF all print this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The stable name: `missing-class`.
    pub code: &'static str,
    /// One line, without a full stop.
    pub title: &'static str,
    /// When it fires. This and the fields below are Markdown paragraphs, unwrapped.
    pub what: &'static str,
    /// What the device does, and how apps come to this.
    pub why: &'static str,
    /// A typical case.
    pub example: &'static str,
    /// What to do.
    pub fix: &'static str,
    /// What a finding's `subject` is.
    pub subject: &'static str,
}

macro_rules! rules {
    ($($rule:ident in $module:ident,)*) => {
        /// A kind of fault. It prints, and parses, as its code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs)]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            /// Every rule, in the order in which a device meets their faults.
            pub const ALL: &'static [Rule] = &[$(Self::$rule,)*];

            /// What it is for.
            pub fn explanation(self) -> &'static Explanation {
                match self {
                    $(Self::$rule => &$module::EXPLANATION,)*
                }
            }
        }
    };
}

rules! {
    UnloadedDex in unloaded_dex,
    NotInstallable in not_installable,
    MissingClass in missing_class,
    MissingMethod in missing_method,
    MissingField in missing_field,
    NewApi in new_api,
    IncompatibleChange in incompatible_change,
    IllegalAccess in illegal_access,
    AbstractMethod in abstract_method,
    VerifyError in verify_error,
    MissingComponent in missing_component,
    ShadowedClass in shadowed_class,
    LoaderConflict in loader_conflict,
    IneffectivePatch in ineffective_patch,
    MissingLibrary in missing_library,
    BadLibrary in bad_library,
    MissingJni in missing_jni,
    StaleProfile in stale_profile,
}

impl Rule {
    /// The stable name: `missing-class`.
    pub fn code(self) -> &'static str {
        self.explanation().code
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let code = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|rule| rule.code() == code).ok_or_else(|| {
            let codes: Vec<_> = Self::ALL.iter().map(|rule| rule.code()).collect();
            Error::Usage(format!("`{text}` is not a rule; there are: {}", codes.join(", ")))
        })
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

/// The suspects of every rule but `verify-error`, which needs no analysis.
pub(super) fn check(analysis: &Analysis<'_, '_>, devices: &Devices<'_>) -> Result<Vec<Suspect>, Error> {
    let lists = [
        linking::of_instructions(analysis),
        linking::of_definitions(analysis),
        unloaded_dex::check(analysis.program),
        abstract_method::check(analysis),
        missing_component::check(analysis)?,
        shadowed_class::check(analysis),
        loader_conflict::check(analysis),
        devices.check(analysis)?,
        stale_profile::check(analysis.program)?,
    ];
    Ok(lists.into_iter().flatten().collect())
}

/// The file that code in `loader` is a guest of, if it is a test's, a patch's or a plugin's loader.
fn host_of(loaders: &ClassLoaders, loader: LoaderId) -> Option<&str> {
    let spec = &loaders[loader].spec;
    match &spec.apps[..] {
        [_, target, ..] => Some(target.base().path()),
        _ if !spec.patch.is_empty() => spec.dex_path.iter().find_map(|entry| Some(entry.input()?.path())),
        _ => Some(loaders[spec.parent].spec.files().next()?.path()),
    }
}
