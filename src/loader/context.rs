//! Class loader context strings, which tie compiled code to the loaders that it was compiled for.

use std::sync::Arc;

use super::element::file_path;
use super::{ClassLoader, ClassLoaders, Element, ElementKind, LoaderId, LoaderKind};
use crate::limits;
use crate::package::{Apk, InstalledApp};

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

    /// The installed app that `element` is part of, and which of its APKs it is.
    pub fn installed_apk(&self, element: &Element) -> Option<(&InstalledApp, &Apk)> {
        let input = element.input.as_ref()?;
        let mut apps = self.iter().flat_map(|loader| &loader.spec.apps).filter(|app| app.is_installed);
        apps.find_map(|app| Some((&**app, &**app.apks.iter().find(|apk| Arc::ptr_eq(&apk.input, input))?)))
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
        let elements = &loader.path_list.elements;
        let is_apk = |element: &Element| self.loaders.installed_apk(element).is_some();
        // The installer writes an APK's context: it knows of no patch, and lists splits without code too.
        let by_installer = before.and_then(|index| elements.get(index)).is_some_and(is_apk);
        for element in elements.iter().take(before.unwrap_or(usize::MAX)) {
            match element.kind {
                _ if by_installer && element.is_patch => {}
                ElementKind::InMemory => {
                    entries.extend(element.sources.clone().map(|_| "<unknown>".to_owned()))
                }
                ElementKind::UnknownLibrary(_) => entries.push(element.path.clone()),
                _ if element.sources.is_empty() && !(by_installer && is_apk(element)) => {}
                _ => entries.push(file_path(&element.path)),
            }
        }
        self.text.extend([token, "[", &entries.join(":"), "]"]);
        Some(())
    }
}
