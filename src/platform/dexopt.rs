//! What each release does with an app's code. The filters are AOSP's defaults, which vendors change.

use super::{Api, Levels};

/// ART has no JIT, and compiles everything at install.
pub const FULL_AOT: Levels = Levels::range(21, 23);
/// Profiles guide the compiler.
pub const PROFILES: Levels = Levels::since(24);
/// An installer can pass a profile along, in a `.dm` file.
pub const PROFILE_AT_INSTALL: Levels = Levels::since(28);
/// ART reads `assets/art-profile/baseline.prof` itself.
pub const EMBEDDED_PROFILE: Levels = Levels::since(35);
/// ProfileInstaller cannot write the device's format without `baseline.profm`.
pub const PROFILE_NEEDS_METADATA: [Levels; 2] = [Levels::range(24, 25), Levels::since(31)];
/// Compiled code records its class loader context.
pub const CONTEXTS: Levels = Levels::since(27);
/// A debuggable app is not compiled ahead of time.
pub const DEBUGGABLE_IS_NOT_COMPILED: Levels = Levels::since(28);

/// An installed app's compiled code goes to `oat/` beside it, not to the dalvik-cache.
pub const OAT_DIRECTORY: Levels = Levels::since(23);
/// Verification results have a file of their own.
pub const VDEX: Levels = Levels::since(26);
/// `optimizedDirectory` says where the output for a dynamically loaded file goes.
pub const OPTIMIZED_DIRECTORY: Levels = Levels::until(25);
/// DexClassLoader throws if it is null.
pub const OPTIMIZED_DIRECTORY_IS_REQUIRED: Levels = Levels::until(26);
/// For an app that targets these levels too, a background thread verifies in-memory dex files.
pub const VERIFIES_IN_BACKGROUND: Levels = Levels::since(29);
/// It does so for files in the app's data as well.
pub const VERIFIES_FILES_IN_BACKGROUND: Levels = Levels::since(31);

/// A value by release; `None` where no row applies.
pub struct ByRelease<T: 'static>(&'static [(Levels, T)]);

impl<T: Copy> ByRelease<T> {
    pub fn at(&self, api: Api) -> Option<T> {
        self.0.iter().find(|row| api.has(row.0)).map(|row| row.1)
    }
}

pub const INSTALL_FILTER: ByRelease<&str> = ByRelease(&[
    (FULL_AOT, "speed"),
    (Levels::range(24, 25), "interpret-only"),
    (Levels::range(26, 27), "quicken"),
    (Levels::since(28), "speed-profile"),
]);
/// While the device is idle and charging.
pub const IDLE_FILTER: ByRelease<&str> = ByRelease(&[(PROFILES, "speed-profile")]);
/// At the first boot after a system update.
pub const UPDATE_FILTER: ByRelease<&str> = ByRelease(&[
    (FULL_AOT, "speed"),
    (Levels::range(24, 25), "verify-profile"),
    (Levels::since(26), "verify"),
]);
/// For a file that the app loads itself, while the loader's constructor waits.
pub const LOAD_FILTER: ByRelease<&str> =
    ByRelease(&[(Levels::range(21, 25), "speed"), (Levels::range(26, 28), "quicken")]);
/// How many calls and loop iterations make a method hot enough for the JIT.
pub const JIT_THRESHOLD: ByRelease<u32> = ByRelease(&[
    (Levels::range(24, 29), 10_000),
    (Levels::range(30, 32), 10_240),
    (Levels::since(33), 65_535),
]);
