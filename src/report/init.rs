//! The text of `init`: the verdict, the tree of phases and classes, the fields, and what was printed.

use super::{Text, Tone, counted, outcome, tree_prefixes};
use crate::java::Descriptor;
use crate::{FieldRecord, FieldValue, InitRecord, InitStep};

/// A deeper tree is drawn flat from here on, so that its size stays in proportion.
const DEPTH_SHOWN: usize = 24;
const ASSUMED_SHOWN: usize = 5;
const STRING_SHOWN: usize = 48;

pub fn render(text: &mut Text, record: &InitRecord<'_>) {
    let (subject, yes, no) = match &record.method {
        Some(method) => (format!("{}.{method}", record.class), "returns", "throws"),
        None if record.location.loader.is_none() => (record.class.clone(), "", "does not load"),
        None if record.class.starts_with('[') => {
            (record.class.clone(), "is an array, with nothing to initialize", "")
        }
        None if record.location.loader == Some("boot") => {
            (record.class.clone(), "is the platform's, whose initializers are not run", "")
        }
        None if record.steps.is_empty() => (record.class.clone(), "is initialized already", ""),
        None => (record.class.clone(), "initializes", "fails to initialize"),
    };
    let mut yes = record.returned.as_ref().map_or(yes.to_owned(), |it| format!("{yes} {}", value(it)));
    if !record.assumed.is_empty() {
        yes += &format!(
            ", unless {} throws",
            if record.assumed.len() == 1 { "the unknown step" } else { "an unknown step" }
        );
    }
    outcome::headline(text, &subject, record.outcome.ok, [&yes, no], record.api);
    verdict(text, record);
    tree(text, record);
    if record.location.loader != Some("boot") {
        fields(text, record);
    }
    printed(text, record);
    for site in record.assumed.iter().take(ASSUMED_SHOWN) {
        text.labelled(2, "unknown step", site);
    }
    if let Some(more @ 1..) = record.assumed.len().checked_sub(ASSUMED_SHOWN) {
        text.indent(2).faint(format_args!("and {more} more; --format json lists them")).end();
    }
    outcome::hints(text, 2, "warning", &record.warnings);
}

fn verdict(text: &mut Text, record: &InitRecord<'_>) {
    if let Some(error) = &record.outcome.error {
        outcome::throwable(text, 2, error);
    }
    if let Some(reason) = &record.outcome.reason {
        text.labelled(2, "why", reason);
    }
    for site in &record.stack {
        text.indent(4).faint(format_args!("at {site}")).end();
    }
    outcome::hints(text, 2, "cause", &record.outcome.hints);
}

fn tree(text: &mut Text, record: &InitRecord<'_>) {
    let Some(first) = record.steps.first() else { return };
    if first.trigger == "asked" && first.ending != "failed-earlier" {
        let at = &record.location;
        let file = [at.path, at.entry].into_iter().flatten().collect::<Vec<_>>().join("!");
        text.labelled(2, "load", format_args!("from {file}, by loader {}", first.loader));
        text.labelled(2, "verify", if first.ending == "rejected" { "rejected" } else { "accepted" });
        text.labelled(
            2,
            "prepare",
            format_args!("{} set to zero", counted(record.fields.len(), "static field")),
        );
    }
    text.indent(2).put(Tone::Label, "initialize:").end();
    let depths: Vec<_> = record.steps.iter().map(|step| step.depth.min(DEPTH_SHOWN)).collect();
    let has_one_loader = record.steps.iter().all(|step| step.loader == first.loader);
    for (step, prefix) in record.steps.iter().zip(tree_prefixes(&depths)) {
        text.indent(4).faint(prefix).strong(&step.class);
        if !has_one_loader {
            text.plain(format_args!("@{}", step.loader));
        }
        let (tone, ending) = ending(step);
        text.plain(": ").put(tone, ending);
        match (step.trigger, &step.at) {
            (_, Some(site)) => text.faint(format_args!(" ({site})")),
            ("superclass", _) => text.faint(" (superclass)"),
            ("interface", _) => text.faint(" (interface with default methods)"),
            _ => text,
        }
        .end();
    }
}

fn ending(step: &InitStep) -> (Tone, &'static str) {
    match step.ending {
        "initialized" if step.clinit => (Tone::Plain, "<clinit> ran"),
        "initialized" => (Tone::Plain, "no <clinit>"),
        "unsure" => (Tone::Doubt, "some code was skipped"),
        "cycle" => (Tone::Doubt, "still initializing, used as it is"),
        "failed-earlier" => (Tone::Bad, "failed earlier"),
        "rejected" => (Tone::Bad, "fails verification"),
        "constraint" => (Tone::Bad, "breaks a loader constraint"),
        "supertype-failed" => (Tone::Bad, "a supertype failed"),
        _ => (Tone::Bad, "<clinit> threw"),
    }
}

fn fields(text: &mut Text, record: &InitRecord<'_>) {
    let has_failed = record.outcome.ok == Some(false);
    let row = |(name, field): (&String, &FieldRecord)| {
        let unknown = match &field.unknown_from {
            _ if has_failed => "-".into(),
            Some(site) => format!("unknown, from {site}"),
            None => "unknown".into(),
        };
        [
            format!("  {name}"),
            Descriptor(field.descriptor.as_bytes()).pretty(),
            value(&field.prepared),
            field.constant.as_ref().map_or("-".into(), value),
            field.value.as_ref().map_or(unknown, value),
        ]
    };
    if !record.fields.is_empty() {
        let last = if record.outcome.ok.is_none() { "value, if it initializes" } else { "value" };
        text.table(
            ["  field", "type", "prepared", "constant", last],
            &record.fields.iter().map(row).collect::<Vec<_>>(),
        );
    }
}

fn printed(text: &mut Text, record: &InitRecord<'_>) {
    let output = record.output.as_ref().or(record.partial_output.as_ref());
    let Some(output) = output.filter(|output| !output.is_empty()) else { return };
    text.indent(2)
        .put(Tone::Label, if record.exact { "printed:" } else { "printed, by the code that was run:" })
        .end();
    for line in output.lines() {
        text.indent(4).plain(line).end();
    }
}

fn value(value: &FieldValue) -> String {
    match value {
        FieldValue::Null => "null".into(),
        FieldValue::Boolean(it) => it.to_string(),
        FieldValue::Integer(it) => it.to_string(),
        FieldValue::Char(unit @ 0x20..0x7f) => format!("'{}'", char::from(*unit as u8)),
        FieldValue::Char(unit) => format!("'\\u{unit:04x}'"),
        FieldValue::Float(it) => format!("{it:?}").replace("inf", "Infinity"),
        FieldValue::Double(it) => format!("{it:?}").replace("inf", "Infinity"),
        FieldValue::String(it) => quoted(it),
        FieldValue::Object { class, summary } => {
            let class =
                if class.starts_with('[') { Descriptor(class.as_bytes()).pretty() } else { class.clone() };
            summary.as_ref().map_or_else(|| class.clone(), |summary| format!("{class} ({summary})"))
        }
    }
}

/// Cut by its printed width, since one string full of escapes would stretch the whole table.
fn quoted(string: &str) -> String {
    let mut width = 0;
    let is_past = |&(_, character): &(usize, char)| {
        width += character.escape_debug().len();
        width > STRING_SHOWN
    };
    match string.char_indices().find(is_past) {
        Some((end, _)) => format!("{:?}...", &string[..end]),
        None => format!("{string:?}"),
    }
}
