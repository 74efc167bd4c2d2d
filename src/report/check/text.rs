//! The report for people: by cause, errors first, and short enough to be read.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::finding::{self, Detail, label, prose};
use super::summary::{self, tone};
use crate::check::{Basis, Finding, Rule};
use crate::gate::{AppResult, Checked, Judged, Standing, Verdict};
use crate::java::names;
use crate::platform::Levels;
use crate::report::{Text, Tone, counted};

/// A condensed report explains this many causes: the failing ones, or all if there are no more.
const CAUSES_EXPLAINED: usize = 6;

/// It lists this many more, and sums the rest up by rule.
const CAUSES_LISTED: usize = 10;

/// How many further places of a cause, or packages of a rule, it names.
const NAMED: usize = 3;

/// The findings that have a cause and a severity in common.
type Group<'a> = Vec<&'a Judged>;

pub fn render(text: &mut Text, verdict: &Verdict, is_full: bool) {
    let is_batch = verdict.apps.len() > 1;
    for AppResult { app, result } in &verdict.apps {
        let Ok(checked) = result else { continue };
        render_app(text, app, checked, is_full);
        if is_batch {
            text.end();
        }
    }
    if is_batch {
        summary::batch(text, verdict);
    }
}

fn render_app(text: &mut Text, app: &str, checked: &Checked, is_full: bool) {
    let groups = groups(checked);
    if is_full {
        groups.iter().for_each(|group| explain(text, group, Detail::Full));
        return summary::render(text, app, checked, false);
    }
    let (explained, listed) = allot(&groups);
    groups[..explained].iter().for_each(|group| explain(text, group, Detail::Condensed));
    list(text, &groups[explained..listed]);
    sum_up(text, &groups[listed..], listed > 0);
    summary::render(text, app, checked, explained < checked.shown().count());
}

/// Where the groups that are explained end, and where those that are listed do.
fn allot(groups: &[Group<'_>]) -> (usize, usize) {
    let urgent = groups.iter().take_while(|group| is_urgent(group[0])).count();
    // Warnings must not push a failure off the screen, nor dead code the warnings that matter.
    let is_live = |group: &&Group<'_>| group[0].finding.basis < Basis::Unreached;
    let (explained, worth_a_line) = match groups.len() {
        all if all <= CAUSES_EXPLAINED => (all, all),
        _ if urgent > 0 => (urgent.min(CAUSES_EXPLAINED), urgent),
        all if all <= CAUSES_LISTED => (0, all),
        _ => (0, groups.iter().take_while(is_live).count()),
    };
    (explained, worth_a_line.min(explained + CAUSES_LISTED))
}

/// What is worse than in the baseline is news, even where it does not fail.
fn is_urgent(judged: &Judged) -> bool {
    judged.fails || matches!(judged.standing, Standing::Worse { .. })
}

/// The most pressing first, and within each the finding that is surest to crash.
fn groups(checked: &Checked) -> Vec<Group<'_>> {
    let mut shown = Vec::from_iter(checked.shown());
    shown.sort_by_key(|it| (!is_urgent(it), it.standing.is_accepted(), it.finding.basis));
    let mut groups: IndexMap<_, Group<'_>> = IndexMap::new();
    for judged in shown {
        let Finding { severity, cause, .. } = &judged.finding;
        let key = (is_urgent(judged), judged.standing.is_accepted(), severity, &cause.key);
        groups.entry(key).or_default().push(judged);
    }
    groups.into_values().collect()
}

fn heading<'t>(text: &'t mut Text, judged: &Judged) -> &'t mut Text {
    let Finding { severity, rule, .. } = &judged.finding;
    let accepted = if judged.standing.is_accepted() { "accepted " } else { "" };
    let tone = if accepted.is_empty() { tone(*severity) } else { Tone::Faint };
    text.put(tone, format_args!("{accepted}{severity}[{rule}]"))
}

fn explain(text: &mut Text, group: &Group<'_>, detail: Detail) {
    let first = &group[0].finding;
    heading(text, group[0]).plain(": ").strong(prose(&first.cause.title)).end();
    let told = if detail == Detail::Full { group.len() } else { 1 };
    for (index, judged) in group[..told].iter().enumerate() {
        if index > 0 {
            text.end();
        }
        if judged.finding.message.trim_end_matches('.') != first.cause.title {
            text.indent(2).plain(prose(&judged.finding.message)).end();
        }
        finding::facts(text, judged, detail);
        if group[index + 1..told].first().is_some_and(|next| next.finding.fix != judged.finding.fix) {
            finding::fix(text, &judged.finding);
        }
    }
    other_places(text, first, &group[told..]);
    finding::fix(text, &group[told - 1].finding);
    text.end();
}

/// A line for each, with only what tells it from `first`.
fn other_places(text: &mut Text, first: &Finding, others: &[&Judged]) {
    let named = if others.len() > NAMED + 1 { NAMED } else { others.len() };
    for (index, Judged { finding, .. }) in others[..named].iter().copied().enumerate() {
        let (place, devices) = (finding::place(finding), finding::devices(finding));
        label(text, if index == 0 { "also" } else { "" }).plain(&place);
        if finding.subject != first.subject && !place.ends_with(&finding.subject) {
            text.faint(": ").plain(finding::member(&finding.subject));
        }
        if devices != finding::devices(first) {
            text.faint(format_args!(" ({devices})"));
        }
        text.end();
    }
    if named < others.len() {
        label(text, "").faint(format_args!("and {}", counted(others.len() - named, "more place"))).end();
    }
}

/// Two lines for each cause, under the reason for its severity.
fn list(text: &mut Text, groups: &[Group<'_>]) {
    for alike in groups.chunk_by(|a, b| a[0].finding.basis == b[0].finding.basis) {
        let reason = alike[0][0].finding.basis.to_string();
        text.faint(format_args!("{}:", capitalized(&reason))).end();
        for group in alike {
            let first = &group[0].finding;
            let levels = group.iter().fold(Levels::NONE, |all, it| all | it.finding.levels);
            heading(text.indent(2), group[0]).plain(": ").plain(prose(&first.cause.title)).end();
            text.indent(6).faint(format_args!("API {levels}, in {}", finding::place(first)));
            if group.len() > 1 {
                text.faint(format_args!(" and {} more", group.len() - 1));
            }
            text.end();
        }
        text.end();
    }
}

/// A line for each rule, with the packages that are most to blame.
fn sum_up(text: &mut Text, groups: &[Group<'_>], are_the_rest: bool) {
    let mut rules: IndexMap<(_, _, Rule), Vec<&Judged>> = IndexMap::new();
    for &judged in groups.iter().flatten() {
        let key = (judged.standing.is_accepted(), judged.finding.severity, judged.finding.rule);
        rules.entry(key).or_default().push(judged);
    }
    if rules.is_empty() {
        return;
    }
    text.faint(if are_the_rest { "The rest, by rule:" } else { "By rule:" }).end();
    for findings in rules.values() {
        let causes = BTreeSet::from_iter(findings.iter().map(|it| &it.finding.cause.key)).len();
        let (count, causes) = (counted(findings.len(), "finding"), counted(causes, "cause"));
        heading(text.indent(2), findings[0]).plain(format_args!(": {count}, {causes}"));
        text.faint(packages(findings)).end();
    }
    text.end();
}

fn packages(findings: &[&Judged]) -> String {
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    let packages = findings.iter().filter_map(|it| it.finding.class.as_deref()).map(names::package);
    for package in packages.filter(|package| !package.is_empty()) {
        // Three parts name a library about as well as any number can.
        let end = package.match_indices('.').nth(2).map_or(package.len(), |(dot, _)| dot);
        *counts.entry(&package[..end]).or_default() += 1;
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    let named = counts.iter().take(NAMED).map(|(package, count)| format!("{package} ({count})"));
    let more = if counts.len() > NAMED { ", ..." } else { "" };
    if counts.is_empty() { String::new() } else { format!(", in {}{more}", Vec::from_iter(named).join(", ")) }
}

fn capitalized(clause: &str) -> String {
    let mut characters = clause.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
