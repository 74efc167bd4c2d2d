//! Java's `loadClass`, which runs custom lookups too, and builds the exception of a miss.

use std::sync::Arc;

use super::{MISSES, Search};
use crate::java::{DescriptorBuf, Throwable};
use crate::linker::lookup::Lookup;
use crate::linker::{ClassId, Event, Failure};
use crate::loader::{ClassLoader, LoaderId, LoaderKind, LookupSource, Role};
use crate::platform::{DALVIK, loading};

/// A class, or the ClassNotFoundException on which the caller goes on.
type Loaded = Result<ClassId, Arc<Throwable>>;

impl<'a> Lookup<'_, 'a> {
    /// `ClassLoader.loadClass`.
    pub fn load_class_named(&mut self, loader: LoaderId, name: &str) -> Result<ClassId, Failure> {
        let descriptor = self.descriptor_from_java(name);
        let mut search = Search::new(descriptor.get());
        self.load_class(loader, None, name, &mut search)?.map_err(|miss| search.miss(miss, loader))
    }

    /// The descriptor that the runtime searches for when Java passes it `name`.
    fn descriptor_from_java(&self, name: &str) -> DescriptorBuf {
        match self.has(loading::JNI_USES_FOUR_BYTE_UTF8) && !self.linker.loaders.is_jvm() {
            true => DescriptorBuf::from_encoded_name(name.as_bytes()),
            false => DescriptorBuf::from_binary_name(name),
        }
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
        let descriptor = self.descriptor_from_java(alias);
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
}
