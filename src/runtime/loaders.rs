//! The delegation graph.

use std::sync::Arc;

use serde::Serialize;

use super::App;
use crate::java::Throwable;
use crate::loader::{ClassLoader, Delegation, LoaderId, LoaderKind, LookupSource};
use crate::platform::Api;

/// One loader.
#[derive(Clone, Debug, Serialize)]
pub struct LoaderRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// Its name.
    pub loader: &'a str,
    /// Its class.
    #[serde(rename = "type")]
    pub kind: LoaderKind,
    /// Its parent's name; `None` for the boot loader.
    pub parent: Option<&'a str>,
    /// `toString()`.
    pub description: String,
    /// ART's class loader context, without checksums; `None` where ART has no encoding.
    pub context: Option<String>,
    /// Whether questions are put to it.
    pub asked: bool,
    /// The paths of its dexElements.
    pub dex_path: Vec<&'a str>,
    /// Where it looks for native libraries.
    pub library_path: Vec<&'a str>,
    /// Whether a framework overrides its `loadClass`.
    pub custom: bool,
    /// The preset that its lookup was expanded from.
    pub preset: Option<&'a str>,
    /// Whom `loadClass` asks, in order.
    pub lookup: Vec<StepRecord<'a>>,
    /// What constructing it throws.
    pub error: Option<Arc<Throwable>>,
    #[serde(skip)]
    pub(crate) label: String,
}

/// One place that a loader looks in.
#[derive(Clone, Debug, Serialize)]
pub struct StepRecord<'a> {
    /// A loader's name, or `self`.
    pub from: &'a str,
    /// `boot`, `parent`, `self`, `shared library`, `shared library (after)` or `loader`.
    pub role: String,
    /// The names that it applies to; `None` for all.
    #[serde(rename = "match")]
    pub patterns: Option<Vec<String>>,
    /// Whether a miss here ends the lookup.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// The name that it looks for instead.
    #[serde(rename = "as")]
    pub alias: Option<&'a str>,
}

impl App {
    /// Every loader, the boot loader first.
    pub fn loaders(&self) -> impl Iterator<Item = LoaderRecord<'_>> {
        self.loaders.iter().map(|loader| self.loader(loader))
    }

    fn loader<'a>(&'a self, loader: &'a ClassLoader) -> LoaderRecord<'a> {
        let loaders = &self.loaders;
        let step = |Delegation { step, role }: &'a Delegation| StepRecord {
            from: match step.from {
                LookupSource::Own => "self",
                LookupSource::Loader(id) => loaders[id].name(),
            },
            role: role.to_string(),
            patterns: step
                .patterns
                .as_ref()
                .map(|patterns| patterns.iter().map(ToString::to_string).collect()),
            is_final: step.is_final,
            alias: step.alias.as_deref(),
        };
        let has_native_path = loader.id != LoaderId::BOOT && loader.kind() != LoaderKind::Jvm;
        LoaderRecord {
            api: self.api(),
            loader: loader.name(),
            kind: loader.kind(),
            parent: loader.parent().map(|parent| loaders[parent].name()),
            description: loader.to_string(),
            context: loaders.context(loader.id, None),
            asked: loader.id == loaders.asked,
            dex_path: loader.path_list.elements.iter().map(|element| element.path.as_str()).collect(),
            library_path: loader
                .path_list
                .native_path
                .iter()
                .filter(|_| has_native_path)
                .map(|it| it.text.as_str())
                .collect(),
            custom: loader.spec.lookup.is_some(),
            preset: loader.spec.preset.as_deref(),
            lookup: loader.order.iter().map(step).collect(),
            error: loader.construction_error.clone(),
            label: loader.label(),
        }
    }
}
