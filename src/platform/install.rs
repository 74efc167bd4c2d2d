//! How each release sets up an installed app's loaders.

use super::Levels;

/// An app can be installed as several APKs.
pub const SPLITS: Levels = Levels::since(21);
/// `android:isolatedSplits` gives each feature split a loader.
pub const ISOLATED_SPLITS: Levels = Levels::since(26);
/// `android:isSplitRequired` stops a base APK from being installed alone.
pub const SPLIT_REQUIRED: Levels = Levels::since(29);
/// `android:requiredSplitTypes` names the splits that must be installed.
pub const SPLIT_TYPES: Levels = Levels::since(33);
/// A test's and its target's base APKs both come before any split.
pub const TEST_BASES_FIRST: Levels = Levels::since(30);

/// `android:classLoader` chooses the loader's class.
pub const CLASS_LOADER_ATTRIBUTE: Levels = Levels::since(27);
/// `android:appComponentFactory` is loaded.
pub const APP_COMPONENT_FACTORY: Levels = Levels::since(28);
/// A dotted class name in a manifest must start with a lowercase letter.
pub const LOWERCASE_CLASS_NAMES: Levels = Levels::until(24);
/// An app without code gets a loader of its own, not the system loader.
pub const LOADER_WITHOUT_CODE: Levels = Levels::since(24);
/// An APK that claims code must have a `classes.dex`.
pub const CODE_IS_CHECKED: Levels = Levels::since(24);

/// Each library is put at the front of the dex path, which reverses them.
pub const LIBRARIES_REVERSED: Levels = Levels::range(21, 26);
/// Each library has a loader of its own.
pub const LIBRARY_LOADERS: Levels = Levels::since(29);
/// `<uses-static-library>` is read.
pub const STATIC_LIBRARIES: Levels = Levels::since(26);
/// `<uses-library>` can name `org.apache.http.legacy`.
pub const HTTP_LEGACY_LIBRARY: Levels = Levels::since(23);
/// `android.test.mock` is a library, which `android.test.runner` brings along.
pub const TEST_MOCK_LIBRARY: Levels = Levels::since(27);
/// `android.test.mock` goes in front of the declared libraries, not behind them.
pub const TEST_MOCK_FIRST: Levels = Levels::since(28);
/// `<uses-library>` can name `android.test.base`.
pub const TEST_BASE_LIBRARY: Levels = Levels::since(28);
/// Declarations of the HIDL libraries are dropped, unless a system app makes them.
pub const HIDL_LIBRARIES_DROPPED: Levels = Levels::since(29);
/// Declarations of the old Maps library and of IKE, now on the boot path, are dropped.
pub const MAPS_AND_IKE_DROPPED: Levels = Levels::since(31);

/// There are 64-bit processes, and `android:multiArch` is read.
pub const SIXTY_FOUR_BIT: Levels = Levels::since(21);
/// `android:use32bitAbi` is read.
pub const USE_32BIT_ABI: Levels = Levels::since(24);
/// `nativeLibraryDir` lies beside the APK, in a folder named for the instruction set.
pub const LIBRARY_DIR_PER_ISA: Levels = Levels::since(21);
/// Libraries load straight from an APK, and `android:extractNativeLibs` is read.
pub const LIBRARIES_IN_APK: Levels = Levels::since(23);
/// The installer takes any file under `lib/ABI/`, not only `lib*.so`.
pub const ANY_LIBRARY_NAME: Levels = Levels::since(36);
/// `android:pageSizeCompat` is read.
pub const PAGE_SIZE_COMPAT: Levels = Levels::since(36);
/// For an app that targets these levels too, a library that is an APK is on the native path.
pub const LIBRARY_APKS: Levels = Levels::since(26);
/// `/system/fake-libs` is on the native path of apps with an older target than this.
pub const FAKE_LIBS: Levels = Levels::since(24);

/// The constructors that a `loaders.toml` can call.
pub mod constructors {
    use super::Levels;

    pub const IN_MEMORY: Levels = Levels::since(26);
    pub const IN_MEMORY_BUFFERS: Levels = Levels::since(27);
    pub const IN_MEMORY_LIBRARY_PATH: Levels = Levels::since(29);
    pub const DELEGATE_LAST: Levels = Levels::since(27);
    pub const SHARED_LIBRARIES: Levels = Levels::since(29);
    pub const SHARED_LIBRARIES_AFTER: Levels = Levels::since(33);
}

/// Where hotfix and plugin frameworks change their ways.
pub mod frameworks {
    use super::Levels;

    /// Tinker makes a new loader instead of editing the app's.
    pub const TINKER_NEW_LOADER: Levels = Levels::since(24);
    /// Shadow lets plugins see the host's `org.apache.http`.
    pub const SHADOW_SHARES_HTTP: Levels = Levels::until(27);
}
