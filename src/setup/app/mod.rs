//! A dex path, and the installed app that may be on it.

mod loaded_apk;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use self::loaded_apk::LoadedApk;
use super::draft::Draft;
use super::files::{Files, SEPARATOR, extension};
use super::paths::entries;
use crate::Error;
use crate::input::Input;
use crate::loader::LoaderId;
use crate::manifest::Encoding;
use crate::mapping::Mapping;
use crate::package::{Apk, Package};
use crate::platform::install;

/// A dex path, taken apart around the app on it.
#[derive(Default)]
pub struct App {
    before: Vec<Arc<Input>>,
    pub package: Option<Package>,
    after: Vec<Arc<Input>>,
    test: Option<Box<App>>,
    /// Says so, if the first APK is a split whose base is not there.
    pub orphan: Option<String>,
}

impl App {
    pub fn open(
        path: Vec<Arc<Input>>,
        test: Option<Vec<Arc<Input>>>,
        files: &mut Files,
    ) -> Result<Self, Error> {
        let mut app = Self::find(path)?;
        files.warnings.extend(app.orphan.clone());
        let Some(test) = test else { return Ok(app) };
        let test = Self::find(test)?;
        if let (Some(test), Some(target)) = (&test.package, &app.package) {
            files.warnings.extend(mismatch(test.base(), target.base()));
        }
        app.test = Some(Box::new(test));
        Ok(app)
    }

    /// The app is the first APK or bundle on the path, if that has a manifest.
    pub fn find(mut path: Vec<Arc<Input>>) -> Result<Self, Error> {
        let Some(first) = path.iter().position(|input| is_apk(input) || Package::is_bundle(input)) else {
            return Ok(Self { before: path, ..Self::default() });
        };
        let mut app = Self { after: path.split_off(first), before: path, ..Self::default() };
        if Package::is_bundle(&app.after[0]) {
            app.package = Some(Package::open_bundle(&app.after.remove(0))?);
        } else {
            app.gather_splits()?;
        }
        match app.after.iter().find(|input| Package::is_bundle(input)) {
            Some(bundle) => {
                Err(Error::invalid(bundle.path(), "a bundle is a whole app, and this path has one already"))
            }
            None => Ok(app),
        }
    }

    /// Takes the first APK's base and splits off the path.
    fn gather_splits(&mut self) -> Result<(), Error> {
        let Some(first) = open_apk(&self.after[0])? else { return Ok(()) };
        let (mut apks, mut others) = (vec![first], Vec::new());
        let mut has_base = apks[0].split().is_none();
        for input in &self.after[1..] {
            let is_own = |apk: &Arc<Apk>| {
                apk.manifest.package == apks[0].manifest.package && (apk.split().is_some() || !has_base)
            };
            match open_apk(input)?.filter(is_own) {
                Some(apk) => {
                    has_base |= apk.split().is_none();
                    apks.push(apk);
                }
                None => others.push(input.clone()),
            }
        }
        if has_base {
            (self.package, self.after) = (Some(Package::of_apks(apks)?), others);
        } else {
            let (path, package) = (apks[0].path(), &apks[0].manifest.package);
            self.orphan =
                Some(format!("{path} is a split of {package}; name its base too: base.apk{SEPARATOR}{path}"));
        }
        Ok(())
    }

    /// The app's package, then its test's.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.package.iter().chain(self.test.as_ref().and_then(|test| test.package.as_ref()))
    }

    /// Fills in the loader `id`, and adds those of libraries and isolated splits.
    pub fn set_up(&self, id: LoaderId, mapping: Option<&Arc<Mapping>>, draft: &mut Draft) {
        draft[id].mapping =
            mapping.or(self.package.as_ref().and_then(|package| package.mapping.as_ref())).cloned();
        let app = self.package.as_ref().map(|package| draft.install(package, false));
        let test_package = self.test.as_ref().and_then(|test| test.package.as_ref());
        let test = test_package.map(|package| draft.install(package, true));
        if let Some(package) = self.package.as_ref().filter(|_| !draft.device.api.has(install::SPLITS)) {
            let left_out = |name| format!("API {} has no splits, so `{name}` is left out", draft.device.api);
            draft.warnings.extend(package.features().into_iter().map(left_out));
        }
        let loaded = LoadedApk { app: app.as_ref(), test: test.as_ref() };
        let loose_test =
            self.test.iter().flat_map(|test| [&test.before, &test.after]).flat_map(|path| entries(path));
        let (before, after) = (entries(&self.before), entries(&self.after));
        // Without a manifest, the whole path is the test's target.
        draft[id].dex_path = match app {
            Some(_) => [before, loose_test.collect(), loaded.dex_path(), after].concat(),
            None => [loose_test.collect(), loaded.dex_path(), before, after].concat(),
        };
        loaded.set_up(id, draft);
    }
}

/// An APK goes by its name, or by having both a manifest and code: plugins are often named `.jar`.
fn is_apk(input: &Input) -> bool {
    let has = |name| input.archive().is_some_and(|archive| archive.get(name).is_some());
    extension(input.path()) == "apk" || has("AndroidManifest.xml") && has("classes.dex")
}

fn open_apk(input: &Arc<Input>) -> Result<Option<Arc<Apk>>, Error> {
    if !is_apk(input) {
        return Ok(None);
    }
    // A jar may carry a library's manifest as text, and is no app for that.
    let is_app = |apk: &Apk| !apk.manifest.package.is_empty() || extension(input.path()) == "apk";
    Ok(Apk::open(input, Encoding::Binary)?.filter(is_app).map(Arc::new))
}

/// Says so, if `test` does not instrument `target`.
fn mismatch(test: &Apk, target: &Apk) -> Option<String> {
    let package = &target.manifest.package;
    let tested: Vec<&String> =
        test.manifest.components.iter().flat_map(|component| &component.target_package).collect();
    match tested.first() {
        _ if tested.contains(&package) => None,
        Some(other) => {
            Some(format!("{} instruments {other}, but {} is {package}", test.path(), target.path()))
        }
        None => Some(format!("{} declares no <instrumentation>; is it the test APK?", test.path())),
    }
}

/// Joins each split among `apps` to the first base APK of its package, as one dex path.
pub fn group_splits(apps: &[OsString]) -> Vec<OsString> {
    // Whatever fails to open here is reported when it is opened as an app.
    let open = |app: &OsString| {
        let path = Some(Path::new(app)).filter(|path| apps.len() > 1 && path.is_file())?;
        open_apk(&Input::open(&app.to_string_lossy(), path).ok()?).ok()?
    };
    let apks: Vec<Option<Arc<Apk>>> = apps.iter().map(open).collect();
    let mut groups: Vec<Option<OsString>> = apps.iter().cloned().map(Some).collect();
    for (position, apk) in apks.iter().enumerate() {
        let Some(split) = apk.as_ref().filter(|apk| apk.split().is_some()) else { continue };
        let is_base =
            |apk: &Arc<Apk>| apk.split().is_none() && apk.manifest.package == split.manifest.package;
        let base = apks.iter().position(|apk| apk.as_ref().is_some_and(is_base));
        if let Some(joined) = base.and_then(|base| groups[base].as_mut()) {
            joined.extend([SEPARATOR.as_ref(), apps[position].as_os_str()]);
            groups[position] = None;
        }
    }
    groups.into_iter().flatten().collect()
}
