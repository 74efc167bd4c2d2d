//! `getResource` and `getResources`.

use serde::Serialize;

use super::{Outcome, Runtime};
use crate::Error;
use crate::explain::Hint;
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
            let miss = Outcome { ok: Some(false), hints: self.resource_hints(name)?, ..Outcome::OK };
            return Ok(vec![record(miss, None, None)]);
        }
        Ok(hits
            .into_iter()
            .map(|(id, element)| record(Outcome::OK, Some(loaders[id].name()), Some(&element.path)))
            .collect())
    }

    fn resource_hints(&self, name: &str) -> Result<Vec<Hint>, Error> {
        let loaders = self.linker.loaders;
        let relative = name.trim_start_matches("./").trim_start_matches('/');
        for near in [relative.to_owned(), format!("assets/{relative}"), relative.replace('\\', "/")] {
            if near != name && !loaders.find_resources(self.asked, &near)?.is_empty() {
                return Ok(vec![Hint::new(
                    "did-you-mean",
                    format!("did you mean {near}? A loader takes the entry's exact name."),
                )]);
            }
        }
        for other in loaders.declared() {
            if let Some((holder, element)) = loaders.find_resources(other.id, name)?.first() {
                let text = format!(
                    "it is in {}, in loader {}, which is not asked",
                    element.path,
                    loaders[*holder].name()
                );
                return Ok(vec![Hint::new("other-loader", text)]);
            }
        }
        Ok(Vec::new())
    }
}
