//! The loaders of well-known hotfix and plugin frameworks, set up in each framework's own terms.
//!
//! A preset only edits the plan: it writes lookup steps, and adds the loaders that the framework hides.

mod extensions;
mod replugin;
mod shadow;
mod tinker;
mod virtualapk;

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::draft::Draft;
use super::paths::extracted_libraries;
use crate::Error;
use crate::loader::{LoaderId, LoaderKind, LoaderSpec, LookupSource, LookupStep, NamePattern};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PresetName {
    ChildFirst,
    Lsposed,
    Mihon,
    RepluginHost,
    RepluginPlugin,
    ShadowApk,
    ShadowPlugin,
    ShadowRuntime,
    Tinker,
    Virtualapk,
}

/// As it is written in the file.
impl fmt::Display for PresetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

/// A preset with its settings.
pub struct Preset {
    name: PresetName,
    framework: Box<dyn Framework>,
}

trait Framework: Send + Sync {
    /// Turns the loader `id` into the framework's.
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error>;
}

/// A loader's `settings`, and the means to resolve and refuse them.
struct Settings<'a> {
    table: toml::Table,
    parent: LoaderId,
    loader_named: &'a dyn Fn(&str) -> Result<LoaderId, Error>,
    invalid: &'a dyn Fn(String) -> Error,
}

/// The settings of a preset that has none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoSettings {}

impl Preset {
    pub fn read(
        name: PresetName,
        table: toml::Table,
        parent: LoaderId,
        loader_named: &dyn Fn(&str) -> Result<LoaderId, Error>,
        invalid: &dyn Fn(String) -> Error,
    ) -> Result<Self, Error> {
        let settings = Settings { table, parent, loader_named, invalid };
        let framework: Box<dyn Framework> = match name {
            PresetName::ChildFirst => settings.none(extensions::ChildFirst)?,
            PresetName::Lsposed => settings.none(extensions::Lsposed)?,
            PresetName::Mihon => settings.none(extensions::Mihon)?,
            PresetName::RepluginHost => Box::new(replugin::Host::read(&settings)?),
            PresetName::RepluginPlugin => Box::new(replugin::Plugin::read(&settings)?),
            PresetName::ShadowApk => Box::new(settings.parse::<shadow::ApkLoader>()?),
            PresetName::ShadowPlugin => Box::new(shadow::Plugin::read(&settings)?),
            PresetName::ShadowRuntime => Box::new(shadow::Runtime::read(&settings)?),
            PresetName::Tinker => Box::new(settings.parse::<tinker::Tinker>()?),
            PresetName::Virtualapk => Box::new(virtualapk::Plugin::read(&settings)?),
        };
        Ok(Self { name, framework })
    }

    /// Presets that rearrange a host go before those of its plugins, which look at the result.
    pub fn stage(&self) -> u8 {
        match self.name {
            PresetName::ShadowRuntime => 0,
            PresetName::Tinker | PresetName::RepluginHost => 1,
            _ => 2,
        }
    }

    pub fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        self.framework.apply(id, draft)?;
        draft[id].preset = Some(self.name.to_string());
        Ok(())
    }
}

impl Settings<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let reason = |error: toml::de::Error| {
            error.to_string().trim_end().replace("field", "setting").replace('\n', " ")
        };
        self.table.clone().try_into().map_err(|error| (self.invalid)(reason(error)))
    }

    fn none<T>(&self, framework: T) -> Result<Box<T>, Error> {
        self.parse().map(|NoSettings {}| Box::new(framework))
    }

    fn loader(&self, name: &str) -> Result<LoaderId, Error> {
        (self.loader_named)(name)
    }

    /// A plugin's host, which is written as its `parent`.
    fn host(&self) -> Result<LoaderId, Error> {
        let missing = || (self.invalid)("name the host's loader as its `parent`".to_owned());
        Some(self.parent).filter(|&parent| parent != LoaderId::BOOT).ok_or_else(missing)
    }
}

fn own() -> LookupStep {
    LookupStep::new(LookupSource::Own)
}

fn ask(loader: LoaderId) -> LookupStep {
    LookupStep::new(LookupSource::Loader(loader))
}

/// `step`, for some names only.
fn only(patterns: &[NamePattern], step: LookupStep) -> LookupStep {
    LookupStep { patterns: Some(patterns.to_vec()), ..step }
}

fn finally(step: LookupStep) -> LookupStep {
    LookupStep { is_final: true, ..step }
}

fn advised(advice: impl Into<String>, step: LookupStep) -> LookupStep {
    LookupStep { advice: Some(advice.into()), ..step }
}

/// A plugin gets a DexClassLoader, and its native libraries are copied out for it.
fn make_plugin(id: LoaderId, draft: &mut Draft) {
    let abi = draft.abi();
    let loader = &mut draft[id];
    loader.kind = LoaderKind::Dex;
    loader.optimized_directory = Some("odex".to_owned());
    if loader.library_path.is_empty() {
        let with_libraries = loader.apps.iter().filter(|app| app.primary_abi.is_some());
        loader.library_path = with_libraries.map(|app| extracted_libraries(app, abi)).collect();
    }
}

/// What the name of a replaced loader ends in.
const ORIGINAL: &str = ".original";

/// Adds a copy of the loader `id`, as the one that a framework is about to replace.
fn add_original(id: LoaderId, draft: &mut Draft) -> LoaderId {
    let name = format!("{}{ORIGINAL}", draft[id].name);
    draft.add(LoaderSpec { name, ..draft[id].clone() })
}
