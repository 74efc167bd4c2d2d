//! One APK, or one module of an app bundle, with its manifest.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::Error;
use crate::archive::Archive;
use crate::input::Input;
use crate::limits::app::XML_BYTES;
use crate::manifest::{Document, Encoding, Manifest, ResourceTable, XmlError};
use crate::platform::Abi;

pub const MANIFEST: &str = "AndroidManifest.xml";

/// A base or split APK. A bundle's module has its entries named as they would be in an APK.
pub struct Apk {
    pub input: Arc<Input>,
    pub archive: Archive,
    pub manifest: Manifest,
    /// [`Encoding::Proto`] for a bundle's module.
    pub encoding: Encoding,
    resources: OnceLock<Option<ResourceTable>>,
    stray_libraries: OnceLock<BTreeMap<String, String>>,
}

impl Apk {
    /// `None` if `input` has no manifest. One that Android cannot parse is a fault of the manifest.
    pub fn open(input: &Arc<Input>, encoding: Encoding) -> Result<Option<Self>, Error> {
        let Some(archive) = input.archive().filter(|archive| archive.get(MANIFEST).is_some()) else {
            return Ok(None);
        };
        let (input, archive) = (input.clone(), archive.clone());
        let (manifest, resources, stray_libraries) = Default::default();
        let mut apk = Self { input, archive, manifest, encoding, resources, stray_libraries };
        let parsed = apk.xml(MANIFEST)?.and_then(|document| Manifest::parse(&document, &|| apk.resources()));
        let parsed = apk.within_limits(MANIFEST, parsed)?;
        apk.manifest = parsed.unwrap_or_else(|error| Manifest::unreadable(&error.to_string()));
        Ok(Some(apk))
    }

    pub fn path(&self) -> &str {
        self.input.path()
    }

    /// A compiled XML entry, such as a layout. The outer error is a limit.
    pub fn xml(&self, name: &str) -> Result<Result<Document, XmlError>, Error> {
        let Some(entry) = self.archive.get(name) else { return Ok(Err(XmlError::Malformed("it is absent"))) };
        let document = match (entry.size() <= XML_BYTES).then(|| self.archive.read(entry)) {
            Some(Ok(bytes)) => Document::parse(&bytes, self.encoding),
            Some(Err(error @ Error::Limit(_))) => return Err(error),
            Some(Err(_)) => Err(XmlError::Malformed("its zip entry is damaged")),
            None => Err(XmlError::TooLarge),
        };
        self.within_limits(name, document)
    }

    fn within_limits<T>(&self, name: &str, read: Result<T, XmlError>) -> Result<Result<T, XmlError>, Error> {
        if matches!(read, Err(XmlError::TooLarge)) {
            return Err(Error::Limit(format!("{}!/{name} is too large to read as XML", self.path())));
        }
        Ok(read)
    }

    /// Its resource table, read on first use; `None` if that is absent or damaged.
    pub fn resources(&self) -> Option<&ResourceTable> {
        let name = match self.encoding {
            Encoding::Binary => "resources.arsc",
            Encoding::Proto => "resources.pb",
        };
        let read = || ResourceTable::parse(self.archive.read(self.archive.get(name)?).ok()?, self.encoding);
        self.resources.get_or_init(read).as_ref()
    }

    /// The entry of a `.so` file with this name that lies where the installer does not look.
    pub fn stray_library(&self, file_name: &str) -> Option<&str> {
        let index = || {
            let names = self.archive.entries().filter_map(|entry| str::from_utf8(entry.name()).ok());
            let is_installed = |name: &str| name.starts_with("lib/") && name.matches('/').count() == 2;
            let strays = names.filter(|name| name.ends_with(".so") && !is_installed(name));
            strays.map(|name| (name.rsplit('/').next().unwrap_or(name).to_owned(), name.to_owned())).collect()
        };
        self.stray_libraries.get_or_init(index).get(file_name).map(String::as_str)
    }

    /// The split's name; `None` for a base APK.
    pub fn split(&self) -> Option<&str> {
        self.manifest.split.as_deref()
    }

    /// The feature split that it is, or that it configures; `None` for the base and its configurations.
    pub(super) fn feature(&self) -> Option<&str> {
        let by_name = self.configuration().map_or(self.split(), |(feature, _)| feature);
        self.manifest.config_for_split.as_deref().or(by_name)
    }

    /// The ABI that a configuration split is for, which may be one that no device still has.
    pub(super) fn split_abi(&self) -> Option<Option<Abi>> {
        let (_, qualifier) = self.configuration()?;
        let abi = Abi::ALL.into_iter().find(|abi| abi.name().replace('-', "_") == qualifier);
        (abi.is_some() || qualifier.starts_with("mips")).then_some(abi)
    }

    /// The parts of a name such as `maps.config.xhdpi`.
    fn configuration(&self) -> Option<(Option<&str>, &str)> {
        let name = self.split().filter(|_| !self.manifest.is_feature_split)?;
        let of_feature =
            || name.rsplit_once(".config.").map(|(feature, qualifier)| (Some(feature), qualifier));
        name.strip_prefix("config.").map(|qualifier| (None, qualifier)).or_else(of_feature)
    }
}
