//! `bad-library`.

use super::{Explanation, Rule};
use crate::check::suspect::Problem;
use crate::native::{Failure, FailureKind};

pub const EXPLANATION: Explanation = Explanation {
    code: "bad-library",
    title: "A native library is refused",
    what: "The installer or the dynamic linker refuses a packaged library: it is for another machine, is \
        compressed or misaligned where it must be mapped from the APK, has text relocations, is not \
        aligned for 16 KB pages, or imports a symbol that nothing defines.",
    why: "Installation fails, or `System.loadLibrary` throws `UnsatisfiedLinkError`. Several of these checks \
        start at some release or target SDK, so a library that worked for years fails after an update.",
    example: "A prebuilt library with 4 KB segments is loaded on a device with 16 KB pages.",
    fix: "Rebuild the library with a current NDK, and align the APK with `zipalign -P 16`.",
    subject: "the file name: `libx.so`",
};

pub fn problem(failure: &Failure) -> Problem {
    let problem = worded(Rule::BadLibrary, failure);
    match failure.kind {
        FailureKind::Misaligned => {
            problem.caused_by("Native libraries are not aligned for the device's page size".to_owned())
        }
        _ => problem,
    }
}

pub(super) fn worded(rule: Rule, failure: &Failure) -> Problem {
    let needed_by = failure.needed_by.as_ref().map_or(String::new(), |user| format!(", which {user} needs,"));
    let what = format!("{}{needed_by} does not load: {}", failure.library, failure.reason);
    Problem::new(rule, &failure.library, what, &failure.fix).throws(Some(failure.error.clone()))
}
