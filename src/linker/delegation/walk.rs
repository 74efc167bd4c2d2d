//! The runtime's own search of the loader classes that it knows.

use super::{MISSES, Search};
use crate::linker::lookup::Lookup;
use crate::linker::{ClassId, Failure};
use crate::loader::{ClassLoader, ClassLoaders, LoaderId, LoaderKind, LookupSource, Role};
use crate::platform::{Api, loading};

impl<'a> Lookup<'_, 'a> {
    /// `FindClassInBaseDexClassLoader`.
    pub fn walk(
        &mut self,
        id: LoaderId,
        role: Option<Role>,
        search: &mut Search<'_>,
    ) -> Result<Option<ClassId>, Failure> {
        self.ask(id, role, search, |lookup, loader, search| lookup.walk_order(loader, search))
    }

    pub(super) fn walk_order(
        &mut self,
        loader: &'a ClassLoader,
        search: &mut Search<'_>,
    ) -> Result<Option<ClassId>, Failure> {
        for delegation in &loader.order {
            let found = match delegation.step.from {
                LookupSource::Loader(other) => self.walk(other, Some(delegation.role), search)?,
                LookupSource::Own => self.walk_own(loader, search)?,
            };
            if found.is_some() {
                return Ok(self.found_despite(search, found));
            }
        }
        Ok(None)
    }

    fn walk_own(
        &mut self,
        loader: &ClassLoader,
        search: &mut Search<'_>,
    ) -> Result<Option<ClassId>, Failure> {
        let Some((_, class)) = self.next_definition(loader, 0, search) else { return Ok(None) };
        match self.define_found(class) {
            Err(failure @ Failure::Throws(..))
                if failure.is_one_of(&MISSES) || !self.has(loading::WALK_KEEPS_LINK_ERRORS) =>
            {
                search.met(&failure);
                Ok(None)
            }
            defined => defined.map(Some),
        }
    }
}

/// For each loader, whether the runtime knows its class and that of every loader that it asks.
pub fn walkable_loaders(loaders: &ClassLoaders, api: Api) -> Box<[bool]> {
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
