//! `dexload find-library`, as text.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::outcome::{details, headline};
use super::{Text, Tone, counted, tree_prefixes};
use crate::platform::Api;
use crate::runtime::{
    BindingKind, FileRecord, JniRecord, JniReport, LibraryRecord, NeededRecord, NeededStatus as Status,
};

/// How many orphans of one kind are named for one library.
const ORPHANS_SHOWN: usize = 5;

pub fn load(text: &mut Text, record: &LibraryRecord<'_>) {
    let loads = record.path.as_ref().map_or("loads".to_owned(), |path| format!("loads {path}"));
    headline(text, &record.library, record.outcome.ok, [&loads, "does not load"], record.api);
    details(text, 2, &record.outcome);
    if let Some(path) = record.path.as_ref().filter(|_| record.outcome.ok != Some(true)) {
        text.labelled(2, "found", path);
    }
    if !record.searched.is_empty() {
        text.labelled(2, "searched", record.searched.join(", "));
    }
    let is_said = |entry: &String| {
        record.path.as_ref() == Some(entry)
            || record.outcome.hints.iter().any(|hint| hint.text.contains(entry))
    };
    if let Some(entry) = record.abi_chosen_by.as_ref().filter(|entry| !is_said(entry)) {
        text.labelled(2, "ABI", format_args!("{}, because the app has {entry}", record.abi));
    }
    if record.jni_onload {
        text.labelled(2, "JNI_OnLoad", "present, and taken to succeed");
    }
    if !record.needed.is_empty() {
        text.indent(2).put(Tone::Label, "needs:").end();
        tree(text, &record.needed);
    }
}

/// The public system libraries of each library share one line, after its other dependencies.
fn tree(text: &mut Text, needed: &[NeededRecord]) {
    let mut lines: Vec<(usize, String, Status)> = vec![(0, String::new(), Status::App)];
    let mut system: Vec<Vec<&str>> = Vec::new();
    for edge in needed.iter().map(Some).chain([None]) {
        let depth = edge.map_or(0, |edge| edge.depth);
        while system.len() > depth {
            let (depth, names) = (system.len(), system.pop().unwrap_or_default());
            lines.extend((!names.is_empty()).then(|| (depth, names.join(", "), Status::System)));
        }
        system.resize(depth, Vec::new());
        match edge {
            Some(edge) if edge.status == Status::System => system[depth - 1].push(&edge.name),
            Some(edge) => lines.push((depth, edge.name.clone(), edge.status)),
            None => {}
        }
    }
    let prefixes = tree_prefixes(&lines.iter().map(|line| line.0).collect::<Vec<_>>());
    for ((_, names, status), prefix) in lines.iter().zip(prefixes).skip(1) {
        text.indent(2).faint(prefix).plain(names);
        match status {
            Status::App => &mut *text,
            Status::Missing => text.put(Tone::Bad, "  <- not found"),
            Status::Refused => text.put(Tone::Bad, "  <- refused"),
            Status::Unknown | Status::Vendor => text.put(Tone::Doubt, "  (the device's, if any)"),
            Status::Private => text.put(Tone::Doubt, "  (private to the system)"),
            Status::Loaded => text.faint("  (loaded before)"),
            Status::Repeated => text.faint("  (repeated)"),
            Status::System => text.faint("  (system)"),
        }
        .end();
    }
}

pub fn table(text: &mut Text, records: &[FileRecord<'_>], api: Api) {
    if records.is_empty() {
        text.plain("no native libraries are on the loader's path").faint(format_args!(" (API {api})")).end();
    }
    let all = names(records);
    for (position, group) in records.chunk_by(|a, b| a.load.abi == b.load.abi).enumerate() {
        if position > 0 {
            text.end();
        }
        let libraries = group.iter().filter(|record| !record.is_data);
        let loading = libraries.clone().filter(|record| record.load.outcome.ok == Some(true)).count();
        let summary = format_args!(": {}, {loading} loadable", counted(libraries.count(), "library"));
        text.strong(group[0].load.abi).plain(summary).faint(format_args!(" (API {api})")).end();
        let rows: Vec<_> = group.iter().map(row).collect();
        text.table(["LIBRARY", "LOADS", ">BYTES", "PACKING", "16 KB", "JNI"], &rows);
        explanations(text, group);
        let absent = &all - &names(group);
        if !absent.is_empty() {
            text.labelled(2, "only for other ABIs", Vec::from_iter(absent).join(", "));
        }
    }
}

fn names<'a>(records: &'a [FileRecord<'_>]) -> BTreeSet<&'a str> {
    records.iter().map(|record| record.load.library.as_str()).collect()
}

/// Each cause once, and each fix once after all the causes that share it.
fn explanations(text: &mut Text, records: &[FileRecord<'_>]) {
    let mut by_fix: IndexMap<Option<&String>, IndexSet<(&str, &String)>> = IndexMap::new();
    for outcome in records.iter().map(|record| &record.load.outcome) {
        let label = if outcome.ok == Some(false) { "cause" } else { "note" };
        for hint in &outcome.hints {
            by_fix.entry(hint.fix.as_ref()).or_default().insert((label, &hint.text));
        }
        by_fix.entry(None).or_default().extend(outcome.reason.iter().map(|reason| ("cannot tell", reason)));
    }
    for (fix, causes) in by_fix {
        for (label, line) in causes.into_iter().chain(fix.map(|fix| ("fix", fix))) {
            text.labelled(2, label, line);
        }
    }
    if records.iter().any(|record| record.load.outcome.ok != Some(false) && fits_16_kb(record) == Some(false))
    {
        text.labelled(
            2,
            "note",
            "not all of these load on a device with 16 KB pages; --page-size 16k says why",
        );
    }
}

/// Only 64-bit processes run on devices with such pages.
fn fits_16_kb(record: &FileRecord<'_>) -> Option<bool> {
    record.fits_16k.filter(|_| record.load.abi.is_64_bit())
}

fn row(record: &FileRecord<'_>) -> [String; 6] {
    let answer =
        |ok: Option<bool>, unknown: &str| ok.map_or(unknown, |ok| if ok { "yes" } else { "no" }).to_owned();
    let count = |count, noun| (count > 0).then(|| counted(count, noun));
    let jni = [
        record.load.jni_onload.then(|| "JNI_OnLoad".to_owned()),
        count(record.jni_exports, "export"),
        count(record.jni_table_entries, "table entry"),
    ];
    [
        record.load.library.clone(),
        if record.is_data { "data".to_owned() } else { answer(record.load.outcome.ok, "maybe") },
        record.size.map_or("-".to_owned(), |size| size.to_string()),
        record.packing.map_or("-".to_owned(), |packing| packing.to_string()),
        answer(fits_16_kb(record), "-"),
        jni.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ]
}

pub fn jni(text: &mut Text, report: &JniReport<'_>, api: Api) {
    let count = |ok| report.methods.iter().filter(|method| method.outcome.ok == ok).count();
    let (bound, unbound, unknown) = (count(Some(true)), count(Some(false)), count(None));
    text.strong(counted(report.methods.len(), "native method"));
    if !report.methods.is_empty() {
        text.plain(format_args!(": {bound} bound, {unbound} unbound, {unknown} cannot tell"));
    }
    text.faint(format_args!(" (API {api})")).end();
    // What needs attention comes first.
    for ok in [Some(false), None, Some(true)] {
        let methods: Vec<_> = report.methods.iter().filter(|method| method.outcome.ok == ok).collect();
        for class in methods.chunk_by(|a, b| a.class == b.class) {
            text.strong(&class[0].class).end();
            class.iter().for_each(|method| binding(text, method));
        }
    }
    jni_notes(text, report);
}

fn jni_notes(text: &mut Text, report: &JniReport<'_>) {
    for group in
        report.orphans.chunk_by(|a, b| (&a.library, a.is_table_entry) == (&b.library, b.is_table_entry))
    {
        let (noun, consequence) = match group[0].is_table_entry {
            true => ("table entry", "; RegisterNatives fails if it is given one"),
            false => ("export", ""),
        };
        let names: Vec<_> = group.iter().take(ORPHANS_SHOWN).map(|orphan| orphan.name.as_str()).collect();
        let (names, more) = (names.join(", "), if group.len() > ORPHANS_SHOWN { ", ..." } else { "" });
        let (library, count) = (&group[0].library, counted(group.len(), noun));
        text.labelled(
            0,
            "note",
            format_args!("{library} has {count} for no native method ({names}{more}){consequence}"),
        );
    }
    for failed in report.loads.iter().filter(|load| load.outcome.error.is_some()) {
        let cause = failed.outcome.hints.first().map_or("", |hint| &hint.text);
        text.labelled(
            0,
            "note",
            format_args!("{} does not load, and binds nothing: {cause}", failed.library),
        );
    }
}

fn binding(text: &mut Text, record: &JniRecord) {
    let library = record.library.as_deref().unwrap_or_default();
    let how = match (record.binding, &record.symbol) {
        (_, Some(symbol)) => format!("{symbol} in {library}"),
        (BindingKind::Table, _) if record.outcome.ok.is_some() => {
            format!("a RegisterNatives table in {library}")
        }
        (BindingKind::Table, _) => format!("a RegisterNatives table in {library}, for this class or another"),
        (BindingKind::Possible, _) => format!("no export, but {library} may register it"),
        _ => "unbound".to_owned(),
    };
    text.indent(2).plain(&record.method).plain(": ").put(Tone::of(record.outcome.ok), how).end();
    for fix in record.outcome.hints.iter().filter_map(|hint| hint.fix.as_ref()) {
        text.labelled(4, "fix", fix);
    }
}
