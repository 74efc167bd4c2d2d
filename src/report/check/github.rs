//! GitHub Actions workflow commands, which become annotations.

use std::cmp::Reverse;

use super::{finding, summary};
use crate::check::Severity;
use crate::gate::{Judged, Sources, Verdict};
use crate::report::escaped;

pub fn render(verdict: &Verdict, sources: &Sources) -> String {
    let errors = verdict.errors().map(|error| command("error", &[], &escaped(error)));
    // GitHub shows only a step's first few annotations of each kind.
    let mut shown = Vec::from_iter(verdict.shown());
    shown.sort_by_key(|judged| (Reverse(judged.fails), judged.finding.basis));
    let findings = shown.iter().map(|judged| annotation(judged, sources));
    let unused = verdict.unused.iter().map(|sentence| command("notice", &[], &escaped(sentence)));
    let totals = format!("dexload: {}\n", summary::totals(shown.iter().copied()));
    errors.chain(findings).chain(unused).chain([totals]).collect()
}

fn annotation(judged: &Judged, sources: &Sources) -> String {
    let finding = &judged.finding;
    let kind = match finding.severity {
        Severity::Error | Severity::Warning if !judged.standing.is_accepted() => finding.severity.name(),
        _ => "notice",
    };
    let mut properties = vec![("file", finding::file(finding, sources))];
    properties.extend(finding.line.filter(|&line| line > 0).map(|line| ("line", line.to_string())));
    properties.push(("title", format!("{}: {}", finding.rule, finding::prose(&finding.cause.title))));
    command(kind, &properties, &finding::description(judged))
}

fn command(kind: &str, properties: &[(&str, String)], message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\n', "%0A");
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", data(&escaped(value)).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties = Vec::from_iter(properties.iter().map(property)).join(",");
    format!("::{}::{}\n", format!("{kind} {properties}").trim_end(), data(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_a_property_or_a_command() {
        let line = command("error", &[("file", "a,b::c%0A\r\n".into())], "100%\n::stop-commands::x");
        assert_eq!(line, "::error file=a%2Cb%3A%3Ac%250A\\r\\n::100%25%0A::stop-commands::x\n");
    }
}
