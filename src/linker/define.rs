//! `ClassLinker::DefineClass`: reads a definition and loads its supertypes.

use std::sync::Arc;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::lookup::Lookup;
use super::{Cause, Class, ClassId, Definition, Event, Failure, LinkFault};
use crate::boot::{Outline, table};
use crate::dex::ClassDefIdx;
use crate::java::Descriptor;
use crate::limits::classes::{HIERARCHY_DEPTH, INTERFACES};
use crate::loader::{ClassSource, LoaderId, SourceKind};
use crate::platform::{DALVIK, Levels};

/// The supertypes that a definition names.
struct Supertypes<'a> {
    superclass: Option<Descriptor<'a>>,
    interfaces: SmallVec<[Descriptor<'a>; 4]>,
}

impl<'a> Lookup<'_, 'a> {
    /// Defines a class that a search has met, unless its loader's table has the name already.
    pub fn define_found(&mut self, class: ClassId) -> Result<ClassId, Failure> {
        let loaders = self.linker.loaders;
        let (loader, descriptor) = match self.linker.classes.get(class.index()) {
            Some(linked) => (linked.loader, linked.descriptor),
            None => (loaders.loader_of(class), loaders.element_descriptor(class)),
        };
        if let Some(entry) = self.table_entry(loader, descriptor) {
            if entry.is_err() {
                self.nested(|lookup| Ok(lookup.note(|| Event::FailedEarlier)))?;
            }
            return entry.map_err(|failure| self.earlier_failure(failure, descriptor));
        }
        let result = self.define(class);
        // Dalvik and the JVM forget a class that failed; ART keeps it, marked.
        if result.is_ok() || !(self.has(DALVIK) || loaders.is_jvm()) {
            self.history.record(loader, descriptor, &result);
        }
        result
    }

    pub fn define(&mut self, id: ClassId) -> Result<ClassId, Failure> {
        if let Some(linked) = self.linker.classes.get(id.index()) {
            self.levels &= linked.levels;
            return Ok(id);
        }
        let Some(source) = self.linker.loaders.source_of(id) else { return Ok(id) };
        if self.defining.contains(&id) {
            return Err(self.link_failure(id, None, LinkFault::Circular));
        }
        if self.defining.len() > HIERARCHY_DEPTH {
            return Err(too_deep());
        }
        self.defining.push(id);
        let outer_levels = std::mem::replace(&mut self.levels, Levels::ALL);
        // The platform's own hierarchy would only clutter a trail.
        let linked = self.muted_if(source.loader == LoaderId::BOOT, |lookup| {
            lookup.nested(|lookup| {
                lookup.link(id, source).inspect_err(|failure| {
                    failure.throwable().inspect(|&error| lookup.note(|| Event::Failed(error.clone())));
                })
            })
        });
        self.defining.pop();
        let result = linked.map(|mut class| {
            class.levels = self.levels;
            class.interface_levels &= self.levels;
            self.linker.classes.set(id.index(), class);
            id
        });
        self.levels &= outer_levels;
        result
    }

    fn link(&mut self, id: ClassId, source: &'a ClassSource) -> Result<Class<'a>, Failure> {
        let (mut class, supertypes) = self.read(id, source)?;
        // What has no code is the platform's, which links on every device.
        let is_trusted =
            source.dex().is_none() && (source.loader == LoaderId::BOOT || !self.linker.loaders.is_jvm());
        if is_trusted {
            self.load_platform_supertypes(&mut class, &supertypes)?;
        } else {
            self.load_supertypes(id, &mut class, &supertypes)?;
        }
        self.inherit(&mut class)?;
        if !is_trusted {
            let linker = self.linker;
            linker
                .check_links(&class, &mut self.levels)
                .map_err(|fault| self.link_failure(id, Some(&class), fault))?;
        }
        Ok(class)
    }

    fn read(&mut self, id: ClassId, source: &'a ClassSource) -> Result<(Class<'a>, Supertypes<'a>), Failure> {
        let index = source.index_of(id);
        let outline = match &source.kind {
            SourceKind::Dex(opened) => {
                let (dex, class_def) = (&opened.dex, opened.dex.class_def(ClassDefIdx(index)));
                let supertypes = Supertypes {
                    superclass: class_def.superclass().map(|index| dex.descriptor(index)),
                    interfaces: class_def.interfaces().iter().map(|index| dex.descriptor(index)).collect(),
                };
                let definition = Definition::Dex(source.id, class_def);
                return Ok((
                    Class::new(class_def.descriptor(), source.loader, definition, class_def.flags()),
                    supertypes,
                ));
            }
            SourceKind::BootTable | SourceKind::Library(_) => table::class(index),
            SourceKind::ClassFiles(files) => {
                let descriptor = files.descriptor(index);
                if source.loader != LoaderId::BOOT && descriptor.0.starts_with(b"Ljava/") {
                    return Err(self.link_failure(id, None, LinkFault::ProhibitedPackage));
                }
                files.class(index).map_err(|error| match error.throwable(descriptor) {
                    Some(error) => {
                        Failure::throws(error, Cause::Link { class: id, fault: LinkFault::BadClassFile })
                    }
                    None => Failure::Limit(format!("the class file of {} is too large", descriptor.pretty())),
                })?
            }
        };
        Ok(self.read_outline(outline, source.loader))
    }

    fn read_outline(&mut self, outline: Outline<'a>, loader: LoaderId) -> (Class<'a>, Supertypes<'a>) {
        let api = self.linker.api;
        let header = outline.at(api);
        self.levels &= header.alike;
        let mut class = Class::new(outline.descriptor(), loader, Definition::Outline(outline), header.flags);
        class.has_known_flags = header.known;
        class.has_known_supertypes = header.known;
        let present = outline.interfaces().filter(|&(_, levels)| class.interface_levels.observe(api, levels));
        let interfaces = present.map(|(interface, _)| interface).collect();
        let superclass = header.superclass.or((!header.known).then_some(Descriptor::OBJECT));
        (class, Supertypes { superclass, interfaces })
    }

    /// `LoadSuperAndInterfaces`.
    fn load_supertypes(
        &mut self,
        id: ClassId,
        class: &mut Class<'a>,
        supertypes: &Supertypes<'a>,
    ) -> Result<(), Failure> {
        let superclass = supertypes.superclass.iter().map(|&descriptor| (descriptor, false));
        let mut named: SmallVec<[_; 4]> =
            superclass.chain(supertypes.interfaces.iter().map(|&it| (it, true))).collect();
        if self.linker.loaders.is_jvm() && supertypes.superclass.is_some() {
            // HotSpot resolves the interfaces while it parses the file, and the superclass after.
            named.rotate_left(1);
        }
        for (descriptor, is_interface) in named {
            if descriptor == class.descriptor {
                let fault = if is_interface { LinkFault::ImplementsItself } else { LinkFault::ExtendsItself };
                return Err(self.link_failure(id, Some(class), fault));
            }
            let supertype = self.load_supertype(class.loader, descriptor, is_interface).map_err(
                |failure| match failure {
                    Failure::Throws(error, cause) => {
                        let supertype = descriptor.to_buf();
                        Failure::Throws(
                            error,
                            Arc::new(Cause::Supertype { class: id, supertype, is_interface, cause }),
                        )
                    }
                    other => other,
                },
            )?;
            if let Some(fault) = self.linker.check_supertype(id, class, supertype, is_interface) {
                return Err(self.link_failure(id, Some(class), fault));
            }
            if is_interface {
                class.direct_interfaces.push(supertype)
            } else {
                class.superclass = Some(supertype)
            }
        }
        Ok(())
    }

    fn load_supertype(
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
    fn load_platform_supertypes(
        &mut self,
        class: &mut Class<'a>,
        supertypes: &Supertypes<'a>,
    ) -> Result<(), Failure> {
        let (loader, mut is_complete) = (class.loader, true);
        let mut load = |lookup: &mut Self, descriptor| match lookup
            .muted_if(true, |it| it.load_supertype(loader, descriptor, false))
        {
            Err(limit @ Failure::Limit(_)) => Err(limit),
            loaded => {
                is_complete &= loaded.is_ok();
                Ok(loaded.ok())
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
    fn inherit(&self, class: &mut Class<'a>) -> Result<(), Failure> {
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
}

fn too_deep() -> Failure {
    Failure::Limit(format!("a class hierarchy is more than {HIERARCHY_DEPTH} deep"))
}
