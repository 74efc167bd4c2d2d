//! One loader, and the order in which it delegates.

use std::fmt;
use std::sync::Arc;

use super::{DexPathList, LoaderId, LoaderKind, LoaderSpec, LookupSource, LookupStep, Plan};
use crate::java::Throwable;
use crate::platform::loading;

/// A constructed loader: the BootClassLoader, a BaseDexClassLoader or a JVM's URLClassLoader.
pub struct ClassLoader {
    pub id: LoaderId,
    pub spec: LoaderSpec,
    pub path_list: DexPathList,
    /// Whom `loadClass` asks, in order, for a class that is not already loaded.
    pub order: Vec<Delegation>,
    /// Where `getResource` looks, in order.
    pub(super) resource_order: Vec<Delegation>,
    /// What constructing it, or a loader that it needs, throws. It then answers nothing else.
    pub construction_error: Option<Arc<Throwable>>,
}

/// One place that a loader looks in.
#[derive(Clone, Debug)]
pub struct Delegation {
    pub step: LookupStep,
    pub role: Role,
}

/// What the place is to the loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Boot,
    Parent,
    SharedLibrary,
    Own,
    SharedLibraryAfter,
    /// Any other loader that a custom lookup names.
    Named,
}

impl ClassLoader {
    pub(super) fn new(id: LoaderId, spec: LoaderSpec, path_list: DexPathList, plan: &Plan) -> Self {
        let standard = delegations(&spec, &platform_steps(&spec));
        let order = spec.lookup.as_ref().map_or_else(|| standard.clone(), |steps| delegations(&spec, steps));
        let resource_order = if spec.resources_follow_lookup { order.clone() } else { standard };
        let construction_error = writable_file_error(&spec, plan).map(Arc::new);
        Self { id, spec, path_list, order, resource_order, construction_error }
    }

    pub fn name(&self) -> &str {
        &self.spec.name
    }

    pub fn kind(&self) -> LoaderKind {
        self.spec.kind
    }

    /// What it is, in a word or two: its class, or the framework whose `loadClass` it has.
    pub fn label(&self) -> String {
        match (&self.spec.preset, &self.spec.lookup) {
            (Some(preset), Some(_)) => format!("{preset} preset"),
            (None, Some(_)) => "custom lookup".to_owned(),
            (Some(preset), None) => format!("{}, {preset} preset", self.kind()),
            (None, None) => self.kind().to_string(),
        }
    }

    pub fn parent(&self) -> Option<LoaderId> {
        (self.id != LoaderId::BOOT).then_some(self.spec.parent)
    }

    /// The loaders that its constructor takes.
    pub fn dependencies(&self) -> impl Iterator<Item = LoaderId> {
        let libraries = self.spec.shared_libraries.iter().chain(&self.spec.shared_libraries_after);
        self.parent().into_iter().chain(libraries.copied())
    }
}

/// `toString()`.
impl fmt::Display for ClassLoader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            LoaderKind::Boot | LoaderKind::Jvm => write!(f, "{}@<address>", self.kind().class_name()),
            kind => write!(f, "{}[{}]", kind.class_name(), self.path_list),
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Boot => "boot",
            Self::Parent => "parent",
            Self::SharedLibrary => "shared library",
            Self::Own => "self",
            Self::SharedLibraryAfter => "shared library (after)",
            Self::Named => "loader",
        })
    }
}

/// The `loadClass` of the platform's own loader classes.
fn platform_steps(spec: &LoaderSpec) -> Vec<LookupStep> {
    let (boot, parent) = (LookupSource::Loader(LoaderId::BOOT), LookupSource::Loader(spec.parent));
    let sources = match spec.kind {
        LoaderKind::Boot => vec![LookupSource::Own],
        LoaderKind::DelegateLast if parent == boot => vec![boot, LookupSource::Own],
        LoaderKind::DelegateLast => vec![boot, LookupSource::Own, parent],
        _ => vec![parent, LookupSource::Own],
    };
    sources.into_iter().map(LookupStep::new).collect()
}

/// Spells out `findClass`, which searches the shared libraries around the loader's own elements.
fn delegations(spec: &LoaderSpec, steps: &[LookupStep]) -> Vec<Delegation> {
    let mut order = Vec::new();
    for step in steps {
        let mut push = |from, role| {
            order.push(Delegation { step: LookupStep { from, is_final: false, ..step.clone() }, role });
        };
        match step.from {
            LookupSource::Own => {
                spec.shared_libraries
                    .iter()
                    .for_each(|&id| push(LookupSource::Loader(id), Role::SharedLibrary));
                push(LookupSource::Own, Role::Own);
                let after = spec.shared_libraries_after.iter();
                after.for_each(|&id| push(LookupSource::Loader(id), Role::SharedLibraryAfter));
            }
            LookupSource::Loader(id) if id == spec.parent => push(step.from, Role::Parent),
            LookupSource::Loader(LoaderId::BOOT) => push(step.from, Role::Boot),
            LookupSource::Loader(_) => push(step.from, Role::Named),
        }
        if let Some(last) = order.last_mut() {
            last.step.is_final = step.is_final;
        }
    }
    order
}

/// `DexFile_openDexFileNative` refuses a file that the process could write, before reading it.
fn writable_file_error(spec: &LoaderSpec, plan: &Plan) -> Option<Throwable> {
    let rule = loading::WRITABLE_DEX_IS_REFUSED;
    let applies = spec.writable && spec.kind != LoaderKind::Jvm;
    let file = spec.files().next().filter(|_| {
        applies && plan.device.api.has(rule) && plan.target_sdk.is_none_or(|target| rule.contains(target))
    })?;
    Some(Throwable::new(Throwable::SECURITY, format!("Writable dex file '{}' is not allowed.", file.path())))
}
