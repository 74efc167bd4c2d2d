//! `ClassLinker::DefineClass`: reads a definition, and has it linked.

use super::lookup::Lookup;
use super::supertypes::Supertypes;
use super::{Cause, Class, ClassId, Definition, Event, Failure, LinkFault};
use crate::boot::{Outline, table};
use crate::dex::ClassDefIdx;
use crate::java::Descriptor;
use crate::limits::classes::HIERARCHY_DEPTH;
use crate::loader::{ClassSource, LoaderId, SourceKind};
use crate::platform::{DALVIK, Levels};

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
                self.nested(|lookup| {
                    lookup.note(|| Event::FailedEarlier);
                    Ok(())
                })?;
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
                    if let Some(error) = failure.throwable() {
                        lookup.note(|| Event::Failed(error.clone()));
                    }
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
        if source.dex().is_some() {
            self.load_supertypes(id, &mut class, &supertypes)?;
            self.inherit(&mut class)?;
            let checked = self.linker.check_links(&class, &mut self.levels);
            checked.map_err(|fault| self.link_failure(id, Some(&class), fault))?;
        } else if self.linker.loaders.is_jvm() && source.loader != LoaderId::BOOT {
            self.link_class_file(id, &mut class, &supertypes)?;
        } else {
            // The platform's classes link on every device.
            self.load_platform_supertypes(&mut class, &supertypes)?;
            self.inherit(&mut class)?;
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
}

pub(super) fn too_deep() -> Failure {
    Failure::Limit(format!("a class hierarchy is more than {HIERARCHY_DEPTH} deep"))
}
