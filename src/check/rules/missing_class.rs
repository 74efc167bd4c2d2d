//! `missing-class`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-class",
    title: "A class is nowhere",
    what: "A supertype, or a class that an instruction uses, is in no loader that the code can see. A class \
        that only a signature or an annotation names is not reported, since Android never loads it.",
    why: "The instruction throws `NoClassDefFoundError` when it first runs. A class whose supertype is \
        missing cannot be loaded at all, and the exception then names that class rather than the supertype. \
        The usual causes are a `compileOnly` or excluded dependency, a `-dontwarn` rule, a host that was \
        shrunk without its test APK or plugin in view, and a platform library that needs `<uses-library>`.",
    example: "An app that targets API 28 calls `org.apache.http.impl.client.DefaultHttpClient` without \
        declaring `org.apache.http.legacy`.",
    fix: "Package the dependency, keep the class in the host, or declare the library. If the class is \
        optional, catch `NoClassDefFoundError` around its use.",
    subject: "the class: `com.Foo`",
};
