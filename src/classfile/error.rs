//! Why a JVM would refuse to define a class from a file.

use super::JavaRelease;
use crate::java::{Descriptor, DescriptorBuf, Throwable};

const UNSUPPORTED_CLASS_VERSION: &str = "java.lang.UnsupportedClassVersionError";

/// What is wrong with a class file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClassFileError {
    /// It starts with this instead of 0xCAFEBABE.
    BadMagic(u32),
    Truncated,
    /// It was compiled for a later release than the JVM's.
    TooNew {
        major: u16,
        minor: u16,
        jvm: JavaRelease,
    },
    /// It was compiled with `--enable-preview`.
    Preview {
        major: u16,
        jvm: JavaRelease,
    },
    /// No compiler writes this version.
    InvalidVersion {
        major: u16,
        minor: u16,
    },
    /// It defines this class, which its path does not name.
    WrongName(DescriptorBuf),
    /// Any other ClassFormatError, with HotSpot's text.
    Malformed(String),
    /// Its bytes cannot be taken out of the jar or directory.
    Unreadable(String),
    /// It is past one of dexload's own limits, so no JVM's answer is known.
    Limit(String),
}

impl ClassFileError {
    /// What OpenJDK 17 throws when asked for the class `requested`; `None` for a [`Self::Limit`].
    pub fn throwable(&self, requested: Descriptor<'_>) -> Option<Throwable> {
        let name = requested.internal_name().unwrap_or_default();
        let (class, message) = match *self {
            Self::BadMagic(magic) => {
                (Throwable::CLASS_FORMAT, format!("Incompatible magic value {magic} in class file {name}"))
            }
            Self::Truncated => (Throwable::CLASS_FORMAT, "Truncated class file".into()),
            Self::Malformed(ref text) => (Throwable::CLASS_FORMAT, text.clone()),
            Self::TooNew { major, minor, jvm } => (
                UNSUPPORTED_CLASS_VERSION,
                format!(
                    "{name} has been compiled by a more recent version of the Java Runtime (class file version \
                     {major}.{minor}), this version of the Java Runtime only recognizes class file versions up to {}.0",
                    jvm.major()
                ),
            ),
            Self::Preview { major, jvm } if major == jvm.major() => (
                UNSUPPORTED_CLASS_VERSION,
                format!(
                    "Preview features are not enabled for {name} (class file version {major}.65535). Try running \
                     with '--enable-preview'"
                ),
            ),
            Self::Preview { major, jvm } => (
                UNSUPPORTED_CLASS_VERSION,
                format!(
                    "{name} (class file version {major}.65535) was compiled with preview features that are \
                     unsupported. This version of the Java Runtime only recognizes preview features for class file \
                     version {}.65535",
                    jvm.major()
                ),
            ),
            Self::InvalidVersion { major, minor } => {
                let part = if JavaRelease::is_valid_major(major) { "non-zero minor" } else { "major" };
                let version = format!("class file version {major}.{minor}");
                (
                    UNSUPPORTED_CLASS_VERSION,
                    format!("{name} ({version}) was compiled with an invalid {part} version"),
                )
            }
            Self::WrongName(ref defined) => {
                let defined = defined.get().internal_name().unwrap_or_default();
                (Throwable::NO_CLASS_DEF_FOUND, format!("{name} (wrong name: {defined})"))
            }
            Self::Unreadable(ref reason) => {
                let not_found = Throwable::new(Throwable::CLASS_NOT_FOUND, requested.binary_name());
                return Some(not_found.caused_by(Throwable::new(Throwable::IO, reason)));
            }
            Self::Limit(_) => return None,
        };
        Some(Throwable::new(class, message))
    }

    /// What is wrong, as the end of a sentence about the class, and what to do about it.
    pub fn advice(&self) -> (String, String) {
        let (reason, fix) = match *self {
            Self::TooNew { major, jvm: JavaRelease(jvm), .. } => {
                let JavaRelease(needed) = JavaRelease::of_major(major);
                let reason = format!("it was compiled for Java {needed}, and the JVM is Java {jvm}");
                return (reason, format!("compile with --release {jvm}, or run on Java {needed} or later"));
            }
            Self::WrongName(ref defined) => {
                let name = defined.get().binary_name();
                let fix = format!(
                    "store it as {}.class, from the root of a jar or directory",
                    name.replace('.', "/")
                );
                return (format!("that file defines {name}"), fix);
            }
            Self::Preview { .. } => ("it uses preview features", "compile without --enable-preview"),
            Self::BadMagic(_) => {
                ("that file is not a class file", "rebuild it, and copy it as binary, unfiltered")
            }
            Self::Malformed(_) | Self::InvalidVersion { .. } => (
                "that class file is malformed",
                "rebuild it; a jar of an API's signatures is only for compiling",
            ),
            Self::Truncated | Self::Unreadable(_) | Self::Limit(_) => {
                ("that file cannot be read in full", "rebuild it, or download it again")
            }
        };
        (reason.into(), fix.into())
    }
}
