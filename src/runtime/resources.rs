//! `getResource` and `getResources`.

use serde::Serialize;

use super::{Outcome, Runtime};
use crate::Error;
use crate::platform::Api;

/// One place that holds a resource, or the lack of any.
#[derive(Clone, Debug, Serialize)]
pub struct ResourceRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The name that was asked for.
    pub resource: String,
    /// A miss throws nothing: `getResource` returns null.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The loader that has it.
    pub loader: Option<&'a str>,
    /// The archive or directory, as it was named.
    pub path: Option<&'a str>,
}

impl<'a> Runtime<'a> {
    /// `loader.getResources(name)`: a record for each hit, of which `getResource` returns the first,
    /// or one record for a miss.
    pub fn find_resources(&self, name: &str) -> Result<Vec<ResourceRecord<'a>>, Error> {
        let loaders = self.linker.loaders;
        let record = |outcome, loader, path| ResourceRecord {
            api: self.api(),
            resource: name.to_owned(),
            outcome,
            loader,
            path,
        };
        if let Some(error) = &loaders[self.asked].construction_error {
            return Ok(vec![record(Outcome::throws(error.clone(), Vec::new()), None, None)]);
        }
        let hits = loaders.find_resources(self.asked, name)?;
        if hits.is_empty() {
            let hints = self.explainer.absent_resource(loaders, self.asked, name)?.into_iter().collect();
            let miss = Outcome { ok: Some(false), hints, ..Outcome::OK };
            return Ok(vec![record(miss, None, None)]);
        }
        Ok(hits
            .into_iter()
            .map(|(id, element)| record(Outcome::OK, Some(loaders[id].name()), Some(&element.path)))
            .collect())
    }
}
