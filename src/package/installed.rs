//! What one device's installer makes of a package.

use std::fmt;
use std::sync::Arc;

use super::{Apk, DeviceLibraries, NativeEntry, Package, SharedLibrary};
use crate::manifest::Manifest;
use crate::platform::{Abi, Device, install};

pub(super) const INVALID_APK: &str = "INSTALL_FAILED_INVALID_APK";

const PATH_CLASS_LOADER: &str = "dalvik.system.PathClassLoader";
const DEX_CLASS_LOADER: &str = "dalvik.system.DexClassLoader";
const DELEGATE_LAST_CLASS_LOADER: &str = "dalvik.system.DelegateLastClassLoader";

/// An app on one device. If the installer would refuse it, the rest says how it would have been set up.
pub struct InstalledApp {
    pub device: Device,
    /// The base, then the splits in Android's order.
    pub apks: Vec<Arc<Apk>>,
    /// The feature splits that were shipped but are not installed.
    pub left_out: Vec<Arc<Apk>>,
    /// False for a plugin, which a framework unpacks and the installer never sees.
    pub is_installed: bool,
    /// With isolated splits: each feature split's position in `apks` and its parent's, parents first.
    pub isolated_splits: Option<Vec<(usize, usize)>>,
    /// Its `uses-library`s, declared and implied, in Android's order.
    pub libraries: Vec<SharedLibrary>,
    /// The one ABI that serves the whole app; `None` without native code, or with none that fits.
    pub primary_abi: Option<Abi>,
    /// The entries that the installer takes for native libraries, of every ABI.
    pub native_entries: Vec<NativeEntry>,
    /// Entries directly under `lib/ABI/` that it passes over for their names.
    pub skipped_entries: Vec<NativeEntry>,
    pub extract_native_libs: bool,
    /// Whether the manifest turns on the compatibility mode for 16 KB pages.
    pub page_size_compat: bool,
    pub refusals: Vec<Refusal>,
}

/// A reason why the installer would refuse an app.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Such as `INSTALL_FAILED_NO_MATCHING_ABIS`.
    pub code: &'static str,
    /// In Android's words, where they say enough.
    pub text: String,
    /// The file name of the native library to blame, if one is.
    pub subject: Option<String>,
    /// What to do about it, as an imperative clause.
    pub fix: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.text)
    }
}

impl InstalledApp {
    /// `features` are the feature splits that are installed; `None` means all.
    pub fn install(
        package: &Package,
        device: &Device,
        features: Option<&[String]>,
        libraries: &DeviceLibraries,
    ) -> Self {
        let (apks, left_out) = package.select(device, features);
        let mut app = Self { left_out, ..Self::new(apks, device, true) };
        app.check_manifests();
        app.arrange_splits();
        app.collect_libraries(libraries);
        app.choose_abi();
        app
    }

    /// A plugin: its native libraries are copied out however they are packed, and nothing is refused.
    pub fn unpack(package: &Package, device: &Device) -> Self {
        let mut app = Self::new(package.select(device, None).0, device, false);
        app.choose_abi();
        app.refusals.clear();
        app
    }

    fn new(apks: Vec<Arc<Apk>>, device: &Device, is_installed: bool) -> Self {
        Self {
            device: device.clone(),
            apks,
            left_out: Vec::new(),
            is_installed,
            isolated_splits: None,
            libraries: Vec::new(),
            primary_abi: None,
            native_entries: Vec::new(),
            skipped_entries: Vec::new(),
            extract_native_libs: true,
            page_size_compat: false,
            refusals: Vec::new(),
        }
    }

    pub fn base(&self) -> &Apk {
        &self.apks[0]
    }

    /// The base APK's manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.base().manifest
    }

    /// Whether the base's manifest lets any of its code be loaded.
    pub fn has_code(&self) -> bool {
        self.device.api.has(self.manifest().has_code)
    }

    /// The APKs whose dex files are on no loader's path, each with why, and what to do about it.
    pub fn unloaded_apks(&self) -> impl Iterator<Item = (&Apk, &'static str, &'static str)> {
        let (why, fix) = match self.device.api.has(install::SPLITS) {
            true => {
                ("that split is not installed", "install it first (--splits), or move the class to the base")
            }
            false => ("this release has no splits", "fuse the split into the APK for such devices"),
        };
        let ignored = self.apks.iter().filter(|_| self.is_installed && !self.has_code());
        let ignored =
            ignored.map(|apk| (&**apk, "the base's manifest claims no code", "set android:hasCode=\"true\""));
        self.left_out.iter().map(move |apk| (&**apk, why, fix)).chain(ignored)
    }

    /// Whether `apk` asks for a DelegateLastClassLoader, and the release listens.
    pub fn delegates_last(&self, apk: &Apk) -> bool {
        self.class_loader(apk) == Some(DELEGATE_LAST_CLASS_LOADER)
    }

    fn class_loader<'a>(&self, apk: &'a Apk) -> Option<&'a str> {
        apk.manifest.class_loader.as_deref().filter(|_| self.device.api.has(install::CLASS_LOADER_ATTRIBUTE))
    }

    pub(super) fn refuse(&mut self, code: &'static str, text: String, fix: impl Into<String>) {
        self.refusals.push(Refusal { code, text, subject: None, fix: fix.into() });
    }

    fn check_manifests(&mut self) {
        let api = self.device.api;
        for apk in self.apks.clone() {
            for fault in apk.manifest.faults.iter().filter(|fault| api.has(fault.levels)) {
                self.refuse(
                    fault.code,
                    fault.text.clone(),
                    format!("correct the manifest of {}", apk.path()),
                );
            }
            let known = [PATH_CLASS_LOADER, DEX_CLASS_LOADER, DELEGATE_LAST_CLASS_LOADER];
            if let Some(name) = self.class_loader(&apk).filter(|name| !known.contains(name)) {
                let text = format!("Invalid class loader name: {name}");
                let fix =
                    format!("set android:classLoader to {PATH_CLASS_LOADER} or {DELEGATE_LAST_CLASS_LOADER}");
                self.refuse("INSTALL_PARSE_FAILED_MANIFEST_MALFORMED", text, fix);
            }
            let needs_dex = api.has(install::CODE_IS_CHECKED & apk.manifest.has_code);
            if needs_dex && apk.archive.get("classes.dex").is_none() {
                let text = format!("Package {} code is missing", apk.path());
                self.refuse(INVALID_APK, text, "add a classes.dex, or set android:hasCode=\"false\"");
            }
        }
    }
}
