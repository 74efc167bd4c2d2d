//! `missing-library`.

use super::Explanation;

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
