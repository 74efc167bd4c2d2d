//! JUnit XML: a suite for each app, and a case for each finding.

use std::fmt::Display;

use super::{finding, summary};
use crate::gate::{AppResult, Checked, Judged, Sources, Verdict};
use crate::report::escaped;

/// Cases, failures, errors and skipped cases.
type Tally = [usize; 4];

pub fn render(verdict: &Verdict, sources: &Sources) -> String {
    let (mut suites, mut total) = (String::new(), Tally::default());
    for app in &verdict.apps {
        let (cases, tally) = cases(app, sources);
        total = std::array::from_fn(|index| total[index] + tally[index]);
        suites +=
            &format!("  <testsuite name=\"{}\" {}>\n{cases}  </testsuite>\n", xml(&app.app), counts(tally));
    }
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites name=\"dexload\" {}>\n{suites}</testsuites>\n", counts(total))
}

fn counts([tests, failures, errors, skipped]: Tally) -> String {
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

/// The first case is the check itself, so that a clean app has one too.
fn cases(app: &AppResult<Checked>, sources: &Sources) -> (String, Tally) {
    let own = format!(r#"classname="dexload" name="{} is checked""#, xml(&app.app));
    let checked = match &app.result {
        Ok(checked) => checked,
        Err(error) => return (case(&own, &format!(r#"<error message="{}"/>"#, xml(error))), [1, 0, 1, 0]),
    };
    let mut cases =
        case(&own, &format!("<system-out>{}</system-out>", xml(summary::coverage(&checked.report))));
    cases.extend(checked.shown().map(|judged| finding_case(judged, sources)));
    let (shown, failures) = (checked.shown().count(), checked.shown().filter(|it| it.fails).count());
    (cases, [1 + shown, failures, 0, shown - failures])
}

/// A finding that does not fail the build is a skipped case.
fn finding_case(judged: &Judged, sources: &Sources) -> String {
    let finding = &judged.finding;
    // Services merge cases of one name, so it holds all that tells findings apart.
    let blamed = finding.method.as_ref().map(|method| format!(" in {method}")).unwrap_or_default();
    let name = format!("{}: {}{blamed} ({})", finding.rule, finding.subject, finding::devices(finding));
    let (class, file) = (finding.class.as_ref().unwrap_or(&finding.loader), finding::file(finding, sources));
    let attributes = format!(r#"classname="{}" name="{}" file="{}""#, xml(class), xml(name), xml(file));
    let description = Vec::from_iter(finding::description(judged).lines().map(xml)).join("\n");
    let message = xml(format_args!("{}: {}", finding.severity, finding::prose(&finding.message)));
    let body = match judged.fails {
        true => format!(r#"<failure type="{}" message="{message}">{description}</failure>"#, finding.rule),
        false => format!(r#"<skipped message="{message}"/><system-out>{description}</system-out>"#),
    };
    case(&attributes, &body)
}

fn case(attributes: &str, body: &str) -> String {
    format!("    <testcase {attributes}>\n      {body}\n    </testcase>\n")
}

/// One line of text or an attribute's value. XML has no way to write controls or the last two below.
fn xml(text: impl Display) -> String {
    quick_xml::escape::escape(escaped(text)).replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_forbidden_characters_stay_text() {
        assert_eq!(xml("<a b=\"c\">&\0\u{ffff}]]>"), "&lt;a b=&quot;c&quot;&gt;&amp;\\u{0}\\u{ffff}]]&gt;");
    }
}
