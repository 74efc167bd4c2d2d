//! Why a file is rejected.

use std::fmt;

/// The first thing wrong with a file. It prints as ART's own detail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    text: String,
    kind: Kind,
    /// How many encoded arrays enclose the fault.
    arrays: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Rejection,
    Abort,
    Limit,
}

pub(super) type Checked<T = ()> = Result<T, Fault>;

impl Fault {
    /// The text is built out of line, which keeps the checks' loops small.
    #[cold]
    #[inline(never)]
    pub(super) fn rejection(text: impl FnOnce() -> String) -> Self {
        Self::new(Kind::Rejection, text())
    }

    #[cold]
    pub(super) fn abort(text: String) -> Self {
        Self::new(Kind::Abort, text)
    }

    #[cold]
    pub(super) fn limit(text: String) -> Self {
        Self::new(Kind::Limit, text)
    }

    fn new(kind: Kind, text: String) -> Self {
        Self(Box::new(Detail { text, kind, arrays: 0 }))
    }

    #[cold]
    pub(super) fn inside_array(mut self) -> Self {
        self.0.arrays += 1;
        self
    }

    /// Whether this is one of dexload's limits, not Android's verdict.
    pub fn is_limit(&self) -> bool {
        self.0.kind == Kind::Limit
    }

    /// Whether the device's runtime would die checking the file, so that Java sees no outcome.
    pub fn is_abort(&self) -> bool {
        self.0.kind == Kind::Abort
    }

    /// ART's whole message for the file at `location`.
    pub fn message(&self, location: &str) -> String {
        let arrays = "Bad encoded_array value: ".repeat(self.0.arrays);
        format!("{arrays}Failure to verify dex file '{location}': {self}")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

/// A rejection with a formatted text.
macro_rules! fault {
    ($($text:tt)+) => {
        $crate::dex::validate::Fault::rejection(move || format!($($text)+))
    };
}

/// Rejects the file unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($text:tt)+) => {
        if !$condition {
            return Err($crate::dex::validate::fault::fault!($($text)+));
        }
    };
}

pub(super) use {ensure, fault};

#[inline(always)]
pub(super) fn check_index(index: u32, limit: u32, label: &'static str) -> Checked {
    ensure!(index < limit, "Bad index for {label}: {index:x} >= {limit:x}");
    Ok(())
}
