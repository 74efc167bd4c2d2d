//! `incompatible-change`.

use super::Explanation;
use crate::explain::names;
use crate::linker::{LinkFault, Linker, ReferenceFault};

pub const EXPLANATION: Explanation = Explanation {
    code: "incompatible-change",
    title: "A class or member is of another kind than its user expects",
    what: "A static member is used as an instance member or the reverse, a class as an interface or the \
        reverse, a final class is extended, a final method is overridden, or an abstract class is \
        instantiated.",
    why: "The instruction, or the loading of the class, throws `IncompatibleClassChangeError`, \
        `InstantiationError`, `LinkageError` or `VerifyError`. Either a library changed between versions, \
        or an optimizer made a class final or a method static because it could not see the code that \
        depends on it.",
    example: "R8 makes a host's `Base` final, since nothing in the host extends it. A plugin does.",
    fix: "Compile against the version that is packaged, or keep the class in the host without \
        `allowoptimization`.",
    subject: "the class or member",
};

/// The subject of a definition's fault, if the fault is this rule's.
pub fn of_definition(linker: &Linker<'_>, fault: LinkFault) -> Option<String> {
    use LinkFault::*;
    match fault {
        FinalSuperclass(class) | SuperclassIsInterface(class) | ImplementsClass(class) | Sealed(class) => {
            Some(names::class(linker.loaders, class))
        }
        OverridesFinal(method) => Some(names::qualified_method(linker, method)),
        _ => None,
    }
}

/// The subject of an instruction's fault, if the fault is this rule's. `member` is what it names.
pub fn of_reference(linker: &Linker<'_>, fault: ReferenceFault, member: &str) -> Option<String> {
    use ReferenceFault::*;
    match fault {
        WrongKindOfClass(class) | NotInstantiable(class) => Some(names::class(linker.loaders, class)),
        WrongInvokeKind(_) | WrongKindOfField(_) | NotImplemented { .. } | ConflictingDefaults(_) => {
            Some(member.to_owned())
        }
        _ => None,
    }
}
