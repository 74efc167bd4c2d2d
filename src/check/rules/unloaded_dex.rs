//! `unloaded-dex`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "unloaded-dex",
    title: "Android does not load a dex file",
    what: "Android cannot open an element of a dex path, or never reaches one of its `classesN.dex` entries. \
        An element that merely has no code is not reported.",
    why: "Android drops such a file without failing, so the first sign is a `ClassNotFoundException` for a \
        class that is plainly in the APK. It reads `classes.dex`, `classes2.dex` and so on, and stops at \
        the first number that is absent. An element that cannot be opened is an error. A dex that is not \
        reached is an error if reachable code needs one of its classes, else a warning.",
    example: "A repackaging step leaves `classes.dex` and `classes3.dex`. Nothing in `classes3.dex` is ever \
        found.",
    fix: "Rebuild the file, number the dex files without gaps, or dex them with a `--min-api` no higher than \
        the oldest release that you support.",
    subject: "the path, or the entry",
};
