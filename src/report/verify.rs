//! The text of `verify`: each fault in its code, and for a whole app a summary.

use super::{Text, Tone, counted, outcome};
use crate::platform::Api;
use crate::runtime::{VerifyFailure, VerifyGroup, VerifyRecord, VerifyVerdict};

/// In a whole app's report, how many of a class's methods, and of a group's classes, are shown.
const METHODS_SHOWN: usize = 2;
const OTHERS_SHOWN: usize = 3;

/// All that is known of one class, with what the device would throw.
pub fn class(text: &mut Text, record: &VerifyRecord<'_>) {
    headline(text, record);
    record.failures.iter().for_each(|failure| method(text, record, failure));
    let Some(error) =
        record.outcome.error.as_ref().filter(|_| record.verdict == Some(VerifyVerdict::Rejected))
    else {
        return outcome::details(text, 2, &record.outcome);
    };
    // Each further method has a line of its own in the message, and has been shown above.
    text.labelled(2, "throws", error.to_string().lines().next().unwrap_or_default());
    causes(text, record);
}

/// Classes that fail alike, in brief.
pub fn group(text: &mut Text, VerifyGroup { record, others }: &VerifyGroup<'_>) {
    headline(text, record);
    record.failures.iter().take(METHODS_SHOWN).for_each(|failure| method(text, record, failure));
    if let Some(more @ 1..) = record.failures.len().checked_sub(METHODS_SHOWN) {
        text.indent(2)
            .faint(format_args!("and in {}: name the class to see all", counted(more, "more method")))
            .end();
    }
    causes(text, record);
    if !others.is_empty() {
        let more = others.len().saturating_sub(OTHERS_SHOWN);
        let rest = if more == 0 { String::new() } else { format!(" and {}", counted(more, "more class")) };
        text.labelled(2, "also", format_args!("{}{rest}", others[..others.len() - more].join(", ")));
    }
    text.end();
}

/// A file that Android cannot open.
pub fn unopened(text: &mut Text, record: &VerifyRecord<'_>) {
    outcome::headline(text, &record.location.to_string(), Some(false), ["", "does not open"], record.api);
    outcome::hints(text, 2, "cause", &record.outcome.hints);
    text.end();
}

/// `132,083 classes: 131,153 accepted, 930 unloadable (API 34)`.
pub fn summary(text: &mut Text, verdicts: &[Option<VerifyVerdict>], unopened: usize, api: Api) {
    text.strong(counted(verdicts.len(), "class"));
    let kinds = [
        (Some(VerifyVerdict::Accepted), Tone::Good, "accepted"),
        (Some(VerifyVerdict::Rejected), Tone::Bad, "rejected"),
        (Some(VerifyVerdict::Unloadable), Tone::Bad, "unloadable"),
        (None, Tone::Doubt, "unknown"),
    ];
    let mut separator = ": ";
    for (verdict, tone, word) in kinds {
        let count = verdicts.iter().filter(|&&each| each == verdict).count();
        if count > 0 {
            let number = counted(count, "class");
            let number = if count == verdicts.len() && count > 1 {
                "all"
            } else {
                number.split(' ').next().unwrap_or_default()
            };
            text.plain(std::mem::replace(&mut separator, ", ")).put(tone, format_args!("{number} {word}"));
        }
    }
    if unopened > 0 {
        text.plain("; ").put(Tone::Bad, format_args!("{} not opened", counted(unopened, "file")));
    }
    text.faint(format_args!(" (API {api})")).end();
}

fn headline(text: &mut Text, record: &VerifyRecord<'_>) {
    let no = if record.verdict == Some(VerifyVerdict::Rejected) { "rejected" } else { "does not load" };
    outcome::headline(
        text,
        record.class.as_deref().unwrap_or_default(),
        record.outcome.ok,
        ["accepted", no],
        record.api,
    );
}

fn causes(text: &mut Text, record: &VerifyRecord<'_>) {
    if let Some(reason) = &record.outcome.reason {
        text.labelled(2, "why", reason);
    }
    outcome::hints(text, 2, "cause", &record.outcome.hints);
    if let Some(levels) = record.levels {
        text.labelled(
            2,
            "note",
            format_args!("this holds on API {levels}; `dexload check` tries the other levels"),
        );
    }
}

fn method(text: &mut Text, record: &VerifyRecord<'_>, failure: &VerifyFailure) {
    text.indent(2).plain("in ");
    if record.class.as_ref() == Some(&failure.class) {
        let line = failure.source.as_ref().map(|source| format!("{source}, ")).unwrap_or_default();
        text.strong(&failure.method).faint(format_args!(" ({line}{})", record.location)).end();
    } else {
        text.strong(format_args!("{}.{}", failure.class, failure.method)).end();
    }
    for line in &failure.code {
        let (mark, tone) = if Some(line.pc) == failure.pc { (">", Tone::Bad) } else { (" ", Tone::Plain) };
        text.indent(4).put(tone, mark).faint(format_args!(" {:04x}  ", line.pc)).put(tone, &line.text);
        if let Some(name) = &line.source_name {
            text.faint(format_args!("  # {name}"));
        }
        text.end();
    }
    if let Some(clash) = &failure.register {
        text.labelled(4, &format!("v{} holds", clash.register), &clash.held).labelled(
            4,
            "needed",
            &clash.needed,
        );
    }
    text.labelled(4, "verifier", &failure.message);
}
