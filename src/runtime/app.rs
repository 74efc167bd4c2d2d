//! An app, set up for one device.

use std::ffi::OsStr;

use crate::Error;
use crate::boot::BootClassPath;
use crate::java::{Descriptor, DescriptorBuf};
use crate::linker::Linker;
use crate::loader::{ClassLoaders, LoaderId, Plan};
use crate::platform::Api;
use crate::setup::{Options, Target};

/// The class loaders that a device builds for an app, with every dex file opened and checked.
pub struct App {
    pub(crate) loaders: ClassLoaders,
    warnings: Vec<String>,
}

impl App {
    /// Opens a dex path (`patch.dex:app.apk`), a bundle of splits, or a `loaders.toml`.
    ///
    /// A damaged file that Android would drop is dropped, with a [warning](Self::warnings).
    pub fn open(app: impl AsRef<OsStr>, options: &Options) -> Result<Self, Error> {
        let target = Target::open(app.as_ref(), options)?;
        Self::from_plan(target.plan(&target.device())?)
    }

    pub(crate) fn from_plan(plan: Plan) -> Result<Self, Error> {
        let loaders = ClassLoaders::open(plan)?;
        for loader in loaders.declared() {
            tracing::info!(
                loader = loader.name(),
                dex_files = loaders.sources_of(loader.id).len(),
                "{:?}",
                loader.to_string()
            );
        }
        check_boot(&loaders)?;
        let unloaded =
            loaders.iter().flat_map(|loader| &loader.path_list.unloaded).filter(|it| !it.is_deliberate());
        let dropped =
            unloaded.map(|it| format!("{} is not loaded: {}; {}", it.name(), it.reason(), it.fix()));
        let all = loaders.warnings.iter().cloned().chain(dropped).chain(framework_warnings(&loaders));
        let warnings = all.collect::<indexmap::IndexSet<_>>().into_iter().collect();
        Ok(Self { loaders, warnings })
    }

    /// The release that is emulated.
    pub fn api(&self) -> Api {
        self.loaders.device.api
    }

    /// What the user should know whatever the question: files that Android drops, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// Without Object nothing links, and every answer would blame the app.
fn check_boot(loaders: &ClassLoaders) -> Result<(), Error> {
    if matches!(loaders.boot, BootClassPath::Table) {
        return Ok(());
    }
    if loaders.boot.is_jdk() != loaders.is_jvm() {
        return Err(Error::Usage(match loaders.is_jvm() {
            true => "loaders of type jvm need a JDK home or an rt.jar for --boot".into(),
            false => "--boot names a JDK, which only loaders of type jvm can use".into(),
        }));
    }
    if let Some(jar) = loaders[LoaderId::BOOT].path_list.unloaded.iter().find(|it| it.is_refusal()) {
        return Err(Error::invalid(jar.name(), format!("this boot jar does not open: {}", jar.reason())));
    }
    if loaders.definitions(LoaderId::BOOT, Descriptor::OBJECT).next().is_none() {
        let advice = "add core-oj.jar and core-libart.jar, which are under /apex from Android 10";
        return Err(Error::Usage(format!("the boot class path has no java.lang.Object: {advice}")));
    }
    Ok(())
}

/// What a hotfix or plugin framework would notice as it installs its loader.
fn framework_warnings(loaders: &ClassLoaders) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut linker = None;
    for loader in loaders.declared() {
        let (spec, name) = (&loader.spec, loader.name());
        let mut defining = |class: &str| {
            let linker = linker.get_or_insert_with(|| Linker::new(loaders));
            let found = linker.try_class(loader.id, DescriptorBuf::from_binary_name(class).get());
            found.result.ok().map(|class| loaders.loader_of(class))
        };
        for class in spec.preloaded.iter().filter(|class| defining(class).is_none()) {
            warnings.push(format!("{class} is listed as preloaded, but loader {name} cannot load it"));
        }
        for entry in spec.entry_points.iter().filter(|entry| defining(&entry.class).is_none()) {
            warnings
                .push(format!("{} names {}, which loader {name} cannot load", entry.named_by, entry.class));
        }
        for assertion in &spec.assertions {
            if let Some(actual) = defining(&assertion.class).filter(|&actual| actual != assertion.defined_by)
            {
                let (actual, expected) = (loaders[actual].name(), loaders[assertion.defined_by].name());
                let (class, consequence) = (&assertion.class, &assertion.consequence);
                warnings
                    .push(format!("loader {name} gets {class} from {actual}, not {expected}: {consequence}"));
            }
        }
    }
    warnings
}
