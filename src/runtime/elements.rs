//! `pathList.dexElements`.

use serde::Serialize;

use super::App;
use crate::loader::{ClassLoader, Element, ElementKind};
use crate::platform::Api;

/// One entry of a loader's dexElements.
#[derive(Clone, Debug, Serialize)]
pub struct ElementRecord<'a> {
    /// The release that is emulated.
    pub api: Api,
    /// The loader's name.
    pub loader: &'a str,
    /// The place in its dexElements.
    pub index: usize,
    /// `Element.toString()`.
    pub description: String,
    /// The file, as it was named.
    pub path: &'a str,
    /// `zip`, `dex`, `in-memory`, `directory` or `library`.
    pub kind: &'static str,
    /// Whether it was put in front after the loader was constructed.
    pub patch: bool,
    /// Its dex files, in search order.
    pub dex: Vec<DexRecord<'a>>,
    /// How many classes it has in all; `None` for a library that only a device knows.
    pub classes: Option<usize>,
}

/// One dex file of an element.
#[derive(Clone, Debug, Serialize)]
pub struct DexRecord<'a> {
    /// The zip entry; `None` for a raw or in-memory dex file.
    pub entry: Option<&'a str>,
    /// The file that holds it, which differs between the buffers of an in-memory element.
    pub path: &'a str,
    /// How many classes it defines.
    pub classes: usize,
}

impl App {
    /// The elements of every loader but the boot loader, each loader's in search order.
    pub fn elements(&self) -> impl Iterator<Item = ElementRecord<'_>> {
        self.loaders.declared().iter().flat_map(move |loader| {
            loader
                .path_list
                .elements
                .iter()
                .enumerate()
                .map(move |(index, element)| self.element(loader, index, element))
        })
    }

    fn element<'a>(
        &'a self,
        loader: &'a ClassLoader,
        index: usize,
        element: &'a Element,
    ) -> ElementRecord<'a> {
        let sources = self.loaders.sources_in(element);
        let dex = sources.iter().filter_map(|source| source.opened_dex()).map(|opened| DexRecord {
            entry: opened.entry.as_deref(),
            path: &opened.path,
            classes: opened.dex.class_defs().len(),
        });
        let is_known = !matches!(element.kind, ElementKind::UnknownLibrary(_));
        ElementRecord {
            api: self.api(),
            loader: loader.name(),
            index,
            description: element.to_string(),
            path: &element.path,
            kind: match element.kind {
                ElementKind::Directory => "directory",
                ElementKind::Zip => "zip",
                ElementKind::Dex | ElementKind::DalvikDex => "dex",
                ElementKind::InMemory => "in-memory",
                ElementKind::BootTable | ElementKind::PlatformLibrary | ElementKind::UnknownLibrary(_) => {
                    "library"
                }
            },
            patch: element.is_patch,
            dex: dex.collect(),
            classes: is_known.then(|| sources.iter().map(|source| source.classes().count()).sum()),
        }
    }
}
