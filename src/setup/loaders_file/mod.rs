//! `loaders.toml`: several loaders, as a hotfix or plugin framework would construct them.

mod cycles;
mod read;
mod schema;
mod steps;

use std::path::Path;

pub use schema::Strings;

use self::read::Reader;
use self::steps::Step;
use super::app::App;
use super::draft::Draft;
use super::files::Files;
use super::presets::Preset;
use crate::Error;
use crate::input::read_file;
use crate::limits::app::LOADERS_FILE_BYTES;
use crate::loader::{LoaderId, LoaderKind, LoaderSpec};
use crate::package::Package;
use crate::platform::install::constructors;
use crate::platform::{Api, Levels};

/// A `loaders.toml`, with its names resolved and its files open.
pub struct LoadersFile {
    path: String,
    pub api: Option<Api>,
    target_sdk: Option<u32>,
    default: LoaderId,
    loaders: Vec<Declared>,
}

/// One `[[loader]]`.
struct Declared {
    line: usize,
    /// All that is the same on every device.
    spec: LoaderSpec,
    code: Code,
    steps: Option<Vec<Step>>,
    preset: Option<Preset>,
}

enum Code {
    /// `app = …`: Android builds the loader.
    Installed(App),
    /// `dex-path = …`: the loader is as written, and a manifest on the path only says where code starts.
    Written(Option<Package>),
}

impl LoadersFile {
    pub fn open(host: &Path, files: &mut Files) -> Result<Self, Error> {
        let path = host.to_string_lossy();
        let bytes = read_file(&path, host)?;
        if bytes.len() > LOADERS_FILE_BYTES {
            return Err(Error::Limit(format!("{path}: larger than {} MiB", LOADERS_FILE_BYTES >> 20)));
        }
        let bytes = crate::mapping::utf8(bytes);
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1;
            Error::invalid(&*path, format!("line {line} is not UTF-8; save the file in that encoding"))
        })?;
        Reader::new(&path, text, host.parent().unwrap_or(host), files).read()
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.loaders.iter().flat_map(|loader| match &loader.code {
            Code::Installed(app) => app.packages().collect::<Vec<_>>(),
            Code::Written(package) => package.iter().collect(),
        })
    }

    /// The first level that has every constructor that the file calls, unless all levels do.
    pub fn first_level(&self) -> Option<u32> {
        let needs = self.loaders.iter().flat_map(|loader| needs(&loader.spec));
        needs.map(|(_, levels)| levels.start().level()).max()
    }

    /// Adds the loaders as they are written, and returns the one that is asked by default.
    pub fn declare(&self, draft: &mut Draft) -> Result<LoaderId, Error> {
        let api = draft.device.api;
        draft.target_sdk = self.target_sdk;
        for loader in &self.loaders {
            if let Some((feature, levels)) = needs(&loader.spec).find(|&(_, levels)| !api.has(levels)) {
                let first = levels.start();
                return Err(self
                    .error(loader, format!("{feature} needs API {first} or later, and this is API {api}")));
            }
            draft.add(loader.spec.clone());
        }
        // An installed app owns the process, wherever it is declared.
        for (id, loader) in self.each() {
            if let Code::Installed(app) = &loader.code {
                app.set_up(id, loader.spec.mapping.as_ref(), draft);
            }
        }
        for (id, loader) in self.each() {
            if let Code::Written(Some(package)) = &loader.code {
                draft[id].apps = vec![draft.unpack(package)];
            }
        }
        Ok(self.default)
    }

    /// Does what depends on the other loaders, or on the options: presets, steps and source names.
    pub fn complete(&self, draft: &mut Draft) -> Result<(), Error> {
        for (id, _) in self.each() {
            let LoaderSpec { mapping: Some(mapping), preloaded, .. } = &mut draft[id] else { continue };
            for name in preloaded {
                *name = mapping.obfuscated_class(name).unwrap_or(name).to_owned();
            }
        }
        let mut presets: Vec<_> =
            self.each().filter_map(|(id, loader)| Some((id, loader.preset.as_ref()?))).collect();
        presets.sort_by_key(|(_, preset)| preset.stage());
        for (id, preset) in presets {
            preset.apply(id, draft)?;
        }
        for (id, loader) in self.each() {
            if let Some(steps) = &loader.steps {
                draft[id].lookup = Some(steps.iter().filter_map(|step| step.resolve(id, draft)).collect());
            }
        }
        let Some(cycle) = cycles::find(&draft.loaders) else { return Ok(()) };
        let names: Vec<&str> = cycle.iter().chain(&cycle[..1]).map(|&id| draft[id].name.as_str()).collect();
        let reason = format!("parents and shared libraries form a cycle: {}", names.join(" -> "));
        Err(match self.each().find(|(id, _)| cycle.contains(id)) {
            Some((_, loader)) => self.error(loader, reason),
            None => Error::invalid(&self.path, reason),
        })
    }

    fn each(&self) -> impl Iterator<Item = (LoaderId, &Declared)> {
        self.loaders.iter().enumerate().map(|(position, loader)| (LoaderId::declared(position), loader))
    }

    fn error(&self, loader: &Declared, reason: String) -> Error {
        Error::invalid(&self.path, format!("line {}: loader `{}`: {reason}", loader.line, loader.spec.name))
    }
}

/// What a loader uses that older releases lack. Reflection can append to a path list on any of them.
fn needs(spec: &LoaderSpec) -> impl Iterator<Item = (&'static str, Levels)> + use<> {
    let in_memory = spec.kind == LoaderKind::InMemory;
    let features = [
        (
            !spec.shared_libraries_after.is_empty(),
            "`shared-libraries-after`",
            constructors::SHARED_LIBRARIES_AFTER,
        ),
        (!spec.shared_libraries.is_empty(), "`shared-libraries`", constructors::SHARED_LIBRARIES),
        (
            in_memory && !spec.library_path.is_empty(),
            "its `library-path`",
            constructors::IN_MEMORY_LIBRARY_PATH,
        ),
        (in_memory && spec.dex_path.len() > 1, "a second in-memory buffer", constructors::IN_MEMORY_BUFFERS),
        (spec.kind == LoaderKind::DelegateLast, "DelegateLastClassLoader", constructors::DELEGATE_LAST),
        (in_memory, "InMemoryDexClassLoader", constructors::IN_MEMORY),
    ];
    features.into_iter().filter_map(|(is_used, name, levels)| is_used.then_some((name, levels)))
}
