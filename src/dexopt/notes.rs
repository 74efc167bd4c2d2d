//! What the filters alone do not tell.

use super::{DexCoverage, Subject};
use crate::explain::Hint;
use crate::java::Descriptor;
use crate::loader::{ElementKind, LoaderKind};
use crate::platform::{DALVIK, Levels, dexopt as rules};
use crate::profile;

/// R8 renames ProfileInstaller, but keeps the receiver that the manifest names.
const INSTALLER: Descriptor<'_> = Descriptor::of("Landroidx/profileinstaller/ProfileInstallReceiver;");

impl Subject<'_> {
    pub(super) fn hints(&self, coverage: Option<&[DexCoverage]>) -> Vec<Hint> {
        let hints = match self.is_installed() {
            true => [
                self.assumed().or(self.debuggable()),
                self.stale(coverage),
                self.profile_delivery(),
                self.no_context(),
            ],
            false => [self.at_load(), self.optimized_directory(), self.unused_profile(), self.no_context()],
        };
        hints.into_iter().flatten().collect()
    }

    fn assumed(&self) -> Option<Hint> {
        let text = "no manifest says that it is installed, so that is assumed";
        let fix =
            "if the app loads it while it runs, name it with --patch, or in a loaders.toml as type \"dex\"";
        self.apk.is_none().then(|| Hint::new("assumed-installed", text).fix(fix))
    }

    fn debuggable(&self) -> Option<Hint> {
        let text = "the app is debuggable, so the filter is lowered and nothing is compiled ahead of time";
        (self.is_debuggable() && self.api().has(rules::DEBUGGABLE_IS_NOT_COMPILED))
            .then(|| Hint::new("debuggable", text).fix("measure start-up on a release build"))
    }

    fn stale(&self, coverage: Option<&[DexCoverage]>) -> Option<Hint> {
        coverage?.iter().find(|dex| !dex.ok)?;
        let text =
            "a void part is dropped without an error, and its code is left to the interpreter and the JIT";
        Some(Hint::new("stale-profile", text).fix(profile::STALE_FIX))
    }

    /// Whether the profile gets from the APK to the compiler.
    fn profile_delivery(&self) -> Option<Hint> {
        let api = self.api();
        let Some((source, _)) = &self.profile else {
            let text =
                "it has no baseline profile, so installing compiles nothing unless the store has a profile";
            let is_base = self.apk.is_some_and(|(_, apk)| apk.split().is_none()) && !self.is_debuggable();
            let hint =
                Hint::new("no-profile", text).fix("ship a baseline profile, to speed up the first runs");
            return (is_base && api.has(rules::PROFILE_AT_INSTALL)).then_some(hint);
        };
        let needs_metadata = rules::PROFILE_NEEDS_METADATA.iter().any(|&levels| api.has(levels));
        let archive = self.element.input.as_ref().and_then(|input| input.archive());
        let lacks_metadata =
            needs_metadata && archive.is_some_and(|archive| archive.get(profile::METADATA).is_none());
        let unused = |levels: Levels| {
            Hint::new("profile-unused", format!("{source} is read only from API {}", levels.start()))
        };
        let undelivered = |text: &str| {
            let store = if api.has(rules::PROFILE_AT_INSTALL) {
                ", unless the store passes it to the installer"
            } else {
                ""
            };
            Hint::new("profile-undelivered", format!("the profile never reaches ART{store}: {text}"))
        };
        match source.as_str() {
            _ if !api.has(rules::PROFILES) => Some(unused(rules::PROFILES)),
            profile::EMBEDDED if !api.has(rules::EMBEDDED_PROFILE) => Some(unused(rules::EMBEDDED_PROFILE)),
            profile::BASELINE if self.loaders.definitions(self.loader.id, INSTALLER).next().is_none() => {
                Some(undelivered("the app lacks ProfileInstaller").fix("depend on androidx.profileinstaller"))
            }
            profile::BASELINE if lacks_metadata => Some(
                undelivered("ProfileInstaller cannot convert it")
                    .fix(format!("package {}", profile::METADATA)),
            ),
            _ => None,
        }
    }

    fn unused_profile(&self) -> Option<Hint> {
        let text = "its profile has no effect: only an installed app's is handed to the compiler";
        self.profile.as_ref().map(|_| Hint::new("profile-unused", text))
    }

    fn no_context(&self) -> Option<Hint> {
        let text = "a custom loader is in its chain, which ART cannot describe as a class loader context";
        (self.api().has(rules::CONTEXTS) && self.loaders.context(self.loader.id, Some(0)).is_none())
            .then(|| Hint::new("no-context", text))
    }

    fn at_load(&self) -> Option<Hint> {
        let (api, has_output) = (self.api(), !self.artifacts().is_empty());
        let text = if self.is_verified_in_background() {
            "it is not compiled on loading; a background thread verifies it, which speeds up later runs"
        } else if self.element.kind == ElementKind::InMemory || !api.has(DALVIK) && !has_output {
            "it is not compiled on loading, and is verified anew in each run"
        } else if !has_output {
            let text = "its odex must go to the dalvik-cache, where an app cannot write, so loading it fails";
            return Some(
                Hint::new("dalvik-cache", text).fix("use a DexClassLoader with an optimizedDirectory"),
            );
        } else {
            let text = "the first time, the loader's constructor blocks until the file is optimized";
            return Some(Hint::new("blocks", text).fix("construct it off the main thread"));
        };
        Some(Hint::new("not-compiled", text))
    }

    fn optimized_directory(&self) -> Option<Hint> {
        let (api, kind) = (self.api(), "optimized-directory");
        match &self.loader.spec.optimized_directory {
            _ if self.loader.kind() != LoaderKind::Dex => None,
            Some(_) if !api.has(rules::OPTIMIZED_DIRECTORY) => Some(Hint::new(
                kind,
                format!("optimizedDirectory is ignored from API {}", (!rules::OPTIMIZED_DIRECTORY).start()),
            )),
            None if api.has(rules::OPTIMIZED_DIRECTORY_IS_REQUIRED) => {
                let text = "a null optimizedDirectory makes this DexClassLoader throw NullPointerException";
                Some(Hint::new(kind, text).fix("pass a directory of the app's own, such as its code cache"))
            }
            _ => None,
        }
    }
}
