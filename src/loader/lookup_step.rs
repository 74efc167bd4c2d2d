//! The steps of a custom `loadClass`, as plugin and hotfix frameworks write them.

use std::fmt;
use std::str::FromStr;

use super::LoaderId;
use crate::java::names;

/// One step. Steps whose `api` does not hold are left out of the plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupStep {
    pub from: LookupSource,
    /// The step applies to a name that any of these match; `None` matches every name.
    pub patterns: Option<Vec<NamePattern>>,
    /// A miss here ends the lookup.
    pub is_final: bool,
    /// Another binary name to look up in place of the one asked for.
    pub alias: Option<String>,
    /// How to make the step apply to a class, in the framework's own terms. `{class}` and
    /// `{package}` stand for the class that it passed over.
    pub advice: Option<String>,
}

/// Whom a step asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookupSource {
    /// The loader's own `findClass`.
    Own,
    /// Another loader's whole lookup. The system loader answers as the boot loader does.
    Loader(LoaderId),
}

impl LookupStep {
    /// A step for every name, after which the lookup goes on.
    pub fn new(from: LookupSource) -> Self {
        Self { from, patterns: None, is_final: false, alias: None, advice: None }
    }

    pub fn applies_to(&self, binary_name: &str) -> bool {
        self.patterns
            .as_ref()
            .is_none_or(|patterns| patterns.iter().any(|pattern| pattern.matches(binary_name)))
    }
}

/// A test of a binary name, written `kind:text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NamePattern {
    Class(String),
    Package(String),
    /// Packages exactly one level below.
    Children(String),
    /// Packages one or more levels below.
    Descendants(String),
    /// A raw string prefix: `okio` matches `okiox.A`.
    Prefix(String),
}

impl NamePattern {
    pub fn matches(&self, binary_name: &str) -> bool {
        let package = names::package(binary_name);
        let below = |ancestor: &str| package.strip_prefix(ancestor)?.strip_prefix('.');
        match self {
            Self::Class(name) => binary_name == name,
            Self::Package(name) => package == name,
            Self::Children(parent) => below(parent).is_some_and(|rest| !rest.contains('.')),
            Self::Descendants(ancestor) => below(ancestor).is_some(),
            Self::Prefix(prefix) => binary_name.starts_with(prefix),
        }
    }
}

impl FromStr for NamePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, name) = text.split_once(':').unwrap_or_default();
        let pattern = match kind.trim() {
            "class" => Self::Class,
            "package" => Self::Package,
            "children" => Self::Children,
            "descendants" => Self::Descendants,
            "prefix" => Self::Prefix,
            _ => {
                return Err(format!(
                    "`{text}` must start with class:, package:, children:, descendants: or prefix:"
                ));
            }
        };
        if name.contains('*') {
            return Err(format!(
                "`{text}` takes no wildcard: `a.b.*` is `children:a.b`, `a.b.**` is `descendants:a.b`"
            ));
        }
        Ok(pattern(names::binary_name(name)))
    }
}

impl fmt::Display for NamePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(name) => write!(f, "class:{name}"),
            Self::Package(name) => write!(f, "package:{name}"),
            Self::Children(name) => write!(f, "children:{name}"),
            Self::Descendants(name) => write!(f, "descendants:{name}"),
            Self::Prefix(name) => write!(f, "prefix:{name}"),
        }
    }
}
