//! SARIF 2.1.0, within what GitHub code scanning takes.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::finding;
use crate::check::{EntryPath, Rule};
use crate::gate::{Judged, Sources, Standing, Verdict};
use crate::limits::gate::SARIF_RESULTS;
use crate::report::{counted, escaped, rules};

/// Says how many findings a log has no room for.
pub fn overflow(verdict: &Verdict) -> Option<String> {
    let left_out = verdict.shown().count().checked_sub(SARIF_RESULTS).filter(|&count| count > 0)?;
    Some(format!(
        "the SARIF log leaves out the least severe {}; --format json has all",
        counted(left_out, "finding")
    ))
}

/// All apps share one run, since GitHub refuses several runs of one tool in an upload.
pub fn render(verdict: &Verdict, sources: &Sources) -> String {
    let mut shown = Vec::from_iter(verdict.shown());
    shown.sort_by_key(|judged| (judged.standing.is_accepted(), Reverse(judged.finding.severity)));
    let results = shown.iter().take(SARIF_RESULTS).map(|judged| result(judged, sources));
    let errors = verdict.errors().map(|error| ("error", error.to_string()));
    let warnings = verdict.unused.iter().cloned().chain(overflow(verdict)).map(|text| ("warning", text));
    let notifications = errors
        .chain(warnings)
        .map(|(level, text)| json!({ "level": level, "message": message(&escaped(text)) }));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "dexload",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(Rule::ALL.iter().map(|&rule| descriptor(rule))),
            }},
            "invocations": [{
                "executionSuccessful": verdict.errors().next().is_none(),
                "toolExecutionNotifications": Vec::from_iter(notifications),
            }],
            "results": Vec::from_iter(results),
        }],
    });
    format!("{log:#}\n")
}

fn descriptor(rule: Rule) -> Value {
    let (explanation, help) = (rule.explanation(), rules::markdown(rule));
    json!({
        "id": explanation.code,
        "name": format!("{rule:?}"),
        "shortDescription": { "text": explanation.title },
        "fullDescription": { "text": explanation.what },
        "help": { "text": help.replace("**", ""), "markdown": help },
        "properties": { "tags": ["reliability", "android"] },
    })
}

fn result(judged: &Judged, sources: &Sources) -> Value {
    let finding = &judged.finding;
    let mut location = location(&finding::file(finding, sources), finding.line);
    if let Some(class) = &finding.class {
        let (name, kind) =
            finding.method.as_ref().map_or((class.clone(), "type"), |it| (format!("{class}.{it}"), "member"));
        location["logicalLocations"] = json!([{ "fullyQualifiedName": name, "kind": kind }]);
    }
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": Rule::ALL.iter().position(|&rule| rule == finding.rule),
        "level": finding.severity,
        "message": message(&finding::description(judged)),
        "locations": [location],
        // GitHub tracks an alert by the second alone, and would otherwise hash the source line.
        "partialFingerprints": { "dexload/v1": finding.fingerprint, "primaryLocationLineHash": finding.fingerprint },
        "properties": {
            "subject": finding.subject, "api": finding.levels, "abi": finding.abi,
            "app": finding.app, "loader": finding.loader, "basis": finding.basis,
        },
    });
    if let Some(path) = finding.path.as_ref().filter(|path| path.frames.len() > 1) {
        result["codeFlows"] = json!([code_flow(path, sources)]);
    }
    if let Standing::Baselined { reason } | Standing::Ignored { reason } = &judged.standing {
        result["suppressions"] = match reason {
            Some(reason) => json!([{ "kind": "external", "justification": reason }]),
            None => json!([{ "kind": "external" }]),
        };
    }
    result
}

fn code_flow(path: &EntryPath, sources: &Sources) -> Value {
    let steps = path.frames.iter().map(|frame| {
        let file = frame.file.as_ref().map_or_else(|| frame.class.replace('.', "/"), |it| sources.locate(it));
        let mut location = location(&file, frame.line);
        location["message"] =
            message(&escaped(finding::member(&format!("{}.{}", frame.class, frame.method))));
        json!({ "location": location })
    });
    json!({ "message": message(&escaped(&path.entry)), "threadFlows": [{ "locations": Vec::from_iter(steps) }] })
}

/// GitHub wants a region even where no line is known.
fn location(file: &str, line: Option<u32>) -> Value {
    let line = line.unwrap_or(1).clamp(1, i32::MAX as u32);
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri(file) }, "region": { "startLine": line } } })
}

/// A reference with no scheme or host, whatever the name holds.
fn uri(file: &str) -> String {
    let encoded = file.trim_start_matches('/').bytes().map(|byte| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    encoded.collect()
}

/// Even in plain text, braces are placeholders (§3.11.5) and `[text](target)` is a link (§3.11.6).
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let unlinked = || text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": if text.contains("](") { unlinked() } else { text } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_neither_links_nor_placeholders() {
        assert_eq!(message("[a](b) {0}")["text"], "\\[a\\](b) {{0}}");
        assert_eq!(message("run(int[])")["text"], "run(int[])");
        assert_eq!(uri("//c:/a b/é#?.kt"), "c%3A/a%20b/%C3%A9%23%3F.kt");
    }
}
