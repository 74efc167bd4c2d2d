//! Why the verification of a method stopped.

use serde::Serialize;

/// The result of a check. The fault is boxed so that passing stays cheap.
pub(super) type Checked<T = ()> = Result<T, Box<Fault>>;

pub(super) enum Fault {
    /// A hard failure, in ART's words.
    Hard { detail: String, clash: Option<Clash> },
    /// One of dexload's own limits.
    Limit(String),
}

/// A register that does not hold what an instruction needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Clash {
    /// Its number: 3 for `v3`.
    pub register: u32,
    /// What it holds, in plain words.
    pub held: String,
    /// What the instruction needs, in plain words.
    pub needed: String,
    /// Whether it holds an object, and one of another class is needed.
    #[serde(skip)]
    pub is_between_classes: bool,
    /// The classes on either side that cannot be loaded, which are then the likely cause.
    pub unloadable: Vec<String>,
}

impl Fault {
    #[cold]
    pub fn hard(detail: std::fmt::Arguments<'_>) -> Box<Self> {
        Box::new(Self::Hard { detail: detail.to_string(), clash: None })
    }

    #[cold]
    pub fn reworded(mut self: Box<Self>, reword: impl FnOnce(&str) -> String) -> Box<Self> {
        if let Self::Hard { detail, .. } = &mut *self {
            *detail = reword(detail);
        }
        self
    }
}

/// Returns a hard failure.
macro_rules! reject {
    ($($message:tt)*) => {
        return Err($crate::verifier::fault::Fault::hard(format_args!($($message)*)))
    };
}

/// Returns a hard failure that blames a register. What is `needed` is a type or a phrase.
macro_rules! reject_register {
    ($verifier:expr, $register:expr, $needed:expr, $($message:tt)*) => {
        return Err($verifier.clash($register, $needed.into(), format_args!($($message)*)))
    };
}

pub(super) use {reject, reject_register};
