//! `verify-error`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "verify-error",
    title: "The verifier rejects a class",
    what: "ART's bytecode verifier finds a hard failure in one of the class's methods.",
    why: "The first use of the class throws `VerifyError`, even if the faulty method never runs. The cause is \
        a bytecode transformer or compiler that emitted bad code, or a class hierarchy that is not the one \
        that the code was compiled against.",
    example: "A method passes a `Cat` where an `Animal` is expected, and in the packaged version `Cat` no \
        longer extends `Animal`.",
    fix: "`dexload verify APP CLASS` shows the instruction. Update or remove the tool that rewrote it, or \
        align the versions of the classes that it names.",
    subject: "the class",
};
