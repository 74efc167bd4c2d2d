//! What a device would throw.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// An exception or error that the device would throw, with Android's text.
///
/// It is an answer, not a failure of dexload: see [`Error`](crate::Error) for those.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Throwable {
    /// The binary name of its class.
    #[serde(rename = "type")]
    pub class: Cow<'static, str>,
    /// `getMessage()`.
    pub message: Option<String>,
    /// `getCause()`.
    pub cause: Option<Arc<Throwable>>,
    /// `getSuppressed()`.
    pub suppressed: Vec<Arc<Throwable>>,
}

macro_rules! classes {
    ($($name:ident = $class:literal,)*) => {
        impl Throwable {
            $(#[doc = concat!("`", $class, "`")] pub const $name: &'static str = $class;)*
        }
    };
}

classes! {
    ABSTRACT_METHOD = "java.lang.AbstractMethodError",
    CLASS_CAST = "java.lang.ClassCastException",
    CLASS_CIRCULARITY = "java.lang.ClassCircularityError",
    CLASS_FORMAT = "java.lang.ClassFormatError",
    CLASS_NOT_FOUND = "java.lang.ClassNotFoundException",
    EXCEPTION_IN_INITIALIZER = "java.lang.ExceptionInInitializerError",
    ILLEGAL_ACCESS = "java.lang.IllegalAccessError",
    ILLEGAL_ARGUMENT = "java.lang.IllegalArgumentException",
    INCOMPATIBLE_CLASS_CHANGE = "java.lang.IncompatibleClassChangeError",
    INSTANTIATION = "java.lang.InstantiationError",
    IO = "java.io.IOException",
    LINKAGE = "java.lang.LinkageError",
    NO_CLASS_DEF_FOUND = "java.lang.NoClassDefFoundError",
    NO_SUCH_FIELD = "java.lang.NoSuchFieldError",
    NO_SUCH_METHOD = "java.lang.NoSuchMethodError",
    NULL_POINTER = "java.lang.NullPointerException",
    RUNTIME = "java.lang.RuntimeException",
    SECURITY = "java.lang.SecurityException",
    STACK_OVERFLOW = "java.lang.StackOverflowError",
    UNSATISFIED_LINK = "java.lang.UnsatisfiedLinkError",
    VERIFY = "java.lang.VerifyError",
    VIRTUAL_MACHINE = "java.lang.VirtualMachineError",
}

impl Throwable {
    pub(crate) fn new(class: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::without_message(class) }
    }

    pub(crate) fn without_message(class: impl Into<Cow<'static, str>>) -> Self {
        Self { class: class.into(), message: None, cause: None, suppressed: Vec::new() }
    }

    pub(crate) fn caused_by(self, cause: impl Into<Arc<Throwable>>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// Whether its class is exactly `class`.
    pub fn is(&self, class: &str) -> bool {
        self.class == class
    }
}

/// `Throwable.toString()`.
impl fmt::Display for Throwable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.message {
            Some(message) => write!(f, "{}: {message}", self.class),
            None => f.write_str(&self.class),
        }
    }
}
