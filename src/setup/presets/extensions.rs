//! Loaders that prefer their own classes to their parent's: plain child-first, Mihon's and LSPosed's.

use super::{Framework, ask, own};
use crate::Error;
use crate::loader::{Assertion, EntryPoint, LoaderId, LoaderSpec, PathEntry};
use crate::manifest::Value;
use crate::mapping::utf8;
use crate::package::process_abis;
use crate::setup::draft::Draft;
use crate::setup::paths::libraries_in_apk;

const MIHON_ENTRY_POINTS: &str = "tachiyomi.extension.class";

/// Where a module lists its entry points, and the class by which LSPosed tests its API.
/// The first that is found counts.
const XPOSED_APIS: [(&str, &str); 2] = [
    ("META-INF/xposed/java_init.list", "io.github.libxposed.api.XposedModule"),
    ("assets/xposed_init", "de.robv.android.xposed.XposedBridge"),
];

pub struct ChildFirst;

impl Framework for ChildFirst {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        let loader = &mut draft[id];
        loader.lookup = Some(vec![ask(LoaderId::BOOT), own(), ask(loader.parent)]);
        loader.resources_follow_lookup = true;
        Ok(())
    }
}

/// `ChildFirstPathClassLoader`, and `ExtensionLoader`'s list of sources.
pub struct Mihon;

impl Framework for Mihon {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        ChildFirst.apply(id, draft)?;
        let Some(app) = draft[id].apps.first().cloned() else { return Ok(()) };
        let declared = app.manifest().meta_data.iter().rfind(|data| data.name == MIHON_ENTRY_POINTS);
        let value = declared.and_then(|data| match &data.value {
            Value::Reference(resource) => app.base().resources()?.resolve(*resource, app.device.api),
            value => Some(value.clone()),
        });
        let Some(list) = value.as_ref().and_then(Value::text) else {
            let path = app.base().path();
            draft
                .warnings
                .push(format!("{path} has no meta-data {MIHON_ENTRY_POINTS}, so Mihon would not load it"));
            return Ok(());
        };
        let entry_point = |name: &str| EntryPoint {
            class: if name.starts_with('.') { app.manifest().expand(name) } else { name.to_owned() },
            named_by: format!("meta-data {MIHON_ENTRY_POINTS}"),
        };
        draft[id].entry_points = list.split(';').map(str::trim).map(entry_point).collect();
        Ok(())
    }
}

/// `LspModuleClassLoader`, whose parent is the framework's loader.
pub struct Lsposed;

impl Framework for Lsposed {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        ChildFirst.apply(id, draft)?;
        let Some(PathEntry::Input(module)) = draft[id].dex_path.first().cloned() else { return Ok(()) };
        let Some(archive) = module.archive() else { return Ok(()) };
        let abis =
            process_abis(draft.device).into_iter().filter(|abi| abi.is_64_bit() == draft.abi().is_64_bit());
        let native_path: Vec<_> = abis.map(|abi| libraries_in_apk(&module, abi)).collect();
        draft[id].library_path.extend(native_path);
        match XPOSED_APIS
            .into_iter()
            .find_map(|(list, api_class)| Some((list, api_class, archive.get(list)?)))
        {
            Some((list, api_class, entry)) => {
                let text = utf8(archive.read(entry)?);
                declare_module(&mut draft[id], list, &String::from_utf8_lossy(&text), api_class);
            }
            None => {
                let lists = XPOSED_APIS.map(|(list, _)| list).join(" nor ");
                draft
                    .warnings
                    .push(format!("{} has neither {lists}, so LSPosed would not load it", module.path()));
            }
        }
        Ok(())
    }
}

fn declare_module(loader: &mut LoaderSpec, list: &str, text: &str, api_class: &str) {
    let names =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    loader.entry_points =
        names.map(|name| EntryPoint { class: name.to_owned(), named_by: list.to_owned() }).collect();
    loader.assertions.push(Assertion {
        class: api_class.to_owned(),
        defined_by: loader.parent,
        consequence: "LSPosed refuses a module that bundles the Xposed API; depend on it with compileOnly"
            .to_owned(),
    });
}
