//! Delegation. Android searches a chain of loaders in two ways, in the same order: the runtime walks
//! the loader classes that it knows, and after a miss Java's `loadClass` goes over them again and
//! builds the exception. The two treat a definition that fails differently, so both are here.

use std::sync::Arc;

use super::lookup::{Lookup, absent, descriptor_from_java};
use super::{Cause, ClassId, Event, Failure};
use crate::boot::{self, BootClassPath, StandIn};
use crate::java::{Descriptor, Throwable};
use crate::limits::classes::DELEGATION_DEPTH;
use crate::loader::{ClassLoader, ClassLoaders, ElementKind, LoaderId, LoaderKind, LookupSource, Role};
use crate::platform::{Api, DALVIK, loading};

/// What `DexFile.defineClass` catches, and the runtime's walk passes over.
const MISSES: [&str; 2] = [Throwable::CLASS_NOT_FOUND, Throwable::NO_CLASS_DEF_FOUND];

/// The search for one name.
pub(super) struct Search<'n> {
    descriptor: Descriptor<'n>,
    /// Why the first definition that was met is of no use.
    broken: Option<Arc<Cause>>,
    /// Why a miss proves nothing.
    doubt: Option<String>,
    /// The loaders that are waiting for the name, outermost first.
    asking: smallvec::SmallVec<[LoaderId; 8]>,
}

impl<'n> Search<'n> {
    pub fn new(descriptor: Descriptor<'n>) -> Self {
        Self { descriptor, broken: None, doubt: None, asking: smallvec::SmallVec::new() }
    }

    /// The failure of a search that is over, and that the device ends with `throwable`.
    pub fn miss(&self, throwable: impl Into<Arc<Throwable>>, loader: LoaderId) -> Failure {
        match (&self.broken, &self.doubt) {
            (None, Some(doubt)) => Failure::CannotTell(doubt.clone()),
            (broken, _) => Failure::Throws(
                throwable.into(),
                broken.clone().unwrap_or_else(|| absent(self.descriptor, loader)),
            ),
        }
    }

    fn met(&mut self, failure: &Failure) {
        self.broken = self.broken.take().or_else(|| failure.cause().cloned());
    }
}

/// A class, or the ClassNotFoundException on which the caller goes on.
type Loaded = Result<ClassId, Arc<Throwable>>;

impl<'a> Lookup<'_, 'a> {
    /// `ClassLoader.loadClass`.
    pub fn load_class_named(&mut self, loader: LoaderId, name: &str) -> Result<ClassId, Failure> {
        let descriptor = descriptor_from_java(self, name);
        let mut search = Search::new(descriptor.get());
        self.load_class(loader, None, name, &mut search)?.map_err(|miss| search.miss(miss, loader))
    }

    /// `FindClassInBaseDexClassLoader`.
    pub fn walk(
        &mut self,
        id: LoaderId,
        role: Option<Role>,
        search: &mut Search<'_>,
    ) -> Result<Option<ClassId>, Failure> {
        self.ask(id, role, search, |lookup, loader, search| lookup.walk_order(loader, search))
    }

    fn walk_order(
        &mut self,
        loader: &'a ClassLoader,
        search: &mut Search<'_>,
    ) -> Result<Option<ClassId>, Failure> {
        for delegation in &loader.order {
            let found = match delegation.step.from {
                LookupSource::Loader(other) => self.walk(other, Some(delegation.role), search)?,
                LookupSource::Own => {
                    match self.next_definition(loader, 0, search).map(|(_, class)| self.define_found(class)) {
                        Some(Err(failure @ Failure::Throws(..)))
                            if failure.is_one_of(&MISSES) || !self.has(loading::WALK_KEEPS_LINK_ERRORS) =>
                        {
                            search.met(&failure);
                            None
                        }
                        defined => defined.transpose()?,
                    }
                }
            };
            if found.is_some() {
                return Ok(self.found_despite(search, found));
            }
        }
        Ok(None)
    }

    fn load_class(
        &mut self,
        id: LoaderId,
        role: Option<Role>,
        name: &str,
        search: &mut Search<'_>,
    ) -> Result<Loaded, Failure> {
        self.ask(id, role, search, |lookup, loader, search| {
            if let Some(loaded) = lookup.find_loaded_class(loader, name, search)? {
                return Ok(loaded);
            }
            let walks = lookup.linker.walkable[id.index()];
            if walks && let Some(class) = lookup.walk_order(loader, search)? {
                return Ok(Ok(class));
            }
            lookup.muted_if(walks, |lookup| lookup.java_order(loader, name, search))
        })
    }

    /// The class-table half of `VMClassLoader.findLoadedClass`.
    fn find_loaded_class(
        &mut self,
        loader: &ClassLoader,
        name: &str,
        search: &mut Search<'_>,
    ) -> Result<Option<Loaded>, Failure> {
        match self.table_entry(loader.id, search.descriptor) {
            Some(Ok(class)) => {
                self.note(|| Event::AlreadyLoaded(class));
                Ok(Some(Ok(class)))
            }
            Some(Err(failure)) if self.has(loading::FIND_LOADED_CLASS_RETHROWS) => {
                self.note(|| Event::FailedEarlier);
                let wraps = failure.is_one_of(&[Throwable::NO_CLASS_DEF_FOUND, Throwable::ILLEGAL_ACCESS]);
                let Some(stored) = failure.throwable().filter(|_| wraps) else { return Err(failure) };
                search.met(&failure);
                Ok(Some(Err(Throwable::new(Throwable::CLASS_NOT_FOUND, name)
                    .caused_by(stored.clone())
                    .into())))
            }
            _ => {
                self.note(|| Event::NotLoaded);
                Ok(None)
            }
        }
    }

    fn java_order(
        &mut self,
        loader: &'a ClassLoader,
        name: &str,
        search: &mut Search<'_>,
    ) -> Result<Loaded, Failure> {
        let (mut own_miss, mut other_miss) = (None, None);
        for (position, delegation) in loader.order.iter().enumerate() {
            let step = &delegation.step;
            if !step.applies_to(name) {
                self.note(|| Event::Skipped { loader: loader.id, step: position });
                continue;
            }
            let ask = |lookup: &mut Self, name: &str, search: &mut Search<'_>| match step.from {
                LookupSource::Own => lookup.find_own_class(loader, name, search),
                LookupSource::Loader(other) => lookup.load_class(other, Some(delegation.role), name, search),
            };
            let loaded = match &step.alias {
                Some(alias) => self.under_alias(alias, search, ask)?,
                None => ask(self, name, search)?,
            };
            match (loaded, delegation.role) {
                (Ok(class), _) => return Ok(self.found_despite(search, Ok(class))),
                (Err(miss), Role::Own) => own_miss = Some(miss),
                (Err(_), Role::SharedLibrary | Role::SharedLibraryAfter) => {}
                (Err(miss), _) => other_miss = Some(miss),
            }
            if step.is_final {
                self.note(|| Event::Final);
                break;
            }
        }
        let suppresses = self.has(loading::PARENT_MISS_IS_SUPPRESSED) && loader.spec.lookup.is_none();
        Ok(Err(match (own_miss, other_miss) {
            (Some(mut own), Some(parents)) if suppresses && loader.kind() != LoaderKind::Jvm => {
                Arc::make_mut(&mut own).suppressed.push(parents);
                own
            }
            (own, other) => {
                own.or(other).unwrap_or_else(|| Throwable::new(Throwable::CLASS_NOT_FOUND, name).into())
            }
        }))
    }

    fn under_alias(
        &mut self,
        alias: &str,
        search: &mut Search<'_>,
        ask: impl FnOnce(&mut Self, &str, &mut Search<'_>) -> Result<Loaded, Failure>,
    ) -> Result<Loaded, Failure> {
        self.note(|| Event::Alias(alias.to_owned()));
        let descriptor = descriptor_from_java(self, alias);
        let mut aliased = Search::new(descriptor.get());
        if aliased.descriptor == search.descriptor {
            return ask(self, alias, search);
        }
        let loaded = ask(self, alias, &mut aliased)?;
        search.broken = search.broken.take().or(aliased.broken);
        Ok(loaded)
    }

    /// `findClass`, apart from the shared libraries.
    fn find_own_class(
        &mut self,
        loader: &'a ClassLoader,
        name: &str,
        search: &mut Search<'_>,
    ) -> Result<Loaded, Failure> {
        let is_jvm = self.linker.loaders.is_jvm();
        if loader.id == LoaderId::BOOT && search.descriptor.is_array() && !is_jvm && !name.contains('/') {
            // The boot loader calls Class.forName, which makes array classes.
            if let Ok(array) = self.find_class(LoaderId::BOOT, search.descriptor) {
                return Ok(Ok(array));
            }
        }
        let (mut suppressed, mut first_element) = (Vec::new(), 0);
        while let Some((element, class)) = self.next_definition(loader, first_element, search) {
            match self.define_found(class) {
                Ok(class) => return Ok(Ok(class)),
                Err(failure) if failure.is_one_of(&MISSES) && !is_jvm => {
                    search.met(&failure);
                    suppressed.extend(failure.throwable().filter(|_| !self.has(DALVIK)).cloned());
                }
                Err(failure) => return Err(failure),
            }
            first_element = element + 1;
        }
        Ok(Err(Arc::new(self.class_not_found(loader, name, suppressed))))
    }

    fn class_not_found(
        &self,
        loader: &ClassLoader,
        name: &str,
        mut suppressed: Vec<Arc<Throwable>>,
    ) -> Throwable {
        let bare = || Throwable::new(Throwable::CLASS_NOT_FOUND, name);
        if self.linker.loaders.is_jvm() {
            return bare();
        }
        if loader.id == LoaderId::BOOT {
            let stack = if self.has(loading::BOOT_MISS_SAYS_STACK_TRACE) { "stack trace" } else { "stack" };
            let text = format!("Class not found using the boot class loader; no {stack} available");
            return bare().caused_by(Throwable::new(Throwable::NO_CLASS_DEF_FOUND, text));
        }
        suppressed.extend(loader.path_list.suppressed.iter().cloned());
        let message = format!("Didn't find class \"{name}\" on path: {}", loader.path_list);
        Throwable { suppressed, ..Throwable::new(Throwable::CLASS_NOT_FOUND, message) }
    }

    /// The first definition in the loader's elements from `first_element` on, with its element.
    fn next_definition(
        &mut self,
        loader: &ClassLoader,
        first_element: usize,
        search: &mut Search<'_>,
    ) -> Option<(usize, ClassId)> {
        let loaders = self.linker.loaders;
        let found = loaders.definitions(loader.id, search.descriptor).find_map(|class| {
            let source = loaders.source_of(class)?;
            (source.element >= first_element && self.is_present(source, class))
                .then_some((source.element, class))
        });
        if self.is_tracing() {
            let last = found.map_or(loader.path_list.elements.len(), |(element, _)| element + 1);
            for element in first_element..last {
                let found = found.filter(|&(holder, _)| holder == element).map(|(_, class)| class);
                self.note(|| Event::Element { loader: loader.id, element, found });
            }
        }
        if found.is_none() && search.doubt.is_none() {
            search.doubt = doubt(loaders, loader, search.descriptor);
        }
        found
    }

    /// Puts the name to one loader.
    fn ask<T>(
        &mut self,
        id: LoaderId,
        role: Option<Role>,
        search: &mut Search<'_>,
        run: impl FnOnce(&mut Self, &'a ClassLoader, &mut Search<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.note(|| Event::Ask { loader: id, role });
        let loader = &self.linker.loaders[id];
        self.nested(|lookup| {
            if let Some(error) = &loader.construction_error {
                return Err(Failure::Throws(error.clone(), Arc::new(Cause::NoLoader(id))));
            }
            if let Some(start) = search.asking.iter().position(|&waiting| waiting == id) {
                lookup.note(|| Event::Cycle);
                let overflow = Throwable::without_message(Throwable::STACK_OVERFLOW);
                return Err(Failure::throws(overflow, Cause::LoaderCycle(search.asking[start..].to_vec())));
            }
            if search.asking.len() >= DELEGATION_DEPTH {
                return Err(Failure::Limit(format!("a chain of more than {DELEGATION_DEPTH} loaders")));
            }
            search.asking.push(id);
            let result = run(lookup, loader, search);
            search.asking.pop();
            result
        })
    }

    /// Whether a search gets past a broken definition differs from release to release.
    fn found_despite<T>(&mut self, search: &Search<'_>, found: T) -> T {
        if search.broken.is_some() {
            self.only_this_level();
        }
        found
    }
}

/// Why `loader` might have the class although none of its known definitions has that name.
fn doubt(loaders: &ClassLoaders, loader: &ClassLoader, descriptor: Descriptor<'_>) -> Option<String> {
    if loader.id == LoaderId::BOOT {
        let stands_in = loaders.is_jvm() && matches!(loaders.boot, BootClassPath::Table);
        return (stands_in && matches!(boot::jvm_stand_in(descriptor), StandIn::Unknown)).then(|| {
            format!("the JDK may have {}; name a JDK home or rt.jar with --boot", descriptor.pretty())
        });
    }
    loader.path_list.elements.iter().find_map(|element| match &element.kind {
        ElementKind::UnknownLibrary(name) => Some(format!(
            "{} may be in the device's library {name}; supply its jar with --library {name}=JAR",
            descriptor.pretty(),
        )),
        _ => None,
    })
}

/// For each loader, whether the runtime knows its class and that of every loader that it asks.
pub(super) fn walkable_loaders(loaders: &ClassLoaders, api: Api) -> Box<[bool]> {
    let is_known = |loader: &ClassLoader| {
        let since = match loader.kind() {
            LoaderKind::Boot => return !loaders.is_jvm(),
            LoaderKind::Jvm => return false,
            LoaderKind::Path if loader.spec.parent == LoaderId::BOOT => loading::WALKS_PATH_LOADER,
            LoaderKind::Path => loading::WALKS_CHAINS,
            LoaderKind::Dex => loading::WALKS_DEX_LOADER,
            LoaderKind::DelegateLast => loading::WALKS_DELEGATE_LAST_LOADER,
            LoaderKind::InMemory => loading::WALKS_IN_MEMORY_LOADER,
        };
        api.has(since) && loader.spec.lookup.is_none()
    };
    let mut walkable: Box<[bool]> = loaders.iter().map(is_known).collect();
    while let Some(loader) = loaders.iter().find(|loader| {
        walkable[loader.id.index()] && loader.dependencies().any(|needed| !walkable[needed.index()])
    }) {
        walkable[loader.id.index()] = false;
    }
    walkable
}
