//! `illegal-access`.

use super::Explanation;
use crate::explain::names;
use crate::linker::{LinkFault, Linker, ReferenceFault};

pub const EXPLANATION: Explanation = Explanation {
    code: "illegal-access",
    title: "A class or member is not accessible",
    what: "Code uses, extends or implements a class that it may not see, uses a member that it may not, or \
        writes another class's final field.",
    why: "The device throws `IllegalAccessError`. Package-private access needs the same package name and the \
        same loader, so code that links in one APK can fail once it is split across loaders.",
    example: "A plugin calls a package-private method of a host class with the same package name.",
    fix: "Make the class or member public, load both sides with one loader, or compile against the version \
        that is packaged.",
    subject: "the class or member",
};

/// The subject of a definition's fault, if the fault is this rule's.
pub fn of_definition(linker: &Linker<'_>, fault: LinkFault) -> Option<String> {
    use LinkFault::*;
    match fault {
        InaccessibleSuperclass(class) | InaccessibleInterface(class) => {
            Some(names::class(linker.loaders, class))
        }
        NonPublicImplementation { of, .. } => Some(names::qualified_method(linker, of)),
        _ => None,
    }
}

/// The subject of an instruction's fault, if the fault is this rule's. `member` is what it names.
pub fn of_reference(linker: &Linker<'_>, fault: ReferenceFault, member: &str) -> Option<String> {
    use ReferenceFault::*;
    match fault {
        InaccessibleClass(class) => Some(names::class(linker.loaders, class.element())),
        InaccessibleMethod(_) | InaccessibleField(_) | FinalField(_) | NonPublicImplementation { .. } => {
            Some(member.to_owned())
        }
        _ => None,
    }
}
