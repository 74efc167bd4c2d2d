//! A dependency tree, as a flat list.

use serde::Serialize;

use crate::native::{Edge, LibraryLoad, SystemLibrary, Target};

/// One edge of a dependency tree.
#[derive(Clone, Debug, Serialize)]
pub struct NeededRecord {
    /// 1 for a direct dependency.
    pub depth: usize,
    /// The name that is looked for.
    pub name: String,
    /// What comes of it.
    pub status: NeededStatus,
    /// The app's file that it leads to.
    pub path: Option<String>,
}

/// What a `DT_NEEDED` entry leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NeededStatus {
    /// One of the app's files, which this load brings in.
    App,
    /// One that is elsewhere in the tree.
    Repeated,
    /// One that an earlier call loaded.
    Loaded,
    /// A public system library.
    System,
    /// A private one, which this release or target SDK lets through.
    Private,
    /// A vendor's.
    Vendor,
    /// A path that only the device knows.
    Unknown,
    /// Nothing.
    Missing,
    /// A file that the linker refuses.
    Refused,
}

/// Depth first. A library's dependencies are listed under the edge by which it is first reached.
pub(super) fn records(load: &LibraryLoad) -> Vec<NeededRecord> {
    let Some(tree) = load.tree.as_ref().filter(|tree| !tree.nodes.is_empty()) else { return Vec::new() };
    let edges =
        |node: usize, depth| (0..tree.nodes[node].needed.len()).rev().map(move |at| (node, at, depth));
    let mut pending: Vec<_> = edges(0, 1).collect();
    let mut records = Vec::new();
    while let Some((parent, position, depth)) = pending.pop() {
        let Edge { name, target } = &tree.nodes[parent].needed[position];
        let mut path = None;
        let status = match *target {
            Target::Node(index) => {
                let node = &tree.nodes[index];
                let is_first = node.parent == Some((parent, position));
                path = Some(node.library.path().to_owned());
                pending.extend(edges(index, depth + 1).filter(|_| is_first && !node.was_loaded));
                match load.failures.iter().any(|failure| failure.library == node.library.file_name()) {
                    _ if !is_first => NeededStatus::Repeated,
                    true => NeededStatus::Refused,
                    false if node.was_loaded => NeededStatus::Loaded,
                    false => NeededStatus::App,
                }
            }
            Target::System(SystemLibrary::Public) => NeededStatus::System,
            Target::System(SystemLibrary::Private) => NeededStatus::Private,
            Target::System(SystemLibrary::Required | SystemLibrary::Optional) => NeededStatus::Vendor,
            Target::Unknown => NeededStatus::Unknown,
            Target::Inaccessible => NeededStatus::Refused,
            Target::Missing => NeededStatus::Missing,
        };
        records.push(NeededRecord { depth, name: name.clone(), status, path });
    }
    records
}
