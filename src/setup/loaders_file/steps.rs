//! The steps of a `lookup`, as they are written.

use super::read::Reader;
use super::schema;
use crate::Error;
use crate::java::names;
use crate::loader::{LoaderId, LookupSource, LookupStep};
use crate::platform::Levels;
use crate::setup::draft::Draft;

pub struct Step {
    /// How many parents to go up from the loader itself, in place of `step.from`.
    generations: Option<usize>,
    levels: Levels,
    step: LookupStep,
}

impl Step {
    pub(super) fn read(written: &schema::Step, reader: &Reader) -> Result<Self, Error> {
        let from = written.from.get_ref().trim();
        let generations = from.split('.').all(|word| word == "parent").then(|| from.split('.').count());
        let source = match generations.is_some() || from == "self" {
            true => LookupSource::Own,
            false => LookupSource::Loader(reader.loader_named(from, written.from.span())?),
        };
        let mut step = LookupStep::new(source);
        step.is_final = written.is_final;
        step.alias = written.alias.as_deref().map(names::binary_name);
        if let Some(list) = &written.patterns {
            let patterns: Result<_, String> = list.get_ref().iter().map(|pattern| pattern.parse()).collect();
            step.patterns = Some(patterns.map_err(|reason| reader.error(list.span(), reason))?);
            let place = reader.place(list.span());
            step.advice =
                step.alias.is_none().then(|| format!("add \"package:{{package}}\" to `match` at {place}"));
        }
        let levels = written.api.as_ref().map_or(Ok(Levels::ALL), |api| {
            let text = api.get_ref().as_str().map_or_else(|| api.get_ref().to_string(), str::to_owned);
            text.parse().map_err(|error| {
                reader.error(api.span(), format!("`api` takes 27, \"24-26\" or \"28-\": {error}"))
            })
        })?;
        Ok(Self { generations, levels, step })
    }

    /// `None` if the step is not for this release.
    pub(super) fn resolve(&self, loader: LoaderId, draft: &Draft) -> Option<LookupStep> {
        let ancestor =
            |generations| LookupSource::Loader((0..generations).fold(loader, |id, _| draft.parent(id)));
        let from = self.generations.map_or(self.step.from, ancestor);
        draft.device.api.has(self.levels).then(|| LookupStep { from, ..self.step.clone() })
    }
}
