//! The text of `loaders`: the tree of parents, with each loader's path and order.

use super::outcome::Platform;
use super::{Text, Tone, outcome, tree_prefixes};
use crate::{LoaderRecord, StepRecord};

pub fn render(text: &mut Text, loaders: &[LoaderRecord<'_>], platform: Platform) {
    let mut ordered = Vec::new();
    let mut pending: Vec<_> =
        loaders.iter().filter(|loader| loader.parent.is_none()).map(|root| (0, root)).collect();
    while let Some((depth, loader)) = pending.pop() {
        ordered.push((depth, loader));
        pending.extend(
            loaders
                .iter()
                .rev()
                .filter(|it| it.parent == Some(loader.loader))
                .map(|child| (depth + 1, child)),
        );
    }
    let depths: Vec<_> = ordered.iter().map(|&(depth, _)| depth).collect();
    for (position, (&(depth, loader), prefix)) in ordered.iter().zip(tree_prefixes(&depths)).enumerate() {
        text.faint(&prefix).strong(loader.loader).plain(format_args!(" ({})", loader.label));
        if loader.asked {
            text.put(Tone::Good, " <- asked");
        }
        if loader.parent.is_none() {
            text.faint(format_args!(" ({platform})"));
        }
        text.end();
        let has_child = depths.get(position + 1).is_some_and(|&next| next > depth);
        let margin = prefix.replace("├─", "│ ").replace("└─", "  ") + if has_child { "│  " } else { "   " };
        details(text, &margin, loader);
    }
}

fn details(text: &mut Text, margin: &str, loader: &LoaderRecord<'_>) {
    let mut line = |label: &str, value: String| {
        text.faint(margin).labelled(0, label, value);
    };
    line("path", if loader.dex_path.is_empty() { "empty".into() } else { loader.dex_path.join(", ") });
    if loader.parent.is_none() {
        return;
    }
    if loader.custom {
        loader.lookup.iter().zip(1..).for_each(|(it, number)| line(&format!("step {number}"), step(it)));
    } else {
        line("order", loader.lookup.iter().map(step).collect::<Vec<_>>().join(", "));
    }
    if !loader.library_path.is_empty() {
        line("native", loader.library_path.join(", "));
    }
    if let Some(error) = &loader.error {
        text.faint(margin).put(Tone::Bad, "throws: ");
        outcome::throwable(text, 0, error);
    }
}

fn step(step: &StepRecord<'_>) -> String {
    let role = if step.role.starts_with("shared") { format!(" [{}]", step.role) } else { String::new() };
    format!("{}{role}{}", step.from, conditions(step))
}

/// What follows a step's loader: ` for package:a.b, final`.
pub(super) fn conditions(step: &StepRecord<'_>) -> String {
    let patterns = step.patterns.as_ref().map(|patterns| match patterns.is_empty() {
        true => " for no name".to_owned(),
        false => format!(" for {}", patterns.join(" ")),
    });
    let alias = step.alias.map(|alias| format!(" as {alias}"));
    [patterns, alias, step.is_final.then(|| ", final".into())].into_iter().flatten().collect()
}
