//! RePlugin: the host's loader is replaced by one that routes names, and plugins do not descend from it.

use serde::Deserialize;

use super::{Framework, ORIGINAL, Settings, add_original, advised, ask, finally, make_plugin, only, own};
use crate::Error;
use crate::input::Input;
use crate::java::names;
use crate::loader::{LoaderId, LookupSource, LookupStep, NamePattern, PathEntry};
use crate::platform::DALVIK;
use crate::setup::draft::Draft;

/// What every plugin may take from its host.
const SHARED_PREFIXES: [&str; 8] = [
    "okhttp3",
    "okio",
    "org.apache.http",
    "org.apache.commons.codec",
    "org.apache.commons.logging",
    "android.net.http",
    "android.net.compatibility",
    "com.android.internal.http.multipart",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct HostSettings {
    default_plugin: Option<String>,
    #[serde(default)]
    routes: Vec<Route>,
}

/// A placeholder component that is bound to a plugin's class, or a registered dynamic class.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Route {
    class: String,
    plugin: String,
    target: Option<String>,
}

/// `RePluginClassLoader`.
pub struct Host {
    routes: Vec<LookupStep>,
    default_plugin: Option<LoaderId>,
}

impl Host {
    pub(super) fn read(settings: &Settings) -> Result<Self, Error> {
        let HostSettings { default_plugin, routes } = settings.parse()?;
        let step = |route: &Route| {
            let routed = [NamePattern::Class(names::binary_name(&route.class))];
            let advice =
                "load {class} through its plugin's loader, or register it as a dynamic class (`routes`)";
            let step = advised(advice, finally(only(&routed, ask(settings.loader(&route.plugin)?))));
            Ok(LookupStep { alias: route.target.as_deref().map(names::binary_name), ..step })
        };
        Ok(Self {
            routes: routes.iter().map(step).collect::<Result<_, Error>>()?,
            default_plugin: default_plugin.map(|name| settings.loader(&name)).transpose()?,
        })
    }
}

impl Framework for Host {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        let original = add_original(id, draft);
        let loader = &mut draft[id];
        // Its parent and its own path list are the original's, so after the original they add nothing.
        loader.dex_path.clear();
        loader.add_dex_path.clear();
        loader.patch.clear();
        loader.preloaded.clear();
        loader.shared_libraries.clear();
        loader.shared_libraries_after.clear();
        let rest = self.default_plugin.into_iter().chain([original]).map(ask);
        loader.lookup = Some(self.routes.iter().cloned().chain(rest).collect());
        loader.resources_follow_lookup = true;
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct PluginSettings {
    #[serde(default)]
    use_host_class_if_not_found: bool,
}

/// `PluginDexClassLoader`.
pub struct Plugin {
    host: LoaderId,
    use_host_class_if_not_found: bool,
}

impl Plugin {
    pub(super) fn read(settings: &Settings) -> Result<Self, Error> {
        let PluginSettings { use_host_class_if_not_found } = settings.parse()?;
        Ok(Self { host: settings.host()?, use_host_class_if_not_found })
    }

    /// In a plugin's process the host would ask the plugin back, so its original loader is asked instead.
    fn host_to_ask(&self, draft: &Draft) -> LoaderId {
        let host = &draft[self.host];
        let Some(original) = draft.find(&format!("{}{ORIGINAL}", host.name)) else { return self.host };
        let first_for_any_name = host.lookup.iter().flatten().find(|step| step.patterns.is_none());
        let is_plugin_process =
            first_for_any_name.is_some_and(|step| step.from != LookupSource::Loader(original));
        if is_plugin_process { original } else { self.host }
    }
}

impl Framework for Plugin {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        let mut from_host = ask(self.host_to_ask(draft));
        if !self.use_host_class_if_not_found {
            let advice = "turn on useHostClassIfNotFound in RePluginConfig, or bundle {class} in the plugin";
            from_host = advised(
                advice,
                only(&SHARED_PREFIXES.map(|text| NamePattern::Prefix(text.into())), from_host),
            );
        }
        make_plugin(id, draft);
        let parent = draft.parent(self.host);
        draft[id].parent = parent;
        draft[id].lookup = Some(vec![ask(parent), own(), from_host]);
        if draft.device.api.has(DALVIK) {
            let secondary = secondary_dex_files(&draft[id].dex_path)?;
            draft[id].add_dex_path.splice(..0, secondary);
        }
        Ok(())
    }
}

/// Dalvik opens only `classes.dex`, so RePlugin copies the others out and appends them.
fn secondary_dex_files(dex_path: &[PathEntry]) -> Result<Vec<PathEntry>, Error> {
    let Some(PathEntry::Input(apk)) = dex_path.first() else { return Ok(Vec::new()) };
    let Some(archive) = apk.archive() else { return Ok(Vec::new()) };
    let names = (2..).map(|number| format!("classes{number}.dex"));
    let copy = |(name, entry)| {
        Ok(PathEntry::Input(Input::from_bytes(format!("{}!/{name}", apk.path()), archive.read(entry)?)))
    };
    names.map_while(|name| archive.get(&name).map(|entry| (name, entry))).map(copy).collect()
}
