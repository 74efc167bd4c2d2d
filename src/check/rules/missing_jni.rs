//! `missing-jni`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-jni",
    title: "A native method has no implementation",
    what: "No packaged library exports the JNI name of a native method, and none has a `JNI_OnLoad` that \
        could register it.",
    why: "The call throws `UnsatisfiedLinkError`. The class or method was renamed, by hand or by an \
        obfuscator, and the C function was not.",
    example: "R8 renames `Codec` to `a.b`, and the library exports `Java_com_example_Codec_decode`.",
    fix: "Rename the function, or keep the Java names with `-keepclasseswithmembernames class * { native \
        <methods>; }`.",
    subject: "the method",
};
