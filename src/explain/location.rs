//! Where a definition is.

use std::fmt;

use serde::Serialize;

use crate::loader::{ClassId, ClassLoaders, ClassSource, LoaderId, SourceKind};

/// The place of a class definition. Every field is `None` where there is no class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Location<'a> {
    /// The name of the defining loader.
    pub loader: Option<&'a str>,
    /// The index in that loader's dexElements; `None` for the boot table.
    pub element: Option<usize>,
    /// The file, as it was named.
    pub path: Option<&'a str>,
    /// The zip entry; `None` for a raw or in-memory dex file.
    pub entry: Option<&'a str>,
}

impl<'a> Location<'a> {
    /// The dex file, or other table of definitions, as a whole.
    pub(crate) fn of_source(loaders: &'a ClassLoaders, source: &'a ClassSource) -> Self {
        let (path, entry) = match &source.kind {
            SourceKind::Dex(opened) => (Some(opened.path.as_str()), opened.entry.as_deref()),
            SourceKind::BootTable => (None, None),
            _ => (Some(loaders.element_of(source).path.as_str()), None),
        };
        Self {
            loader: Some(loaders[source.loader].name()),
            element: path.and(Some(source.element)),
            path,
            entry,
        }
    }

    pub(crate) fn of(loaders: &'a ClassLoaders, class: ClassId) -> Self {
        let Some(source) = loaders.source_of(class) else {
            return Self { loader: Some(loaders[LoaderId::BOOT].name()), ..Self::default() };
        };
        let whole = Self::of_source(loaders, source);
        match &source.kind {
            SourceKind::ClassFiles(files) if files.input().directory().is_none() => {
                Self { entry: Some(files.entry_name(source.index_of(class))), ..whole }
            }
            _ => whole,
        }
    }
}

/// `app.apk!classes2.dex`.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path.unwrap_or("the boot class path"))?;
        self.entry.map_or(Ok(()), |entry| write!(f, "!{entry}"))
    }
}
