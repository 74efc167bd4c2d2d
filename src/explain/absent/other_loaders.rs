//! A missing class that is in a loader which the lookup does not ask for it.

use super::Missing;
use crate::explain::{Hint, Location, search_order};
use crate::java::names::package;
use crate::linker::ClassId;
use crate::loader::{ClassLoader, ClassLoaders, LoaderId, LookupSource, LookupStep};

impl Missing<'_, '_> {
    pub fn in_other_loaders(&self) -> Vec<Hint> {
        let loaders = self.linker.loaders;
        let definition = |loader: &ClassLoader| {
            loaders.definitions(loader.id, self.descriptor).find(|&class| self.linker.is_present(class))
        };
        let copies: Vec<_> = loaders.iter().filter_map(definition).collect();
        if copies.is_empty() {
            return Vec::new();
        }
        let searched = search_order(loaders, self.loader, Some(&self.dex_name));
        let unseen = copies.into_iter().filter(|&class| !searched.contains(&loaders.loader_of(class)));
        unseen.map(|class| self.out_of_reach(class, &searched)).collect()
    }

    fn out_of_reach(&self, class: ClassId, searched: &[LoaderId]) -> Hint {
        let loaders = self.linker.loaders;
        let holder = loaders.loader_of(class);
        let (asked, name) = (loaders[self.loader].name(), loaders[holder].name());
        let place = format!("{} is in {}, in loader {name}", self.name, Location::of(loaders, class));
        let reachable = search_order(loaders, self.loader, None);
        let mut on_the_way = [&self.loader].into_iter().chain(searched).chain(&reachable);
        on_the_way.find_map(|&id| self.hidden_by_rule(&place, &loaders[id], holder)).unwrap_or_else(|| {
            Hint::new("other-loader", format!("{place}, {}", relation(loaders, self.loader, holder))).fix(
                format!("load it through {name} (--from {name}), or move it to a loader that {asked} asks"),
            )
        })
    }

    /// A custom step of `loader` that would have led to `holder`, had it applied or been reached.
    fn hidden_by_rule(&self, place: &str, loader: &ClassLoader, holder: LoaderId) -> Option<Hint> {
        let steps = loader.spec.lookup.as_ref()?;
        let leads_there = |step: &LookupStep| match step.from {
            LookupSource::Own => loader.id == holder,
            LookupSource::Loader(id) => {
                search_order(self.linker.loaders, id, Some(&self.dex_name)).contains(&holder)
            }
        };
        // Of a preset's steps, those with advice are the ones that the user can change.
        let leading = steps.iter().enumerate().filter(|(_, step)| leads_there(step));
        let (position, step) = leading.min_by_key(|(_, step)| step.advice.is_none())?;
        let stop = steps[..position].iter().position(|step| step.is_final && step.applies_to(&self.dex_name));
        let is_editable = loader.spec.preset.is_none();
        let (what, advice) = match stop {
            Some(_) => {
                let narrow = if is_editable { "narrow that step's match, or " } else { "" };
                (
                    " matches it first, and is final".into(),
                    Some(format!("{narrow}put the class where that step looks")),
                )
            }
            None => {
                (format!(", which leads there, matches {}", scope(step)), self.widening(step, is_editable))
            }
        };
        let text =
            format!("{place}, but step {} of {}'s lookup{what}", stop.unwrap_or(position) + 1, loader.name());
        Some(Hint { fix: advice, ..Hint::new("hidden-by-rule", text) })
    }

    /// How to make the step apply to the class.
    fn widening(&self, step: &LookupStep, is_editable: bool) -> Option<String> {
        let edit = is_editable.then_some("add \"package:{package}\" to that step's match");
        let advice = step.advice.as_deref().or(edit)?;
        Some(advice.replace("{class}", &self.dex_name).replace("{package}", package(&self.dex_name)))
    }
}

/// The names that a step applies to.
fn scope(step: &LookupStep) -> String {
    let patterns: Vec<_> = step.patterns.iter().flatten().map(ToString::to_string).collect();
    if patterns.is_empty() { "no name".to_owned() } else { format!("only {}", patterns.join(", ")) }
}

/// What `other` is to `loader`, which never asks it.
fn relation(loaders: &ClassLoaders, loader: LoaderId, other: LoaderId) -> String {
    let name = loaders[loader].name();
    if loaders.ancestors(other).any(|id| id == loader) {
        format!("a child of {name}; a loader never asks its children")
    } else if loaders[other].parent() == loaders[loader].parent() {
        format!("a sibling of {name}; siblings do not see each other")
    } else {
        format!("which {name} never asks")
    }
}
