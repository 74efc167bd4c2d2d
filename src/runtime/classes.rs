//! Every class definition of an app.

use serde::Serialize;

use super::Runtime;
use crate::explain::{self, Location, names};
use crate::linker::{ClassId, History};
use crate::loader::{LoaderId, SourceKind};
use crate::platform::Api;

/// One class definition.
#[derive(Clone, Debug, Serialize)]
pub struct ClassRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The binary name, in the source.
    pub class: String,
    /// Where it is.
    #[serde(flatten)]
    pub location: Location<'a>,
    /// Whether a lookup from the asked loader ends at another definition.
    pub shadowed: bool,
    /// That other definition.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadowed_by: Option<Location<'a>>,
}

impl<'a> Runtime<'a> {
    /// The definitions in the app's own files whose source names pass `filter`: in the asked loader's
    /// search order, then those of the loaders that it never asks.
    pub fn classes(&self, filter: impl Fn(&str) -> bool) -> impl Iterator<Item = ClassRecord<'a>> {
        self.definitions().filter_map(move |id| self.class_record(id, &filter))
    }

    /// One of [`Self::definitions`], if its source name passes `filter`.
    pub(crate) fn class_record(&self, id: ClassId, filter: impl Fn(&str) -> bool) -> Option<ClassRecord<'a>> {
        let loaders = self.linker.loaders;
        let class = Some(names::class(loaders, id)).filter(|name| filter(name))?;
        let shadowed_by = self.winner_over(id).map(|winner| Location::of(loaders, winner));
        let location = Location::of(loaders, id);
        Some(ClassRecord { api: self.api(), class, location, shadowed: shadowed_by.is_some(), shadowed_by })
    }

    /// The definitions that [`Self::classes`] lists.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = ClassId> + use<'a> {
        let loaders = self.linker.loaders;
        let mut order: indexmap::IndexSet<_> =
            explain::search_order(loaders, self.asked, None).into_iter().collect();
        order.extend(loaders.iter().map(|loader| loader.id));
        let sources =
            order.into_iter().filter(|&id| id != LoaderId::BOOT).flat_map(|id| loaders.sources_of(id));
        sources
            .filter(|source| !matches!(source.kind, SourceKind::Library(_)))
            .flat_map(|source| source.classes())
    }

    /// The other definition that a lookup of this one's name ends at, whether or not it links.
    fn winner_over(&self, class: ClassId) -> Option<ClassId> {
        let loaders = self.linker.loaders;
        let descriptor = loaders.element_descriptor(class);
        // The only definition of a name has nothing to lose to, so there is no need to link it.
        if loaders.iter().all(|loader| loaders.definitions(loader.id, descriptor).all(|other| other == class))
        {
            return None;
        }
        let winner = match self
            .linker
            .load_class(self.asked, &descriptor.binary_name(), &mut History::default())
            .result
        {
            Ok(winner) => winner,
            Err(failure) => failure.cause()?.definition()?,
        };
        (winner != class).then_some(winner)
    }
}
