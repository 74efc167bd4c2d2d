//! The text of `classes`: one line each, the name first, so that it can be cut and sorted.

use super::{Text, Tone};
use crate::ClassRecord;

/// `names_loader` is for apps that have several.
pub fn render(text: &mut Text, record: &ClassRecord<'_>, names_loader: bool) {
    text.plain(&record.class).indent(2).faint(record.location);
    if let Some(loader) = record.location.loader.filter(|_| names_loader) {
        text.faint(format_args!(" ({loader})"));
    }
    if let Some(winner) = record.shadowed_by {
        text.indent(2).put(Tone::Doubt, format_args!("shadowed by {winner}"));
    }
    text.end();
}
