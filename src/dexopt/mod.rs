//! What a release does with an app's code: dexopt, dex2oat and the JIT, and the profiles that steer them.

mod artifacts;
mod coverage;
mod lookup;
mod notes;

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

pub use coverage::DexCoverage;
pub use lookup::{ProfiledMethod, ProfiledRecord};

use crate::Error;
use crate::explain::Hint;
use crate::input::Input;
use crate::loader::{ClassLoader, ClassLoaders, Element, ElementKind, LoaderId, LoaderKind, PathEntry};
use crate::package::{Apk, InstalledApp};
use crate::platform::{Api, DALVIK, dexopt as rules};
use crate::profile::{self, PackagedProfile, Profile};
use crate::runtime::App;

/// What happens to one element of a dex path.
#[derive(Clone, Debug, Serialize)]
pub struct DexoptRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The loader's name.
    pub loader: &'a str,
    /// The file, as it was named.
    pub path: &'a str,
    /// `dalvik` or `art`.
    pub runtime: &'static str,
    /// How many dex files Android opens in it.
    pub dex_files: usize,
    /// Whether the installer sees it. Otherwise the app loads it while it runs.
    pub installed: bool,
    /// The compiler filter at install, or else at the first load. `None` where dex2oat does not run.
    pub filter: Option<&'static str>,
    /// The filter while the device is idle.
    pub idle_filter: Option<&'static str>,
    /// The filter after a system update.
    pub update_filter: Option<&'static str>,
    /// Whether the runtime has a JIT compiler switched on.
    pub jit: bool,
    /// How many calls and loop iterations make ART's JIT compile a method.
    pub jit_threshold: Option<u32>,
    /// The class loader context that it is compiled for, without checksums.
    pub context: Option<String>,
    /// The files that are written for it.
    pub artifacts: Vec<String>,
    /// Where its profile is from.
    pub profile_source: Option<String>,
    /// What its profile says of each dex file that it names.
    pub profile: Option<Vec<DexCoverage>>,
    /// What else there is to know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

/// Describes what the device does with an app's code.
pub struct Dexopt<'a> {
    app: &'a App,
    subjects: Vec<Subject<'a>>,
}

/// An element, with what decides its fate.
struct Subject<'a> {
    loaders: &'a ClassLoaders,
    loader: &'a ClassLoader,
    index: usize,
    element: &'a Element,
    /// The installed app that it is part of, if it has a manifest to say so.
    apk: Option<(&'a InstalledApp, &'a Apk)>,
    /// The profile's entry or file, and its content.
    profile: Option<(String, Result<Profile, profile::ProfileError>)>,
}

impl<'a> Dexopt<'a> {
    /// Reads the baseline profiles that the app's files carry.
    pub fn new(app: &'a App) -> Result<Self, Error> {
        let loaders = &app.loaders;
        if loaders.is_jvm() {
            return Err(Error::Usage("dexopt is about Android's loaders, and a JVM has no such step".into()));
        }
        let mut subjects = Vec::new();
        for loader in loaders.declared() {
            let elements = loader.path_list.elements.iter().enumerate();
            // The device's own libraries were compiled with the system.
            let is_the_apps = |(_, element): &(_, &Element)| {
                !matches!(element.kind, ElementKind::PlatformLibrary | ElementKind::UnknownLibrary(_))
            };
            for (index, element) in elements.filter(is_the_apps) {
                let archive = element.input.as_ref().and_then(|input| input.archive());
                let packaged = archive.map(profile::packaged).transpose()?.flatten();
                let apk = loaders.installed_apk(element);
                let mut subject = Subject { loaders, loader, index, element, apk, profile: None };
                if let Some(found) = packaged {
                    subject.set_profile(found.entry.to_owned(), found.profile);
                }
                subjects.push(subject);
            }
        }
        Ok(Self { app, subjects })
    }

    /// Uses a profile file, or the one in a `.dm` file, for the asked loader's first element with code.
    pub fn use_profile(&mut self, file: &Path) -> Result<(), Error> {
        let path = file.display().to_string();
        let input = Input::open(&path, file)?;
        let in_archive =
            input.archive().map(|archive| PackagedProfile::read(archive, profile::IN_DEX_METADATA));
        let profile = match in_archive.transpose()?.flatten() {
            Some(found) => found.profile,
            None => Profile::parse(input.bytes().map_or(&[], |bytes| bytes)),
        };
        let profile = profile.map_err(|error| Error::invalid(&path, error))?;
        let asked = self.app.loaders.asked;
        let is_first = |subject: &&mut Subject<'_>| {
            subject.loader.id == asked && !subject.element.is_patch && subject.dex_files() > 0
        };
        let subject = self.subjects.iter_mut().find(is_first);
        let subject =
            subject.ok_or_else(|| Error::Usage(format!("the app has no dex file for {path} to describe")))?;
        subject.set_profile(path, Ok(profile));
        Ok(())
    }

    /// A record for each of the app's own elements, loader by loader.
    pub fn records(&self) -> Vec<DexoptRecord<'a>> {
        self.subjects.iter().map(Subject::record).collect()
    }
}

impl<'a> Subject<'a> {
    fn api(&self) -> Api {
        self.loaders.device.api
    }

    fn dex_files(&self) -> usize {
        self.loaders.sources_in(self.element).len()
    }

    /// Without a manifest to go by, a plain PathClassLoader below the boot loader stands for an app's.
    fn is_installed(&self) -> bool {
        let spec = &self.loader.spec;
        let is_this = |entry: &PathEntry| match (entry, &self.element.input) {
            (PathEntry::Input(added), Some(own)) => Arc::ptr_eq(added, own),
            _ => false,
        };
        let is_added = self.element.is_patch || spec.add_dex_path.iter().any(is_this);
        !is_added && (self.apk.is_some() || spec.kind == LoaderKind::Path && spec.parent == LoaderId::BOOT)
    }

    fn is_debuggable(&self) -> bool {
        self.loaders.iter().flat_map(|loader| &loader.spec.apps).take(1).any(|app| app.manifest().debuggable)
    }

    fn record(&self) -> DexoptRecord<'a> {
        let (api, installed, dex_files) = (self.api(), self.is_installed(), self.dex_files());
        let artifacts = if dex_files > 0 { self.artifacts() } else { Vec::new() };
        let filter =
            |table: rules::ByRelease<_>, applies: bool| table.at(api).filter(|_| applies && dex_files > 0);
        let profile = self.coverage();
        DexoptRecord {
            api,
            loader: self.loader.name(),
            path: &self.element.path,
            runtime: if api.has(DALVIK) { "dalvik" } else { "art" },
            dex_files,
            installed,
            filter: filter(rules::INSTALL_FILTER, installed)
                .or(filter(rules::LOAD_FILTER, !artifacts.is_empty())),
            idle_filter: filter(rules::IDLE_FILTER, installed),
            update_filter: filter(rules::UPDATE_FILTER, installed),
            jit: !api.has(rules::FULL_AOT),
            jit_threshold: rules::JIT_THRESHOLD.at(api),
            context: api
                .has(rules::CONTEXTS)
                .then(|| self.loaders.context(self.loader.id, Some(self.index)))
                .flatten(),
            hints: if dex_files > 0 { self.hints(profile.as_deref()) } else { Vec::new() },
            artifacts,
            profile_source: self.profile.as_ref().map(|profile| profile.0.clone()),
            profile,
        }
    }
}
