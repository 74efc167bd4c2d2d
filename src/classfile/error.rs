//! Why a JVM would refuse to define a class from a file.

use crate::java::{Descriptor, DescriptorBuf, Throwable};

const UNSUPPORTED_CLASS_VERSION: &str = "java.lang.UnsupportedClassVersionError";

/// What is wrong with a class file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClassFileError {
    /// It starts with this instead of 0xCAFEBABE.
    BadMagic(u32),
    Truncated,
    /// It was compiled for a newer JVM than one whose newest major version is `supported`.
    TooNew {
        major: u16,
        minor: u16,
        supported: u16,
    },
    /// It defines this class, which its path does not name.
    WrongName(DescriptorBuf),
    /// Any other ClassFormatError: HotSpot's text, up to the class's name.
    Malformed(String),
    /// Its bytes cannot be taken out of the jar or directory. A JVM then throws ClassNotFoundException.
    Unreadable(String),
    /// It is past one of dexload's own limits, so no JVM's answer is known.
    Limit(String),
}

impl ClassFileError {
    /// What OpenJDK 17 throws when asked for the class `requested`; `None` for a [`Self::Limit`].
    pub fn throwable(&self, requested: Descriptor<'_>) -> Option<Throwable> {
        let name = requested.internal_name().unwrap_or_default();
        let format_error = |message| Throwable::new(Throwable::CLASS_FORMAT, message);
        Some(match self {
            Self::BadMagic(magic) => {
                format_error(format!("Incompatible magic value {magic} in class file {name}"))
            }
            Self::Truncated => format_error("Truncated class file".into()),
            Self::Malformed(text) => format_error(format!("{text} {name}")),
            Self::TooNew { major, minor, supported } => Throwable::new(
                UNSUPPORTED_CLASS_VERSION,
                format!(
                    "{name} has been compiled by a more recent version of the Java Runtime (class file version \
                     {major}.{minor}), this version of the Java Runtime only recognizes class file versions up to \
                     {supported}.0"
                ),
            ),
            Self::WrongName(defined) => {
                let defined = defined.get().internal_name().unwrap_or_default();
                Throwable::new(Throwable::NO_CLASS_DEF_FOUND, format!("{defined} (wrong name: {name})"))
            }
            Self::Unreadable(reason) => Throwable::new(Throwable::CLASS_NOT_FOUND, requested.binary_name())
                .caused_by(Throwable::new(Throwable::IO, reason)),
            Self::Limit(_) => return None,
        })
    }
}
