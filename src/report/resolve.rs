//! The text of `resolve`: a verdict for the class, then its references by method.

use std::collections::HashSet;

use super::{Text, Tone, counted, outcome};
use crate::{Api, NearestMember, ResolveRecord};

/// The records of one class. `only_failures` leaves out the references that resolve.
pub fn render(text: &mut Text, records: &[ResolveRecord<'_>], only_failures: bool) {
    let Some(first) = records.first() else { return };
    if first.method.is_none() {
        outcome::headline(
            text,
            &first.class,
            first.outcome.ok,
            ["has no references", "does not load"],
            first.api,
        );
        return outcome::details(text, 2, &first.outcome);
    }
    let count = |ok| records.iter().filter(|record| record.outcome.ok == ok).count();
    let (failing, unknown, total) = (count(Some(false)), count(None), counted(records.len(), "reference"));
    let (tone, verdict) = match (failing, unknown) {
        (0, 0) => (Tone::Good, format!("{total}, none failing")),
        (0, _) => (Tone::Doubt, format!("{total}, {unknown} unknown")),
        (_, 0) => (Tone::Bad, format!("{total}, {failing} failing")),
        _ => (Tone::Bad, format!("{total}, {failing} failing, {unknown} unknown")),
    };
    text.strong(&first.class)
        .plain(": ")
        .put(tone, verdict)
        .faint(format_args!(" (API {})", first.api))
        .end();
    let shown: Vec<_> =
        records.iter().filter(|record| !only_failures || record.outcome.ok != Some(true)).collect();
    let mut explained = HashSet::new();
    for in_method in shown.chunk_by(|a, b| a.method == b.method) {
        text.indent(2).plain(in_method[0].method.as_deref().unwrap_or_default()).end();
        in_method.iter().for_each(|record| reference(text, record, &mut explained));
    }
}

/// The last line of a list that leaves out the `clean` classes.
pub fn summary(text: &mut Text, clean: usize, total: usize, api: Api) {
    let verdict =
        format!("{} checked, {} with a failing or unknown reference", counted(total, "class"), total - clean);
    text.put(if clean == total { Tone::Good } else { Tone::Plain }, verdict);
    text.faint(format_args!(" (API {api})")).end();
}

/// `explained` holds the exceptions that are already on the page.
fn reference(text: &mut Text, record: &ResolveRecord<'_>, explained: &mut HashSet<String>) {
    let (pc, instruction) = (record.pc.unwrap_or(0), record.instruction.unwrap_or_default());
    let tone = if record.outcome.ok == Some(true) { Tone::Plain } else { Tone::of(record.outcome.ok) };
    let reference = record.reference.as_deref().unwrap_or_default();
    text.indent(4).faint(format_args!("{pc:04x} {instruction} ")).put(tone, reference);
    match &record.target {
        Some(target) if *target.class == *reference => text.faint(format_args!(" ({})", target.loader)),
        Some(target) => text.faint(format_args!(" -> {} ({})", target.class, target.loader)),
        None => text,
    };
    if let Some(error) = record.outcome.error.as_ref().filter(|error| !explained.insert(error.to_string())) {
        text.faint(format_args!(": {}, as above", error.class)).end();
        return;
    }
    text.end();
    outcome::details(text, 9, &record.outcome);
    if let Some(found) = &record.nearest {
        nearest(text, 9, found);
    }
}

/// The member, with carets under the part that differs.
pub fn nearest(text: &mut Text, indent: usize, nearest: &NearestMember) {
    const LABEL: &str = "nearest: ";
    let (before, rest) = nearest.member.split_at(nearest.marked.start);
    let (marked, after) = rest.split_at(nearest.marked.len());
    let width = |part| super::escaped(part).chars().count();
    text.indent(indent).put(Tone::Label, LABEL).plain(before).put(Tone::Doubt, marked).plain(after).end();
    text.indent(indent + LABEL.len() + width(before));
    text.put(Tone::Doubt, format_args!("{} other {}", "^".repeat(width(marked)), nearest.differs)).end();
}
