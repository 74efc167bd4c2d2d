//! How the class loaders differ by release.

use super::Levels;

/// A file that is not named `.dex`, `.apk`, `.jar` or `.zip` still makes an element.
pub const ANY_FILE_IS_AN_ARCHIVE: Levels = Levels::since(21);
/// A `.dex` file that fails to open leaves its IOException with the loader.
pub const RAW_DEX_FAILURE_IS_RECORDED: Levels = Levels::since(24);
/// All buffers of an InMemoryDexClassLoader form one element, and fail together.
pub const BUFFERS_SHARE_AN_ELEMENT: Levels = Levels::since(29);
/// A writable file is refused, where the target SDK is one of these levels too.
pub const WRITABLE_DEX_IS_REFUSED: Levels = Levels::since(34);

/// `nativeLibraryDirectories` keeps entries that are not existing directories, and `!/` names a
/// folder in an archive.
pub const NATIVE_PATH_IS_UNFILTERED: Levels = Levels::since(23);
/// `java.library.path` starts with the vendor's directory.
pub const VENDOR_LIBRARIES_COME_FIRST: Levels = Levels::until(25);
/// `java.library.path` ends with `/system_ext`.
pub const SYSTEM_EXT_LIBRARIES: Levels = Levels::since(30);

/// The parent's ClassNotFoundException is suppressed in the child's.
pub const PARENT_MISS_IS_SUPPRESSED: Levels = Levels::range(21, 23);
/// `findLoadedClass` throws for a class that failed earlier.
pub const FIND_LOADED_CLASS_RETHROWS: Levels = Levels::since(24);
/// JNI hands a supplementary character over in four bytes, which no name in a dex matches.
pub const JNI_USES_FOUR_BYTE_UTF8: Levels = Levels::since(23);
/// The boot loader's shared error says "no stack trace available", not "no stack available".
pub const BOOT_MISS_SAYS_STACK_TRACE: Levels = Levels::since(24);

/// The runtime searches a PathClassLoader below the boot loader without calling Java.
pub const WALKS_PATH_LOADER: Levels = Levels::since(21);
/// It does so for a chain of any length.
pub const WALKS_CHAINS: Levels = Levels::since(23);
pub const WALKS_DEX_LOADER: Levels = Levels::since(26);
pub const WALKS_DELEGATE_LAST_LOADER: Levels = Levels::since(27);
pub const WALKS_IN_MEMORY_LOADER: Levels = Levels::since(29);
/// That walk stops at a link error, where it used to pass over every failure.
pub const WALK_KEEPS_LINK_ERRORS: Levels = Levels::since(29);
/// When that walk misses, the runtime throws a bare ClassNotFoundException itself, unless the app is debuggable.
pub const FAST_CLASS_NOT_FOUND: Levels = Levels::since(29);
