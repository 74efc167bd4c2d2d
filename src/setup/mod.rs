//! Works out which loaders an app, a bundle or a `loaders.toml` has.

mod app;
mod draft;
mod files;
mod loaders_file;
mod options;
mod paths;
mod presets;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

pub use app::group_splits;
pub use options::Options;

use self::app::App;
use self::draft::Draft;
use self::files::Files;
use self::loaders_file::LoadersFile;
use crate::Error;
use crate::boot::BootClassPath;
use crate::input::{Cache, Input};
use crate::loader::{LoaderId, LoaderKind, LoaderSpec, Plan};
use crate::mapping::Mapping;
use crate::package::{DeviceLibraries, Package};
use crate::platform::{Abi, Api, Device};

/// The name of an app's own loader.
const APP_LOADER: &str = "app";
/// What a bundle calls its base, and so what users call it in `--from` and `--splits`.
const BASE_MODULE: &str = "base";

/// What the user named, read once and ready to be set up on any device.
pub struct Target {
    source: Source,
    device: Device,
    boot: BootClassPath,
    from: Option<String>,
    patch: Vec<Arc<Input>>,
    mapping: Option<Arc<Mapping>>,
    splits: Option<Vec<String>>,
    libraries: DeviceLibraries,
    cache: Option<Arc<Cache>>,
    warnings: Vec<String>,
}

enum Source {
    App(Box<App>),
    File(LoadersFile),
}

impl Target {
    /// Opens a dex path, a bundle or a `loaders.toml`.
    pub fn open(app: &OsStr, options: &Options) -> Result<Self, Error> {
        let mut files = Files::new(options.allow_missing);
        let source = Source::open(app, options, &mut files)?;
        let default = Device::default();
        let device = Device {
            api: options.api.or(source.declared_api()).unwrap_or(default.api),
            abis: options.abis.clone().filter(|abis| !abis.is_empty()).unwrap_or(default.abis),
            page_size: options.page_size.unwrap_or(default.page_size),
        };
        let boot: Vec<_> = options.boot.iter().flat_map(|joined| files::split(joined.as_os_str())).collect();
        Ok(Self {
            device,
            boot: if boot.is_empty() { BootClassPath::Table } else { BootClassPath::open(&boot)? },
            from: options.from.as_ref().map(|name| name.trim().to_owned()),
            patch: files.code_paths(&options.patch)?,
            mapping: options
                .mapping
                .as_ref()
                .map(|path| files.mapping(&path.to_string_lossy(), path))
                .transpose()?,
            splits: options.splits.as_ref().map(|names| source.features_named(names)).transpose()?,
            libraries: files.device_libraries(&options.libraries)?,
            cache: options.cache_dir.clone().map(|directory| Arc::new(Cache::new(directory))),
            warnings: files.warnings,
            source,
        })
    }

    /// The device that the options ask for, then `loaders.toml`, then the defaults.
    pub fn device(&self) -> Device {
        self.device.clone()
    }

    /// The `api` of a `loaders.toml` that has one.
    pub fn declared_api(&self) -> Option<Api> {
        self.source.declared_api()
    }

    /// The loaders that `device` would build.
    pub fn plan(&self, device: &Device) -> Result<Plan, Error> {
        let mut draft = Draft::new(device, self.splits.as_deref(), &self.libraries)?;
        let default = match &self.source {
            Source::App(app) => {
                let id = draft.add(LoaderSpec::new(APP_LOADER, LoaderKind::Path));
                app.set_up(id, self.mapping.as_ref(), &mut draft);
                id
            }
            Source::File(file) => file.declare(&mut draft)?,
        };
        let asked = self.complete(default, &mut draft)?;
        Ok(Plan {
            device: device.clone(),
            abi: draft.abi(),
            target_sdk: draft.target_sdk,
            boot: self.boot.clone(),
            loaders: draft.loaders,
            asked,
            cache: self.cache.clone(),
            warnings: [self.warnings.clone(), draft.warnings].concat(),
        })
    }

    /// The lowest API level that its manifests, and the loaders of a `loaders.toml`, allow.
    pub fn min_sdk(&self) -> Option<u32> {
        let declared = self.source.packages().map(|package| package.base().manifest.min_sdk);
        let constructible = if let Source::File(file) = &self.source { file.first_level() } else { None };
        declared.chain(constructible).max()
    }

    /// The ABIs that it has native libraries for.
    pub fn shipped_abis(&self) -> Vec<Abi> {
        let abis: BTreeSet<Abi> = self.source.packages().flat_map(Package::abis).collect();
        abis.into_iter().collect()
    }

    /// Fails for a split that was named without its base, which can be searched but not judged.
    pub fn require_base(&self) -> Result<(), Error> {
        let orphan = if let Source::App(app) = &self.source { app.orphan.clone() } else { None };
        orphan.map_or(Ok(()), |reason| Err(Error::Usage(reason)))
    }

    /// Applies the options and the presets, and returns the loader that is asked.
    fn complete(&self, default: LoaderId, draft: &mut Draft) -> Result<LoaderId, Error> {
        // A preset must see `--patch`, but `--from` may name a loader that only a preset adds.
        let declared = self.from.as_deref().map_or(Some(default), |name| draft.find(name));
        let amended = declared.map(|asked| self.amend(asked, draft)).transpose()?;
        if let Source::File(file) = &self.source {
            file.complete(draft)?;
        }
        match amended {
            Some(asked) => Ok(asked),
            None => self.amend(self.find_loader(self.from.as_deref().unwrap_or_default(), draft)?, draft),
        }
    }

    fn find_loader(&self, name: &str, draft: &Draft) -> Result<LoaderId, Error> {
        draft.find(name).ok_or_else(|| {
            if self.source.packages().any(|package| package.features().contains(name)) {
                return Error::Usage(format!("Split name '{name}' is not installed"));
            }
            Error::Usage(format!(
                "there is no loader named `{name}`; choose from {}",
                draft.names().join(", ")
            ))
        })
    }

    /// Applies the options that concern the asked loader.
    fn amend(&self, asked: LoaderId, draft: &mut Draft) -> Result<LoaderId, Error> {
        if asked == LoaderId::BOOT {
            let refusal =
                || Error::Usage("the boot loader cannot be patched; choose another with --from".into());
            return if self.patch.is_empty() { Ok(asked) } else { Err(refusal()) };
        }
        let loader = &mut draft[asked];
        loader.patch.splice(..0, paths::entries(&self.patch));
        loader.mapping = self.mapping.clone().or(loader.mapping.take());
        Ok(asked)
    }
}

impl Source {
    fn open(app: &OsStr, options: &Options, files: &mut Files) -> Result<Self, Error> {
        let path = Path::new(app);
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let test = options.test.as_ref().map(|test| files.dex_path(test)).transpose()?;
            return Ok(Self::App(Box::new(App::open(files.dex_path(app)?, test, files)?)));
        }
        if options.test.is_some() {
            let advice = "in a loaders.toml, give the loader `app = …` and `test = …` instead";
            return Err(Error::Usage(format!("--test goes with an app; {advice}")));
        }
        LoadersFile::open(path, files).map(Self::File)
    }

    fn declared_api(&self) -> Option<Api> {
        if let Self::File(file) = self { file.api } else { None }
    }

    fn packages(&self) -> impl Iterator<Item = &Package> {
        match self {
            Self::App(app) => app.packages().collect::<Vec<_>>().into_iter(),
            Self::File(file) => file.packages().collect::<Vec<_>>().into_iter(),
        }
    }

    /// The value of `--splits`, checked.
    fn features_named(&self, names: &[String]) -> Result<Vec<String>, Error> {
        let known: BTreeSet<&str> = self.packages().flat_map(Package::features).collect();
        let names = names.iter().flat_map(|joined| joined.split(',')).map(str::trim);
        // The base is always installed.
        let names = names.filter(|name| known.contains(name) || !matches!(*name, "" | "none" | BASE_MODULE));
        let check = |name: &str| match known.contains(name) {
            true => Ok(name.to_owned()),
            false if known.is_empty() => {
                Err(Error::Usage(format!("--splits {name}: the app has no feature splits")))
            }
            false => {
                let choices = Vec::from_iter(known.iter().copied()).join(", ");
                Err(Error::Usage(format!(
                    "there is no feature split `{name}`; choose from {choices}, or none"
                )))
            }
        };
        names.map(check).collect()
    }
}

#[cfg(test)]
mod tests;
