//! Shadow: a plugin sees only the packages of its host that are on a whitelist.

use serde::Deserialize;

use super::{Framework, Settings, advised, ask, finally, make_plugin, only, own};
use crate::Error;
use crate::loader::{LoaderId, LoaderKind, LoaderSpec, NamePattern};
use crate::platform::install::frameworks;
use crate::setup::draft::Draft;
use crate::setup::loaders_file::Strings;

const RUNTIME_PACKAGE: &str = "com.tencent.shadow.core.runtime";
const ALWAYS_SHARED: &str = "org.apache.commons.logging";
const SHARED_ON_OLD_RELEASES: [&str; 2] = ["org.apache.http", "org.apache.http.**"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct PluginSettings {
    host_white_list: Strings,
    depends_on: Strings,
    /// The loader that holds Shadow's own loader code.
    loader: Option<String>,
}

/// `PluginClassLoader`.
pub struct Plugin {
    host: LoaderId,
    whitelist: Strings,
    dependencies: Vec<LoaderId>,
    shadow_loader: LoaderId,
}

impl Plugin {
    pub(super) fn read(settings: &Settings) -> Result<Self, Error> {
        let PluginSettings { host_white_list, depends_on, loader } = settings.parse()?;
        let host = settings.host()?;
        Ok(Self {
            host,
            whitelist: host_white_list,
            dependencies: depends_on.iter().map(|name| settings.loader(name)).collect::<Result<_, _>>()?,
            shadow_loader: loader.map_or(Ok(host), |name| settings.loader(&name))?,
        })
    }

    fn whitelist(&self, name: &str, draft: &mut Draft) -> Vec<NamePattern> {
        let shares_http = draft.device.api.has(frameworks::SHADOW_SHARES_HTTP);
        let built_in =
            [ALWAYS_SHARED].into_iter().chain(SHARED_ON_OLD_RELEASES.into_iter().filter(|_| shares_http));
        let mut patterns = Vec::new();
        for rule in self.whitelist.iter().map(String::as_str).chain(built_in) {
            match pattern(rule) {
                Some(pattern) => patterns.push(pattern),
                None => draft.warnings.push(format!(
                    "\"{rule}\" in the hostWhiteList of `{name}` matches nothing; \
                     a rule is a.b, a.b.* or a.b.**"
                )),
            }
        }
        patterns
    }

    /// With several dependencies, a `CombineClassLoader` asks them in turn.
    fn combined_parent(&self, name: &str, draft: &mut Draft) -> LoaderId {
        if let [dependency] = self.dependencies[..] {
            return dependency;
        }
        let mut combiner = LoaderSpec::new(format!("{name}.dependencies"), LoaderKind::Path);
        combiner.parent = draft.parent(self.host);
        combiner.lookup =
            Some([combiner.parent].iter().chain(&self.dependencies).copied().map(ask).collect());
        draft.add(combiner)
    }
}

impl Framework for Plugin {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        make_plugin(id, draft);
        let name = draft[id].name.clone();
        if !self.dependencies.is_empty() {
            if !self.whitelist.is_empty() {
                draft.warnings.push(format!(
                    "Shadow ignores the hostWhiteList of `{name}`, which has dependsOn; \
                     move it to a dependency"
                ));
            }
            let parent = self.combined_parent(&name, draft);
            draft[id].parent = parent;
            draft[id].lookup = Some(vec![ask(parent), own()]);
            return Ok(());
        }
        let whitelist = self.whitelist(&name, draft);
        let advice = format!("add \"{{package}}\" to the hostWhiteList of `{name}`");
        draft[id].lookup = Some(vec![
            finally(only(&[NamePattern::Package(RUNTIME_PACKAGE.into())], ask(self.shadow_loader))),
            advised(advice, only(&whitelist, ask(self.host))),
            finally(only(&whitelist, own())),
            ask(draft.parent(self.host)),
            own(),
        ]);
        Ok(())
    }
}

/// A rule matches packages, by whole segments: `a.b.**` does not cover `a.b` itself.
fn pattern(rule: &str) -> Option<NamePattern> {
    let (package, pattern): (_, fn(String) -> NamePattern) = match rule.rsplit_once('.') {
        Some((package, "*")) => (package, NamePattern::Children),
        Some((package, "**")) => (package, NamePattern::Descendants),
        _ => (rule, NamePattern::Package),
    };
    (!package.is_empty() && !package.contains(['*', ' ', '/'])).then(|| pattern(package.to_owned()))
}

/// `ApkClassLoader`, which loads the manager and the loader APKs.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ApkLoader {
    interface_package_names: Strings,
}

impl Framework for ApkLoader {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        make_plugin(id, draft);
        let (parent, name) = (draft[id].parent, draft[id].name.clone());
        for rule in self.interface_package_names.iter().filter(|rule| rule.contains('*')) {
            draft
                .warnings
                .push(format!("\"{rule}\" in the interfacePackageNames of `{name}` is no wildcard"));
        }
        let shared: Vec<_> = self.interface_package_names.iter().cloned().map(NamePattern::Package).collect();
        let advice = format!("add \"{{package}}\" to the interfacePackageNames of `{name}`");
        draft[id].lookup = Some(vec![
            advised(advice, only(&shared, ask(parent))),
            finally(only(&shared, own())),
            own(),
            ask(draft.parent(parent)),
        ]);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuntimeSettings {
    host: String,
}

/// `DynamicRuntime`, which splices its loader in above the host's.
pub struct Runtime {
    host: LoaderId,
}

impl Runtime {
    pub(super) fn read(settings: &Settings) -> Result<Self, Error> {
        let host = settings.loader(&settings.parse::<RuntimeSettings>()?.host)?;
        if host == LoaderId::BOOT || settings.parent != LoaderId::BOOT {
            return Err((settings.invalid)("it takes an app's loader as `host`, and no `parent`".to_owned()));
        }
        Ok(Self { host })
    }
}

impl Framework for Runtime {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        make_plugin(id, draft);
        draft[id].parent = std::mem::replace(&mut draft[self.host].parent, id);
        Ok(())
    }
}
