//! `abstract-method`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "abstract-method",
    title: "A concrete class leaves an abstract method without a body",
    what: "A class that can be instantiated inherits an abstract method and no body for it, or inherits \
        conflicting default methods.",
    why: "The class loads, and a call of the method throws `AbstractMethodError`. An interface gained a \
        method after its implementation was compiled, or a default method was desugared in one build and \
        not in the other. It is an error if reachable code both makes the class and calls the method.",
    example: "`Listener` gains `onCancel()` in 2.0, and a library compiled against 1.x implements only \
        `onDone()`.",
    fix: "Align the versions, or dex the interface and its implementations together, with the same \
        `--min-api`.",
    subject: "the abstract method",
};
