//! `missing-component`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-component",
    title: "A class that is named outside the code cannot be made",
    what: "The manifest, a layout or a `META-INF/services` file names a class that cannot be loaded, is \
        abstract, is of the wrong type, or lacks the constructor that Android calls.",
    why: "Nothing checks these names at build or install time. A missing application or provider crashes \
        every launch; other components crash when they start, and layouts when they are inflated. It is an \
        error for the manifest, and for a layout or service type that reachable code uses; else a warning.",
    example: "A class moves to another package, and a layout still names the old one.",
    fix: "Correct the name, package the class, or keep it and its constructor from the shrinker.",
    subject: "the class",
};
