//! The loaders that `LoadedApk` builds for an installed app.

use std::sync::Arc;

use crate::loader::{LoaderId, LoaderKind, LoaderSpec, NativePath, NativeSource, PathEntry};
use crate::package::{Apk, InstalledApp, SharedLibrary};
use crate::platform::{Abi, install};
use crate::setup::BASE_MODULE;
use crate::setup::draft::Draft;
use crate::setup::paths::{extracted_libraries, libraries_in_apk, library_entries};

/// The packages that share one loader.
pub struct LoadedApk<'a> {
    pub app: Option<&'a Arc<InstalledApp>>,
    pub test: Option<&'a Arc<InstalledApp>>,
}

impl LoadedApk<'_> {
    /// The test, then its target.
    fn apps(&self) -> impl Iterator<Item = &Arc<InstalledApp>> {
        self.test.into_iter().chain(self.app)
    }

    /// The libraries that are elements, then the APKs.
    pub fn dex_path(&self) -> Vec<PathEntry> {
        // A test's own `hasCode` is never asked.
        let with_code = self.test.into_iter().chain(self.app_with_code());
        let apks = shared_apks(with_code).into_iter().map(|apk| PathEntry::Input(apk.input.clone()));
        self.libraries_on_path().into_iter().flat_map(library_entries).chain(apks).collect()
    }

    fn app_with_code(&self) -> Option<&Arc<InstalledApp>> {
        self.app.filter(|app| app.has_code())
    }

    fn libraries_on_path(&self) -> Vec<&SharedLibrary> {
        let mut libraries: Vec<&SharedLibrary> = Vec::new();
        if let Some(app) = self.app_with_code() {
            libraries.extend(app.libraries.iter().filter(|library| !gets_loader(library, app)));
            if app.device.api.has(install::LIBRARIES_REVERSED) {
                libraries.reverse();
            }
        }
        // A test's libraries never get loaders: each is put at the front of the path.
        for library in self.test.iter().flat_map(|test| &test.libraries) {
            if libraries.iter().all(|present| present.name != library.name) {
                libraries.insert(0, library);
            }
        }
        libraries
    }

    /// Everything about the loader `id` but its dex path.
    pub fn set_up(&self, id: LoaderId, draft: &mut Draft) {
        draft[id].apps = self.apps().cloned().collect();
        let Some(app) = self.app.or(self.test) else { return };
        let has_code = app.has_code() || self.app.is_none();
        if !has_code && app.base().archive.get("classes.dex").is_some() {
            let path = app.base().path();
            draft.warnings.push(format!(
                "{path} has android:hasCode=\"false\" or no <application>, so its dex is ignored"
            ));
        }
        if has_code || app.device.api.has(install::LOADER_WITHOUT_CODE) {
            let native_path = self.native_path(app, draft.abi());
            draft[id].library_path.extend(native_path);
        }
        if !has_code {
            return;
        }
        draft[id].kind = kind(app, app.base());
        let libraries =
            self.app.iter().flat_map(|app| &app.libraries).filter(|library| gets_loader(library, app));
        let libraries: Vec<_> = libraries.map(|library| draft.library_loader(library)).collect();
        draft[id].shared_libraries.splice(..0, libraries);
        add_splits(app, id, draft);
    }

    fn native_path(&self, owner: &InstalledApp, abi: Abi) -> Vec<NativePath> {
        let mut path: Vec<NativePath> = self.apps().map(|app| extracted_libraries(app, abi)).collect();
        let (api, Some(primary)) = (owner.device.api, owner.primary_abi) else { return path };
        let target_sdk = owner.manifest().target_sdk;
        if api.has(install::FAKE_LIBS) && !install::FAKE_LIBS.contains(target_sdk) {
            let text = format!("/system/fake-libs{}", if primary.is_64_bit() { "64" } else { "" });
            path.push(NativePath { text, source: NativeSource::System });
        }
        if api.has(install::LIBRARIES_IN_APK) {
            path.extend(
                shared_apks(self.apps()).into_iter().map(|apk| libraries_in_apk(&apk.input, primary)),
            );
        }
        if api.has(install::LIBRARY_APKS) && install::LIBRARY_APKS.contains(target_sdk) {
            let libraries = self.app.into_iter().chain(self.test).flat_map(|app| &app.libraries);
            path.extend(libraries.flat_map(SharedLibrary::apks).map(|apk| libraries_in_apk(apk, primary)));
        }
        path
    }
}

/// The APKs that `apps` put in their one loader: no isolated splits.
fn shared_apks<'a>(apps: impl Iterator<Item = &'a Arc<InstalledApp>>) -> Vec<&'a Apk> {
    let mut apks: Vec<&Apk> = Vec::new();
    for app in apps {
        let shared = if app.isolated_splits.is_some() { &app.apks[..1] } else { &app.apks };
        apks.extend(shared.iter().map(Arc::as_ref));
        if app.device.api.has(install::TEST_BASES_FIRST) {
            apks.sort_by_key(|apk| apk.split().is_some());
        }
    }
    apks
}

/// A library that is taken to be absent stays on the path, where it makes no element but explains a miss.
fn gets_loader(library: &SharedLibrary, app: &InstalledApp) -> bool {
    app.device.api.has(install::LIBRARY_LOADERS) && library.is_present()
}

fn kind(app: &InstalledApp, apk: &Apk) -> LoaderKind {
    if app.delegates_last(apk) { LoaderKind::DelegateLast } else { LoaderKind::Path }
}

/// An isolated split gets a loader. Any other's name stands for the base's, as in `createContextForSplit`.
fn add_splits(app: &Arc<InstalledApp>, base: LoaderId, draft: &mut Draft) {
    let mut loaders = vec![base; app.apks.len()];
    for &(position, parent) in app.isolated_splits.iter().flatten() {
        let apk = &app.apks[position];
        let mut loader = LoaderSpec::new(apk.split().unwrap_or_default(), kind(app, apk));
        loader.parent = loaders[parent];
        loader.dex_path = vec![PathEntry::Input(apk.input.clone())];
        loader.mapping = draft[base].mapping.clone();
        loader.apps = vec![app.clone()];
        loaders[position] = draft.add(loader);
    }
    for apk in &app.apks {
        draft.alias(apk.split().unwrap_or(BASE_MODULE), base);
    }
}
