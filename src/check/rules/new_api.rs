//! `new-api`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "new-api",
    title: "Platform API is used on releases that lack it",
    what: "Code uses a platform class, method or field that exists only from a later level on. The finding \
        lists the levels at which the instruction can run without it. `SDK_INT` tests count wherever they \
        are: in the method, in its callers, in a helper or a static flag, or around the creation of the \
        object. So does a callback that only newer releases call.",
    why: "Older devices throw `NoClassDefFoundError`, `NoSuchMethodError` or `NoSuchFieldError`. Lint sees \
        only your own source; this rule sees every library, and what the compiler made of it.",
    example: "With `compileSdk` 35, Kotlin's `list.removeFirst()` binds to `java.util.List.removeFirst`, \
        which devices before API 35 lack.",
    fix: "Put the use behind `if (Build.VERSION.SDK_INT >= N)`, use a compatibility library or core library \
        desugaring, or raise `minSdk`.",
    subject: "the class, method or field",
};
