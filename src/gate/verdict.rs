//! Applies the user's policy to what the checks found.

use std::mem;

use serde::Serialize;

use super::baseline::Met;
use super::{Baseline, Ignore, Scope, voids_check};
use crate::Error;
use crate::check::{Finding, Report, Severity};

/// The policy.
pub struct Gate {
    pub fail_on: Severity,
    pub ignores: Vec<Ignore>,
    pub baseline: Option<Baseline>,
    pub scope: Scope,
    /// Whether notes are printed even though they do not fail.
    pub shows_notes: bool,
    /// Whether what is ignored or in the baseline is printed.
    pub shows_accepted: bool,
}

/// How the check of one `APP` ended.
pub struct AppResult<T> {
    pub app: String,
    pub result: Result<T, Error>,
}

/// What the policy makes of a whole run.
pub struct Verdict {
    pub apps: Vec<AppResult<Checked>>,
    /// The ignores and baseline entries that nothing matched, as sentences.
    pub unused: Vec<String>,
}

pub struct Checked {
    /// Without its findings.
    pub report: Report,
    /// In the report's order.
    pub findings: Vec<Judged>,
    /// The ignores that matched, and how often.
    pub ignored: Vec<(Ignore, usize)>,
}

/// A record of `--format json`.
#[derive(Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(flatten)]
    pub standing: Standing,
    /// Whether it fails the build.
    pub fails: bool,
    #[serde(skip)]
    pub is_shown: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "standing", rename_all = "kebab-case")]
pub enum Standing {
    /// Nothing accepts it.
    New,
    /// The baseline has it with a lower severity or on fewer levels.
    Worse {
        was: String,
    },
    Baselined {
        reason: Option<String>,
    },
    Ignored {
        reason: Option<String>,
    },
}

impl Standing {
    pub fn is_accepted(&self) -> bool {
        matches!(self, Self::Baselined { .. } | Self::Ignored { .. })
    }
}

impl Gate {
    pub fn judge(&self, reports: Vec<AppResult<Report>>) -> Verdict {
        // What matched nothing might have matched in code that was not read.
        let is_complete = first_unchecked(&reports).is_none();
        let (mut is_used, mut met) = (vec![false; self.ignores.len()], Met::new());
        let judge = |AppResult { app, result }: AppResult<Report>| AppResult {
            app,
            result: result.map(|report| self.judge_app(report, &mut is_used, &mut met)),
        };
        let apps = reports.into_iter().map(judge).collect();
        Verdict { apps, unused: if is_complete { self.unused(&is_used, &met) } else { Vec::new() } }
    }

    /// Makes the baseline accept all that `reports` hold, ignores aside.
    pub fn accept(&mut self, reports: &[AppResult<Report>]) -> Result<&Baseline, Error> {
        let old = self.baseline.clone().unwrap_or_default();
        if let Some(app) = first_unchecked(reports) {
            return Err(Error::invalid(
                old.path,
                format!("not written, since {app} could not be read in full"),
            ));
        }
        let apps = reports.iter().flat_map(|it| &it.result).map(|report| &*report.findings);
        let is_wanted = |finding: &Finding| {
            finding.severity >= self.fail_on.min(Severity::Warning)
                && !self.ignores.iter().any(|ignore| ignore.matches(finding))
        };
        Ok(self.baseline.insert(old.updated(apps, &self.scope, is_wanted)))
    }

    fn judge_app<'a>(&'a self, mut report: Report, is_used: &mut [bool], met: &mut Met<'a>) -> Checked {
        let findings = mem::take(&mut report.findings);
        let standings = match &self.baseline {
            Some(baseline) => baseline.judge(&findings, met),
            None => vec![Standing::New; findings.len()],
        };
        let mut counts = vec![0; self.ignores.len()];
        let judge = |(finding, standing): (Finding, Standing)| {
            let mut ignores = (0..self.ignores.len()).filter(|&index| self.ignores[index].matches(&finding));
            let first = ignores.next();
            first.into_iter().chain(ignores).for_each(|index| is_used[index] = true);
            let standing = match first {
                _ if voids_check(&finding, &report) => Standing::New,
                Some(index) if self.is_listed(&finding) => {
                    counts[index] += 1;
                    Standing::Ignored { reason: self.ignores[index].reason.clone() }
                }
                _ if self.is_listed(&finding) => standing,
                _ => Standing::New,
            };
            let is_open = !standing.is_accepted();
            let is_shown = self.is_listed(&finding) && (is_open || self.shows_accepted);
            Judged { fails: is_open && finding.severity >= self.fail_on, is_shown, finding, standing }
        };
        let findings = findings.into_iter().zip(standings).map(judge).collect();
        let ignored = self.ignores.iter().cloned().zip(counts).filter(|&(_, count)| count > 0).collect();
        Checked { report, findings, ignored }
    }

    /// Whether it would be printed if nothing accepted it.
    fn is_listed(&self, finding: &Finding) -> bool {
        self.shows_notes || finding.severity >= self.fail_on.min(Severity::Warning)
    }

    fn unused(&self, is_used: &[bool], met: &Met<'_>) -> Vec<String> {
        let ignores =
            self.ignores.iter().zip(is_used).filter(|(_, is_used)| !**is_used).map(|(ignore, _)| {
                let place = ignore.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
                format!("{place}no finding matches the ignore of {ignore}")
            });
        let entries = self.baseline.iter().flat_map(|baseline| {
            let stale = baseline.stale(met, &self.scope).into_iter();
            stale.map(|entry| format!("{}: no longer occurs: {entry}", baseline.path))
        });
        ignores.chain(entries).collect()
    }
}

fn first_unchecked(reports: &[AppResult<Report>]) -> Option<&str> {
    let is_whole = |report: &Report| !report.findings.iter().any(|finding| voids_check(finding, report));
    reports.iter().find(|it| !it.result.as_ref().is_ok_and(is_whole)).map(|it| &*it.app)
}

impl Verdict {
    pub fn fails(&self) -> bool {
        self.apps.iter().flat_map(|app| &app.result).any(Checked::fails)
    }

    /// The findings to print, app by app.
    pub fn shown(&self) -> impl Iterator<Item = &Judged> {
        self.apps.iter().flat_map(|it| &it.result).flat_map(Checked::shown)
    }

    /// Why some apps were not checked.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.apps.iter().filter_map(|it| it.result.as_ref().err())
    }
}

impl Checked {
    pub fn fails(&self) -> bool {
        self.findings.iter().any(|judged| judged.fails)
    }

    pub fn shown(&self) -> impl Iterator<Item = &Judged> {
        self.findings.iter().filter(|judged| judged.is_shown)
    }
}
