//! `missing-jni`.

use super::{Explanation, Rule, missing_library};
use crate::check::Basis;
use crate::check::analysis::Analysis;
use crate::check::program::MethodNo;
use crate::check::suspect::{Problem, Suspect};
use crate::explain::names;
use crate::loader::ClassLoaders;
use crate::native::{Binding, NativeMethod, NativeProcess};
use crate::platform::Levels;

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

/// `is_settled`: whether every library that the method's loader may load has been seen.
pub fn check(
    analysis: &Analysis<'_, '_>,
    (process, loaders): (&NativeProcess<'_>, &ClassLoaders),
    method: MethodNo,
    is_settled: bool,
) -> Option<Suspect> {
    let (program, api) = (analysis.program, loaders.device.api);
    let (class, levels) = (program.class_of(method), Levels::only(api));
    let (loader, native) = (
        program.loader_of(class),
        NativeMethod { class: program.descriptor(class), member: program.name(method) },
    );
    if !api.has(analysis.loading.levels(class)) || process.bind(loader, &native) != Binding::Unbound {
        return None;
    }
    let owner = names::named_class(loaders, loader, native.class);
    let subject =
        format!("{owner}.{}", names::member(names::mapping(loaders, loader), native.class, native.member));
    let fix = format!(
        "export {} from a library that is loaded; if the Java names were obfuscated, keep them\n\
         -keepclasseswithmembernames class {owner} {{ native <methods>; }}",
        native.short_name()
    );
    let problem =
        Problem::new(Rule::MissingJni, &subject, format!("No library has the native method {subject}"), fix)
            .caused_by(format!("No library has the native methods of {owner}"))
            .throws(Some(native.unbound_error(api)));
    let problem = match is_settled && !missing_library::has_unknown_libraries(loaders) {
        true => problem,
        false => {
            problem.doubted(Basis::Unsettled, "it may be in a library that is not here, or does not load")
        }
    };
    Some(Suspect::in_method(problem, levels, method))
}
