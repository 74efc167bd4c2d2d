//! How initialization, and the library code that initializers call, differ by release.

use super::Levels;

/// A class initializes those of its interfaces that have default methods.
pub const DEFAULT_METHODS: Levels = Levels::since(24);
/// A class whose initialization failed can no longer even be resolved.
pub const FAILED_CLASS_DOES_NOT_RESOLVE: Levels = Levels::range(21, 25);
/// A second attempt throws a stored VerifyError as it is, not as the cause of a NoClassDefFoundError.
pub const RETHROWS_VERIFY_ERROR: Levels = Levels::since(33);
/// A loader constraint's LinkageError says which types differ.
pub const CONSTRAINT_SAYS_WHY: Levels = Levels::since(22);
/// `Class.forName` takes a null loader for the boot loader, not the system loader.
pub const NULL_LOADER_IS_BOOT: Levels = Levels::since(23);

/// The NullPointerException of a field access names the method that it is in.
pub const NULL_FIELD_NAMES_METHOD: Levels = Levels::since(33);
/// The levels at which it is known not to.
pub const NULL_FIELD_NAMES_NO_METHOD: Levels = Levels::range(21, 30);

/// The core library comes from OpenJDK, and words its exceptions as OpenJDK does.
pub const OPENJDK_LIBRARY: Levels = Levels::since(24);
/// It is OpenJDK 8's or later, in which a HashMap's order follows from the hash codes alone.
pub const OPENJDK_8_LIBRARY: Levels = Levels::since(26);
/// Its bounds checks are OpenJDK 11's, and worded as those are.
pub const OPENJDK_11_BOUNDS: Levels = Levels::since(34);
/// The core library is an updatable module, so that the release no longer fixes its private details.
pub const UPDATABLE_LIBRARY: Levels = Levels::since(31);
/// Charsets are of a class in ICU's own package.
pub const CHARSETS_IN_ICU_PACKAGE: Levels = Levels::since(30);
