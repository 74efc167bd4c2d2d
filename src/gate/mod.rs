//! Decides which findings fail a build: thresholds, ignores and baselines.

mod baseline;
mod config;
mod ignore;
mod sources;
mod toml_file;
mod verdict;

pub use baseline::{Baseline, Scope};
pub use config::Config;
pub use ignore::Ignore;
pub use sources::Sources;
pub use verdict::{AppResult, Checked, Gate, Judged, Standing, Verdict};

use crate::check::{Finding, Report, Rule, Severity};

/// Whether `finding` says that a file's code went unchecked on every level. Nothing waives that, or
/// a truncated download would pass for a clean app.
fn voids_check(finding: &Finding, report: &Report) -> bool {
    (finding.rule, finding.severity) == (Rule::UnloadedDex, Severity::Error)
        && (report.levels - finding.levels).iter().next().is_none()
        && (report.counts.classes == 0 || finding.subject == finding.app)
}

#[cfg(test)]
mod tests;
