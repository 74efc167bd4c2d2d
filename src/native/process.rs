//! Loading a library from the Java call on, and what one process remembers of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use object::elf::{DF_1_GLOBAL, DT_FLAGS_1};

use super::files::{FileId, file_id};
use super::outcome::unsatisfied;
use super::search::{Located, Namespace, Search};
use super::{
    Binding, Conditions, JniLibraries, Library, LibraryFiles, LibraryLoad, NativeMethod, Tree, advice,
    base_name, java, jni, link, system,
};
use crate::Error;
use crate::loader::{ClassLoader, ClassLoaders, FoundLibrary, LoaderId};
use crate::platform::{PageSize, native as rules};

/// The native libraries of one emulated process. It is cheap to make.
///
/// Installation is not its concern: an app that the installer refuses is treated as if it ran.
pub struct NativeProcess<'a> {
    loaders: &'a ClassLoaders,
    files: &'a LibraryFiles,
    on: Conditions,
    namespaces: IndexMap<LoaderId, Namespace>,
    /// The runtime's table, which is keyed by the path as given, with the loader that owns each.
    owners: BTreeMap<FileId, LoaderId>,
    jni: BTreeMap<LoaderId, JniLibraries>,
}

impl<'a> NativeProcess<'a> {
    pub fn new(loaders: &'a ClassLoaders, files: &'a LibraryFiles) -> Self {
        let (api, apps) = (loaders.device.api, loaders.iter().flat_map(|loader| &loader.spec.apps));
        let is_compatible = apps.take(1).any(|app| app.page_size_compat);
        let page_size = if is_compatible { PageSize::Kb4 } else { loaders.device.page_size };
        let on = Conditions {
            api,
            abi: loaders.abi,
            page_size,
            target_sdk: loaders.target_sdk.unwrap_or(api.level()),
        };
        let (namespaces, owners, jni) = Default::default();
        let mut process = Self { loaders, files, on, namespaces, owners, jni };
        // An installed app's namespace is made with its loader; any other at its first load.
        for loader in loaders.iter().filter(|loader| loader.spec.apps.iter().any(|app| app.is_installed)) {
            process.make_namespace(loader.id);
        }
        process
    }

    /// `System.loadLibrary(name)`, called by a class that `loader` defined.
    pub fn load_library(&mut self, loader: LoaderId, name: &str) -> Result<LibraryLoad, Error> {
        let mut load = LibraryLoad::new(loader, rules::map_library_name(name));
        if java::admits_name(&self.loaders[loader], name, self.on, &mut load) {
            self.find_and_load(name, load)
        } else {
            Ok(load)
        }
    }

    /// The same for a file name as it stands, which need not be one that `loadLibrary` can ask for.
    pub fn load_file_named(&mut self, loader: LoaderId, file_name: &str) -> Result<LibraryLoad, Error> {
        self.find_and_load(file_name, LibraryLoad::new(loader, file_name.to_owned()))
    }

    fn find_and_load(&mut self, name: &str, mut load: LibraryLoad) -> Result<LibraryLoad, Error> {
        let (loader, file_name) = (&self.loaders[load.loader], load.file_name.clone());
        if let Some(file) = loader.path_list.find_library(&file_name) {
            return self.load_file(loader.id, file);
        }
        self.make_namespace(loader.id);
        let search = self.search(loader);
        if self.is_in_system_directory(&file_name) {
            let path = format!("/system/{}/{file_name}", self.on.lib());
            let located = search.locate_path(&path);
            load.path = Some(path.clone());
            return self.dlopen(&path, located, load);
        }
        let loaded =
            search.namespace.by_name.get(&file_name).map(|library| Located::File(library.file.clone()));
        let located = loaded.unwrap_or_else(|| search.locate(&file_name, None));
        // Where it has no say, a vendor's library may still be in a directory that Java searches.
        let is_vendors = system::platform_library(&file_name, self.on.abi).is_none()
            && matches!(located, Located::System(_));
        match java::miss_text(loader, name, &file_name, self.on).filter(|_| !is_vendors) {
            None => self.dlopen(&file_name, located, load),
            Some(text) => {
                let (kind, advice) = advice::missing(&file_name, false, search, self.loaders);
                load.fail(kind, unsatisfied(text), advice);
                Ok(load)
            }
        }
    }

    /// `System.load(path)`. A path into the app's own data is for the device to know.
    pub fn load(&mut self, loader: LoaderId, path: &str) -> Result<LibraryLoad, Error> {
        let mut load = LibraryLoad::new(loader, base_name(path).to_owned());
        if !java::admits_path(path, self.on, &mut load) {
            return Ok(load);
        }
        self.make_namespace(loader);
        let located = match self.search(&self.loaders[loader]).locate_path(path) {
            Located::Nowhere if !system::is_on_device(path) => Located::Unknown,
            located => located,
        };
        self.dlopen(path, located, load)
    }

    /// Loads one of the app's files by its path, as `loadLibrary` does with what `findLibrary` returned.
    pub fn load_file(&mut self, loader: LoaderId, file: FoundLibrary) -> Result<LibraryLoad, Error> {
        let (id, path) = (file_id(&file), file.path().to_owned());
        let mut load = LibraryLoad::new(loader, base_name(&path).to_owned());
        load.path = Some(path.clone());
        match self.owners.get(&id) {
            Some(&owner) if owner != loader => {
                java::refuse_taken(&path, &self.loaders[owner], &self.loaders[loader], self.on, &mut load);
                return Ok(load);
            }
            owner => load.was_loaded = owner.is_some(),
        }
        self.make_namespace(loader);
        let located = self.identify(file, &load);
        let load = self.dlopen(&path, located, load)?;
        if load.failures.is_empty() {
            self.owners.insert(id, loader);
        }
        Ok(load)
    }

    /// What a call of `method`, declared by a class that `loader` defined, would run now.
    pub fn bind(&self, loader: LoaderId, method: &NativeMethod<'_>) -> Binding {
        self.jni.get(&loader).map_or(Binding::Unbound, |libraries| libraries.bind(method))
    }

    /// What `loader` has loaded so far, as JNI sees it.
    pub fn jni_libraries(&self, loader: LoaderId) -> Option<&JniLibraries> {
        self.jni.get(&loader)
    }

    fn is_in_system_directory(&self, file_name: &str) -> bool {
        let library = system::platform_library(file_name, self.on.abi);
        library.is_some_and(|library| self.on.has(library.present - library.in_module))
    }

    /// What the linker opens for a path. Before SONAMEs, any loaded library of that base name would do.
    fn identify(&self, file: FoundLibrary, load: &LibraryLoad) -> Located {
        let search = self.search(&self.loaders[load.loader]);
        let namesake = || {
            let system = system::preloaded(&load.file_name, search.loader, self.on).map(Located::System);
            system
                .or_else(|| Some(Located::File(search.namespace.by_name.get(&load.file_name)?.file.clone())))
        };
        match (!self.on.has(rules::SONAMES)).then(namesake).flatten() {
            Some(loaded) => loaded,
            None if search.can_open(&file) => Located::File(file),
            None => Located::Nowhere,
        }
    }

    fn dlopen(&mut self, name: &str, root: Located, mut load: LibraryLoad) -> Result<LibraryLoad, Error> {
        let search = self.search(&self.loaders[load.loader]);
        let tree = Tree::grow(name, root, search, self.files)?;
        link::judge(&tree, search, self.loaders, &mut load);
        if load.failures.is_empty() {
            let new = tree.nodes.iter().filter(|node| !node.was_loaded);
            let new: Vec<_> =
                new.map(|node| (search.known_name(&node.library), node.library.clone())).collect();
            let namespace = &mut self.namespaces[&Self::namespace_key(load.loader, self.on)];
            new.into_iter().for_each(|(name, library)| remember(namespace, name, library));
            let searched = if self.on.has(rules::DLSYM_SEARCHES_DEPENDENCIES) { usize::MAX } else { 1 };
            let searched: Vec<_> =
                tree.nodes.iter().take(searched).map(|node| node.library.clone()).collect();
            load.jni_onload = jni::on_load(&searched).map(|library| library.file_name().to_owned());
            self.jni.entry(load.loader).or_default().add(&tree, searched);
        }
        load.tree = Some(tree);
        Ok(load)
    }

    fn namespace_key(loader: LoaderId, on: Conditions) -> LoaderId {
        if on.has(rules::NAMESPACES) { loader } else { LoaderId::BOOT }
    }

    fn make_namespace(&mut self, loader: LoaderId) {
        let name = match self.on.has(rules::NAMESPACES_ARE_NUMBERED) {
            true => {
                format!("clns-{}", self.namespaces.keys().filter(|&&key| key != LoaderId::BOOT).count() + 1)
            }
            false => "classloader-namespace".to_owned(),
        };
        self.namespaces
            .entry(Self::namespace_key(loader, self.on))
            .or_insert(Namespace { name, ..Namespace::default() });
    }

    fn search<'s>(&'s self, loader: &'s ClassLoader) -> Search<'s> {
        let namespace = &self.namespaces[&Self::namespace_key(loader.id, self.on)];
        Search { on: self.on, loader, namespace, page_size: self.loaders.device.page_size }
    }
}

fn remember(namespace: &mut Namespace, name: Option<&str>, library: Arc<Library>) {
    namespace.files.insert(file_id(&library.file));
    if library.elf.image.has_flag(DT_FLAGS_1, DF_1_GLOBAL.0) {
        namespace.global_group.push(library.clone());
    }
    if let Some(name) = name {
        namespace.by_name.entry(name.to_owned()).or_insert(library);
    }
}
