//! Delegation. Android searches a chain of loaders in two ways, in the same order: the runtime walks
//! the loader classes that it knows, and after a miss Java's `loadClass` goes over them again and
//! builds the exception. The two treat a definition that fails differently, so both are here, with
//! what they share in this file.

mod load_class;
mod walk;

use std::sync::Arc;

use smallvec::SmallVec;
pub(super) use walk::walkable_loaders;

use super::lookup::Lookup;
use super::{Cause, ClassId, Event, Failure};
use crate::boot::{self, BootClassPath, StandIn};
use crate::java::{Descriptor, Throwable};
use crate::limits::classes::DELEGATION_DEPTH;
use crate::loader::{ClassLoader, ClassLoaders, ElementKind, LoaderId, Role};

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
    asking: SmallVec<[LoaderId; 8]>,
}

impl<'n> Search<'n> {
    pub fn new(descriptor: Descriptor<'n>) -> Self {
        Self { descriptor, broken: None, doubt: None, asking: SmallVec::new() }
    }

    /// The failure of a search that is over, and that the device ends with `throwable`.
    pub fn miss(&self, throwable: impl Into<Arc<Throwable>>, loader: LoaderId) -> Failure {
        match (&self.broken, &self.doubt) {
            (None, Some(doubt)) => Failure::CannotTell(doubt.clone()),
            (Some(broken), _) => Failure::Throws(throwable.into(), broken.clone()),
            (None, None) => {
                let absent = Cause::Absent { class: self.descriptor.to_buf(), loader };
                Failure::Throws(throwable.into(), absent.into())
            }
        }
    }

    fn met(&mut self, failure: &Failure) {
        self.broken = self.broken.take().or_else(|| failure.cause().cloned());
    }
}

impl<'a> Lookup<'_, 'a> {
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
