//! Tinker: a patch goes into the app's loader on old releases, and into a new loader on later ones.

use std::path::Path;

use serde::Deserialize;

use super::{Framework, add_original, ask, own};
use crate::Error;
use crate::loader::{Assertion, LoaderId, LoaderKind, LoaderSpec, PathEntry};
use crate::platform::install::{constructors, frameworks};
use crate::setup::draft::Draft;

const TEST_CLASS: &str = "com.tencent.tinker.loader.TinkerTestDexLoad";

/// `SystemClassLoaderAdder` and `NewClassLoaderInjector`.
#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Tinker {
    is_protected_app: bool,
    use_delegate_last_class_loader: bool,
}

impl Default for Tinker {
    fn default() -> Self {
        Self { is_protected_app: false, use_delegate_last_class_loader: true }
    }
}

impl Framework for Tinker {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        let api = draft.device.api;
        draft[id].patch.sort_by_cached_key(rank);
        if self.is_protected_app || !api.has(frameworks::TINKER_NEW_LOADER) || draft[id].patch.is_empty() {
            return Ok(());
        }
        let patch = std::mem::take(&mut draft[id].patch);
        let original = add_original(id, draft);
        let app = &draft[id];
        let mut loader = LoaderSpec {
            patch,
            library_path: [&app.library_path[..], &app.add_native_path].concat(),
            writable: app.writable,
            mapping: app.mapping.clone(),
            apps: app.apps.clone(),
            ..LoaderSpec::new(&app.name, LoaderKind::Path)
        };
        if self.use_delegate_last_class_loader && api.has(constructors::DELEGATE_LAST) {
            (loader.kind, loader.parent) = (LoaderKind::DelegateLast, original);
        } else {
            loader.lookup = Some(vec![ask(LoaderId::BOOT), own(), ask(original)]);
            loader.resources_follow_lookup = true;
        }
        loader.assertions.push(Assertion {
            class: TEST_CLASS.to_owned(),
            defined_by: id,
            consequence: "Tinker takes the patch to have failed; put its test.dex in `patch`".to_owned(),
        });
        draft[id] = loader;
        Ok(())
    }
}

/// `classes.dex`, `classes2.dex` and so on by number, then other names, then `test.dex`.
fn rank(entry: &PathEntry) -> (bool, u32, String) {
    let PathEntry::Input(input) = entry else { return Default::default() };
    let name = Path::new(input.path()).file_name().unwrap_or_default().to_string_lossy();
    let digits = name
        .strip_suffix(".jar")
        .unwrap_or(&name)
        .strip_suffix(".dex")
        .and_then(|stem| stem.strip_prefix("classes"));
    let number = digits.and_then(|digits| if digits.is_empty() { Some(1) } else { digits.parse().ok() });
    (name.starts_with("test.dex"), number.unwrap_or(u32::MAX), name.into_owned())
}
