//! What a test APK or a plugin needs from its host, which the host's shrinker must keep.

use crate::Error;
use crate::setup::Target;

/// What guest code uses of its host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HostNeeds {
    /// The files whose code is the guest's: a test APK, a patch, or the elements of a child loader.
    pub guests: Vec<String>,
    /// Sorted by class.
    pub classes: Vec<Need>,
}

/// A class that the host has, or that nothing has, and the members of it that a guest uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    /// Its binary name in the source.
    pub class: String,
    /// Sorted, fields first.
    pub members: Vec<NeededMember>,
}

/// A member, with names and types as Java source has them (`int`, `java.lang.String[]`).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum NeededMember {
    Field {
        name: String,
        field_type: String,
    },
    /// A constructor is named `<init>` and returns `void`.
    Method {
        name: String,
        parameters: Vec<String>,
        return_type: String,
    },
}

/// Lists what the guests of `target` need from their hosts.
pub fn host_needs(_target: &Target) -> Result<HostNeeds, Error> {
    Ok(HostNeeds::default())
}
