//! Finds what will fail to load or link, on every release that an app supports.
//!
//! The releases are sorted into [`passes`] by the code that they load; most apps need one. A pass
//! numbers that code as a [`program`], and its [`analysis`] resolves every instruction, finds the
//! [`guards`] around it and joins them into a [`graph`]. Each of the [`rules`] then names its suspects,
//! and the [`judge`] decides from the graph how sure each is to crash. All of this works on sets of API
//! levels, and asks another release only where an answer does not already cover it.

mod analysis;
mod api;
mod entries;
mod finding;
mod graph;
mod guards;
mod judge;
mod libraries;
mod loading;
mod needs;
mod passes;
mod program;
mod report;
mod rules;
mod suspect;

use indexmap::IndexSet;

pub use api::{check, host_needs};
pub use finding::{Basis, Cause, EntryPath, Finding, Frame, LibraryVersion, Severity};
pub use needs::{HostNeeds, Need, NeededMember};
pub use report::{Counts, HeldBack, Report};
pub use rules::{Explanation, Rule};

use self::analysis::Analysis;
use self::libraries::Devices;
use self::loading::Loading;
use self::passes::Pass;
use self::program::Program;
use crate::Error;
use crate::platform::{Abi, Api, Levels, PageSize, checking};
use crate::setup::Target;

/// Which devices to check for. The default is every device that the app supports.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// The releases; else the one in a `loaders.toml`, else the manifest's minSdk and up.
    pub levels: Option<Levels>,
    /// One device's ABIs, best first; else each ABI that the app ships, in turn.
    pub abis: Option<Vec<Abi>>,
    /// The page size; else 4 KB, and 16 KB as warnings where a device can have it.
    pub page_size: Option<PageSize>,
}

/// Checks every loader of `target`.
fn run(target: &Target, options: &CheckOptions) -> Result<Report, Error> {
    let levels = options
        .levels
        .or(target.declared_api().map(Levels::only))
        .unwrap_or_else(|| supported_levels(target));
    let levels = levels.iter().fold(Levels::NONE, |known, api| known | Levels::only(api));
    let devices = Devices::new(target, options);
    let mut report = Report { levels, abis: devices.abis(), ..Report::default() };
    let mut warnings = IndexSet::new();
    for pass in passes::open(target, &devices.usual(), levels)? {
        let (findings, counts) = check_pass(&pass, &devices)?;
        if report.findings.is_empty() {
            report.findings = findings;
        } else {
            report.findings.extend(findings);
        }
        if counts.classes > report.counts.classes {
            report.counts = counts;
        }
        warnings.extend(pass.warnings());
    }
    report.warnings = warnings.into_iter().collect();
    report.arrange();
    Ok(report)
}

fn check_pass(pass: &Pass, devices: &Devices<'_>) -> Result<(Vec<Finding>, Counts), Error> {
    let mut program = Program::new(pass);
    if program.loaders().is_jvm() {
        return Err(Error::Usage("check reads dex code, and a loader of type jvm has class files".into()));
    }
    program.check_expansion()?;
    let loading = Loading::new(&program)?;
    let mut suspects = rules::verify_error::check(&mut program, &loading)?;
    let analysis = Analysis::new(&mut program, loading)?;
    suspects.extend(rules::check(&analysis, devices)?);
    let evidence = analysis.into_evidence();
    // Judging takes one thread and no linker, so the linkers are freed meanwhile.
    let linkers = program.take_releases(Levels::ALL);
    rayon::join(|| judge::judge(&program, evidence, suspects), || drop(linkers)).0
}

fn supported_levels(target: &Target) -> Levels {
    target
        .min_sdk()
        .map_or(checking::WITHOUT_MANIFEST, |min_sdk| Levels::since(min_sdk.min(Api::NEWEST.level())))
}
