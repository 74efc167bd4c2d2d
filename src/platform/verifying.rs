//! How the bytecode verifier differs by release, and by the app's target SDK.
//!
//! Android 11 (30) and 14 (34) were measured. Other releases are given the nearer one's rules,
//! except where their source is known to differ.

use super::Levels;

/// The releases that are given Android 11's verifier, and those that are given Android 14's.
const OLDER_VERIFIER: Levels = Levels::until(32);
const NEWER_VERIFIER: Levels = Levels::since(33);

/// A soft failure ends its path whatever the target SDK. Later, see [`TARGET_GOES_PAST_SOFT_FAILURES`].
pub const SOFT_FAILURES_ALWAYS_CUT: Levels = OLDER_VERIFIER;

/// An inaccessible catch type ends the path at its `move-exception`.
pub const INACCESSIBLE_CATCH_TYPE_CUTS: Levels = OLDER_VERIFIER;

/// `@FastNative` and `@CriticalNative` are checked against the method that carries them.
pub const NATIVE_ANNOTATIONS_ARE_VERIFIED: Levels = NEWER_VERIFIER;

/// A constructor may write a field of its own class before `super()` even if the field's lookup fails.
pub const EARLY_FIELD_WRITES_CONSULT_THE_DEX: Levels = NEWER_VERIFIER;

/// An `invoke-super` that names no supertype has its arguments checked, as every other failed call does.
/// The measured build of Android 14 does not do so yet.
pub const BAD_SUPER_CALLS_HAVE_ARGUMENTS_CHECKED: Levels = Levels::since(35);

/// A catch type that is no `Throwable` is called "non-throwable" and not "non-exception".
pub const SAYS_NON_THROWABLE: Levels = NEWER_VERIFIER;

/// `filled-new-array` stops at the first element that fails, even softly, and leaves no result.
pub const FILLED_ARRAY_STOPS_AT_A_FAILURE: Levels = Levels::until(33);

/// `VarHandle` and its access methods exist, but are not in the SDK.
pub const VAR_HANDLE_IS_HIDDEN: Levels = Levels::range(28, 32);

/// Opcode 0x73 is `return-void-no-barrier`, and 0xe3 to 0xf2 are the other quickened instructions.
pub const QUICKENED_OPCODES: Levels = Levels::until(30);

/// With [`TARGET_NEEDS_RETURN_TYPES`], `return-object` is rejected if either type cannot be loaded.
pub const UNRESOLVED_RETURN_CAN_BE_HARD: Levels = Levels::range(29, 30);

/// A class that is both abstract and final is rejected.
pub const ABSTRACT_FINAL_CLASS_IS_REJECTED: Levels = Levels::since(23);

/// Interfaces with default methods are verified along with a class that implements them.
pub const DEFAULT_INTERFACES_ARE_VERIFIED: Levels = Levels::since(24);

/// A VerifyError gives each failure's pc and reason, and says "sub-type" in place of "sub-class".
pub const DETAILED_VERIFY_ERRORS: Levels = Levels::since(24);

/// Target SDKs for which naming a class that cannot be loaded, or writing an absent field, is a soft failure.
pub const TARGET_DOUBTS_UNRESOLVED_CLASSES: Levels = Levels::since(28);

/// Target SDKs to which [`UNRESOLVED_RETURN_CAN_BE_HARD`] applies.
pub const TARGET_NEEDS_RETURN_TYPES: Levels = Levels::since(30);

/// Target SDKs for which code after a soft failure is still checked.
pub const TARGET_GOES_PAST_SOFT_FAILURES: Levels = Levels::since(32);
