//! What HotSpot checks as it defines a class, in its order, which is not ART's.

use super::lookup::Lookup;
use super::supertypes::Supertypes;
use super::{Class, ClassId, Definition, Failure, LinkFault, Linker};
use crate::classfile::JavaRelease;
use crate::java::Descriptor;
use crate::loader::LoaderId;
use crate::platform::Levels;

/// The release that brought modules, each of which exports only some of its packages.
const MODULES: JavaRelease = JavaRelease(9);

impl<'a> Lookup<'_, 'a> {
    /// `ClassFileParser`: the interfaces load while the file is parsed, and the superclass after.
    pub fn link_class_file(
        &mut self,
        id: ClassId,
        class: &mut Class<'a>,
        supertypes: &Supertypes<'a>,
    ) -> Result<(), Failure> {
        for &interface in &supertypes.interfaces {
            let interface = self.load_supertype(id, class, interface, true)?;
            if self.linker.is_surely_class(interface) {
                return Err(self.link_failure(id, Some(class), LinkFault::ImplementsClass(interface)));
            }
            class.direct_interfaces.push(interface);
        }
        // The parser has refused a class without a superclass, and an interface with another than Object.
        let superclass = supertypes.superclass.unwrap_or(Descriptor::OBJECT);
        let superclass = self.load_supertype(id, class, superclass, false)?;
        class.superclass = Some(superclass);
        self.inherit(class)?;
        let checked = self.linker.check_jvm_links(class, superclass);
        checked.map_err(|fault| self.link_failure(id, Some(class), fault))?;
        self.linker.check_exported(class)
    }
}

impl<'a> Linker<'a> {
    fn check_jvm_links(&self, class: &Class<'a>, superclass: ClassId) -> Result<(), LinkFault> {
        if self.class(superclass).is_interface() {
            return Err(LinkFault::SuperclassIsInterface(superclass));
        }
        if self.class(superclass).flags.is_final() {
            return Err(LinkFault::FinalSuperclass(superclass));
        }
        self.check_jvm_access(class, superclass, LinkFault::InaccessibleSuperclass)?;
        for &interface in class.direct_interfaces.iter().rev() {
            self.check_jvm_access(class, interface, LinkFault::InaccessibleInterface)?;
        }
        self.check_overrides(class, &mut { Levels::ALL })
    }

    fn check_jvm_access(
        &self,
        class: &Class<'a>,
        supertype: ClassId,
        inaccessible: fn(ClassId) -> LinkFault,
    ) -> Result<(), LinkFault> {
        if !permits(self.class(supertype), class) {
            return Err(LinkFault::Sealed(supertype));
        }
        if self.class_can_access(class, supertype) { Ok(()) } else { Err(inaccessible(supertype)) }
    }

    /// Whether the JDK's internals may be extended is up to the JVM's command line.
    fn check_exported(&self, class: &Class<'a>) -> Result<(), Failure> {
        let mut supertypes =
            class.superclass.iter().chain(&class.direct_interfaces).map(|&id| self.class(id));
        match supertypes.find(|it| it.loader == LoaderId::BOOT && is_internal(it.descriptor)) {
            Some(internal) if self.loaders.boot.java_release() >= MODULES => {
                Err(Failure::CannotTell(format!(
                    "{} inherits from the JDK's internal {}, an IllegalAccessError unless java runs with --add-exports",
                    class.descriptor.pretty(),
                    internal.descriptor.pretty(),
                )))
            }
            _ => Ok(()),
        }
    }
}

/// A sealed type admits the classes of its own loader that it names: from another package, public ones.
fn permits(supertype: &Class<'_>, class: &Class<'_>) -> bool {
    let Definition::Outline(outline) = supertype.definition else { return true };
    outline.permitted_subclasses().is_none_or(|mut names| {
        supertype.loader == class.loader
            && (class.flags.is_public() || class.shares_package(supertype))
            && names.any(|name| name == class.descriptor)
    })
}

/// Whether the name shows it to be in a package that the JDK does not export.
fn is_internal(descriptor: Descriptor<'_>) -> bool {
    let package = descriptor.package().to_str();
    let is_unexported_sun = package.starts_with("sun/") && !["sun/misc", "sun/reflect"].contains(&&*package);
    is_unexported_sun || package.split('/').any(|segment| segment == "internal")
}
