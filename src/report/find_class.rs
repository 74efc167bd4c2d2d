//! The text of `find-class`.

use super::outcome::Platform;
use super::{Text, Tone, outcome, tree_prefixes};
use crate::{FindClassRecord, OtherCopy, TraceLine};

pub fn render(text: &mut Text, record: &FindClassRecord<'_>, platform: Platform) {
    let subject = match &record.obfuscated {
        Some(obfuscated) => format!("{} ({obfuscated} in the dex)", record.class),
        None => record.class.clone(),
    };
    let location = &record.location;
    let list = if platform == Platform::Jvm { "class path" } else { "dexElements" };
    outcome::headline(
        text,
        &subject,
        record.outcome.ok,
        [&format!("loads from {location}"), "does not load"],
        platform,
    );
    if let (Some(loader), Some(label)) = (location.loader, &record.loader_label) {
        let element = location.element.map(|index| format!(", {list}[{index}]")).unwrap_or_default();
        text.labelled(2, "loader", format_args!("{loader} ({label}){element}"));
    }
    record.shadows.iter().for_each(|copy| other_copy(text, copy, record));
    outcome::details(text, 2, &record.outcome);
    trace(text, &record.trace);
}

fn other_copy(text: &mut Text, copy: &OtherCopy<'_>, record: &FindClassRecord<'_>) {
    let (place, winner) = (&copy.location, record.location.loader.unwrap_or_default());
    let loader = place
        .loader
        .filter(|&loader| loader != winner)
        .map(|loader| format!(" (loader {loader})"))
        .unwrap_or_default();
    let why = match copy.reason {
        "broken" => {
            text.labelled(
                2,
                "passed over",
                format_args!("{place}{loader}, which comes first and does not link"),
            );
            return;
        }
        _ if !copy.patch => {
            text.labelled(2, "shadows", format_args!("{place}{loader}"));
            return;
        }
        "preloaded" => "the class was loaded before the patch went in".to_owned(),
        "boot" => "the boot class path is asked first".to_owned(),
        "parent" => format!("the parent loader, {winner}, is asked first"),
        "earlier-dex" | "earlier-element" => "an earlier patch has the class too".to_owned(),
        _ => format!("loader {winner} is asked first"),
    };
    text.indent(2)
        .put(Tone::Doubt, "patch has no effect: ")
        .plain(format_args!("{place}{loader} loses, as {why}"))
        .end();
}

fn trace(text: &mut Text, lines: &[TraceLine]) {
    let depths: Vec<_> = lines.iter().map(|line| line.depth).collect();
    for (line, prefix) in lines.iter().zip(tree_prefixes(&depths)) {
        text.indent(2).faint(prefix).plain(&line.subject);
        if let Some(result) = &line.result {
            text.plain(if line.subject.ends_with('?') { " " } else { ": " });
            text.put(line.ok.map_or(Tone::Faint, |ok| Tone::of(Some(ok))), result);
        }
        text.end();
    }
}
