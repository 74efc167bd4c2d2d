//! `not-installable`.

use super::Explanation;

pub const EXPLANATION: Explanation = Explanation {
    code: "not-installable",
    title: "The installer refuses the app",
    what: "The package installer refuses the app, for a reason that no other rule names: no native library \
        suits the device, an APK that claims to have code has none, or the splits do not belong together.",
    why: "The app never starts. The user sees only \"App not installed\".",
    example: "An app ships `lib/armeabi-v7a` alone, and the device runs only 64-bit code: \
        `INSTALL_FAILED_NO_MATCHING_ABIS`.",
    fix: "The finding names the entry or attribute at fault. Ship the ABI or split that is absent, or correct \
        the manifest.",
    subject: "the installer's code",
};
