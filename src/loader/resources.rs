//! `getResources`.

use super::{ClassLoaders, Element, LoaderId, LookupSource};
use crate::platform::Api;
use crate::{Error, limits};

impl ClassLoaders {
    /// The elements that hold a resource, with their loaders, in the order of `getResources`.
    /// `getResource` returns the first.
    pub fn find_resources(&self, loader: LoaderId, name: &str) -> Result<Vec<(LoaderId, &Element)>, Error> {
        let mut search = Search { loaders: self, name, asking: Vec::new(), steps: 0, hits: Vec::new() };
        search.ask(loader)?;
        Ok(search.hits)
    }
}

struct Search<'a, 'n> {
    loaders: &'a ClassLoaders,
    name: &'n str,
    asking: Vec<LoaderId>,
    steps: u32,
    hits: Vec<(LoaderId, &'a Element)>,
}

impl Search<'_, '_> {
    fn ask(&mut self, id: LoaderId) -> Result<(), Error> {
        self.steps += 1;
        if self.steps > limits::classes::LOOKUP_STEPS || self.asking.len() > limits::classes::DELEGATION_DEPTH
        {
            return Err(Error::Limit(format!("looking for {} asks too many loaders", self.name)));
        }
        if self.asking.contains(&id) {
            return Ok(());
        }
        self.asking.push(id);
        let (loader, api) = (&self.loaders[id], self.loaders.device.api);
        for delegation in &loader.resource_order {
            match delegation.step.from {
                LookupSource::Loader(other) => self.ask(other)?,
                LookupSource::Own => {
                    let holding =
                        loader.path_list.elements.iter().filter(|element| holds(element, self.name, api));
                    self.hits.extend(holding.map(|element| (id, element)));
                }
            }
        }
        self.asking.pop();
        Ok(())
    }
}

/// `Element.findResource`.
fn holds(element: &Element, name: &str, api: Api) -> bool {
    let Some(input) = &element.input else { return false };
    if let Some(directory) = input.directory() {
        // `new File(directory, name)` does not treat a leading slash as the root.
        return directory.join(name.trim_matches('/')).exists();
    }
    input.resource(name, api).is_some()
}
