//! Code that is on a path, and that Android does not load.

use std::sync::Arc;

use crate::input::{Dropped, Input};
use crate::java::Throwable;

/// A file, or a dex file in an archive, that gives the loader no classes.
pub struct Unloaded {
    pub input: Arc<Input>,
    /// Why; `None` where Dalvik drops a file for its name alone.
    pub dropped: Option<Dropped>,
    /// The IOException of the file, if none of it opened.
    pub error: Option<Arc<Throwable>>,
}

impl Unloaded {
    /// `app.apk!classes3.dex`.
    pub fn name(&self) -> String {
        match self.dropped.as_ref().and_then(|dropped| dropped.entry.as_ref()) {
            Some(entry) => format!("{}!{entry}", self.input.path()),
            None => self.input.path().to_owned(),
        }
    }

    /// Why, as a clause.
    pub fn reason(&self) -> String {
        let by_name = || "Dalvik takes only files named .dex, .apk, .jar or .zip".to_owned();
        self.dropped.as_ref().map_or_else(by_name, |dropped| dropped.reason.to_string())
    }

    /// What to do, as an imperative clause.
    pub fn fix(&self) -> String {
        self.dropped.as_ref().map_or_else(|| "rename it".to_owned(), |dropped| dropped.reason.fix())
    }

    /// Whether it is usually meant, as an archive without code is.
    pub fn is_deliberate(&self) -> bool {
        self.dropped.as_ref().is_some_and(|dropped| dropped.reason.is_deliberate())
    }

    /// Whether Android could not open it, as against finding no code or never looking.
    pub fn is_refusal(&self) -> bool {
        self.dropped.as_ref().is_none_or(|dropped| dropped.reason.is_refusal())
    }
}
