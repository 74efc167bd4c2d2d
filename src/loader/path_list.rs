//! `DexPathList`: which entries of a path become which elements.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::class_index::ClassIndex;
use super::element::file_path;
use super::native_path;
use super::source::SourceKind;
use super::url_class_path::UrlClassPath;
use super::{ClassId, ClassSource, Element, ElementKind, LoaderId, LoaderKind, LoaderSpec, NativePath};
use super::{PathEntry, Plan, SourceId, Unloaded};
use crate::boot::{BootClassPath, ClassPathEntry};
use crate::input::{self, DexFiles, Input};
use crate::java::Throwable;
use crate::package::libraries_in_jar;
use crate::platform::{DALVIK, Levels, loading};
use crate::{Error, limits};

const ARCHIVE_SUFFIXES: [&str; 3] = [".apk", ".jar", ".zip"];

/// A loader's search paths.
#[derive(Default)]
pub struct DexPathList {
    /// `dexElements`, in search order.
    pub elements: Vec<Element>,
    /// `nativeLibraryPathElements`, in search order, the device's own directories included.
    pub native_path: Vec<NativePath>,
    /// `dexElementsSuppressedExceptions`, which every miss carries.
    pub suppressed: Vec<Arc<Throwable>>,
    /// The code on the path that Android does not load.
    pub unloaded: Vec<Unloaded>,
    /// Optional libraries that only some devices have. They are taken to be absent.
    pub optional_libraries: Vec<String>,
    description: String,
    pub(super) sources: Range<usize>,
    pub(super) index: ClassIndex,
}

/// `DexPathList.toString()`.
impl fmt::Display for DexPathList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// Builds the path lists of one process, numbering their definitions as it goes.
pub(super) struct Builder<'a> {
    plan: &'a Plan,
    pub sources: Vec<ClassSource>,
    /// The levels at which the same files give the same elements.
    pub levels: Levels,
    pub next_id: u32,
    loader: LoaderId,
    list: DexPathList,
    urls: UrlClassPath,
    is_patch: bool,
}

impl<'a> Builder<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            sources: Vec::new(),
            levels: DALVIK.alike(plan.device.api),
            next_id: ClassId::ALIGNMENT,
            loader: LoaderId::BOOT,
            list: DexPathList::default(),
            urls: UrlClassPath::default(),
            is_patch: false,
        }
    }

    pub fn boot(&mut self) -> Result<DexPathList, Error> {
        match &self.plan.boot {
            BootClassPath::Table => {
                self.push(ElementKind::BootTable, "<boot table>".into(), None, [SourceKind::BootTable])?;
            }
            BootClassPath::DexFiles(inputs) => inputs.iter().try_for_each(|input| self.add_file(input))?,
            BootClassPath::ClassFiles(entries) => {
                entries.iter().try_for_each(|entry| self.add_class_files(entry.clone()))?;
            }
        }
        Ok(self.finish(&[], &[]))
    }

    pub fn declared(&mut self, loader: LoaderId, spec: &LoaderSpec) -> Result<DexPathList, Error> {
        (self.loader, self.urls) = (loader, UrlClassPath::default());
        self.is_patch = true;
        self.add_entries(spec.kind, &spec.patch)?;
        self.is_patch = false;
        // A patch's exceptions are recorded last, although its elements come first.
        let from_patch = std::mem::take(&mut self.list.suppressed);
        match spec.kind {
            LoaderKind::InMemory => self.add_buffers(&spec.dex_path)?,
            kind => self.add_entries(kind, &spec.dex_path)?,
        }
        self.add_entries(spec.kind, &spec.add_dex_path)?;
        self.list.suppressed.extend(from_patch);
        Ok(self.finish(&spec.library_path, &spec.add_native_path))
    }

    fn finish(&mut self, library_path: &[NativePath], added: &[NativePath]) -> DexPathList {
        let mut list = std::mem::take(&mut self.list);
        list.sources = self.sources.partition_point(|source| source.loader < self.loader)..self.sources.len();
        list.native_path = native_path::constructed(library_path, self.plan.device.api, self.plan.abi);
        let elements: Vec<_> = list.elements.iter().map(Element::to_string).collect();
        let directories: Vec<_> = list.native_path.iter().map(|entry| file_path(&entry.text)).collect();
        list.description = format!(
            "DexPathList[[{}],nativeLibraryDirectories=[{}]]",
            elements.join(", "),
            directories.join(", ")
        );
        native_path::add(&mut list.native_path, added);
        list
    }

    fn add_entries(&mut self, kind: LoaderKind, entries: &[PathEntry]) -> Result<(), Error> {
        let on_device = |name: &str| format!("/system/framework/{name}.jar");
        entries.iter().try_for_each(|entry| match entry {
            PathEntry::Input(input) if kind == LoaderKind::Jvm => self.add_url(input),
            PathEntry::Input(input) => self.add_file(input),
            PathEntry::PlatformLibrary(name) => self.push(
                ElementKind::PlatformLibrary,
                on_device(name),
                None,
                libraries_in_jar(name, self.plan.device.api).map(|name| SourceKind::Library(name.into())),
            ),
            PathEntry::UnknownLibrary { name, required: true } => {
                self.push(ElementKind::UnknownLibrary(name.clone()), on_device(name), None, [])
            }
            PathEntry::UnknownLibrary { name, required: false } => {
                self.list.optional_libraries.push(name.clone());
                Ok(())
            }
        })
    }

    /// `makeDexElements`: the name picks the kind of element, and the content picks the parser.
    fn add_file(&mut self, input: &Arc<Input>) -> Result<(), Error> {
        let (api, path) = (self.plan.device.api, input.path());
        if input.directory().is_some() {
            return self.push(ElementKind::Directory, path.into(), Some(input), []);
        }
        let is_raw = path.ends_with(".dex");
        let is_named_archive = ARCHIVE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix));
        if !is_raw
            && !is_named_archive
            && !api.has(loading::ANY_FILE_IS_AN_ARCHIVE)
            && input.bytes().is_some()
        {
            self.list.unloaded.push(Unloaded { input: input.clone(), dropped: None, error: None });
            return Ok(());
        }
        let opened = open(self.plan, input)?;
        let error = self.note_failures(input, &opened);
        if !is_raw || api.has(loading::RAW_DEX_FAILURE_IS_RECORDED) {
            self.list.suppressed.extend(error);
        }
        match (is_raw, api.has(DALVIK)) {
            (false, _) => self.push(ElementKind::Zip, path.into(), Some(input), dex_sources(&opened)),
            (true, _) if opened.error.is_some() => Ok(()),
            (true, false) => self.push(ElementKind::Dex, path.into(), None, dex_sources(&opened)),
            (true, true) => self.push(ElementKind::DalvikDex, path.into(), None, dex_sources(&opened)),
        }
    }

    fn add_buffers(&mut self, entries: &[PathEntry]) -> Result<(), Error> {
        let api = self.plan.device.api;
        let buffers: Vec<_> = entries.iter().filter_map(PathEntry::input).cloned().collect();
        let shared = buffers.len() > 1 && self.levels.observe(api, loading::BUFFERS_SHARE_AN_ELEMENT);
        for group in buffers.chunks(if shared { buffers.len() } else { 1 }) {
            let opened = input::open_in_memory(group, api)?;
            match self.note_failures(&group[0], &opened) {
                Some(error) => self.list.suppressed.push(error),
                None => {
                    self.push(ElementKind::InMemory, group[0].path().into(), None, dex_sources(&opened))?
                }
            }
        }
        Ok(())
    }

    fn add_url(&mut self, declared: &Arc<Input>) -> Result<(), Error> {
        let inputs = self.urls.expand(declared)?;
        if inputs.is_empty() {
            // A repeated entry is not searched again, but keeps its place in the numbering.
            return self.push(url_kind(declared), declared.path().into(), None, []);
        }
        for input in inputs {
            self.add_class_files(ClassPathEntry::open_for(input, self.plan.boot.java_release())?)?;
        }
        Ok(())
    }

    fn add_class_files(&mut self, files: Arc<ClassPathEntry>) -> Result<(), Error> {
        let input = files.input().clone();
        self.push(url_kind(&input), input.path().into(), Some(&input), [SourceKind::ClassFiles(files)])
    }

    /// Keeps what was dropped, and returns the IOException if the whole file was.
    fn note_failures(&mut self, input: &Arc<Input>, opened: &DexFiles) -> Option<Arc<Throwable>> {
        self.levels &= opened.levels;
        let error = opened.error.clone().map(Arc::new);
        self.list.unloaded.extend(opened.dropped.iter().map(|dropped| Unloaded {
            input: input.clone(),
            dropped: Some(dropped.clone()),
            error: error.clone(),
        }));
        error
    }

    fn push(
        &mut self,
        kind: ElementKind,
        path: String,
        input: Option<&Arc<Input>>,
        sources: impl IntoIterator<Item = SourceKind>,
    ) -> Result<(), Error> {
        let (start, element) = (self.sources.len(), self.list.elements.len());
        for kind in sources {
            let (id, first) = (SourceId(self.sources.len() as u32), ClassId(self.next_id));
            self.next_id = (self.next_id + kind.len()).next_multiple_of(ClassId::ALIGNMENT);
            if self.next_id > limits::classes::DEFINITIONS {
                return Err(Error::Limit(format!(
                    "more than {} class definitions",
                    limits::classes::DEFINITIONS
                )));
            }
            self.sources.push(ClassSource { id, loader: self.loader, element, kind, first });
        }
        let (input, sources) = (input.cloned(), start..self.sources.len());
        self.list.elements.push(Element { kind, path, input, is_patch: self.is_patch, sources });
        Ok(())
    }
}

/// Opens a file's dex files. The file remembers them, so a second call is free.
pub(super) fn open(plan: &Plan, input: &Input) -> Result<Arc<DexFiles>, Error> {
    input.open_dex_files_as(plan.abi, &file_path(input.path()), plan.device.api, plan.cache.as_deref())
}

fn url_kind(input: &Input) -> ElementKind {
    if input.directory().is_some() { ElementKind::Directory } else { ElementKind::Zip }
}

fn dex_sources(opened: &DexFiles) -> impl Iterator<Item = SourceKind> {
    opened.files.iter().map(|file| SourceKind::Dex(Box::new(file.clone())))
}
