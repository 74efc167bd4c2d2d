//! Finds a loader's definitions of a name, at a cost that suits the number of questions.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use super::{ClassId, ClassLoaders, ClassSource};
use crate::dex::ClassDef;
use crate::java::Descriptor;

/// Hashing a large app's names takes as long as about this many searches of its sorted tables.
const SEARCHES_BEFORE_HASHING: u32 = 128;

/// A loader's dex files are searched in place at first, and hashed once questions keep coming.
#[derive(Default)]
pub(super) struct ClassIndex {
    searches: AtomicU32,
    hashed: OnceLock<Hashed>,
}

struct Hashed {
    hasher: RandomState,
    /// The first definition of each name.
    definitions: HashTable<Definition>,
    /// For a definition, the next that has its name.
    later: HashMap<ClassId, Definition>,
}

#[derive(Clone, Copy)]
struct Definition {
    /// Spares a visit to the dex for most names that merely share a bucket.
    hash: u32,
    /// The position in the loader's sources.
    source: u32,
    class: ClassId,
}

impl ClassLoaders {
    /// Hashes every loader's names now, on all cores, for a caller that will look most of them up.
    pub(crate) fn index_all(&self) {
        for loader in self.iter() {
            let hashed = &loader.path_list.index.hashed;
            if hashed.get().is_none() {
                // Built outside the lock, so that no pool thread waits for it.
                let built = Hashed::new(self.sources_of(loader.id), true);
                hashed.get_or_init(|| built);
            }
        }
    }
}

impl ClassIndex {
    /// The definitions of `descriptor` in `sources`, in order. `sources` is the same in every call.
    pub fn find<'a>(
        &'a self,
        sources: &'a [ClassSource],
        descriptor: Descriptor<'a>,
    ) -> impl Iterator<Item = ClassId> + 'a {
        let hashed = self.hashed(sources);
        let mut next = hashed.and_then(|hashed| hashed.first(sources, descriptor));
        sources.iter().enumerate().filter_map(move |(position, source)| match hashed {
            Some(hashed) if source.dex().is_some() => {
                let hit = next.filter(|hit| hit.source as usize == position)?;
                next = hashed.later.get(&hit.class).copied();
                Some(hit.class)
            }
            _ => source.find(descriptor),
        })
    }

    fn hashed(&self, sources: &[ClassSource]) -> Option<&Hashed> {
        self.hashed.get().or_else(|| {
            let repays = self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_BEFORE_HASHING;
            // Built on one thread: a rayon job that waited for it here could be stolen by its builder.
            repays.then(|| self.hashed.get_or_init(|| Hashed::new(sources, false)))
        })
    }
}

impl Hashed {
    fn new(sources: &[ClassSource], in_parallel: bool) -> Self {
        let hasher = RandomState::default();
        // Hashing misses the cache at each name. Apart from the insertions, those misses overlap.
        let hash_names = |(position, source): (usize, &ClassSource)| -> Vec<Definition> {
            let definition = |class_def: ClassDef<'_>| Definition {
                hash: hasher.hash_one(class_def.descriptor()) as u32,
                source: position as u32,
                class: source.class_id(class_def.index.0),
            };
            source.dex().map(|dex| dex.class_defs().map(definition).collect()).unwrap_or_default()
        };
        let lists: Vec<_> = match in_parallel {
            true => sources.par_iter().enumerate().map(hash_names).collect(),
            false => sources.iter().enumerate().map(hash_names).collect(),
        };
        let mut definitions = HashTable::with_capacity(lists.iter().map(Vec::len).sum());
        let mut later = HashMap::default();
        for new in lists.into_iter().flatten().rev() {
            let is_namesake =
                |old: &Definition| old.hash == new.hash && old.descriptor(sources) == new.descriptor(sources);
            match definitions.entry(spread(new.hash), is_namesake, |other| spread(other.hash)) {
                Entry::Vacant(entry) => drop(entry.insert(new)),
                Entry::Occupied(mut entry) => {
                    let old = std::mem::replace(entry.get_mut(), new);
                    // Of two definitions in one file, the second is never found.
                    let next = if old.source == new.source { later.remove(&old.class) } else { Some(old) };
                    later.extend(next.map(|next| (new.class, next)));
                }
            }
        }
        Self { hasher, definitions, later }
    }

    fn first(&self, sources: &[ClassSource], descriptor: Descriptor<'_>) -> Option<Definition> {
        if self.definitions.is_empty() {
            return None;
        }
        let hash = self.hasher.hash_one(descriptor) as u32;
        let matches = |found: &Definition| found.hash == hash && found.descriptor(sources) == descriptor;
        self.definitions.find(spread(hash), matches).copied()
    }
}

impl Definition {
    fn descriptor(self, sources: &[ClassSource]) -> Descriptor<'_> {
        sources[self.source as usize].descriptor(self.class)
    }
}

/// The table takes its bucket from a hash's low bits and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
