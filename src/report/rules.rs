//! The rules' explanations, for a terminal and for the manual.

use super::{Text, Tone};
use crate::check::Rule;

/// The width that paragraphs are wrapped to in a terminal.
const COLUMNS: usize = 96;

const INTRODUCTION: &str = "\
# Rules

<!-- Written by `dexload rules --format markdown`, from the explanations in src/check/rules. -->

What [`dexload check`](check.md) looks for. `dexload rules RULE` prints the same text.

| Rule | Fires when |
|---|---|
";

fn sections(rule: Rule) -> [(&'static str, &'static str); 5] {
    let it = rule.explanation();
    [("What", it.what), ("Why", it.why), ("Example", it.example), ("Fix", it.fix), ("Subject", it.subject)]
}

pub fn list(text: &mut Text) {
    let rows = Rule::ALL.iter().map(|rule| [rule.code().to_owned(), rule.explanation().title.to_owned()]);
    text.table(["rule", "fires when"], &Vec::from_iter(rows));
    text.end().faint("`dexload rules RULE` explains one.").end();
}

pub fn explain(text: &mut Text, rule: Rule) {
    text.strong(rule).plain(": ").plain(rule.explanation().title).end();
    for (heading, paragraph) in sections(rule) {
        text.end().put(Tone::Label, heading).end();
        for line in wrapped(paragraph) {
            text.indent(2).plain(line).end();
        }
    }
}

fn wrapped(paragraph: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < COLUMNS) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// One rule's paragraphs.
pub fn markdown(rule: Rule) -> String {
    sections(rule).map(|(heading, paragraph)| format!("**{heading}:** {paragraph}\n")).join("\n")
}

/// A page on `rules`. For all of them, it is `docs/rules.md`.
pub fn page(rules: &[Rule]) -> String {
    let row = |rule: &Rule| format!("| [`{rule}`](#{rule}) | {} |\n", rule.explanation().title);
    let section =
        |&rule: &Rule| format!("\n## {rule}\n\n{}.\n\n{}", rule.explanation().title, markdown(rule));
    [INTRODUCTION.to_owned()]
        .into_iter()
        .chain(rules.iter().map(row))
        .chain(rules.iter().map(section))
        .collect()
}
