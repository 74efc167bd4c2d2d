//! A plan in the making.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::paths::library_entries;
use crate::Error;
use crate::loader::{LoaderId, LoaderKind, LoaderSpec};
use crate::package::{DeviceLibraries, InstalledApp, Package, SharedLibrary, process_abis};
use crate::platform::{Abi, Device};

pub const BOOT: &str = "boot";

/// The loaders of one process so far, and what the app that owns it has settled.
pub struct Draft<'a> {
    pub device: &'a Device,
    pub loaders: Vec<LoaderSpec>,
    pub target_sdk: Option<u32>,
    pub warnings: Vec<String>,
    /// Whether an app has been seen: the first decides the process's ABI and target SDK.
    has_owner: bool,
    abi: Abi,
    features: Option<&'a [String]>,
    libraries: &'a DeviceLibraries,
    names: BTreeMap<String, LoaderId>,
    /// A process has one loader for a library, however many use it.
    library_loaders: BTreeMap<String, LoaderId>,
}

impl<'a> Draft<'a> {
    pub fn new(
        device: &'a Device,
        features: Option<&'a [String]>,
        libraries: &'a DeviceLibraries,
    ) -> Result<Self, Error> {
        let abi = process_abis(device).first().copied();
        Ok(Self {
            device,
            loaders: Vec::new(),
            target_sdk: None,
            warnings: Vec::new(),
            has_owner: false,
            abi: abi.ok_or_else(|| Error::Usage("a device needs at least one ABI".into()))?,
            features,
            libraries,
            names: BTreeMap::from([(BOOT.to_owned(), LoaderId::BOOT)]),
            library_loaders: BTreeMap::new(),
        })
    }

    /// The ABI that the process runs as.
    pub fn abi(&self) -> Abi {
        self.abi
    }

    /// Adds a loader. One whose name is taken gets a number.
    pub fn add(&mut self, mut loader: LoaderSpec) -> LoaderId {
        let id = LoaderId::declared(self.loaders.len());
        while self.names.contains_key(&loader.name) {
            loader.name = format!("{}#{}", loader.name, id.index());
        }
        self.alias(&loader.name, id);
        self.loaders.push(loader);
        id
    }

    /// Lets `--from` reach a loader by another name, unless that is taken.
    pub fn alias(&mut self, name: &str, id: LoaderId) {
        self.names.entry(name.to_owned()).or_insert(id);
    }

    pub fn find(&self, name: &str) -> Option<LoaderId> {
        self.names.get(name).copied()
    }

    pub fn names(&self) -> Vec<&str> {
        self.loaders.iter().map(|loader| loader.name.as_str()).chain([BOOT]).collect()
    }

    /// The boot loader stands in for the parent that it lacks, as a null one does in the runtime.
    pub fn parent(&self, id: LoaderId) -> LoaderId {
        if id == LoaderId::BOOT { id } else { self[id].parent }
    }

    pub fn library_loader(&mut self, library: &SharedLibrary) -> LoaderId {
        if let Some(&id) = self.library_loaders.get(&library.name) {
            return id;
        }
        let mut loader = LoaderSpec::new(&library.name, LoaderKind::Path);
        loader.dex_path = library_entries(library);
        loader.shared_libraries =
            library.dependencies.iter().map(|needed| self.library_loader(needed)).collect();
        let id = self.add(loader);
        self.library_loaders.insert(library.name.clone(), id);
        id
    }

    /// Installs an app, or its test, whose splits `--splits` does not choose.
    pub fn install(&mut self, package: &Package, is_test: bool) -> Arc<InstalledApp> {
        let app =
            InstalledApp::install(package, self.device, self.features.filter(|_| !is_test), self.libraries);
        let (path, api) = (app.base().path(), self.device.api);
        for refusal in &app.refusals {
            self.warnings
                .push(format!("{path} cannot be installed on API {api}: {refusal} (fix: {})", refusal.fix));
        }
        for library in app.unknown_libraries().filter(|library| library.required) {
            let name = &library.name;
            self.warnings.push(format!(
                "{path} requires the library {name}, whose classes are unknown; \
                 supply them with --library {name}=JAR"
            ));
        }
        self.admit(app)
    }

    /// Unpacks a plugin, which must run as wide as the process does.
    pub fn unpack(&mut self, package: &Package) -> Arc<InstalledApp> {
        let mut device = self.device.clone();
        device.abis.retain(|abi| !self.has_owner || abi.is_64_bit() == self.abi.is_64_bit());
        self.admit(InstalledApp::unpack(package, &device))
    }

    fn admit(&mut self, app: InstalledApp) -> Arc<InstalledApp> {
        let (manifest, path, api) = (app.manifest(), app.base().path(), self.device.api);
        if !std::mem::replace(&mut self.has_owner, true) {
            self.abi = app.primary_abi.unwrap_or(self.abi);
            self.target_sdk.get_or_insert(manifest.target_sdk);
        }
        if api.level() < manifest.min_sdk {
            let min_sdk = manifest.min_sdk;
            self.warnings.push(format!("API {api} is below the minSdk of {path}, which is {min_sdk}"));
        }
        for apk in &app.apks {
            let unknown =
                |what| format!("{}: the value of {what} is unknown, so its default is used", apk.path());
            self.warnings.extend(apk.manifest.unresolved.iter().map(unknown));
        }
        Arc::new(app)
    }
}

/// Any loader but the boot loader.
impl Index<LoaderId> for Draft<'_> {
    type Output = LoaderSpec;

    fn index(&self, id: LoaderId) -> &LoaderSpec {
        &self.loaders[id.index() - 1]
    }
}

impl IndexMut<LoaderId> for Draft<'_> {
    fn index_mut(&mut self, id: LoaderId) -> &mut LoaderSpec {
        &mut self.loaders[id.index() - 1]
    }
}
