//! Decides which findings fail a build: thresholds, ignores and baselines.

mod baseline;
mod config;
mod ignore;
mod sources;
mod toml_file;
mod verdict;

use std::ffi::OsStr;

pub use baseline::{Baseline, Scope};
pub use config::Config;
pub use ignore::Ignore;
pub use sources::Sources;
pub use verdict::{AppResult, Checked, Gate, Judged, Standing, Verdict};

use crate::Error;
use crate::check::{CheckOptions, Finding, HostNeeds, Report, Rule, Severity};
use crate::platform::Levels;
use crate::setup::{Options, Target};

/// Finds what will fail to load or link in a dex path, a bundle or a `loaders.toml`.
///
/// It covers `levels`, else [`Options::api`], else the manifest's minSdk and up. Without
/// [`Options::abis`] it tries each ABI that the app ships.
///
/// ```
/// use dexload::{Options, Severity};
///
/// let report = dexload::check("testdata/demo/app.apk", &Options::default(), Some("24-".parse()?))?;
/// assert!(report.findings.iter().all(|finding| finding.severity < Severity::Error));
/// # Ok::<(), dexload::Error>(())
/// ```
pub fn check(app: impl AsRef<OsStr>, options: &Options, levels: Option<Levels>) -> Result<Report, Error> {
    let devices = CheckOptions {
        levels: levels.or(options.api.map(Levels::only)),
        abis: options.abis.clone(),
        page_size: options.page_size,
    };
    let mut report = crate::check::run(&open(app.as_ref(), options)?, &devices)?;
    if report.counts.classes == 0 && report.abis.is_empty() && report.findings.is_empty() {
        report.warnings.push(format!("{} has no code, so none was checked", app.as_ref().display()));
    }
    Ok(report)
}

/// Lists what a test APK, a patch or a plugin uses of its host, whose shrinker must keep it.
pub fn host_needs(app: impl AsRef<OsStr>, options: &Options) -> Result<HostNeeds, Error> {
    crate::check::host_needs(&open(app.as_ref(), options)?)
}

fn open(app: &OsStr, options: &Options) -> Result<Target, Error> {
    let target = Target::open(app, options)?;
    target.require_base()?;
    Ok(target)
}

/// Whether `finding` says that a file's code went unchecked on every level. Nothing waives that, or
/// a truncated download would pass for a clean app.
fn voids_check(finding: &Finding, report: &Report) -> bool {
    (finding.rule, finding.severity) == (Rule::UnloadedDex, Severity::Error)
        && (report.levels - finding.levels).iter().next().is_none()
        && (report.counts.classes == 0 || finding.subject == finding.app)
}

#[cfg(test)]
mod tests;
