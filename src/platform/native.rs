//! How `System.loadLibrary`, the dynamic linker and JNI differ by release.
//!
//! A rule "for the target" applies where both the device's level and the app's target SDK are in it.

use super::Levels;

/// `loadLibrary` refuses a `/` in the name, and `load` a relative path.
pub const NAMES_ARE_CHECKED: Levels = Levels::since(24);
/// After a miss, a PathClassLoader or DelegateLastClassLoader lets the linker try the bare file name.
pub const MISS_GOES_TO_LINKER: Levels = Levels::since(30);
/// For a caller on the boot class path, Java itself scans `java.library.path`.
pub const BOOT_CALLER_SCANS_PATH: Levels = Levels::until(28);
/// "Already opened by" prints each loader's `toString()`.
pub const OWNER_IS_DESCRIBED: Levels = Levels::since(28);
/// `dlsym`, and so JNI, also searches a library's dependencies.
pub const DLSYM_SEARCHES_DEPENDENCIES: Levels = Levels::since(21);
/// "No implementation found" asks whether the library is loaded.
pub const UNBOUND_ASKS_IF_LOADED: Levels = Levels::since(34);

/// Each loader has a linker namespace. For the target, private system libraries are out of its reach.
pub const NAMESPACES: Levels = Levels::since(24);
/// A namespace is named `clns-N`.
pub const NAMESPACES_ARE_NUMBERED: Levels = Levels::since(34);
/// Where `libnativeloader.so` is, which calls `dlopen` for Java.
pub const NATIVE_LOADER_HOMES: [(Levels, &str); 3] = [
    (Levels::until(28), "/system"),
    (Levels::range(29, 29), "/apex/com.android.runtime"),
    (Levels::since(30), "/apex/com.android.art"),
];
/// For the target, a vendor's public library must be declared with `<uses-native-library>`.
pub const VENDOR_LIBRARIES_ARE_DECLARED: Levels = Levels::since(31);

/// Dependencies load breadth first. Before, each was linked as it was met, and errors nested.
pub const BREADTH_FIRST: Levels = Levels::since(22);
/// Every file's headers are read before any file is mapped.
pub const READS_BEFORE_MAPPING: Levels = Levels::since(24);
/// Symbols are looked up in the whole dependency tree, which is linked from its root and may have cycles.
pub const LOCAL_GROUP: Levels = Levels::since(23);
/// Libraries are known by SONAME and real path. For the target, the file name no longer stands in
/// for a missing SONAME, nor for a `DT_NEEDED` with a directory.
pub const SONAMES: Levels = Levels::since(23);
pub const SYMBOL_VERSIONS: Levels = Levels::since(23);
pub const RUNPATH: Levels = Levels::since(24);
/// "Not found" names the library that needed the file, and the namespace.
pub const MISS_NAMES_REQUESTER: Levels = Levels::since(30);

pub const GNU_HASH: Levels = Levels::since(23);
pub const PACKED_RELOCATIONS: Levels = Levels::since(23);
/// RELR relocations under Android's own tags.
pub const ANDROID_RELR: Levels = Levels::since(28);
pub const RELR: Levels = Levels::since(30);
pub const ELF_TLS: Levels = Levels::since(29);

/// A load segment must end within the file.
pub const SEGMENTS_ARE_BOUNDED: Levels = Levels::since(23);
/// Section headers are required, and the tables that the linker reads must lie within the file.
pub const SECTION_HEADERS_ARE_READ: Levels = Levels::since(24);
/// For the target, section header fields must be sane, and agree with `PT_DYNAMIC`.
pub const SECTION_HEADERS_ARE_CHECKED: Levels = Levels::since(26);
/// For the target, no segment may be both writable and executable.
pub const WRITABLE_CODE_IS_REFUSED: Levels = Levels::since(26);
/// How the linker says so, after the library's name.
pub const WRITABLE_CODE_TEXTS: [(Levels, &str); 3] = [
    (Levels::until(27), ": W + E load segments are not allowed"),
    (Levels::range(28, 35), ": W+E load segments are not allowed"),
    (Levels::since(36), " has load segments that are both writable and executable"),
];
/// For the target, 32-bit libraries may not have text relocations. 64-bit ones never could.
pub const TEXT_RELOCATIONS_ARE_REFUSED: Levels = Levels::since(23);
/// One text serves for both widths.
pub const TEXT_RELOCATIONS_SHARE_A_TEXT: Levels = Levels::since(26);
/// "Bad ELF magic" shows the bytes.
pub const BAD_MAGIC_IS_SHOWN: Levels = Levels::since(29);
/// A wrong machine is named as well as numbered.
pub const MACHINE_IS_NAMED: Levels = Levels::since(27);
/// So is the machine that was expected.
pub const BOTH_MACHINES_ARE_NAMED: Levels = Levels::since(29);

/// `System.mapLibraryName`: `libx.so` for `x`, whatever `x` is.
pub fn map_library_name(name: &str) -> String {
    format!("lib{name}.so")
}

/// The name under which `loadLibrary` finds a file, if there is one: `x` for `libx.so`.
pub fn library_name(file_name: &str) -> Option<&str> {
    file_name.strip_prefix("lib")?.strip_suffix(".so")
}

/// A library that Android itself ships.
#[derive(Debug, PartialEq, Eq)]
pub struct PlatformLibrary {
    /// Without `lib` and `.so`.
    pub name: &'static str,
    /// Where devices have it.
    pub present: Levels,
    /// Where any app may use it.
    pub public: Levels,
    /// Where an app that targets a release before namespaces still may.
    pub exempt: Levels,
    /// Where it lives in a module, and so in no directory that `findLibrary` searches.
    pub in_module: Levels,
    /// Whether every app process has loaded it before the app's code runs.
    pub is_preloaded: bool,
}

impl PlatformLibrary {
    const fn private(name: &'static str, present: Levels) -> Self {
        let none = Levels::NONE;
        Self { name, present, public: none, exempt: none, in_module: none, is_preloaded: false }
    }

    const fn public(name: &'static str, since: u32) -> Self {
        Self { public: Levels::since(since), is_preloaded: true, ..Self::private(name, Levels::since(since)) }
    }

    const fn exempt(name: &'static str, present: Levels) -> Self {
        Self { exempt: present, is_preloaded: true, ..Self::private(name, present) }
    }

    const fn in_module_since(self, level: u32) -> Self {
        Self { in_module: Levels::since(level), ..self }
    }

    const fn on_demand(self) -> Self {
        Self { is_preloaded: false, ..self }
    }
}

/// The public libraries, the exempt ones, and the private ones that apps most often reach for.
pub const PLATFORM_LIBRARIES: &[PlatformLibrary] = {
    use PlatformLibrary as Lib;
    const ALWAYS: u32 = 0;
    const ALL: Levels = Levels::ALL;
    &[
        Lib::public("c", ALWAYS),
        Lib::public("m", ALWAYS),
        Lib::public("dl", ALWAYS),
        Lib::public("log", ALWAYS),
        Lib::public("z", ALWAYS),
        Lib::public("stdc++", ALWAYS),
        Lib::public("android", ALWAYS),
        Lib::public("jnigraphics", ALWAYS),
        Lib::public("EGL", ALWAYS),
        Lib::public("GLESv1_CM", ALWAYS),
        Lib::public("GLESv2", ALWAYS),
        Lib::public("GLESv3", ALWAYS),
        Lib::public("OpenMAXAL", ALWAYS),
        Lib::public("OpenSLES", ALWAYS),
        Lib::public("RS", ALWAYS),
        Lib::public("webviewchromium_plat_support", ALWAYS),
        Lib::public("icui18n", ALWAYS).in_module_since(29),
        Lib::public("icuuc", ALWAYS).in_module_since(29),
        Lib::public("mediandk", 21),
        Lib::public("camera2ndk", 24),
        Lib::public("vulkan", 24),
        Lib::public("aaudio", 26),
        Lib::public("nativewindow", 26),
        Lib { present: ALL, ..Lib::public("sync", 26) },
        Lib::public("neuralnetworks", 27).in_module_since(30).on_demand(),
        Lib::public("amidi", 29),
        Lib::public("binder_ndk", 29),
        Lib::public("icu", 31).in_module_since(31),
        Lib { public: Levels::since(31), ..Lib::exempt("nativehelper", ALL) }.in_module_since(29),
        Lib::public("clang_rt.hwasan-aarch64-android", 34).on_demand(),
        Lib::exempt("android_runtime", ALL),
        Lib::exempt("binder", ALL),
        Lib::exempt("crypto", ALL),
        Lib::exempt("cutils", ALL),
        Lib::exempt("expat", ALL),
        Lib::exempt("gui", ALL),
        Lib::exempt("media", ALL),
        Lib::exempt("sqlite", ALL),
        Lib::exempt("ssl", ALL),
        Lib::exempt("stagefright", ALL),
        Lib::exempt("ui", ALL),
        Lib::exempt("utils", ALL),
        Lib::exempt("skia", Levels::until(27)),
        Lib::exempt("vorbisidec", Levels::until(27)),
        Lib::private("androidfw", ALL),
        Lib::private("art", Levels::range(21, 28)),
        Lib::private("camera_client", ALL),
        Lib::private("c++", Levels::since(21)),
        Lib::private("corkscrew", Levels::until(20)),
        Lib::private("dvm", Levels::until(20)),
        Lib::private("hardware", ALL),
        Lib::private("hwui", ALL),
        Lib::private("jpeg", ALL),
        Lib::private("media_jni", ALL),
        Lib::private("selinux", ALL),
        Lib::private("stagefright_foundation", ALL),
        Lib::private("stlport", Levels::until(22)),
    ]
};
