//! Android App Bundles, whose modules are read as the splits that bundletool would make of them.

use std::sync::Arc;

use super::apk::{Apk, MANIFEST};
use super::shipped::Variant;
use crate::Error;
use crate::archive::Archive;
use crate::input::Input;
use crate::limits::app::BUNDLE_MODULES;
use crate::manifest::Encoding;
use crate::mapping::Mapping;

pub const BASE_MANIFEST: &str = "base/manifest/AndroidManifest.xml";
const BASE: &str = "base";
const MAPPING: &str = "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map";
const PROFILES: &[u8] = b"BUNDLE-METADATA/com.android.tools.build.profiles/";

pub fn modules(path: &str, archive: &Archive) -> Result<Variant, Error> {
    let names = archive.entries().filter_map(|entry| {
        let (module, rest) = str::from_utf8(entry.name()).ok()?.split_once('/')?;
        (rest.strip_prefix("manifest/")? == MANIFEST).then_some(module)
    });
    let names: indexmap::IndexSet<&str> = names.collect();
    if names.len() > BUNDLE_MODULES {
        return Err(Error::Limit(format!("{path}: more than {BUNDLE_MODULES} modules")));
    }
    let mut modules = Vec::new();
    for name in names {
        let entries = archive.renamed(|entry| name_in_apk(name, entry));
        let input = Input::from_archive(format!("{path}!/{name}"), entries);
        let Some(mut module) = Apk::open(&input, Encoding::Proto)? else { continue };
        // bundletool writes these from the folder's name, whatever the manifest says.
        module.manifest.split = (name != BASE).then(|| name.to_owned());
        module.manifest.is_feature_split = name != BASE;
        modules.push(Arc::new(module));
    }
    Ok(Variant::new(modules))
}

fn name_in_apk(module: &str, entry: &[u8]) -> Option<Vec<u8>> {
    if let Some(profile) = entry.strip_prefix(PROFILES) {
        return (module == BASE).then(|| [b"assets/dexopt/", profile].concat());
    }
    let name = entry.strip_prefix(module.as_bytes())?.strip_prefix(b"/")?;
    let hoisted =
        ["dex/", "root/", "manifest/"].iter().find_map(|folder| name.strip_prefix(folder.as_bytes()));
    Some(hoisted.unwrap_or(name).to_vec()).filter(|name| !name.is_empty())
}

/// The mapping that the build put in the bundle, unless it is empty.
pub fn mapping(path: &str, archive: &Archive) -> Result<Option<Arc<Mapping>>, Error> {
    let Some(entry) = archive.get(MAPPING).filter(|entry| entry.size() > 0) else { return Ok(None) };
    Ok(Some(Arc::new(Mapping::parse(format!("{path}!/{MAPPING}"), archive.read(entry)?)?)))
}
