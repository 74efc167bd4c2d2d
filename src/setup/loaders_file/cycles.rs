//! Finds loaders that could not be constructed, since each needs another to exist first.

use crate::loader::{LoaderId, LoaderSpec};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Done,
}

/// The loaders of one cycle among parents and shared libraries, if there is any.
pub fn find(loaders: &[LoaderSpec]) -> Option<Vec<LoaderId>> {
    let needed = |id: LoaderId| {
        let loader = &loaders[id.index() - 1];
        std::iter::once(&loader.parent).chain(&loader.shared_libraries).chain(&loader.shared_libraries_after)
    };
    let mut visits = vec![Visit::Unseen; loaders.len() + 1];
    visits[LoaderId::BOOT.index()] = Visit::Done;
    for start in (0..loaders.len()).map(LoaderId::declared) {
        let mut path = vec![(start, needed(start))];
        while let Some((id, rest)) = path.last_mut() {
            visits[id.index()] = Visit::Open;
            match rest.find(|next| visits[next.index()] != Visit::Done) {
                Some(&next) if visits[next.index()] == Visit::Open => {
                    return Some(path.iter().map(|(id, _)| *id).skip_while(|&id| id != next).collect());
                }
                Some(&next) => path.push((next, needed(next))),
                None => {
                    visits[id.index()] = Visit::Done;
                    path.pop();
                }
            }
        }
    }
    None
}
