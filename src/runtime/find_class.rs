//! `loadClass`.

use serde::Serialize;

use super::{ClassName, Outcome, Runtime};
use crate::Error;
use crate::boot::table::{self, Tier};
use crate::explain::{self, Hint, Location, OtherCopy, TraceLine, names};
use crate::linker::ClassId;
use crate::loader::SourceKind;
use crate::platform::Api;

/// What `loadClass` does for one name.
#[derive(Clone, Debug, Serialize)]
pub struct FindClassRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The binary name, in the source.
    pub class: String,
    /// Its name in the dex, where a mapping makes that another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obfuscated: Option<String>,
    /// Whether it loads, which includes linking.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The definition that it loads.
    #[serde(flatten)]
    pub location: Location<'a>,
    /// The class of the defining loader.
    #[serde(skip)]
    pub(crate) loader_label: Option<String>,
    /// The other definitions within the asked loader's reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shadows: Vec<OtherCopy<'a>>,
    /// Every step of the delegation, after [`Runtime::trace`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<TraceLine>,
}

impl<'a> Runtime<'a> {
    /// `loader.loadClass(name)`. The name may be spelled `com.Foo`, `com/Foo` or `Lcom/Foo;`.
    pub fn find_class(&mut self, name: &str) -> Result<FindClassRecord<'a>, Error> {
        let loaders = self.linker.loaders;
        let mut name = self.class_name(self.asked, name);
        let loaded = self.load_class(self.asked, &name);
        let trace = explain::trace(&self.linker, &self.history.take_trail());
        let class = loaded.as_ref().ok().copied();
        let outcome = match loaded {
            Ok(class) => Outcome { hints: self.remarks(class, &mut name), ..Outcome::OK },
            Err(failure) => self.outcome_of(failure)?,
        };
        tracing::debug!(class = name.dex, ok = outcome.ok, "loadClass");
        Ok(FindClassRecord {
            api: self.api(),
            obfuscated: Some(name.dex).filter(|dex| *dex != name.source),
            class: name.source,
            outcome,
            location: class.map(|class| Location::of(loaders, class)).unwrap_or_default(),
            loader_label: class.map(|class| loaders[loaders.loader_of(class)].label()),
            shadows: class
                .map(|class| explain::other_copies(&self.linker, self.asked, class))
                .unwrap_or_default(),
            trace,
        })
    }

    /// What is surprising about a hit. An obfuscated name that was typed gets its source name.
    fn remarks(&self, class: ClassId, name: &mut ClassName) -> Vec<Hint> {
        let loaders = self.linker.loaders;
        let Some(source) = loaders.source_of(class).filter(|_| !class.is_array()) else { return Vec::new() };
        if matches!(source.kind, SourceKind::BootTable) && table::tier(source.index_of(class)) == Tier::Hidden
        {
            return vec![Hint::new(
                "hidden-class",
                "it is not in the SDK, so a device of this release may lack it",
            )];
        }
        let found = names::class(loaders, class);
        if found == name.source {
            return Vec::new();
        }
        if self.linker.binary_name(class) != name.dex {
            return vec![Hint::new("alias", format!("a lookup step with `as` returns {found} for it"))];
        }
        if name.source == name.dex && names::obfuscated(loaders, self.asked, &name.source).is_none() {
            name.source = found;
            return Vec::new();
        }
        let text = format!("this is {found}, which was given the same name in the dex, {}", name.dex);
        vec![
            Hint::new("name-collision", text)
                .fix("obfuscate each part into a package of its own, with -repackageclasses"),
        ]
    }
}
