//! The delegation graph, for Graphviz and Mermaid. Nodes are numbered, so names only ever fill labels.

use std::fmt::Write;

use super::{escaped, loaders::conditions};
use crate::LoaderRecord;

pub fn dot(loaders: &[LoaderRecord<'_>]) -> String {
    let quoted = |text: &str| escaped(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut graph = "digraph loaders {\n  rankdir=BT;\n  node [shape=box];\n".to_owned();
    for (node, loader) in loaders.iter().enumerate() {
        let label: Vec<_> = label(loader).map(|line| quoted(&line)).collect();
        let _ = writeln!(
            graph,
            "  n{node} [label=\"{}\"{}];",
            label.join("\\n"),
            if loader.asked { ", style=bold" } else { "" }
        );
    }
    for (from, to, label) in edges(loaders) {
        let _ = writeln!(graph, "  n{from} -> n{to} [label=\"{}\"];", quoted(&label));
    }
    graph + "}\n"
}

pub fn mermaid(loaders: &[LoaderRecord<'_>]) -> String {
    let is_inert = |character: char| character.is_alphanumeric() || " ./,-_():".contains(character);
    let quoted = |text: &str| -> String {
        let entity = |character| {
            if is_inert(character) { character.to_string() } else { format!("#{};", character as u32) }
        };
        escaped(text).chars().map(entity).collect()
    };
    let mut graph = "flowchart BT\n".to_owned();
    for (node, loader) in loaders.iter().enumerate() {
        let label: Vec<_> = label(loader).map(|line| quoted(&line)).collect();
        let _ = writeln!(graph, "  n{node}[\"{}\"]", label.join("<br>"));
    }
    for (from, to, label) in edges(loaders) {
        let _ = writeln!(graph, "  n{from} -->|\"{}\"| n{to}", quoted(&label));
    }
    graph
}

fn label<'r>(loader: &'r LoaderRecord<'_>) -> impl Iterator<Item = String> + 'r {
    [format!("{} ({})", loader.loader, loader.label)]
        .into_iter()
        .chain(loader.dex_path.iter().map(ToString::to_string))
}

/// An edge for each loader that is asked, numbered by its place in the order.
fn edges<'r>(loaders: &'r [LoaderRecord<'_>]) -> impl Iterator<Item = (usize, usize, String)> + 'r {
    loaders.iter().enumerate().flat_map(move |(from, loader)| {
        loader.lookup.iter().zip(1..).filter(|(step, _)| step.role != "self").filter_map(
            move |(step, number)| {
                let to = loaders.iter().position(|other| other.loader == step.from)?;
                Some((from, to, format!("{number}: {}{}", step.role, conditions(step))))
            },
        )
    })
}
