//! The text of `elements`: a table in search order.

use super::outcome::Platform;
use super::{Text, counted};
use crate::ElementRecord;

pub fn render(text: &mut Text, elements: &[ElementRecord<'_>], platform: Platform) {
    let mut rows = Vec::new();
    for element in elements {
        let kind = if element.patch { format!("{} (patch)", element.kind) } else { element.kind.to_owned() };
        let mut head = Some([element.loader.to_owned(), element.index.to_string(), kind]);
        let mut row = |path: &str, entry: &str, classes: String| {
            let [loader, index, kind] = head.take().unwrap_or_default();
            rows.push([loader, index, kind, path.to_owned(), entry.to_owned(), classes]);
        };
        for (position, dex) in element.dex.iter().enumerate() {
            let path = if position == 0 || dex.path != element.path { dex.path } else { "" };
            row(path, dex.entry.unwrap_or("-"), dex.classes.to_string());
        }
        if element.dex.is_empty() {
            row(element.path, "-", element.classes.map_or("?".into(), |classes| classes.to_string()));
        }
    }
    if !rows.is_empty() {
        text.table(["LOADER", ">#", "KIND", "PATH", "DEX", ">CLASSES"], &rows);
    }
    let dex_files = elements.iter().map(|element| element.dex.len()).sum();
    let classes = elements.iter().filter_map(|element| element.classes).sum();
    let totals =
        [counted(elements.len(), "element"), counted(dex_files, "dex file"), counted(classes, "class")];
    text.faint(format_args!("{} ({platform})", totals.join(", "))).end();
}
