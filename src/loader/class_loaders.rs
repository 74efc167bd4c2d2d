//! All the loaders of one process.

use std::ops::Index;
use std::sync::Arc;

use rayon::prelude::*;

use super::path_list::{self, Builder};
use super::{ClassId, ClassLoader, ClassSource, Element, LoaderId, LoaderKind, LoaderSpec, Plan, SourceId};
use crate::Error;
use crate::boot::BootClassPath;
use crate::input::Input;
use crate::java::Descriptor;
use crate::platform::{Abi, DALVIK, Device, Levels, loading};

/// Below this many bytes, starting threads takes longer than opening the files.
const PARALLEL_BYTES: usize = 512 << 10;

/// The loaders of one process, with their files opened. Exactly one is the BootClassLoader.
pub struct ClassLoaders {
    pub device: Device,
    /// The ABI that the process runs as.
    pub abi: Abi,
    /// `None` where nothing says, and the device's level stands in.
    pub target_sdk: Option<u32>,
    pub boot: BootClassPath,
    /// The loader that questions are put to.
    pub asked: LoaderId,
    /// The levels at which the same plan would give the same classes.
    pub levels: Levels,
    /// What the plan and the cache had to say. Dropped files are in each path list.
    pub warnings: Vec<String>,
    /// Whether the app that the process belongs to is. Under test, that is the target.
    pub is_debuggable: bool,
    is_jvm: bool,
    loaders: Vec<ClassLoader>,
    sources: Vec<ClassSource>,
    /// The source of each run of [`ClassId::ALIGNMENT`] numbers; none for the primitives.
    source_of_run: Vec<Option<SourceId>>,
}

impl ClassLoaders {
    /// Constructs the loaders, opening and checking every dex file as Android does.
    pub fn open(mut plan: Plan) -> Result<Self, Error> {
        let specs = std::mem::take(&mut plan.loaders);
        open_in_parallel(&plan, &specs);
        let mut builder = Builder::new(&plan);
        let boot = LoaderSpec::new("boot", LoaderKind::Boot);
        let mut loaders = vec![ClassLoader::new(LoaderId::BOOT, boot, builder.boot()?, &plan)];
        for (position, spec) in specs.into_iter().enumerate() {
            let id = LoaderId::declared(position);
            if spec.writable {
                builder.levels.observe(plan.device.api, loading::WRITABLE_DEX_IS_REFUSED);
            }
            let path_list = builder.declared(id, &spec)?;
            loaders.push(ClassLoader::new(id, spec, path_list, &plan));
        }
        spread_construction_errors(&mut loaders);

        let Builder { sources, levels, .. } = builder;
        let mut source_of_run = vec![None];
        for source in &sources {
            let end = source.class_id(source.kind.len()).0.div_ceil(ClassId::ALIGNMENT);
            source_of_run.resize(end as usize, Some(source.id));
        }
        let Plan { device, abi, target_sdk, boot, asked, cache, mut warnings, .. } = plan;
        warnings.extend(cache.iter().flat_map(|cache| cache.take_warnings()));
        let is_jvm = loaders.iter().any(|loader| loader.kind() == LoaderKind::Jvm);
        let app = loaders.iter().find_map(|loader| loader.spec.apps.last());
        let is_debuggable = app.is_some_and(|app| app.manifest().debuggable);
        Ok(Self {
            device,
            abi,
            target_sdk,
            boot,
            asked,
            levels,
            warnings,
            is_debuggable,
            is_jvm,
            loaders,
            sources,
            source_of_run,
        })
    }

    /// Every loader, the boot loader first.
    pub fn iter(&self) -> std::slice::Iter<'_, ClassLoader> {
        self.loaders.iter()
    }

    /// Every loader but the boot loader.
    pub fn declared(&self) -> &[ClassLoader] {
        &self.loaders[1..]
    }

    /// The loader with this name.
    pub fn named(&self, name: &str) -> Result<LoaderId, Error> {
        self.iter().find(|loader| loader.name() == name).map(|loader| loader.id).ok_or_else(|| {
            let names: Vec<_> = self.iter().map(ClassLoader::name).collect();
            Error::Usage(format!("no loader is named `{name}`; there are: {}", names.join(", ")))
        })
    }

    /// A loader's parent, then that one's, up to the boot loader.
    pub fn ancestors(&self, loader: LoaderId) -> impl Iterator<Item = LoaderId> {
        std::iter::successors(self[loader].parent(), |&id| self[id].parent())
    }

    /// Whether the process is a desktop JVM.
    pub fn is_jvm(&self) -> bool {
        self.is_jvm
    }

    /// Every table of definitions, loader by loader and in search order within each.
    pub fn sources(&self) -> &[ClassSource] {
        &self.sources
    }

    pub fn sources_of(&self, loader: LoaderId) -> &[ClassSource] {
        &self.sources[self[loader].path_list.sources.clone()]
    }

    pub fn sources_in(&self, element: &Element) -> &[ClassSource] {
        &self.sources[element.sources.clone()]
    }

    /// Where a class, or an array's element, is defined; `None` for a primitive.
    #[inline]
    pub fn source_of(&self, class: ClassId) -> Option<&ClassSource> {
        self.source_of_run[class.index() / ClassId::ALIGNMENT as usize].map(|id| &self[id])
    }

    /// The defining loader. An array has its element's.
    pub fn loader_of(&self, class: ClassId) -> LoaderId {
        self.source_of(class).map_or(LoaderId::BOOT, |source| source.loader)
    }

    pub fn element_of(&self, source: &ClassSource) -> &Element {
        &self[source.loader].path_list.elements[source.element]
    }

    /// The descriptor of a class; for an array, of its element.
    pub fn element_descriptor(&self, class: ClassId) -> Descriptor<'_> {
        match self.source_of(class) {
            Some(source) => source.descriptor(class),
            None => class.element().primitive_descriptor().unwrap_or(Descriptor::UNKNOWN),
        }
    }

    /// One more than the highest [`ClassId::index`].
    pub fn id_count(&self) -> usize {
        self.source_of_run.len() * ClassId::ALIGNMENT as usize
    }

    /// The definitions of a name in one loader's own elements, in search order.
    pub fn definitions<'a>(
        &'a self,
        loader: LoaderId,
        descriptor: Descriptor<'a>,
    ) -> impl Iterator<Item = ClassId> + 'a {
        self[loader].path_list.index.find(self.sources_of(loader), descriptor)
    }
}

impl Index<LoaderId> for ClassLoaders {
    type Output = ClassLoader;

    fn index(&self, id: LoaderId) -> &ClassLoader {
        &self.loaders[id.index()]
    }
}

impl Index<SourceId> for ClassLoaders {
    type Output = ClassSource;

    fn index(&self, id: SourceId) -> &ClassSource {
        &self.sources[id.index()]
    }
}

/// Opens the files side by side. Each remembers its outcome, or fails again, when its turn comes.
fn open_in_parallel(plan: &Plan, specs: &[LoaderSpec]) {
    let on_android = specs.iter().filter(|spec| spec.kind != LoaderKind::Jvm);
    let mut files: Vec<&Arc<Input>> = on_android.flat_map(LoaderSpec::files).collect();
    if let BootClassPath::DexFiles(jars) = &plan.boot {
        files.extend(jars);
    }
    files.sort_by_key(|input| Arc::as_ptr(input));
    files.dedup_by_key(|input| Arc::as_ptr(input));
    let bytes: usize =
        files.iter().map(|input| input.bytes().map_or(PARALLEL_BYTES, |bytes| bytes.len())).sum();
    if files.len() > 1 && bytes >= PARALLEL_BYTES && !plan.device.api.has(DALVIK) {
        files.par_iter().for_each(|input| drop(path_list::open(plan, input)));
    }
}

/// A loader cannot be constructed without its parent and its shared libraries.
fn spread_construction_errors(loaders: &mut [ClassLoader]) {
    let mut failed: Vec<_> =
        loaders.iter().filter_map(|it| Some((it.id, it.construction_error.clone()?))).collect();
    while let Some((id, error)) = failed.pop() {
        for loader in loaders.iter_mut() {
            if loader.construction_error.is_none() && loader.dependencies().any(|needed| needed == id) {
                loader.construction_error = Some(error.clone());
                failed.push((loader.id, error.clone()));
            }
        }
    }
}
