//! How defining, linking and resolving differ by release.

use super::Levels;

/// A class that names itself as its superclass has a message of its own.
pub const SAYS_EXTENDS_ITSELF: Levels = Levels::since(24);
/// So does one that names itself as an interface.
pub const SAYS_IMPLEMENTS_ITSELF: Levels = Levels::since(35);
pub const INTERFACE_MUST_EXTEND_OBJECT: Levels = Levels::since(28);
/// An interface does not link if a default method is native, which only a 035 dex lets through.
pub const NATIVE_DEFAULT_METHOD_IS_REFUSED: Levels = Levels::since(30);
/// Extending a final class is a VerifyError, not an IncompatibleClassChangeError.
pub const FINAL_SUPERCLASS_IS_VERIFY_ERROR: Levels = Levels::since(28);
/// A record class does not link if its annotation is malformed.
pub const RECORD_ANNOTATION_IS_CHECKED: Levels = Levels::since(34);
/// Overrides are matched by going through the class's own methods, not through the inherited ones.
pub const MATCHES_OVERRIDES_IN_OWN_ORDER: Levels = Levels::since(33);
/// A class does not link if a non-public method implements an interface's. Later, the call fails.
pub const CLASS_IMPLEMENTATION_MUST_BE_PUBLIC: Levels = Levels::until(33);
/// The same, where the class being linked is itself an interface.
pub const INTERFACE_IMPLEMENTATION_MUST_BE_PUBLIC: Levels = Levels::until(35);
/// A failed class throws its stored error again, not a new one that holds only its name.
pub const RETHROWS_STORED_ERROR: Levels = Levels::since(24);

/// A call searches only the direct or only the virtual methods, as its kind asks.
pub const SEARCHES_METHODS_BY_KIND: Levels = Levels::until(26);
/// Naming a class for an interface, or the reverse, has a message of its own.
pub const SAYS_WRONG_KIND_OF_CLASS: Levels = Levels::since(24);
/// `new-instance` checks access to the class before asking whether it can have instances.
pub const NEW_INSTANCE_CHECKS_ACCESS_FIRST: Levels = Levels::since(26);
/// `invoke-super` on an interface that the caller lacks is a NoSuchMethodError.
pub const SUPER_OF_STRANGER_IS_NO_SUCH_METHOD: Levels = Levels::since(31);
/// AbstractMethodError names the receiver's class.
pub const ABSTRACT_CALL_NAMES_RECEIVER: Levels = Levels::since(36);
/// By target SDK: a write to another class's absent field takes the access-checked path.
pub const TARGET_RECHECKS_ABSENT_FIELD_WRITES: Levels = Levels::since(28);
/// The dex version from which `invoke-direct` may name an interface.
pub const DEFAULT_METHODS_DEX_VERSION: u32 = 37;

/// Members of boot classes carry hidden-API flags.
pub const HIDDEN_API: Levels = Levels::since(28);
/// A denied method is allowed after all if one of the class's interfaces has it in the SDK.
pub const SDK_INTERFACE_OPENS_HIDDEN_METHOD: Levels = Levels::since(31);
/// The list of the members that every app may use.
pub const SDK_API_LIST: u32 = 0;

/// The list that a member is on. The higher bits of its flags concern only the platform's own code.
pub fn api_list(hiddenapi_flags: u32) -> u32 {
    hiddenapi_flags & 0b111
}

/// The target SDK levels to which a member on this list is denied.
pub fn denied_targets(api_list: u32) -> Levels {
    match api_list {
        0 | 1 => Levels::NONE,
        2 => Levels::ALL,
        // max-target-o, -p, -q, -r and -s.
        list => Levels::since(25 + list),
    }
}
