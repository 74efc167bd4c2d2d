//! `shadowed-class`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "shadowed-class",
    title: "A definition loses to a different one",
    what: "A class is defined twice with different contents, and lookups end at the other definition: in an \
        earlier dex, a parent loader, a shared library or the platform. Identical copies are not reported.",
    why: "Code that was compiled with the losing copy runs against the winner. Whatever then fails to link \
        has a finding of its own; this one says why, and covers the changes in behaviour that no linker \
        sees.",
    example: "A test APK and its app each package a version of one library. The test's copy wins, for the \
        app's code too.",
    fix: "Package the class once, align the two versions, or relocate one copy to another package.",
    subject: "the class",
};
