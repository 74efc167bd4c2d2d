//! VirtualAPK: a plugin's files are also appended to its host's, so the host defines its classes.

use serde::Deserialize;

use super::{Framework, Settings, make_plugin};
use crate::Error;
use crate::loader::LoaderId;
use crate::setup::draft::Draft;

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE", deny_unknown_fields)]
struct Constants {
    combine_classloader: Option<bool>,
}

/// `LoadedPlugin`. Plugins are loaded in the order in which they are declared.
pub struct Plugin {
    host: LoaderId,
    combines: bool,
}

impl Plugin {
    pub(super) fn read(settings: &Settings) -> Result<Self, Error> {
        let Constants { combine_classloader } = settings.parse()?;
        Ok(Self { host: settings.host()?, combines: combine_classloader.unwrap_or(true) })
    }
}

impl Framework for Plugin {
    fn apply(&self, id: LoaderId, draft: &mut Draft) -> Result<(), Error> {
        make_plugin(id, draft);
        if self.combines {
            let (dex_path, library_path) = (draft[id].dex_path.clone(), draft[id].library_path.clone());
            draft[self.host].add_dex_path.extend(dex_path);
            draft[self.host].add_native_path.extend(library_path);
        }
        Ok(())
    }
}
