//! A library with all that `DT_NEEDED` leads to.

use std::sync::Arc;

use foldhash::HashMap;

use super::files::{FileId, file_id};
use super::search::{Located, Search};
use super::{Library, LibraryFiles, SystemLibrary, defects};
use crate::Error;
use crate::limits::native as limits;

/// One `dlopen`. It is followed past a broken edge, so that every fault is seen at once.
pub struct Tree {
    /// What Java asked for.
    pub root: Edge,
    /// The app's libraries, breadth first.
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub library: Arc<Library>,
    /// The node that first needed it, and the position of that edge.
    pub parent: Option<(usize, usize)>,
    pub needed: Vec<Edge>,
    /// Whether an earlier load had brought it in.
    pub was_loaded: bool,
    /// Whether the linker gets far enough to see its dependencies and symbols.
    pub is_readable: bool,
}

/// A request for a library.
pub struct Edge {
    pub name: String,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// An index into [`Tree::nodes`].
    Node(usize),
    System(SystemLibrary),
    /// A private system library, by its path.
    Inaccessible,
    /// A file on the device of which nothing is known.
    Unknown,
    Missing,
}

impl Tree {
    pub(super) fn grow(
        name: &str,
        root: Located,
        search: Search<'_>,
        files: &LibraryFiles,
    ) -> Result<Self, Error> {
        let (nodes, by_name, by_file) = Default::default();
        let mut grower = Grower { search, files, nodes, by_name, by_file };
        let root = Edge { name: name.to_owned(), target: grower.add(root, None)? };
        let mut next = 0;
        while next < grower.nodes.len() {
            if grower.nodes[next].is_readable {
                grower.follow(next)?;
            }
            next += 1;
        }
        Ok(Self { root, nodes: grower.nodes })
    }

    pub fn libraries(&self) -> impl Iterator<Item = &Library> {
        self.nodes.iter().map(|node| &*node.library)
    }

    /// The edge at a node and position, or the root.
    pub(super) fn edge(&self, place: Option<(usize, usize)>) -> &Edge {
        place.map_or(&self.root, |(node, position)| &self.nodes[node].needed[position])
    }
}

struct Grower<'a> {
    search: Search<'a>,
    files: &'a LibraryFiles,
    nodes: Vec<Node>,
    by_name: HashMap<String, usize>,
    by_file: HashMap<FileId, usize>,
}

impl Grower<'_> {
    fn follow(&mut self, node: usize) -> Result<(), Error> {
        let (library, search) = (self.nodes[node].library.clone(), self.search);
        let names = library.elf.needed.iter().map(|entry| search.needed_name(entry));
        let locate = |name| match search.namespace.by_name.get(name) {
            Some(loaded) => Located::File(loaded.file.clone()),
            None => search.locate(name, Some(&library)),
        };
        let located: Vec<_> = names.map(|name| (name, locate(name))).collect();
        self.files.prefetch(located.iter().filter_map(|(_, located)| match located {
            Located::File(file) => Some(file.clone()),
            _ => None,
        }));
        for (position, (name, located)) in located.into_iter().enumerate() {
            let target = match self.by_name.get(name) {
                Some(&known) => Target::Node(known),
                None => self.add(located, Some((node, position)))?,
            };
            self.nodes[node].needed.push(Edge { name: name.to_owned(), target });
        }
        Ok(())
    }

    fn add(&mut self, located: Located, parent: Option<(usize, usize)>) -> Result<Target, Error> {
        let file = match located {
            Located::File(file) => file,
            Located::System(library) => return Ok(Target::System(library)),
            Located::Inaccessible => return Ok(Target::Inaccessible),
            Located::Unknown => return Ok(Target::Unknown),
            Located::Nowhere => return Ok(Target::Missing),
        };
        let next = self.nodes.len();
        let index = *self.by_file.entry(file_id(&file)).or_insert(next);
        if index == limits::LIBRARIES_PER_LOAD {
            return Err(Error::Limit(format!(
                "one load brings in more than {index} libraries, at {}",
                file.path()
            )));
        }
        if index == next {
            let was_loaded = self.search.is_loaded(&file);
            let library = Arc::new(self.files.open(file)?);
            let is_readable = defects::is_readable(&library.elf, self.search.on);
            if let Some(name) = self.search.known_name(&library).filter(|_| is_readable) {
                self.by_name.entry(name.to_owned()).or_insert(index);
            }
            self.nodes.push(Node { library, parent, needed: Vec::new(), was_loaded, is_readable });
        }
        Ok(Target::Node(index))
    }
}
