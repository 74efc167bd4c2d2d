//! Why a class is rejected, and the VerifyError that says so.

use std::sync::Arc;

use super::Clash;
use crate::dex::EncodedMethod;
use crate::java::Throwable;
use crate::linker::Linker;
use crate::loader::ClassId;
use crate::platform::{DALVIK, verifying};

/// A class that cannot be initialized, because it fails verification.
#[derive(Debug)]
pub struct Rejection {
    pub class: ClassId,
    pub reason: Reason,
}

#[derive(Debug)]
pub enum Reason {
    /// Each method that has a hard failure, in the order of the class's data. Never empty.
    Methods(Vec<MethodFailure>),
    AbstractAndFinal,
    /// Its superclass is rejected, or an interface of it that has default methods.
    Supertype(Arc<Rejection>),
}

/// The first hard failure of a method.
#[derive(Debug)]
pub struct MethodFailure {
    pub method: EncodedMethod,
    /// The instruction at fault, if one is.
    pub pc: Option<u32>,
    /// Whether the flow pass found it. Only then does ART's own message give the pc.
    pub is_in_flow: bool,
    /// What is wrong, in ART's words.
    pub detail: String,
    /// The register at fault, if one is.
    pub clash: Option<Clash>,
    /// ART's PrettyMethod.
    pub(super) name: String,
    /// The method's line in a VerifyError.
    pub(super) message: String,
}

impl Rejection {
    /// The rejection that this one comes down to: its own, or a supertype's.
    pub fn root(&self) -> &Self {
        let mut rejection = self;
        while let Reason::Supertype(above) = &rejection.reason {
            rejection = above;
        }
        rejection
    }

    /// The failures of the class's own methods.
    pub fn failures(&self) -> &[MethodFailure] {
        if let Reason::Methods(failures) = &self.reason { failures } else { &[] }
    }

    /// What initializing the class throws, as the linker's release words it.
    pub fn throwable(&self, linker: &Linker<'_>) -> Throwable {
        let class = linker.pretty_class(self.class);
        if linker.api().has(DALVIK) {
            return Throwable::new(
                Throwable::VERIFY,
                linker.pretty_class(self.root().class).replace('.', "/"),
            );
        }
        let why = match &self.reason {
            Reason::Supertype(above) => {
                return erroneous_supertype(linker, self.class, above.class)
                    .caused_by(above.throwable(linker));
            }
            Reason::AbstractAndFinal => ": class is abstract and final.".into(),
            Reason::Methods(failures) if linker.api().has(verifying::DETAILED_VERIFY_ERRORS) => {
                format!(
                    ": {}",
                    failures.iter().map(|failure| &*failure.message).collect::<Vec<_>>().join("\n ")
                )
            }
            Reason::Methods(failures) => format!(" due to bad method {}", failures[0].name),
        };
        linker.error_located(Throwable::VERIFY, format!("Verifier rejected class {class}{why}"), self.class)
    }
}

/// What verifying `class` throws if `supertype` has failed, in verification or in its initializer.
pub fn erroneous_supertype(linker: &Linker<'_>, class: ClassId, supertype: ClassId) -> Throwable {
    let verb = if linker.api().has(verifying::DETAILED_VERIFY_ERRORS) { "sub-type" } else { "sub-class" };
    let (name, supertype) = (linker.pretty_class(class), linker.pretty_class(supertype));
    let message = format!("Rejecting class {name} that attempts to {verb} erroneous class {supertype}");
    linker.error_located(Throwable::VERIFY, message, class)
}
