//! Yes, no, or cannot tell.

use std::sync::Arc;

use serde::Serialize;

use crate::Error;
use crate::explain::Hint;
use crate::java::Throwable;
use crate::linker::{Cause, Failure};

/// How a question came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// `None` means that only a device can tell.
    pub ok: Option<bool>,
    /// What the device throws.
    pub error: Option<Arc<Throwable>>,
    /// Why dexload cannot tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The real cause, and what to do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

impl Outcome {
    pub(crate) const OK: Self = Self { ok: Some(true), error: None, reason: None, hints: Vec::new() };

    /// A failure as a record holds it. One of dexload's limits is an error instead.
    pub(crate) fn of_failure(
        failure: Failure,
        explain: impl FnOnce(&Cause) -> Vec<Hint>,
    ) -> Result<Self, Error> {
        match failure {
            Failure::Throws(error, cause) => Ok(Self::throws(error, explain(&cause))),
            Failure::CannotTell(reason) => Ok(Self::cannot_tell(reason)),
            Failure::Limit(limit) => Err(Error::Limit(limit)),
        }
    }

    pub(crate) fn throws(error: impl Into<Arc<Throwable>>, hints: Vec<Hint>) -> Self {
        Self { ok: Some(false), error: Some(error.into()), reason: None, hints }
    }

    pub(crate) fn cannot_tell(reason: impl Into<String>) -> Self {
        Self { ok: None, error: None, reason: Some(reason.into()), hints: Vec::new() }
    }
}
