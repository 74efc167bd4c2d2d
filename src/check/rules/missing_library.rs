//! `missing-library`.

use super::{Explanation, Rule};
use crate::check::Basis;
use crate::check::suspect::Problem;
use crate::loader::{ClassLoader, ClassLoaders};
use crate::native::{Failure, Remark};

pub const EXPLANATION: Explanation = Explanation {
    code: "missing-library",
    title: "A native library is absent",
    what: "A constant name given to `System.loadLibrary`, or a `DT_NEEDED` entry of a packaged library, is \
        found neither in the app, for the ABI that the installer chooses, nor among the system libraries \
        that are public at that level.",
    why: "The call throws `UnsatisfiedLinkError`. The installer takes the libraries of one ABI only, so a \
        single dependency that adds an ABI folder hides every library that is not built for it.",
    example: "`libgame.so` is shipped for `armeabi-v7a`, and an SDK adds a library for `arm64-v8a`. 64-bit \
        devices no longer get `libgame.so`.",
    fix: "Ship the library for every ABI, or restrict the ABIs with `abiFilters`.",
    subject: "the file name: `libx.so`",
};

pub fn problem(loaders: &ClassLoaders, failure: &Failure) -> Problem {
    let problem = super::bad_library::worded(Rule::MissingLibrary, failure);
    match has_unknown_libraries(loaders) {
        true => problem.doubted(Basis::Unsettled, "the app that uses this code may ship it"),
        false => problem,
    }
}

/// For a load that only a device can settle.
pub fn doubt(remark: &Remark) -> Problem {
    let what = format!("{} may not load: {}", remark.library, remark.text);
    Problem::new(Rule::MissingLibrary, &remark.library, what, "ship it, or catch UnsatisfiedLinkError")
        .at_most(Basis::Unsettled)
}

/// Whether this is bare code, of which nothing says what it ships with.
pub fn has_unknown_libraries(loaders: &ClassLoaders) -> bool {
    matches!(loaders.declared(), [ClassLoader { spec, .. }] if spec.apps.is_empty() && spec.library_path.is_empty())
}
