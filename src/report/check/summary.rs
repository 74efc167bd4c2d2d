//! The counts that end a report: what was looked at, what was held back and why, and the verdict.

use super::finding::label;
use crate::check::{HeldBack, Report, Severity};
use crate::gate::{Checked, Judged, Standing, Verdict};
use crate::report::{Text, Tone, counted};

pub fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Doubt,
        Severity::Note => Tone::Label,
    }
}

pub fn render(text: &mut Text, app: &str, checked: &Checked, is_condensed: bool) {
    let passes = !checked.fails();
    text.strong(app).plain(": ").put(Tone::of(Some(passes)), if passes { "passes" } else { "fails" });
    text.plain(format_args!(", with {}", totals(&checked.findings))).end();
    label(text, "checked").plain(coverage(&checked.report)).end();
    let open = checked.findings.iter().filter(|judged| !judged.standing.is_accepted());
    for (index, HeldBack { basis, count }) in
        HeldBack::count(open.map(|it| &it.finding)).into_iter().enumerate()
    {
        let count = counted(count, basis.severity().name());
        label(text, if index == 0 { "held back" } else { "" }).plain(format_args!("{count}: {basis}")).end();
    }
    accepted(text, checked);
    let is_hidden = |is_accepted| {
        checked.findings.iter().any(|it| !it.is_shown && it.standing.is_accepted() == is_accepted)
    };
    let options = [
        (is_condensed, "--full explains each finding"),
        (is_hidden(false), "--notes adds the notes"),
        (is_hidden(true), "--accepted adds what is accepted"),
    ];
    let options = Vec::from_iter(options.into_iter().filter_map(|(applies, words)| applies.then_some(words)));
    if !options.is_empty() {
        label(text, "more").faint(options.join("; ")).end();
    }
}

/// The last lines of a run over several apps, whose last one may pass where an earlier one failed.
pub fn batch(text: &mut Text, verdict: &Verdict) {
    let faults = Vec::from_iter(verdict.apps.iter().filter_map(|it| match &it.result {
        Ok(checked) => checked.fails().then_some(("fails", &it.app)),
        Err(_) => Some(("unchecked", &it.app)),
    }));
    let (all, tone) = (verdict.apps.len(), Tone::of(Some(faults.is_empty())));
    text.put(tone, format_args!("{} of {all} apps passed", all - faults.len())).end();
    for (fault, app) in faults {
        label(text, fault).plain(app).end();
    }
}

/// `1 error and 2 warnings`, of those that nothing accepts.
pub fn totals<'a>(findings: impl IntoIterator<Item = &'a Judged>) -> String {
    let open = Vec::from_iter(findings.into_iter().filter(|judged| !judged.standing.is_accepted()));
    let count = |severity: Severity| match open.iter().filter(|it| it.finding.severity == severity).count() {
        0 => format!("no {severity}s"),
        count => counted(count, severity.name()),
    };
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    match open.iter().any(|it| it.is_shown && it.finding.severity == Severity::Note) {
        true => format!("{errors}, {warnings} and {}", count(Severity::Note)),
        false => format!("{errors} and {warnings}"),
    }
}

/// `API 24-36; 1,204 classes; 310 of 9,876 methods reached from 3 entry points`
pub fn coverage(report: &Report) -> String {
    let counts = &report.counts;
    let abis: String = report.abis.iter().map(|abi| format!(", {abi}")).collect();
    let loaders =
        if counts.loaders > 1 { format!(" in {}", counted(counts.loaders, "loader")) } else { String::new() };
    let share = (counts.reachable_methods * 100).checked_div(counts.methods).unwrap_or(0);
    format!(
        "API {}{abis}; {}{loaders}; {}, {share}% reached from {}",
        report.levels,
        counted(counts.classes, "class"),
        counted(counts.methods, "method"),
        counted(counts.entry_points, "entry point")
    )
}

fn accepted(text: &mut Text, checked: &Checked) {
    let baselined =
        checked.findings.iter().filter(|it| matches!(it.standing, Standing::Baselined { .. })).count();
    let baselined = (baselined > 0).then(|| format!("{}: in the baseline", counted(baselined, "finding")));
    let ignored = checked.ignored.iter().map(|(ignore, count)| {
        let reason = ignore.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        format!("{}: ignored by {ignore}{reason}", counted(*count, "finding"))
    });
    for (index, line) in baselined.into_iter().chain(ignored).enumerate() {
        label(text, if index == 0 { "accepted" } else { "" }).plain(line).end();
    }
}
