//! One finding in words, which every format shares.

use crate::check::{EntryPath, Finding, Frame, Severity};
use crate::gate::{Judged, Sources, Standing};
use crate::java::{Descriptor, MethodDescriptor};
use crate::report::{Text, Tone};

/// A condensed path keeps this many callers, and the entry point.
const NEAREST_CALLERS: usize = 2;

/// The width of the column of labels.
const LABELS: usize = 12;

/// How much to say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Condensed,
    Full,
}

/// Starts a line with `label`, right-aligned; an empty one continues the line above.
pub fn label<'t>(text: &'t mut Text, label: &str) -> &'t mut Text {
    match label {
        "" => text.indent(LABELS),
        _ => text.put(Tone::Label, format_args!("{label:>0$}: ", LABELS - 2)),
    }
}

/// What the device does, where, and how it gets there.
pub fn facts(text: &mut Text, judged: &Judged, detail: Detail) {
    let finding = &judged.finding;
    if let Some(error) = &finding.error {
        label(text, "throws").plain(error).end();
        let root = std::iter::successors(error.cause.as_ref(), |cause| cause.cause.as_ref()).last();
        if let Some(root) = root.filter(|_| detail == Detail::Full) {
            label(text, "cause").plain(root).end();
        }
    }
    label(text, "on").plain(devices(finding));
    if finding.severity < Severity::Error {
        text.plain(format_args!("; {}", finding.basis));
    }
    text.end();
    match finding.class.is_some() || finding.file.is_some() {
        true => label(text, "in").plain(place(finding)).faint(format_args!(", {}", origin(finding))).end(),
        false => label(text, "in").plain(origin(finding)).end(),
    };
    if let Some(path) = &finding.path {
        entry_path(text, finding, path, detail);
    }
    if let Some(nearest) = &finding.nearest {
        // The two may differ in nothing but the return type, which sentences leave out.
        label(text, "wanted").plain(member(&finding.subject)).end();
        label(text, "nearest").plain(member(nearest)).end();
    }
    if !finding.versions.is_empty() {
        label(text, "versions").plain(versions(finding)).end();
    }
    if let Some((name, words)) = standing(&judged.standing) {
        label(text, name).plain(words).end();
    }
}

pub fn fix(text: &mut Text, finding: &Finding) {
    for (number, line) in finding.fix.lines().enumerate() {
        match number {
            0 => label(text, "fix").plain(prose(line)).end(),
            _ => label(text, "").plain(line).end(),
        };
    }
}

/// All of it, as lines without colour or control characters.
pub fn description(judged: &Judged) -> String {
    let mut text = Text::new(false);
    text.plain(prose(&judged.finding.message)).end();
    facts(&mut text, judged, Detail::Condensed);
    fix(&mut text, &judged.finding);
    text.as_str().trim_end().to_owned()
}

/// Outwards from the blamed code, as a stack trace runs.
fn entry_path(text: &mut Text, finding: &Finding, path: &EntryPath, detail: Detail) {
    let is_blamed = |it: &&Frame| {
        (Some(&it.class), Some(&it.method)) == (finding.class.as_ref(), finding.method.as_ref())
    };
    let callers = Vec::from_iter(path.frames.iter().rev().skip_while(is_blamed));
    let is_cut = detail == Detail::Condensed && callers.len() > NEAREST_CALLERS + 2;
    let left_out = if is_cut { NEAREST_CALLERS..callers.len() - 1 } else { 0..0 };
    for (index, frame) in callers.iter().enumerate() {
        if !left_out.contains(&index) {
            let code = code(&frame.class, Some(&frame.method), frame.file.as_deref(), frame.line);
            label(text, if index == 0 { "via" } else { "" }).plain(code).end();
        } else if index == left_out.start {
            label(text, "").faint(format_args!("... {} more", left_out.len())).end();
        }
    }
    label(text, "from").plain(&path.entry).end();
}

fn standing(standing: &Standing) -> Option<(&'static str, String)> {
    let explained = |reason: &Option<String>| reason.clone().unwrap_or_else(|| "no reason given".into());
    match standing {
        Standing::New => None,
        Standing::Worse { was } => Some(("worse", format!("the baseline accepts only: {was}"))),
        Standing::Baselined { reason } => Some(("baseline", explained(reason))),
        Standing::Ignored { reason } => Some(("ignored", explained(reason))),
    }
}

/// `API 24-25`, or `API 35-36, x86_64`.
pub fn devices(finding: &Finding) -> String {
    let abi = finding.abi.map(|abi| format!(", {abi}")).unwrap_or_default();
    format!("API {}{abi}", finding.levels)
}

/// What is to blame: the code as a stack trace names it, else the entry, else the subject.
pub fn place(finding: &Finding) -> String {
    match &finding.class {
        Some(class) => code(class, finding.method.as_deref(), finding.file.as_deref(), finding.line),
        None => finding.file.clone().unwrap_or_else(|| finding.subject.clone()),
    }
}

fn origin(finding: &Finding) -> String {
    match &*finding.loader {
        "app" => finding.app.clone(),
        loader => format!("{}, loader {loader}", finding.app),
    }
}

/// `com.Foo.run(Foo.java:12)`, which IDEs turn into a link; without a line, `com.Foo.run(int)`.
fn code(class: &str, method: Option<&str>, file: Option<&str>, line: Option<u32>) -> String {
    let file = file.map(base_name);
    match (method, file.zip(line)) {
        (Some(method), Some((file, line))) => {
            format!("{class}.{}({file}:{line})", method.split('(').next().unwrap_or(method))
        }
        (Some(method), None) => format!("{class}.{}", split(method).0),
        (None, _) => file.map_or_else(|| class.to_owned(), |file| format!("{class} ({file})")),
    }
}

/// `com.Foo.run(I)V` as `void com.Foo.run(int)`. Any other name stays as it is.
pub fn member(name: &str) -> String {
    match split(name) {
        (signature, Some(return_type)) => format!("{return_type} {signature}"),
        (name, None) => name,
    }
}

/// `sentence`, with each method in it as source names it.
pub fn prose(sentence: &str) -> String {
    let words = sentence.split(' ').map(|word| {
        let name = word.trim_end_matches(['.', ',', ':']);
        split(name).0 + &word[name.len()..]
    });
    Vec::from_iter(words).join(" ")
}

/// A method's name with its parameters as in source, and its return type.
fn split(method: &str) -> (String, Option<String>) {
    let parts = method.find('(').filter(|&start| start > 0).and_then(|start| {
        let descriptor = MethodDescriptor(&method.as_bytes()[start..]);
        let types = Vec::from_iter(descriptor.parameters().chain([descriptor.return_type()]));
        let is_type = |it: &Descriptor<'_>| match it.element().0 {
            [kind] => b"ZBSCIJFDV".contains(kind),
            name => name.starts_with(b"L") && name.ends_with(b";"),
        };
        let (return_type, parameters) = types.split_last().filter(|_| types.iter().all(is_type))?;
        let parameters = Vec::from_iter(parameters.iter().map(|it| it.pretty())).join(", ");
        Some((format!("{}({parameters})", &method[..start]), Some(return_type.pretty())))
    });
    parts.unwrap_or_else(|| (method.to_owned(), None))
}

fn versions(finding: &Finding) -> String {
    let versions = finding.versions.iter().map(|it| match it.app == finding.app {
        true => format!("{} {}", it.library, it.version),
        false => format!("{} {} in {}", it.library, it.version, it.app),
    });
    Vec::from_iter(versions).join(", ")
}

/// The file that a CI service should attach it to. One that blames no file gets the app's name.
pub fn file(finding: &Finding, sources: &Sources) -> String {
    finding.file.as_ref().map_or_else(|| base_name(&finding.app).to_owned(), |file| sources.locate(file))
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_reads_as_in_a_stack_trace() {
        assert_eq!(code("a.B", Some("run(I)V"), Some("a/B.kt"), Some(7)), "a.B.run(B.kt:7)");
        assert_eq!(code("a.B", Some("run(I[La/C;)V"), None, None), "a.B.run(int, a.C[])");
        assert_eq!(
            prose("a.B.run([J)La/C;. (See f(x), g( and h()!)"),
            "a.B.run(long[]). (See f(x), g( and h()!)"
        );
        assert_eq!([member("a.B.run(J)Z"), member("a.B.count")], ["boolean a.B.run(long)", "a.B.count"]);
    }
}
