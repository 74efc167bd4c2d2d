//! A lookup's trail, in words.

use serde::Serialize;

use super::{Location, names};
use crate::linker::{Event, Linker, Step};
use crate::loader::{ClassLoaders, ElementKind, LoaderId, LookupSource, Role};

/// One step of a lookup. It belongs to the nearest earlier line that is less deep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TraceLine {
    /// How deeply it is nested, from 0.
    pub depth: usize,
    /// `ask`, `already-loaded`, `failed-earlier`, `skip`, `final`, `alias`, `element`, `supertype`,
    /// `failed` or `cycle`.
    pub step: &'static str,
    /// What was asked or searched.
    pub subject: String,
    /// What came of it, where the line settles anything.
    pub result: Option<String>,
    /// Whether that is a class, a failure, or neither.
    pub ok: Option<bool>,
}

/// Words each step of a trail.
pub fn trace(linker: &Linker<'_>, trail: &[Step]) -> Vec<TraceLine> {
    trail.iter().map(|step| line(linker.loaders, step)).collect()
}

fn line(loaders: &ClassLoaders, step: &Step) -> TraceLine {
    let line = |kind, subject: String, result: Option<String>, ok| TraceLine {
        depth: step.depth,
        step: kind,
        subject,
        result,
        ok,
    };
    let table = || "already loaded?".to_owned();
    match &step.event {
        Event::Ask { loader, role } => {
            let role =
                role.filter(|role| !matches!(role, Role::Boot | Role::Named)).map(|role| format!("{role}: "));
            line("ask", format!("{}{}", role.unwrap_or_default(), described(loaders, *loader)), None, None)
        }
        Event::NotLoaded => line("already-loaded", table(), Some("no".into()), None),
        Event::AlreadyLoaded(class) => line(
            "already-loaded",
            table(),
            Some(format!("yes, from {}", Location::of(loaders, *class))),
            Some(true),
        ),
        Event::FailedEarlier => {
            line("failed-earlier", table(), Some("it failed earlier, and stays failed".into()), Some(false))
        }
        Event::Skipped { loader, step } => {
            let step = &loaders[*loader].order[*step].step;
            let target = match step.from {
                LookupSource::Own => "own elements".into(),
                LookupSource::Loader(id) => described(loaders, id),
            };
            let patterns: Vec<_> = step.patterns.iter().flatten().map(ToString::to_string).collect();
            line(
                "skip",
                target,
                Some(format!("not asked, as the step matches only [{}]", patterns.join(", "))),
                None,
            )
        }
        Event::Final => line("final", "that step is final".into(), Some("stop".into()), Some(false)),
        Event::Alias(name) => line("alias", format!("as {name}"), None, None),
        Event::Element { loader, element: index, found } => {
            let element = &loaders[*loader].path_list.elements[*index];
            let subject = match element.kind {
                ElementKind::BootTable => "boot class path".into(),
                _ if loaders.is_jvm() => format!("class path[{index}] {}", element.path),
                _ => format!("dexElements[{index}] {}", element.path),
            };
            let result = match (found.map(|class| Location::of(loaders, class).entry), &element.kind) {
                (Some(Some(entry)), _) => format!("found in {entry}"),
                (Some(None), _) => "found".into(),
                (None, ElementKind::UnknownLibrary(_)) => "only a device knows".into(),
                (None, _) if loaders.sources_in(element).is_empty() => "no code".into(),
                (None, _) => "not there".into(),
            };
            line("element", subject, Some(result), found.map(|_| true))
        }
        Event::Supertype { descriptor, loader, is_interface } => {
            let role = if *is_interface { "interface" } else { "superclass" };
            line(
                "supertype",
                format!("needs {role} {}", names::named_class(loaders, *loader, descriptor.get())),
                None,
                None,
            )
        }
        Event::Failed(error) => line("failed", "does not link".into(), Some(error.to_string()), Some(false)),
        Event::Cycle => {
            line("cycle", "is already waiting for this name".into(), Some("cycle".into()), Some(false))
        }
    }
}

fn described(loaders: &ClassLoaders, id: LoaderId) -> String {
    format!("{} ({})", loaders[id].name(), loaders[id].label())
}
