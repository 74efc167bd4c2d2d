//! What every failure shows: the exception as logcat would, then the real cause and the fix.

use std::fmt;

use super::{Text, Tone};
use crate::Hint;
use crate::java::Throwable;
use crate::loader::ClassLoaders;
use crate::platform::Api;
use crate::runtime::{CastRecord, Outcome, ResourceRecord};

/// Causes nest as deeply as a broken hierarchy does; the explanation names the last one anyway.
const CAUSES_SHOWN: usize = 8;

/// What an answer is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Android(Api),
    Jvm,
}

impl Platform {
    pub fn of(loaders: &ClassLoaders) -> Self {
        if loaders.is_jvm() { Self::Jvm } else { Self::Android(loaders.device.api) }
    }
}

impl From<Api> for Platform {
    fn from(api: Api) -> Self {
        Self::Android(api)
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Android(api) => write!(f, "API {api}"),
            Self::Jvm => f.write_str("JVM"),
        }
    }
}

/// `SUBJECT: VERDICT (API 36)`, choosing among the words for yes and for no.
pub fn headline(
    text: &mut Text,
    subject: &str,
    ok: Option<bool>,
    [yes, no]: [&str; 2],
    platform: impl Into<Platform>,
) {
    let platform = platform.into();
    let verdict = ok.map_or("cannot tell", |ok| if ok { yes } else { no });
    text.strong(subject).plain(": ").put(Tone::of(ok), verdict).faint(format_args!(" ({platform})")).end();
}

/// The exception or the reason for not knowing, then the hints.
pub fn details(text: &mut Text, indent: usize, outcome: &Outcome) {
    if let Some(error) = &outcome.error {
        throwable(text, indent, error);
    }
    if let Some(reason) = &outcome.reason {
        text.labelled(indent, "why", reason);
    }
    hints(text, indent, if outcome.ok == Some(true) { "note" } else { "cause" }, &outcome.hints);
}

pub fn hints(text: &mut Text, indent: usize, label: &str, hints: &[Hint]) {
    for hint in hints {
        text.labelled(indent, if hint.kind == "did-you-mean" { "hint" } else { label }, &hint.text);
        if let Some(fix) = &hint.fix {
            text.labelled(indent, "fix", fix);
        }
    }
}

/// As `printStackTrace` lays it out, without the frames.
pub fn throwable(text: &mut Text, indent: usize, error: &Throwable) {
    nested(text, indent, "", error, CAUSES_SHOWN);
}

fn nested(text: &mut Text, indent: usize, caption: &str, error: &Throwable, depth_left: usize) {
    let Some(depth_left) = depth_left.checked_sub(1) else {
        text.indent(indent).faint(format_args!("{caption}...")).end();
        return;
    };
    text.indent(indent).faint(caption).plain(error).end();
    for suppressed in &error.suppressed {
        nested(text, indent + 4, "Suppressed: ", suppressed, depth_left);
    }
    if let Some(cause) = &error.cause {
        nested(text, indent, "Caused by: ", cause, depth_left);
    }
}

pub fn cast(text: &mut Text, record: &CastRecord, platform: Platform) {
    let subject = format!("{} to {}", record.from, record.to);
    headline(text, &subject, record.outcome.ok, ["the cast succeeds", "the cast fails"], platform);
    details(text, 2, &record.outcome);
}

/// `others` is how many later hits are not shown.
pub fn resource(text: &mut Text, record: &ResourceRecord<'_>, others: usize, platform: Platform) {
    let found =
        format!("in {}, loader {}", record.path.unwrap_or_default(), record.loader.unwrap_or_default());
    headline(text, &record.resource, record.outcome.ok, [&found, "not found"], platform);
    details(text, 2, &record.outcome);
    if others > 0 {
        text.labelled(
            2,
            "shadows",
            format_args!("{}; --all lists them", super::counted(others, "later copy")),
        );
    }
}
