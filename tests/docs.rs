//! Runs every `console` block of the README and the manual, from the repository's root.
//!
//! A `$ dexload …` line is followed by what it prints, standard error first. A line of `...` stands
//! for any lines.

mod common;

use std::path::PathBuf;

use rayon::prelude::*;

fn pages() -> Vec<PathBuf> {
    let manual = common::root("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    manual
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([common::root("README.md")])
        .collect()
}

#[test]
fn examples_print_what_the_docs_show() {
    let texts: Vec<_> =
        pages().into_iter().map(|page| (std::fs::read_to_string(&page).unwrap(), page)).collect();
    let mut examples = Vec::new();
    for (text, page) in &texts {
        for block in text.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next()) {
            let mut commands =
                block.strip_prefix("$ ").expect("a console block starts with `$ `").split("\n$ ");
            examples.extend(commands.by_ref().map(|example| (page, example.lines().collect::<Vec<_>>())));
        }
    }
    assert!(!examples.is_empty());
    let faults: Vec<String> = (examples.par_iter())
        .filter_map(|(page, lines)| {
            let arguments = ["dexload ", "cargo run -q --release -- "]
                .iter()
                .find_map(|start| lines[0].strip_prefix(start));
            let run = common::dexload(
                arguments.unwrap_or_else(|| panic!("{}: not dexload: {}", page.display(), lines[0])),
            );
            let printed = run.stderr + &run.stdout;
            let shown: Vec<_> = lines[1..].iter().copied().filter(|line| !line.is_empty()).collect();
            let actual: Vec<_> = printed.lines().filter(|line| !line.is_empty()).collect();
            (!matches(&shown, &actual)).then(|| format!("{}: $ {}\n{printed}", page.display(), lines[0]))
        })
        .collect();
    assert!(faults.is_empty(), "these examples print something else:\n\n{}", faults.join("\n"));
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([gap, rest @ ..], _) if gap.trim() == "..." => {
            (0..=printed.len()).any(|skip| matches(rest, &printed[skip..]))
        }
        ([first, shown @ ..], [line, printed @ ..]) => {
            first.trim_end() == line.trim_end() && matches(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        for target in
            prose.flat_map(|part| part.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next())
        {
            let exists = target.starts_with("http") || page.parent().unwrap().join(target).exists();
            assert!(exists, "{} links to {target}", page.display());
        }
    }
}
