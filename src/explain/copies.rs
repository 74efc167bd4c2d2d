//! The definitions of a name that a lookup did not end at.

use foldhash::HashSet;
use serde::Serialize;

use super::Location;
use crate::linker::{ClassId, Linker};
use crate::loader::{ClassLoaders, LoaderId, LookupSource};

/// A definition that the asked loader could reach, and that is not the one it gets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OtherCopy<'a> {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location<'a>,
    /// Whether it is in a patch, which then has no effect on this class.
    pub patch: bool,
    /// Why it loses: `boot`, `parent`, `shared-library`, `other-loader`, `earlier-element`,
    /// `earlier-dex` or `preloaded` names what beats it; `broken` means that it came first and does
    /// not link.
    pub reason: &'static str,
}

/// The loaders whose own elements a lookup from `loader` searches, in order. With a name, custom
/// steps apply as they would to it; without one, all do.
pub fn search_order(loaders: &ClassLoaders, loader: LoaderId, name: Option<&str>) -> Vec<LoaderId> {
    let (mut order, mut entered) = (Vec::new(), HashSet::default());
    let mut pending = vec![(loader, LookupSource::Loader(loader))];
    while let Some((owner, from)) = pending.pop() {
        match from {
            LookupSource::Own if !order.contains(&owner) => order.push(owner),
            LookupSource::Loader(id) if entered.insert(id) => {
                let steps = loaders[id].order.iter().map(|delegation| &delegation.step);
                let mut applying: Vec<_> =
                    steps.filter(|step| name.is_none_or(|name| step.applies_to(name))).collect();
                if let Some(last) = applying.iter().position(|step| step.is_final && name.is_some()) {
                    applying.truncate(last + 1);
                }
                pending.extend(applying.iter().rev().map(|step| (id, step.from)));
            }
            _ => {}
        }
    }
    order
}

/// The other definitions of `winner`'s name that `asked` can reach, in search order.
pub fn other_copies<'a>(linker: &Linker<'a>, asked: LoaderId, winner: ClassId) -> Vec<OtherCopy<'a>> {
    let loaders = linker.loaders;
    let descriptor = loaders.element_descriptor(winner);
    let present = |loader| loaders.definitions(loader, descriptor).filter(|&class| linker.is_present(class));
    if winner.is_array() || loaders.iter().flat_map(|loader| present(loader.id)).all(|class| class == winner)
    {
        return Vec::new();
    }
    let order = search_order(loaders, asked, Some(&descriptor.binary_name()));
    let copies: Vec<ClassId> = order.iter().flat_map(|&loader| present(loader)).collect();
    let is_preloaded = order.iter().any(|&loader| linker.preloaded(loader, descriptor) == Some(winner));
    let rank = copies.iter().position(|&class| class == winner).unwrap_or(0);
    let losers = copies.iter().enumerate().filter(|&(_, &class)| class != winner);
    losers
        .map(|(position, &class)| {
            let patch = loaders.source_of(class).is_some_and(|source| loaders.element_of(source).is_patch);
            let reason = match position < rank {
                true if is_preloaded && patch => "preloaded",
                true => "broken",
                false => beaten_by(loaders, class, winner),
            };
            OtherCopy { location: Location::of(loaders, class), patch, reason }
        })
        .collect()
}

fn beaten_by(loaders: &ClassLoaders, loser: ClassId, winner: ClassId) -> &'static str {
    let (loader, defining) = (&loaders[loaders.loader_of(loser)], loaders.loader_of(winner));
    let element = |class| loaders.source_of(class).map(|source| source.element);
    match defining {
        _ if defining == loader.id && element(loser) == element(winner) => "earlier-dex",
        _ if defining == loader.id => "earlier-element",
        LoaderId::BOOT => "boot",
        _ if loaders.ancestors(loader.id).any(|id| id == defining) => "parent",
        _ if loader.spec.shared_libraries.contains(&defining) => "shared-library",
        _ => "other-loader",
    }
}
