//! Why dexload could not answer at all.

use std::io;

/// dexload could not do the job. What a device would throw is a [`Throwable`](crate::Throwable).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The question is malformed: an unknown loader, API level or ABI.
    #[error("{0}")]
    Usage(String),
    /// A file is absent or cannot be read.
    #[error("{path}: {error}")]
    Unreadable {
        /// The file, as it was named.
        path: String,
        /// What the operating system said.
        error: io::Error,
    },
    /// A file that only dexload reads, such as a `loaders.toml`, a bundle or a mapping, is unusable.
    #[error("{path}: {reason}")]
    Invalid {
        /// The file, as it was named.
        path: String,
        /// What is wrong with it.
        reason: String,
    },
    /// An input is past one of dexload's own limits. Android may well accept it.
    #[error("{0} (a limit of dexload, not of Android)")]
    Limit(String),
}

impl Error {
    pub(crate) fn unreadable(path: impl Into<String>, error: io::Error) -> Self {
        Self::Unreadable { path: path.into(), error }
    }

    pub(crate) fn invalid(path: impl Into<String>, reason: impl ToString) -> Self {
        Self::Invalid { path: path.into(), reason: reason.to_string() }
    }
}
