//! Sorts the releases by the code that they load, so that each body of code is analysed once.

use std::sync::Arc;

use crate::Error;
use crate::input::Input;
use crate::java::Mutf8;
use crate::loader::{ClassLoaders, ClassSource, LoaderId, LoaderSpec, PathEntry, Plan};
use crate::platform::{Api, DALVIK, Device, Levels};
use crate::setup::Target;

/// The method that every multidex installer calls by reflection.
const MULTIDEX_INSTALLER: Mutf8<'_> = Mutf8(b"makeDexElements");

/// Releases whose loaders hold the same dex files. They may differ in the platform's libraries.
pub struct Pass {
    pub levels: Levels,
    /// Newest first.
    pub processes: Vec<Process>,
}

/// The loaders that some releases have in common.
pub struct Process {
    pub levels: Levels,
    pub loaders: ClassLoaders,
}

/// Newest first. Most apps have one pass, and another for Dalvik if they still support it.
pub fn open(target: &Target, device: &Device, levels: Levels) -> Result<Vec<Pass>, Error> {
    let mut processes: Vec<(Vec<String>, Process)> = Vec::new();
    for api in levels.iter().rev() {
        let mut plan = target.plan(&Device { api, ..device.clone() })?;
        let shape = shape_of(&plan);
        match processes.iter_mut().find(|(known, it)| *known == shape && api.has(it.loaders.levels)) {
            Some((_, process)) => process.levels |= Levels::only(api),
            None => {
                plan.loaders.iter_mut().try_for_each(|loader| install_multidex(loader, api))?;
                let loaders = ClassLoaders::open(plan)?;
                processes.push((shape, Process { levels: Levels::only(api), loaders }));
            }
        }
    }
    let mut passes: Vec<Pass> = Vec::new();
    for (_, process) in processes {
        match passes.iter_mut().find(|pass| has_same_code(&pass.processes[0].loaders, &process.loaders)) {
            Some(pass) => {
                pass.levels |= process.levels;
                pass.processes.push(process);
            }
            None => passes.push(Pass { levels: process.levels, processes: vec![process] }),
        }
    }
    Ok(passes)
}

/// The dex files that are checked: all but the boot class path's.
pub fn code_of(loaders: &ClassLoaders) -> impl Iterator<Item = &ClassSource> {
    loaders.sources().iter().filter(|source| source.loader != LoaderId::BOOT && source.dex().is_some())
}

/// All of a plan that decides where a lookup ends.
fn shape_of(plan: &Plan) -> Vec<String> {
    let describe = |loader: &LoaderSpec| {
        let entries = [&loader.dex_path, &loader.add_dex_path, &loader.patch].into_iter().flatten();
        let paths = entries.map(|entry| match entry {
            PathEntry::Input(input) => input.path(),
            PathEntry::PlatformLibrary(name) | PathEntry::UnknownLibrary { name, .. } => name,
        });
        format!("{} {:?} {:?}", order_of(loader), loader.shared_libraries, Vec::from_iter(paths))
    };
    plan.loaders.iter().map(describe).collect()
}

fn order_of(loader: &LoaderSpec) -> String {
    format!("{} {} {:?} {:?}", loader.name, loader.kind, loader.parent, loader.lookup)
}

fn has_same_code(first: &ClassLoaders, second: &ClassLoaders) -> bool {
    let describe = |loaders: &ClassLoaders| -> Vec<_> {
        let file = |source: &ClassSource| source.opened_dex().map(|it| (it.path.clone(), it.entry.clone()));
        code_of(loaders).map(|it| (it.loader, order_of(&loaders[it.loader].spec), file(it))).collect()
    };
    first.device.api.has(DALVIK) == second.device.api.has(DALVIK) && describe(first) == describe(second)
}

/// Dalvik opens `classes.dex` alone, and an app that carries an installer appends the rest as it starts.
fn install_multidex(loader: &mut LoaderSpec, api: Api) -> Result<(), Error> {
    let files: Vec<Arc<Input>> = loader.files().filter(|_| api.has(DALVIK)).cloned().collect();
    for input in files {
        let Some(archive) = input.archive() else { continue };
        let opened = input.open_dex_files(input.path(), api, None)?;
        if !opened.files.iter().any(|file| file.dex.find_string(MULTIDEX_INSTALLER).is_some()) {
            continue;
        }
        let names = (2..).map(|number| format!("classes{number}.dex"));
        for (name, entry) in names.map_while(|name| archive.get(&name).map(|entry| (name, entry))) {
            let extracted = Input::from_bytes(extracted_path(input.path(), &name), archive.read(entry)?);
            loader.add_dex_path.push(PathEntry::Input(extracted));
        }
    }
    Ok(())
}

/// The path of a dex file that a multidex installer has taken out of an APK.
pub fn extracted_path(apk: &str, entry: &str) -> String {
    format!("{apk}!{entry}")
}

/// The inverse of [`extracted_path`]: the file that the user named.
pub fn named_path(path: &str) -> &str {
    path.rsplit_once("!classes").filter(|(_, rest)| rest.ends_with(".dex")).map_or(path, |(apk, _)| apk)
}

impl Pass {
    /// What setting up the oldest release had to say, but for the installer's refusals, which are findings.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.processes.last().into_iter().flat_map(|Process { loaders, .. }| {
            let refusals = || loaders.iter().flat_map(|it| &it.spec.apps).flat_map(|app| &app.refusals);
            loaders
                .warnings
                .iter()
                .filter(move |warning| refusals().all(|it| !warning.contains(it.code)))
                .cloned()
        })
    }
}
