//! A release of the desktop Java platform.

use super::ClassFileError;

/// A Java feature release: 8, 17, 21.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JavaRelease(pub u16);

/// A release's class files have this major version plus its number.
const MAJOR_VERSION_BASE: u16 = 44;
/// The minor version of a class that uses preview features.
const PREVIEW: u16 = u16::MAX;

impl JavaRelease {
    /// The JVM that is assumed when no JDK is named, so that no real class file is too new.
    pub const NEWEST: Self = Self(27);
    /// From here on an interface must say that it is abstract.
    pub(super) const EXPLICIT_ABSTRACT: Self = Self(6);
    /// From here on a class file's minor version is zero, or marks a preview.
    const FIXED_MINOR_VERSION: Self = Self(12);
    pub(super) const DEFAULT_METHODS: Self = Self(8);
    pub(super) const SEALED_CLASSES: Self = Self(17);
    pub const MULTI_RELEASE_JARS: Self = Self(9);

    /// The release that a class file was compiled for.
    pub fn of_class_file(bytes: &[u8]) -> Option<Self> {
        Some(Self::of_major(u16::from_be_bytes(*bytes.get(6..)?.first_chunk()?)))
    }

    pub(super) fn of_major(major: u16) -> Self {
        Self(major.saturating_sub(MAJOR_VERSION_BASE))
    }

    pub(super) fn major(self) -> u16 {
        self.0 + MAJOR_VERSION_BASE
    }

    /// HotSpot's verify_class_version.
    pub(super) fn accept(self, major: u16, minor: u16) -> Result<(), ClassFileError> {
        let release = Self::of_major(major);
        let fixed_minor = release >= Self::FIXED_MINOR_VERSION;
        if release > self {
            Err(ClassFileError::TooNew { major, minor, jvm: self })
        } else if fixed_minor && minor == PREVIEW {
            Err(ClassFileError::Preview { major, jvm: self })
        } else if major <= MAJOR_VERSION_BASE || fixed_minor && minor != 0 {
            Err(ClassFileError::InvalidVersion { major, minor })
        } else {
            Ok(())
        }
    }

    pub(super) fn is_valid_major(major: u16) -> bool {
        major > MAJOR_VERSION_BASE
    }
}
