//! Link and reference faults in plain words, each with its usual cure.

use super::{Hint, Location, names};
use crate::java::AccessFlags;
use crate::linker::{Cause, ClassId, Definition, LinkFault, Linker, ReferenceFault};
use crate::loader::{LoaderId, SourceKind};

const VERSION_SKEW: &str =
    "build against the version of the class that ships, or ship the one that was compiled against";
const PRE_VERIFIED_FIX: &str =
    "keep the class from being pre-verified: make it refer to a class in another dex";

/// One link of a chain of causes.
pub(super) fn describe(linker: &Linker<'_>, cause: &Cause) -> Hint {
    let loaders = linker.loaders;
    let words = Words { linker };
    match cause {
        Cause::Absent { class, loader } => Hint::new(
            "absent",
            format!("nothing defines {}", names::named_class(loaders, *loader, class.get())),
        ),
        Cause::Supertype { class, supertype, is_interface, .. } => {
            let supertype = names::named_class(loaders, loaders.loader_of(*class), supertype.get());
            let role = if *is_interface { "interface" } else { "superclass" };
            Hint::new(
                "missing-supertype",
                format!("{}, but its {role} {supertype} does not load", words.placed(*class)),
            )
        }
        Cause::Link { class, fault } => words.link_fault(*class, *fault),
        Cause::Reference(fault) => words.reference_fault(*fault),
        Cause::LoaderCycle(cycle) => {
            let names: Vec<_> = cycle.iter().chain(cycle.first()).map(|&id| loaders[id].name()).collect();
            Hint::new(
                "loader-cycle",
                format!("the loaders ask one another in a cycle: {}", names.join(" -> ")),
            )
            .fix("give one of those steps a match, or point it at a loader that does not ask back")
        }
        Cause::OtherClass { returned } => Hint::new(
            "other-class",
            format!("a lookup step with `as` returns {} instead", words.class(*returned)),
        ),
        Cause::NoLoader(loader) => Hint::new(
            "writable-dex",
            format!("loader {} cannot be constructed, for a writable file", loaders[*loader].name()),
        )
        .fix("call File.setReadOnly() on the file before loading it"),
    }
}

struct Words<'l, 'a> {
    linker: &'l Linker<'a>,
}

impl Words<'_, '_> {
    fn class(&self, class: ClassId) -> String {
        names::class(self.linker.loaders, class)
    }

    fn placed(&self, class: ClassId) -> String {
        format!("{} is in {}", self.class(class), Location::of(self.linker.loaders, class))
    }

    /// The class, and where this copy of it comes from.
    fn sourced(&self, class: ClassId) -> String {
        format!("{} (from {})", self.class(class), Location::of(self.linker.loaders, class))
    }

    fn link_fault(&self, class: ClassId, fault: LinkFault) -> Hint {
        use LinkFault::*;
        let loaders = self.linker.loaders;
        let method = |method| names::qualified_method(self.linker, method);
        let (what, fix) = match fault {
            ExtendsItself | ImplementsItself | Circular => {
                ("is among its own supertypes".into(), "check for two versions of one library on the path")
            }
            InaccessibleSuperclass(id) | InaccessibleInterface(id) => self.inaccessible_supertype(class, id),
            FinalSuperclass(id) => {
                (format!("its superclass {} is final", self.sourced(id)), self.skew_fix(id))
            }
            SuperclassIsInterface(id) => {
                (format!("its superclass {} is an interface", self.sourced(id)), VERSION_SKEW)
            }
            ImplementsClass(id) => (format!("its interface {} is a class", self.sourced(id)), VERSION_SKEW),
            Sealed(id) => (
                format!("its supertype {} is sealed, and does not permit it", self.sourced(id)),
                VERSION_SKEW,
            ),
            OverridesFinal(it) => (
                format!("overrides {}, which is final", method(it)),
                match loaders.loader_of(it.class) {
                    LoaderId::BOOT => "rename the method",
                    _ => self.skew_fix(it.class),
                },
            ),
            NonPublicImplementation { of, .. } => (
                format!("its method for {} is not public", method(of)),
                "make the method public, or rename it",
            ),
            NativeDefaultMethod(_) => {
                ("is an interface with a native method".into(), "move the method to a class")
            }
            TooManyMethods(count) => (format!("has {count} virtual methods"), "split the class"),
            PreVerified(id) => (
                format!(
                    "was pre-verified with its own dex's {}, which now comes from another",
                    self.sourced(id)
                ),
                PRE_VERIFIED_FIX,
            ),
            ProhibitedPackage => {
                ("only the JDK may define classes under java".into(), "move it to another package")
            }
            BadClassFile => {
                let (what, fix) = self.class_file_advice(class).unwrap_or_default();
                return Hint::new("link-error", format!("{}, but {what}", self.placed(class))).fix(fix);
            }
            MalformedRecord => {
                ("its record annotation is malformed".into(), "check the tool that shrank or rewrote it")
            }
            ExtendsReference => (
                "extends Reference directly".into(),
                "extend WeakReference, SoftReference or PhantomReference",
            ),
            ObjectHasSuperclass | NoSuperclass | InterfaceHasSuperclass => {
                ("its superclass is not a legal one".into(), "check the tool that wrote it")
            }
        };
        Hint::new("link-error", format!("{}, but {what}", self.placed(class))).fix(fix)
    }

    fn inaccessible_supertype(&self, class: ClassId, supertype: ClassId) -> (String, &'static str) {
        let (loaders, sourced) = (self.linker.loaders, self.sourced(supertype));
        if loaders.element_descriptor(supertype).package() != loaders.element_descriptor(class).package() {
            return (format!("its supertype {sourced} is not public"), VERSION_SKEW);
        }
        let [theirs, ours] = [supertype, class].map(|id| loaders[loaders.loader_of(id)].name());
        (
            format!("its supertype {sourced} is package-private, and defined by loader {theirs}, not {ours}"),
            "make the supertype public, or have one loader define both: a package does not span loaders",
        )
    }

    fn class_file_advice(&self, class: ClassId) -> Option<(String, String)> {
        let source = self.linker.loaders.source_of(class)?;
        let SourceKind::ClassFiles(files) = &source.kind else { return None };
        Some(files.class(source.index_of(class)).err()?.advice())
    }

    /// R8 makes final whatever nothing in its own input extends.
    fn skew_fix(&self, class: ClassId) -> &'static str {
        match self.linker.loaders.loader_of(class) {
            LoaderId::BOOT => VERSION_SKEW,
            _ => "build against the version that ships; if R8 made it final, add a -keep rule for it",
        }
    }

    fn reference_fault(&self, fault: ReferenceFault) -> Hint {
        use ReferenceFault::*;
        let linker = self.linker;
        let (method, field) =
            (|it| names::qualified_method(linker, it), |it| names::qualified_field(linker, it));
        let (kind, text) = match fault {
            NoSuchMember { class, hidden } => return self.missing_member(class, hidden),
            WrongKindOfClass(id) if linker.class(id).is_interface() => {
                ("incompatible-change", format!("{} is an interface", self.sourced(id)))
            }
            WrongKindOfClass(id) => ("incompatible-change", format!("{} is a class", self.sourced(id))),
            WrongInvokeKind(it) => {
                ("incompatible-change", format!("{} is {}", method(it), kind_of(it.flags)))
            }
            WrongKindOfField(it) => {
                ("incompatible-change", format!("{} is {}", field(it), kind_of(it.flags)))
            }
            NotInstantiable(id) => {
                ("incompatible-change", format!("{} cannot have instances", self.sourced(id)))
            }
            NotImplemented { class, method } => (
                "incompatible-change",
                format!("{} does not implement {}", self.sourced(class), self.sourced(method.class)),
            ),
            ConflictingDefaults(it) => {
                ("incompatible-change", format!("{} is one of several default methods", method(it)))
            }
            AbstractMethod { method: it, .. } => ("abstract-method", format!("{} has no body", method(it))),
            InaccessibleClass(id) => {
                let visibility = self.visibility(id.element(), linker.class(id.element()).flags);
                ("illegal-access", format!("{} {visibility}", self.sourced(id)))
            }
            InaccessibleMethod(it) | NonPublicImplementation { implementation: it, .. } => {
                ("illegal-access", format!("{} {}", method(it), self.visibility(it.class, it.flags)))
            }
            InaccessibleField(it) => {
                ("illegal-access", format!("{} {}", field(it), self.visibility(it.class, it.flags)))
            }
            FinalField(it) => ("illegal-access", format!("{} is final", field(it))),
            PreVerified(id) => {
                let text =
                    format!("the caller was pre-verified with its own dex's copy of {}", self.sourced(id));
                return Hint::new("pre-verified", text).fix(PRE_VERIFIED_FIX);
            }
        };
        Hint::new(kind, text).fix(VERSION_SKEW)
    }

    fn missing_member(&self, class: ClassId, is_hidden: bool) -> Hint {
        let (linker, name) = (self.linker, self.class(class));
        if is_hidden {
            let text = format!("{name} has it, but as hidden API that this target SDK may not use");
            return Hint::new("hidden-api", text).fix("use a public API instead");
        }
        // A device may have more than the SDK shows, so the explanation says what was searched.
        let is_from_sdk = |&id: &ClassId| {
            let class = linker.class(id);
            matches!(class.definition, Definition::Outline(_)) && !class.is_object()
        };
        let sdk = format!("in the SDK of API {}", linker.api());
        let nor = match linker.superclasses(class).find(is_from_sdk) {
            Some(id) if id == class => {
                return Hint::new("missing-member", format!("{name} has no such member {sdk}"));
            }
            Some(id) => format!(", nor has {} {sdk}", self.class(id)),
            None => String::new(),
        };
        Hint::new("missing-member", format!("{} has no such member{nor}", self.sourced(class)))
            .fix(VERSION_SKEW)
    }

    fn visibility(&self, class: ClassId, flags: AccessFlags) -> String {
        let loaders = self.linker.loaders;
        match flags {
            _ if flags.is_private() => "is private".into(),
            _ if flags.is_protected() => "is protected".into(),
            _ => format!(
                "is open only to its own package in loader {}",
                loaders[loaders.loader_of(class)].name()
            ),
        }
    }
}

fn kind_of(flags: AccessFlags) -> &'static str {
    match flags {
        _ if flags.is_static() => "static",
        _ if flags.is_constructor() => "a constructor",
        _ if flags.is_private() => "private, and not static",
        _ => "not static",
    }
}
