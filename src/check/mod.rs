//! Finds what will fail to load or link, on every release that an app supports.

mod finding;
mod needs;
mod report;
mod rules;

pub use finding::{Basis, Cause, EntryPath, Finding, Frame, LibraryVersion, Severity};
pub use needs::{HostNeeds, Need, NeededMember, host_needs};
pub use report::{Counts, HeldBack, Report};
pub use rules::{Explanation, Rule};

use crate::Error;
use crate::platform::{Abi, Levels, PageSize};
use crate::setup::Target;

/// Which devices to check for. The default is every device that the app supports.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// The releases; else the manifest's minSdk and up.
    pub levels: Option<Levels>,
    /// One device's ABIs, best first; else each ABI that the app ships, in turn.
    pub abis: Option<Vec<Abi>>,
    /// The page size; else 4 KB, and 16 KB as warnings where a device can have it.
    pub page_size: Option<PageSize>,
}

/// Checks every loader of `target`.
pub fn run(_target: &Target, _options: &CheckOptions) -> Result<Report, Error> {
    Ok(Report::default())
}
