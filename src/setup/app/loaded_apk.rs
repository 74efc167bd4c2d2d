//! The loaders that `LoadedApk` builds for an installed app.

use std::sync::Arc;

use crate::loader::{LoaderId, LoaderKind, LoaderSpec, NativePath, NativeSource, PathEntry};
use crate::package::{Apk, InstalledApp, SharedLibrary};
use crate::platform::{Abi, install};
use crate::setup::draft::{Draft, extracted_libraries, libraries_in_apk, library_entries};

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
        let mut libraries: Vec<&SharedLibrary> = Vec::new();
        if let Some(app) =
            self.app.filter(|app| app.has_code() && !app.device.api.has(install::LIBRARY_LOADERS))
        {
            libraries.extend(&app.libraries);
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
        let apks =
            self.apks(InstalledApp::has_code).into_iter().map(|apk| PathEntry::Input(apk.input.clone()));
        libraries.into_iter().flat_map(library_entries).chain(apks).collect()
    }

    /// The APKs of the shared loader, from the apps that are `wanted`.
    fn apks(&self, wanted: fn(&InstalledApp) -> bool) -> Vec<&Apk> {
        let mut apks: Vec<&Apk> = Vec::new();
        for app in self.apps().filter(|app| wanted(app)) {
            let shared = if app.isolated_splits.is_some() { &app.apks[..1] } else { &app.apks };
            apks.extend(shared.iter().map(Arc::as_ref));
            if app.device.api.has(install::TEST_BASES_FIRST) {
                apks.sort_by_key(|apk| apk.split().is_some());
            }
        }
        apks
    }

    /// Everything about the loader `id` but its dex path.
    pub fn set_up(&self, id: LoaderId, draft: &mut Draft) {
        draft[id].apps = self.apps().cloned().collect();
        let Some(app) = self.app.or(self.test) else { return };
        let api = app.device.api;
        if !app.has_code() && app.base().archive.get("classes.dex").is_some() {
            let path = app.base().path();
            draft.warnings.push(format!(
                "{path} has android:hasCode=\"false\" or no <application>, so its dex is ignored"
            ));
        }
        if app.has_code() || api.has(install::LOADER_WITHOUT_CODE) {
            let native_path = self.native_path(app, draft.abi());
            draft[id].library_path.extend(native_path);
        }
        if !app.has_code() {
            return;
        }
        draft[id].kind = kind(app, app.base());
        if self.app.is_some() && api.has(install::LIBRARY_LOADERS) {
            let libraries: Vec<_> =
                app.libraries.iter().map(|library| draft.library_loader(library)).collect();
            draft[id].shared_libraries.splice(..0, libraries);
        }
        add_splits(app, id, draft);
    }

    fn native_path(&self, owner: &InstalledApp, abi: Abi) -> Vec<NativePath> {
        let mut path: Vec<NativePath> = self.apps().map(|app| extracted_libraries(app, abi)).collect();
        let (api, Some(primary)) = (owner.device.api, owner.primary_abi) else { return path };
        if api.has(install::FAKE_LIBS) && !install::FAKE_LIBS.contains(owner.manifest().target_sdk) {
            let text = format!("/system/fake-libs{}", if primary.is_64_bit() { "64" } else { "" });
            path.push(NativePath { text, source: NativeSource::System });
        }
        if api.has(install::LIBRARIES_IN_APK) {
            path.extend(self.apks(|_| true).into_iter().map(|apk| libraries_in_apk(&apk.input, primary)));
        }
        path
    }
}

fn kind(app: &InstalledApp, apk: &Apk) -> LoaderKind {
    if app.delegates_last(apk) { LoaderKind::DelegateLast } else { LoaderKind::Path }
}

/// An isolated split gets a loader. Any other's name stands for the base's, as `createContextForSplit` has it.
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
    for name in app.apks.iter().filter_map(|apk| apk.split()) {
        draft.alias(name, base);
    }
}
