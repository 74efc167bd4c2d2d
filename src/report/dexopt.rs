//! `dexload dexopt`, as text.

use super::outcome::{headline, hints};
use super::{Text, Tone, counted};
use crate::dexopt::{DexCoverage, DexoptRecord, ProfiledRecord};
use crate::platform::Api;

/// What a compiler filter comes to.
fn meaning(filter: &str) -> &'static str {
    match filter {
        "speed" => "every method is compiled",
        "speed-profile" => "the profile's hot methods are compiled",
        "interpret-only" | "quicken" => "verified and tuned for the interpreter, not compiled",
        "verify-profile" => "only the profile's classes are verified",
        _ => "verified, not compiled",
    }
}

pub fn elements(text: &mut Text, records: &[DexoptRecord<'_>], api: Api) {
    if records.is_empty() {
        text.plain("nothing is on the dex path").faint(format_args!(" (API {api})")).end();
    }
    records.iter().for_each(|record| element(text, record));
}

fn element(text: &mut Text, record: &DexoptRecord<'_>) {
    let is_dalvik = record.runtime == "dalvik";
    let summary = match (record.dex_files, is_dalvik, record.jit) {
        (0, ..) => "no code",
        (_, true, _) => "Dalvik interprets it, with a trace JIT",
        (_, _, false) if record.filter.is_some() => "ART compiles all of it ahead of time, and has no JIT",
        (_, _, false) => "ART interprets it, and has no JIT",
        _ if record.filter == Some("speed") => "ART compiles all of it ahead of time",
        _ if record.installed => "ART interprets it, with a JIT, and compiles what profiles call hot",
        _ => "ART interprets it, with a JIT",
    };
    let place = format_args!(" (loader {}, API {})", record.loader, record.api);
    text.strong(record.path).plain(": ").plain(summary).faint(place).end();
    if record.dex_files == 0 {
        return;
    }
    let first = if record.installed { "at install" } else { "at first load" };
    if is_dalvik {
        text.labelled(2, first, "dexopt verifies and optimizes it");
    }
    let filters = [
        (first, record.filter),
        ("when idle", record.idle_filter),
        ("after a system update", record.update_filter),
    ];
    for (when, filter) in filters.into_iter().filter_map(|(when, filter)| Some((when, filter?))) {
        text.labelled(2, when, format_args!("{filter} ({})", meaning(filter)));
    }
    if let Some(context) = &record.context {
        text.labelled(2, "context", context);
    }
    for artifact in &record.artifacts {
        text.labelled(2, "writes", artifact);
    }
    if let Some(source) = &record.profile_source {
        text.labelled(2, "profile", source);
        record.profile.iter().flatten().for_each(|dex| coverage(text, dex));
    }
    hints(text, 2, "note", &record.hints);
}

fn coverage(text: &mut Text, dex: &DexCoverage) {
    text.indent(4).plain(&dex.entry).plain(": ");
    if let Some(reason) = &dex.reason {
        text.put(Tone::Bad, "void").plain("; ").plain(reason).end();
        return;
    }
    let share = (100 * dex.hot_code_bytes).checked_div(dex.code_bytes).unwrap_or(0);
    let (methods, classes) = (counted(dex.defined_methods, "method"), counted(dex.defined_classes, "class"));
    let (hot, listed) = (dex.hot_methods, dex.classes);
    text.plain(format_args!(
        "{hot} of {methods} hot ({share}% of the bytecode), {listed} of {classes} listed"
    ))
    .end();
}

pub fn profiled(text: &mut Text, record: &ProfiledRecord<'_>) {
    let words = match record.method {
        Some(_) => ["hot in the profile", "not hot in the profile"],
        None => ["in the profile", "not in the profile"],
    };
    headline(text, &record.name, Some(record.profiled), words, record.api);
    if let Some(reason) = &record.reason {
        text.labelled(2, "why", reason);
        return;
    }
    for method in &record.methods {
        let flags = [(method.hot, "hot"), (method.startup, "startup"), (method.post_startup, "post-startup")];
        let flags: Vec<_> = flags.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect();
        let (tone, fate) = if method.hot { (Tone::Good, "compiled") } else { (Tone::Plain, "not compiled") };
        text.indent(2).plain(&method.method).plain(": ").put(tone, fate);
        if !flags.is_empty() {
            text.faint(format_args!(" ({})", flags.join(", ")));
        }
        text.end();
    }
}
