//! Says why a lookup ended as it did, and what would change that.
//!
//! Android's exceptions often name the wrong class or none. Nothing here runs on a plain hit.

mod absent;
mod copies;
mod faults;
mod location;
pub mod names;
mod nearest_class;
mod nearest_member;
mod resources;
mod trace;

use serde::Serialize;

pub use copies::{OtherCopy, other_copies, search_order};
pub use location::Location;
pub use nearest_member::{NearestMember, nearest_member};
pub use trace::{TraceLine, trace};

use crate::linker::{Cause, Linker};
use absent::UnloadedCode;
use nearest_class::NameSearch;

/// A hierarchy is followed this far in words before the explanation skips to its end.
const SUPERTYPES_SHOWN: usize = 3;

/// One thing that the user may not have known to ask.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hint {
    /// A stable code, such as `missing-supertype` or `did-you-mean`.
    pub kind: &'static str,
    /// What is the case.
    pub text: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl Hint {
    pub(crate) fn new(kind: &'static str, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), fix: None }
    }

    /// For a class or member that the platform gains in a later release.
    fn new_api(name: &str, since: u32, is_approximate: bool) -> Self {
        let doubt = if is_approximate { format!(", or perhaps {}", since + 1) } else { String::new() };
        Self::new("new-api", format!("{name} is on the platform only from API {since}{doubt}"))
            .fix(format!("use it only where Build.VERSION.SDK_INT >= {}", since + u32::from(is_approximate)))
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

/// Explains failures. It keeps what it had to read, so that a second miss costs little.
#[derive(Default)]
pub struct Explainer<'a> {
    unloaded: UnloadedCode,
    names: NameSearch<'a>,
}

impl<'a> Explainer<'a> {
    /// From the class that code names down to what is really wrong.
    pub fn explain(&self, linker: &Linker<'a>, cause: &Cause) -> Vec<Hint> {
        self.explain_chain(linker, cause, false)
    }

    /// The same for a name that the user gave, and may have misspelt.
    pub fn explain_typed(&self, linker: &Linker<'a>, cause: &Cause) -> Vec<Hint> {
        self.explain_chain(linker, cause, true)
    }

    fn explain_chain(&self, linker: &Linker<'a>, cause: &Cause, is_typed: bool) -> Vec<Hint> {
        let chain: Vec<&Cause> = cause.chain().collect();
        let mut hints = Vec::new();
        for (position, &link) in chain.iter().enumerate() {
            match link {
                Cause::Absent { class, loader } => {
                    hints.extend(self.absent(linker, *loader, class.get(), is_typed && position == 0))
                }
                _ if position < SUPERTYPES_SHOWN || position + 2 >= chain.len() => {
                    hints.push(faults::describe(linker, link))
                }
                _ => {}
            }
        }
        hints
    }
}
