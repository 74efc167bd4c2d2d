//! Class loader context strings, which tie compiled code to the loaders that it was compiled for.

use super::element::file_path;
use super::{ClassLoader, ClassLoaders, ElementKind, LoaderId, LoaderKind};
use crate::limits;

impl ClassLoaders {
    /// ART's encoding of `loader` and its ancestors, without checksums: `DLC[a.jar];PCL[app.apk]`.
    ///
    /// With `before`, the first loader lists only the elements ahead of that index, as when that
    /// element is compiled. `None` where ART has no encoding: the boot loader, a JVM's loader, or a
    /// custom one anywhere in the chain.
    pub fn context(&self, loader: LoaderId, before: Option<usize>) -> Option<String> {
        let mut encoder =
            Encoder { loaders: self, text: String::new(), loaders_left: limits::classes::DELEGATION_DEPTH };
        encoder.chain(loader, before)?;
        Some(encoder.text)
    }
}

struct Encoder<'a> {
    loaders: &'a ClassLoaders,
    text: String,
    /// A library is written out at each use, so shared ones can make the text exponentially long.
    loaders_left: usize,
}

impl Encoder<'_> {
    fn chain(&mut self, id: LoaderId, before: Option<usize>) -> Option<()> {
        self.loaders_left = self.loaders_left.checked_sub(1)?;
        let loader = &self.loaders[id];
        self.entries(loader, before)?;
        let first = loader.spec.shared_libraries.iter().map(|library| ("", library));
        let last = loader.spec.shared_libraries_after.iter().map(|library| ("~", library));
        let mut separator = "{";
        for (mark, &library) in first.chain(last) {
            self.text.extend([std::mem::replace(&mut separator, "#"), mark]);
            self.chain(library, None)?;
        }
        if separator == "#" {
            self.text.push('}');
        }
        if loader.spec.parent != LoaderId::BOOT {
            self.text.push(';');
            self.chain(loader.spec.parent, None)?;
        }
        Some(())
    }

    fn entries(&mut self, loader: &ClassLoader, before: Option<usize>) -> Option<()> {
        let token = match loader.kind() {
            _ if loader.spec.lookup.is_some() => return None,
            LoaderKind::Path | LoaderKind::Dex => "PCL",
            LoaderKind::DelegateLast => "DLC",
            LoaderKind::InMemory => "IMC",
            LoaderKind::Boot | LoaderKind::Jvm => return None,
        };
        let mut entries = Vec::new();
        for element in loader.path_list.elements.iter().take(before.unwrap_or(usize::MAX)) {
            match element.kind {
                ElementKind::InMemory => {
                    entries.extend(element.sources.clone().map(|_| "<unknown>".to_owned()))
                }
                ElementKind::UnknownLibrary(_) => entries.push(element.path.clone()),
                _ if element.sources.is_empty() => {}
                _ => entries.push(file_path(&element.path)),
            }
        }
        self.text.extend([token, "[", &entries.join(":"), "]"]);
        Some(())
    }
}
