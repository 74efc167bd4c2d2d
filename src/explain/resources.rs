//! Where a resource is, when `getResource` returns null.

use super::{Explainer, Hint};
use crate::Error;
use crate::loader::{ClassLoaders, LoaderId};

impl Explainer<'_> {
    pub(crate) fn absent_resource(
        &self,
        loaders: &ClassLoaders,
        asked: LoaderId,
        name: &str,
    ) -> Result<Option<Hint>, Error> {
        let relative = name.trim_start_matches("./").trim_start_matches('/');
        for near in [relative.to_owned(), format!("assets/{relative}"), relative.replace('\\', "/")] {
            if near != name && !loaders.find_resources(asked, &near)?.is_empty() {
                return Ok(Some(did_you_mean(&near)));
            }
        }
        for other in loaders.declared() {
            if let Some(&(holder, element)) = loaders.find_resources(other.id, name)?.first() {
                let (path, holder) = (&element.path, loaders[holder].name());
                let text = format!("it is in {path}, in loader {holder}, which is not asked");
                return Ok(Some(Hint::new("other-loader", text)));
            }
        }
        let namesake = self.names.may_search().then(|| namesake(loaders, asked, name)).flatten();
        Ok(namesake.map(did_you_mean))
    }
}

fn did_you_mean(name: &str) -> Hint {
    Hint::new("did-you-mean", format!("did you mean {name}? A loader takes the entry's exact name."))
}

/// An entry of the loader's own archives with the same file name, in any folder and any case.
fn namesake<'a>(loaders: &'a ClassLoaders, asked: LoaderId, name: &str) -> Option<&'a str> {
    let wanted = name.rsplit('/').next().filter(|file| !file.is_empty())?;
    let archives = loaders[asked].path_list.elements.iter().filter_map(|it| it.input.as_ref()?.archive());
    let mut entries =
        archives.flat_map(|archive| archive.entries()).filter_map(|it| str::from_utf8(it.name()).ok());
    entries.find(|&entry| {
        entry != name && entry.rsplit('/').next().is_some_and(|it| it.eq_ignore_ascii_case(wanted))
    })
}
