//! How ART, Dalvik and the JVM word a definition that does not link.

use std::fmt::Display;

use super::lookup::Lookup;
use super::member::Kind;
use super::{Cause, Class, ClassId, Failure, LinkFault, Linker, record};
use crate::dex::ClassDefIdx;
use crate::java::{AccessFlags, Mutf8, Throwable, names};
use crate::loader::SourceKind;
use crate::platform::{DALVIK, linking};

pub(super) const PRE_VERIFIED: &str = "Class ref in pre-verified class resolved to unexpected implementation";

impl<'a> Lookup<'_, 'a> {
    /// The failure of a definition. `class` is as much of it as has been read.
    pub fn link_failure(&mut self, id: ClassId, class: Option<&Class<'a>>, fault: LinkFault) -> Failure {
        self.only_this_level();
        let wording = Wording { linker: self.linker, id, name: self.linker.pretty_class(id), class };
        let error = if self.linker.loaders.is_jvm() {
            wording.jvm(fault)
        } else if self.has(DALVIK) {
            wording.dalvik(fault)
        } else {
            wording.art(fault)
        };
        Failure::throws(error, Cause::Link { class: id, fault })
    }
}

impl Linker<'_> {
    /// An error whose text ends as ART's `AddReferrerLocation` ends it.
    pub fn error_located(&self, class: &'static str, message: impl Display, at: ClassId) -> Throwable {
        let location = match self.loaders.source_of(at).filter(|_| !at.is_array()) {
            None => "generated class",
            Some(source) => match &source.kind {
                SourceKind::Dex(opened) => &opened.location,
                // Which of a device's jars holds a boot class is not in the table.
                SourceKind::BootTable => "<boot class path>",
                _ => &self.loaders.element_of(source).path,
            },
        };
        Throwable::new(
            class,
            format!("{message} (declaration of '{}' appears in {location})", self.pretty_class(at)),
        )
    }
}

struct Wording<'l, 'a> {
    linker: &'l Linker<'a>,
    id: ClassId,
    name: String,
    class: Option<&'l Class<'a>>,
}

impl Wording<'_, '_> {
    fn art(&self, fault: LinkFault) -> Throwable {
        use LinkFault::*;
        let (linker, class, api) = (self.linker, &self.name, self.linker.api);
        let pretty = |id| linker.pretty_class(id);
        let (kind, message) = match fault {
            ExtendsItself if api.has(linking::SAYS_EXTENDS_ITSELF) => {
                (Throwable::CLASS_CIRCULARITY, format!("Class {class} extends itself"))
            }
            ImplementsItself if api.has(linking::SAYS_IMPLEMENTS_ITSELF) => {
                (Throwable::CLASS_CIRCULARITY, format!("Class {class} implements itself"))
            }
            ExtendsItself | ImplementsItself | Circular => return self.art_cycle(fault),
            InaccessibleSuperclass(id) => (
                Throwable::ILLEGAL_ACCESS,
                format!("Class {} extended by class {class} is inaccessible", pretty(id)),
            ),
            InaccessibleInterface(id) => (
                Throwable::ILLEGAL_ACCESS,
                format!("Interface {} implemented by class {class} is inaccessible", pretty(id)),
            ),
            ObjectHasSuperclass => {
                (Throwable::CLASS_FORMAT, "java.lang.Object must not have a superclass".into())
            }
            NoSuperclass => (Throwable::LINKAGE, format!("No superclass defined for class {class}")),
            InterfaceHasSuperclass => {
                (Throwable::CLASS_FORMAT, "Interfaces must have java.lang.Object as superclass".into())
            }
            FinalSuperclass(id) => {
                let is_verify_error = api.has(linking::FINAL_SUPERCLASS_IS_VERIFY_ERROR);
                let kind =
                    if is_verify_error { Throwable::VERIFY } else { Throwable::INCOMPATIBLE_CLASS_CHANGE };
                (kind, format!("Superclass {} of {class} is declared final", pretty(id)))
            }
            SuperclassIsInterface(id) => (
                Throwable::INCOMPATIBLE_CLASS_CHANGE,
                format!("Superclass {} of {class} is an interface", pretty(id)),
            ),
            ExtendsReference => (
                Throwable::LINKAGE,
                format!("Class {class} attempts to subclass java.lang.ref.Reference, which is not allowed"),
            ),
            ImplementsClass(id) => (
                Throwable::INCOMPATIBLE_CLASS_CHANGE,
                format!("Class {class} implements non-interface class {}", pretty(id)),
            ),
            OverridesFinal(overridden) => {
                let method = linker.method_name(overridden).pretty(class);
                let owner = linker.class(overridden.class).descriptor;
                (Throwable::LINKAGE, format!("Method {method} overrides final method in class {owner}"))
            }
            NonPublicImplementation { implementation, of } => {
                let owner = implementation.map_or(self.id, |method| method.class);
                (Throwable::ILLEGAL_ACCESS, linker.non_public_implementation(owner, of))
            }
            TooManyMethods(count) => {
                (Throwable::CLASS_FORMAT, format!("Too many methods defined on class: {count}"))
            }
            NativeDefaultMethod(position) => {
                let method =
                    self.class.map(|it| linker.member_name(it, Kind::Method, position).pretty(class));
                (
                    Throwable::CLASS_FORMAT,
                    format!("Dex file does not support default method '{}'", method.unwrap_or_default()),
                )
            }
            MalformedRecord => {
                let fault = self.class.and_then(Class::class_def).and_then(|it| record::check(it).err());
                (Throwable::CLASS_FORMAT, fault.unwrap_or_default())
            }
            PreVerified(_) => return self.dalvik(fault),
            BadClassFile | ProhibitedPackage | Sealed(_) => return self.jvm(fault),
        };
        linker.error_located(kind, message, self.id)
    }

    /// ART waits for a class that could have instances to finish linking, which in a cycle it never does.
    fn art_cycle(&self, fault: LinkFault) -> Throwable {
        let mut error = self.linker.error_located(Throwable::CLASS_CIRCULARITY, &self.name, self.id);
        let source = self.linker.loaders.source_of(self.id);
        let class_def = source.and_then(|it| Some(it.dex()?.class_def(ClassDefIdx(it.index_of(self.id)))));
        let is_concrete = class_def
            .is_some_and(|it| !it.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE));
        if let Some(message) =
            error.message.as_mut().filter(|_| is_concrete || fault == LinkFault::ImplementsItself)
        {
            message.push_str(" [ART hangs here instead of throwing]");
        }
        error
    }

    fn dalvik(&self, fault: LinkFault) -> Throwable {
        use LinkFault::*;
        let (kind, message) = match fault {
            ExtendsItself | ImplementsItself | Circular => (Throwable::CLASS_CIRCULARITY, self.name.as_str()),
            InaccessibleSuperclass(_) => (Throwable::ILLEGAL_ACCESS, "superclass not accessible"),
            InaccessibleInterface(_) => (Throwable::ILLEGAL_ACCESS, "interface not accessible"),
            ObjectHasSuperclass => (Throwable::CLASS_FORMAT, "java.lang.Object has a superclass"),
            NoSuperclass => (Throwable::LINKAGE, "no superclass defined"),
            FinalSuperclass(_) => (Throwable::INCOMPATIBLE_CLASS_CHANGE, "superclass is final"),
            SuperclassIsInterface(_) => (Throwable::INCOMPATIBLE_CLASS_CHANGE, "superclass is an interface"),
            ExtendsReference => (Throwable::LINKAGE, "illegal inheritance from Reference"),
            ImplementsClass(_) => (Throwable::INCOMPATIBLE_CLASS_CHANGE, self.name.as_str()),
            NonPublicImplementation { .. } => {
                (Throwable::ILLEGAL_ACCESS, "interface implementation not public")
            }
            PreVerified(_) => (Throwable::ILLEGAL_ACCESS, PRE_VERIFIED),
            _ => return Throwable::without_message(Throwable::VIRTUAL_MACHINE),
        };
        Throwable::new(kind, message)
    }

    /// OpenJDK 17's texts, up to where they describe modules and loaders by address.
    fn jvm(&self, fault: LinkFault) -> Throwable {
        use LinkFault::*;
        let (linker, class) = (self.linker, &self.name);
        let pretty = |id| linker.pretty_class(id);
        let descriptor = linker.loaders.element_descriptor(self.id);
        let internal_name = descriptor.internal_name().unwrap_or(Mutf8(descriptor.0)).to_string();
        let incompatible =
            |text: String| (Throwable::INCOMPATIBLE_CLASS_CHANGE, format!("class {class} {text}"));
        let inaccessible = |what, id| {
            (Throwable::ILLEGAL_ACCESS, format!("class {class} cannot access its {what} {}", pretty(id)))
        };
        let (kind, message) = match fault {
            ExtendsItself | ImplementsItself | Circular => (Throwable::CLASS_CIRCULARITY, internal_name),
            InaccessibleSuperclass(id) if linker.class(id).flags.is_abstract() => {
                inaccessible("abstract superclass", id)
            }
            InaccessibleSuperclass(id) => inaccessible("superclass", id),
            InaccessibleInterface(id) => inaccessible("superinterface", id),
            FinalSuperclass(id) => incompatible(format!("cannot inherit from final class {}", pretty(id))),
            SuperclassIsInterface(id) => incompatible(format!("has interface {} as super class", pretty(id))),
            ImplementsClass(id) => {
                incompatible(format!("can not implement {}, because it is not an interface", pretty(id)))
            }
            Sealed(id) if linker.class(id).is_interface() => {
                let verb = if self.class.is_some_and(Class::is_interface) { "extend" } else { "implement" };
                incompatible(format!("cannot {verb} sealed interface {}", pretty(id)))
            }
            Sealed(id) => incompatible(format!("cannot inherit from sealed class {}", pretty(id))),
            OverridesFinal(overridden) => incompatible(format!(
                "overrides final method {}.{}",
                pretty(overridden.class),
                linker.method_name(overridden)
            )),
            ProhibitedPackage => {
                (Throwable::SECURITY, format!("Prohibited package name: {}", names::package(class)))
            }
            _ => return Throwable::without_message(Throwable::LINKAGE),
        };
        Throwable::new(kind, message)
    }
}
