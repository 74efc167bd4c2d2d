//! `loader-conflict`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "loader-conflict",
    title: "One name is two classes, and they meet",
    what: "Two loaders each define a class of one name, and code on one side calls, overrides or accesses a \
        member on the other whose signature holds that name.",
    why: "A class is its name and its defining loader, so the two are unrelated types. An override throws \
        `LinkageError` when its class is initialized; a value that crosses over throws `ClassCastException` \
        or `VerifyError`. Copies that never meet are not reported.",
    example: "A delegate-last plugin packages its own `Event`, and implements the host's \
        `Listener.on(Event)`.",
    fix: "Compile the plugin against the shared class without packaging it (`compileOnly`), or make its \
        loader ask the host first for that package.",
    subject: "the class",
};
