//! Where a definition is.

use std::fmt;

use serde::Serialize;

use crate::loader::{ClassId, ClassLoaders, SourceKind};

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
    pub(crate) fn of(loaders: &'a ClassLoaders, class: ClassId) -> Self {
        let loader = Some(loaders[loaders.loader_of(class)].name());
        let Some(source) = loaders.source_of(class) else { return Self { loader, ..Self::default() } };
        let element = loaders.element_of(source);
        let (path, entry) = match &source.kind {
            SourceKind::BootTable => return Self { loader, ..Self::default() },
            SourceKind::Dex(opened) => (&opened.path, opened.entry.as_deref()),
            SourceKind::Library(_) => (&element.path, None),
            SourceKind::ClassFiles(files) => {
                let is_archive = files.input().directory().is_none();
                (&element.path, is_archive.then(|| files.entry_name(source.index_of(class))))
            }
        };
        Self { loader, element: Some(source.element), path: Some(path), entry }
    }
}

/// `app.apk!classes2.dex`.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path.unwrap_or("the boot class path"))?;
        self.entry.map_or(Ok(()), |entry| write!(f, "!{entry}"))
    }
}
