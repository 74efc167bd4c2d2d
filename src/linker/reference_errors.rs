//! How ART and Dalvik word a reference that does not resolve.

use super::link_errors::PRE_VERIFIED;
use super::{
    Cause, ClassId, DexCache, Failure, Field, History, Linker, MemberName, Method, Reference, ReferenceFault,
    Unresolved,
};
use crate::dex::instruction::InvokeKind;
use crate::java::Throwable;
use crate::platform::{DALVIK, linking};

impl<'a> DexCache<'_, 'a> {
    /// Puts into words why `reference`, in `referrer`, did not resolve.
    pub fn failure(
        self,
        referrer: Method,
        reference: Reference,
        unresolved: Unresolved,
        history: &mut History<'a>,
    ) -> Failure {
        self.failure_given(referrer, reference, unresolved, history, || false)
    }

    /// The same for a caller that can ask the verifier. ART runs a class that has soft failures
    /// with access checks, and words a missing field differently there.
    pub fn failure_given(
        self,
        referrer: Method,
        reference: Reference,
        unresolved: Unresolved,
        history: &mut History<'a>,
        has_soft_failures: impl FnOnce() -> bool,
    ) -> Failure {
        let linker = self.linker;
        match unresolved {
            Unresolved::Class(index) => {
                let descriptor = self.dex.descriptor(index);
                // A class that failed for the cache's fresh process fails for every other.
                let failure = linker.resolve_class(self.loader, descriptor, history).result.err();
                failure.unwrap_or_else(|| {
                    Failure::CannotTell(format!(
                        "whether {} loads depends on what loaded before",
                        descriptor.pretty()
                    ))
                })
            }
            Unresolved::UnlistedMember(class) => Failure::CannotTell(format!(
                "{} is, or inherits from, a platform class outside the SDK, whose members the boot table does not list; \
                 name a device's boot jars with --boot",
                linker.pretty_class(class),
            )),
            Unresolved::Fault(fault) => {
                let member = reference.named_member(self.dex);
                let checks_access = match (reference, fault) {
                    (Reference::Field { is_write, .. }, ReferenceFault::NoSuchMember { class, .. }) => {
                        // The verifier cannot rule out that another class's absent field is final.
                        let rechecks =
                            linking::TARGET_RECHECKS_ABSENT_FIELD_WRITES.contains(linker.target_sdk());
                        is_write && class != referrer.class && rechecks || has_soft_failures()
                    }
                    _ => false,
                };
                let named = reference.named_class(self.dex).and_then(|index| self.class(index).result.ok());
                Wording { linker, referrer, reference: Some(reference), named, member, checks_access }
                    .failure(fault)
            }
        }
    }
}

impl Linker<'_> {
    /// Puts into words why [`Self::dispatch`] failed for a call in `caller`.
    pub fn call_failure(&self, caller: Method, fault: ReferenceFault) -> Failure {
        let (reference, named, member) = (None, None, None);
        Wording { linker: self, referrer: caller, reference, named, member, checks_access: false }
            .failure(fault)
    }

    pub(super) fn non_public_implementation(&self, owner: ClassId, of: Method) -> String {
        let implementation = self.method_name(of).pretty(&self.pretty_class(owner));
        format!(
            "Method '{implementation}' implementing interface method '{}' is not public",
            self.pretty_method(of)
        )
    }
}

struct Wording<'l, 'a> {
    linker: &'l Linker<'a>,
    referrer: Method,
    reference: Option<Reference>,
    /// The class and the member that the reference names.
    named: Option<ClassId>,
    member: Option<MemberName<'a>>,
    checks_access: bool,
}

impl Wording<'_, '_> {
    fn failure(&self, fault: ReferenceFault) -> Failure {
        let error = if self.linker.api.has(DALVIK) { self.dalvik(fault) } else { self.art(fault) };
        Failure::throws(error, Cause::Reference(fault))
    }

    fn art(&self, fault: ReferenceFault) -> Throwable {
        use ReferenceFault::*;
        const ACCESS: &str = Throwable::ILLEGAL_ACCESS;
        const CHANGE: &str = Throwable::INCOMPATIBLE_CLASS_CHANGE;
        let (linker, here) = (self.linker, self.referrer.class);
        let (class, method) = (|id| linker.pretty_class(id), |it| linker.pretty_method(it));
        let (kind, message, at) = match fault {
            NoSuchMember { class, .. } => return self.no_such_member(class),
            WrongKindOfClass(id) if !linker.api.has(linking::SAYS_WRONG_KIND_OF_CLASS) => {
                return match self.named_method(id) {
                    Some(found) => self.art(WrongInvokeKind(found)),
                    None => self.no_such_member(id),
                };
            }
            WrongKindOfClass(id) if linker.class(id).is_interface() => {
                (CHANGE, format!("Found interface {}, but class was expected", class(id)), id)
            }
            WrongKindOfClass(id) => {
                (CHANGE, format!("Found class {}, but interface was expected", class(id)), id)
            }
            WrongInvokeKind(found) => {
                let (expected, actual) = (self.invoke_kind(), self.kind_of(found));
                let found = method(found);
                (
                    CHANGE,
                    format!(
                        "The method '{found}' was expected to be of type {expected} but instead was found to be of type {actual}"
                    ),
                    here,
                )
            }
            WrongKindOfField(field) => {
                let (expected, actual) =
                    if field.flags.is_static() { ("instance", "static") } else { ("static", "instance") };
                let field = linker.field_name(field).pretty(&class(field.class));
                (
                    CHANGE,
                    format!("Expected '{field}' to be a {expected} field rather than a {actual} field"),
                    here,
                )
            }
            InaccessibleClass(id) => (ACCESS, self.illegal_class_access(id), here),
            InaccessibleMethod(it) => {
                (ACCESS, format!("Method '{}' is inaccessible to class '{}'", method(it), class(here)), here)
            }
            InaccessibleField(it) => (
                ACCESS,
                format!("Field '{}' is inaccessible to class '{}'", self.field(it), class(here)),
                here,
            ),
            FinalField(it) => (
                ACCESS,
                format!(
                    "Final field '{}' cannot be written to by method '{}'",
                    self.field(it),
                    method(self.referrer)
                ),
                here,
            ),
            NotInstantiable(id) if linker.class(id).descriptor == "Ljava/lang/Class;" => {
                return Throwable::new(ACCESS, format!("Class {} is inaccessible", class(id)));
            }
            NotInstantiable(id) => return Throwable::new(Throwable::INSTANTIATION, class(id)),
            NotImplemented { class: id, method: it } => {
                let (receiver, interface) = (class(id), class(self.named.unwrap_or(it.class)));
                (
                    CHANGE,
                    format!(
                        "Class '{receiver}' does not implement interface '{interface}' in call to '{}'",
                        method(it)
                    ),
                    here,
                )
            }
            AbstractMethod { receiver, method: it } => {
                let names_receiver = linker.api.has(linking::ABSTRACT_CALL_NAMES_RECEIVER);
                let on = if names_receiver {
                    format!(" on receiver java.lang.Class<{}>", class(receiver))
                } else {
                    String::new()
                };
                return Throwable::new(
                    Throwable::ABSTRACT_METHOD,
                    format!("abstract method \"{}\"{on}", method(it)),
                );
            }
            ConflictingDefaults(it) => {
                return Throwable::new(
                    CHANGE,
                    format!("Conflicting default method implementations {}", method(it)),
                );
            }
            NonPublicImplementation { implementation, of } => {
                (ACCESS, linker.non_public_implementation(implementation.class, of), implementation.class)
            }
            PreVerified(_) => return self.dalvik(fault),
        };
        linker.error_located(kind, message, at)
    }

    fn no_such_member(&self, class: ClassId) -> Throwable {
        let (linker, owner) = (self.linker, self.linker.descriptor(class));
        let (owner, member) = (owner.get(), self.member.unwrap_or(linker.method_name(self.referrer)));
        let Some(Reference::Field { is_static, .. }) = self.reference else {
            let message =
                format!("No {} method {member} in class {owner} or its super classes", self.invoke_kind());
            return linker.error_located(Throwable::NO_SUCH_METHOD, message, class);
        };
        let scope = match (self.checks_access, is_static) {
            (true, _) => "",
            (false, true) => "static ",
            (false, false) => "instance ",
        };
        let message = format!(
            "No {scope}field {} of type {} in class {owner} or its superclasses",
            member.name, member.signature
        );
        linker.error_located(Throwable::NO_SUCH_FIELD, message, class)
    }

    fn illegal_class_access(&self, class: ClassId) -> String {
        let linker = self.linker;
        let attempt = format!(
            "'{}' attempting to access '{}'",
            linker.pretty_class(self.referrer.class),
            linker.pretty_class(class)
        );
        match self.named_method(class) {
            Some(method) => format!(
                "Illegal class access ({attempt}) in attempt to invoke {} method {}",
                self.invoke_kind(),
                linker.pretty_method(method),
            ),
            None => format!("Illegal class access: {attempt}"),
        }
    }

    /// Dalvik's verifier replaces a failing instruction with one that throws, and names little.
    fn dalvik(&self, fault: ReferenceFault) -> Throwable {
        use ReferenceFault::*;
        let linker = self.linker;
        let here = linker.pretty_class(self.referrer.class);
        let member = |class| {
            format!("{}.{}", linker.pretty_class(class), self.member.map(|it| it.name).unwrap_or_default())
        };
        let tried = |what, name| {
            (Throwable::ILLEGAL_ACCESS, format!("tried to access {what} {name} from class {here}"))
        };
        let (kind, message) = match fault {
            NoSuchMember { class, .. } if self.member.is_some_and(MemberName::is_field) => {
                (Throwable::NO_SUCH_FIELD, member(class))
            }
            // Each kind of member has its own table, so one of the wrong kind is simply not found.
            NoSuchMember { class, .. } | WrongInvokeKind(Method { class, .. }) => {
                (Throwable::NO_SUCH_METHOD, member(class))
            }
            WrongKindOfField(field) => {
                (Throwable::INCOMPATIBLE_CLASS_CHANGE, linker.pretty_class(field.class))
            }
            WrongKindOfClass(class) => (Throwable::INCOMPATIBLE_CLASS_CHANGE, linker.pretty_class(class)),
            NotImplemented { .. } => {
                (Throwable::INCOMPATIBLE_CLASS_CHANGE, "interface not implemented".into())
            }
            InaccessibleClass(class) => tried("class", linker.pretty_class(class)),
            InaccessibleMethod(method) => tried("method", member(method.class)),
            InaccessibleField(field) | FinalField(field) => tried("field", member(field.class)),
            NotInstantiable(class) => (Throwable::INSTANTIATION, linker.pretty_class(class)),
            AbstractMethod { .. } | ConflictingDefaults(_) => {
                (Throwable::ABSTRACT_METHOD, "abstract method not implemented".into())
            }
            NonPublicImplementation { .. } => {
                (Throwable::ILLEGAL_ACCESS, "interface implementation not public".into())
            }
            PreVerified(_) => (Throwable::ILLEGAL_ACCESS, PRE_VERIFIED.into()),
        };
        Throwable::new(kind, message)
    }

    fn named_method(&self, class: ClassId) -> Option<Method> {
        let name = self.member.filter(|member| !member.is_field())?;
        self.linker.find_method(class, name).result.ok()
    }

    fn field(&self, field: Field) -> String {
        format!("{}.{}", self.linker.pretty_class(field.class), self.linker.field_name(field).name)
    }

    fn invoke_kind(&self) -> &'static str {
        match self.reference {
            Some(Reference::Method { kind: InvokeKind::Static, .. }) => "static",
            Some(Reference::Method { kind: InvokeKind::Direct, .. }) => "direct",
            Some(Reference::Method { kind: InvokeKind::Super, .. }) => "super",
            Some(Reference::Method { kind: InvokeKind::Interface, .. }) => "interface",
            _ => "virtual",
        }
    }

    /// `ArtMethod::GetInvokeType`.
    fn kind_of(&self, method: Method) -> &'static str {
        match method.flags {
            flags if flags.is_static() => "static",
            _ if self.linker.class(method.class).is_interface() => "interface",
            flags if flags.is_direct() => "direct",
            _ => "virtual",
        }
    }
}
