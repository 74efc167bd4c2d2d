//! Loads the supertypes of a class that is being defined.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::define::too_deep;
use super::lookup::Lookup;
use super::{Cause, Class, ClassId, Event, Failure, LinkFault};
use crate::java::Descriptor;
use crate::limits::classes::{HIERARCHY_DEPTH, INTERFACES, ORDINARY_WORK, UNUSUAL_WORK};
use crate::loader::LoaderId;

/// About the bytes that one interface in a table takes, and one link in a chain of causes.
const INTERFACE_WORK: usize = 4;
const CAUSE_WORK: usize = 128;

/// The supertypes that a definition names.
pub(super) struct Supertypes<'a> {
    pub superclass: Option<Descriptor<'a>>,
    pub interfaces: SmallVec<[Descriptor<'a>; 4]>,
}

impl<'a> Lookup<'_, 'a> {
    /// `LoadSuperAndInterfaces`.
    pub fn load_supertypes(
        &mut self,
        id: ClassId,
        class: &mut Class<'a>,
        supertypes: &Supertypes<'a>,
    ) -> Result<(), Failure> {
        if let Some(superclass) = supertypes.superclass {
            class.superclass = Some(self.load_usable_supertype(id, class, superclass, false)?);
        }
        for &interface in &supertypes.interfaces {
            let interface = self.load_usable_supertype(id, class, interface, true)?;
            class.direct_interfaces.push(interface);
        }
        Ok(())
    }

    fn load_usable_supertype(
        &mut self,
        id: ClassId,
        class: &Class<'a>,
        descriptor: Descriptor<'_>,
        is_interface: bool,
    ) -> Result<ClassId, Failure> {
        let supertype = self.load_supertype(id, class, descriptor, is_interface);
        let supertype = supertype.map_err(|failure| self.paid_for(failure))?;
        let fault = if self.linker.breaks_pre_verification(id, supertype) {
            LinkFault::PreVerified(supertype)
        } else if self.linker.class_can_access(class, supertype) {
            return Ok(supertype);
        } else if is_interface {
            LinkFault::InaccessibleInterface(supertype)
        } else {
            LinkFault::InaccessibleSuperclass(supertype)
        };
        Err(self.link_failure(id, Some(class), fault))
    }

    /// Loads one supertype, whose failure becomes the class's.
    pub fn load_supertype(
        &mut self,
        id: ClassId,
        class: &Class<'a>,
        descriptor: Descriptor<'_>,
        is_interface: bool,
    ) -> Result<ClassId, Failure> {
        if descriptor == class.descriptor {
            let fault = if is_interface { LinkFault::ImplementsItself } else { LinkFault::ExtendsItself };
            return Err(self.link_failure(id, Some(class), fault));
        }
        self.resolve_supertype(class.loader, descriptor, is_interface).map_err(|failure| {
            let Failure::Throws(error, cause) = failure else { return failure };
            let supertype = descriptor.to_buf();
            Failure::Throws(error, Arc::new(Cause::Supertype { class: id, supertype, is_interface, cause }))
        })
    }

    fn resolve_supertype(
        &mut self,
        loader: LoaderId,
        descriptor: Descriptor<'_>,
        is_interface: bool,
    ) -> Result<ClassId, Failure> {
        // Every class extends Object, and a trail need not say so.
        self.muted_if(descriptor == Descriptor::OBJECT, |lookup| {
            lookup.note(|| Event::Supertype { descriptor: descriptor.to_buf(), loader, is_interface });
            lookup.nested(|lookup| lookup.resolve_class(loader, descriptor))
        })
    }

    /// A supertype that the table does not list makes the class's hierarchy unknown, never broken.
    pub fn load_platform_supertypes(
        &mut self,
        class: &mut Class<'a>,
        supertypes: &Supertypes<'a>,
    ) -> Result<(), Failure> {
        let (loader, mut is_complete) = (class.loader, true);
        let mut load = |lookup: &mut Self, descriptor| {
            let loaded = lookup.muted_if(true, |it| it.resolve_supertype(loader, descriptor, false));
            is_complete &= loaded.is_ok();
            match loaded {
                Err(limit @ Failure::Limit(_)) => Err(limit),
                loaded => Ok(loaded.ok()),
            }
        };
        if let Some(superclass) = supertypes.superclass {
            class.superclass = match load(self, superclass)? {
                None => load(self, Descriptor::OBJECT)?,
                loaded => loaded,
            };
        }
        let levels = std::mem::replace(&mut self.levels, class.interface_levels);
        for &interface in &supertypes.interfaces {
            class.direct_interfaces.extend(load(self, interface)?);
        }
        class.interface_levels = std::mem::replace(&mut self.levels, levels);
        class.has_known_supertypes &= is_complete;
        Ok(())
    }

    /// `SetupInterfaceLookupTable`, and what else a class takes over from its direct supertypes.
    pub fn inherit(&self, class: &mut Class<'a>) -> Result<(), Failure> {
        for &supertype in class.superclass.iter().chain(&class.direct_interfaces) {
            let supertype = self.linker.class(supertype);
            class.depth = class.depth.max(supertype.depth + 1);
            class.has_known_supertypes &= supertype.has_known_supertypes;
            class.interface_levels &= supertype.interface_levels;
        }
        if usize::from(class.depth) > HIERARCHY_DEPTH {
            return Err(too_deep());
        }
        if let Some(superclass) = class.superclass {
            class.interfaces = self.linker.class(superclass).interfaces.clone();
        }
        if !class.direct_interfaces.is_empty() {
            let added = class
                .direct_interfaces
                .iter()
                .flat_map(|id| self.linker.class(*id).interfaces.iter().chain([id]));
            let inherited = |&id| self.linker.class(id).interfaces.len() + 1;
            let count = class.interfaces.len() + class.direct_interfaces.iter().map(inherited).sum::<usize>();
            self.spend(count.saturating_mul(INTERFACE_WORK))?;
            let mut seen = HashSet::default();
            class.interfaces =
                class.interfaces.iter().chain(added).copied().filter(|&id| seen.insert(id)).collect();
        }
        if class.interfaces.len() > INTERFACES {
            return Err(Failure::Limit(format!(
                "{} has more than {INTERFACES} interfaces",
                class.descriptor.pretty()
            )));
        }
        Ok(())
    }

    /// Failures are not shared, so each class that is asked for pays for its whole chain of causes.
    fn paid_for(&self, failure: Failure) -> Failure {
        let work = |cause: &Cause| match cause {
            Cause::Supertype { supertype, .. } => CAUSE_WORK + supertype.0.len(),
            _ => CAUSE_WORK,
        };
        let outermost = failure.cause().filter(|_| self.defining.len() == 1);
        outermost.and_then(|cause| self.spend(cause.chain().map(work).sum()).err()).unwrap_or(failure)
    }

    /// Counts work that a small file can ask for again with each of its classes.
    fn spend(&self, work: usize) -> Result<(), Failure> {
        if work > ORDINARY_WORK && self.linker.unusual_work.fetch_add(work, Relaxed) > UNUSUAL_WORK {
            let what = "too many classes have thousands of interfaces, or fail with very long causes";
            return Err(Failure::Limit(what.into()));
        }
        Ok(())
    }
}
