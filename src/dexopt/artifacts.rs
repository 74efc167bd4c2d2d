//! Where odex, vdex and dalvik-cache files go.

use super::Subject;
use crate::loader::{ElementKind, LoaderKind};
use crate::platform::{DALVIK, dexopt as rules};

impl Subject<'_> {
    pub(super) fn artifacts(&self) -> Vec<String> {
        let (api, path, isa) = (self.api(), self.device_path(), self.loaders.abi.isa());
        let (directory, file_name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let beside = |extension| format!("{directory}oat/{isa}/{stem}.{extension}");
        let compiled =
            || [beside("odex")].into_iter().chain(api.has(rules::VDEX).then(|| beside("vdex"))).collect();
        if self.element.kind == ElementKind::InMemory {
            // Its vdex, where one is written, is named for a checksum of the buffers.
            Vec::new()
        } else if self.is_installed() {
            if api.has(rules::OAT_DIRECTORY) { compiled() } else { vec![self.in_dalvik_cache(&path)] }
        } else if api.has(rules::OPTIMIZED_DIRECTORY) {
            let optimized =
                self.loader.spec.optimized_directory.iter().filter(|_| self.loader.kind() == LoaderKind::Dex);
            optimized.map(|directory| format!("{}/{stem}.dex", directory.trim_end_matches('/'))).collect()
        } else if rules::LOAD_FILTER.at(api).is_some() {
            compiled()
        } else {
            Vec::from_iter(self.is_verified_in_background().then(|| beside("vdex")))
        }
    }

    pub(super) fn is_verified_in_background(&self) -> bool {
        let rule = rules::VERIFIES_IN_BACKGROUND;
        let is_in_memory = self.element.kind == ElementKind::InMemory;
        self.api().has(if is_in_memory { rule } else { rules::VERIFIES_FILES_IN_BACKGROUND })
            && self.loaders.target_sdk.is_none_or(|target| rule.contains(target))
            && !self.is_debuggable()
    }

    /// An installed APK's place, less the random parts that a device adds. Any other file is as named.
    fn device_path(&self) -> String {
        let Some((app, apk)) = self.apk else { return self.element.path.clone() };
        let package = &app.manifest().package;
        match apk.split() {
            _ if self.api().has(DALVIK) => format!("/data/app/{package}.apk"),
            None => format!("/data/app/{package}/base.apk"),
            Some(split) => format!("/data/app/{package}/split_{split}.apk"),
        }
    }

    fn in_dalvik_cache(&self, path: &str) -> String {
        let name = path.trim_start_matches('/').replace('/', "@");
        let is_bare = [".dex", ".art", ".oat"].iter().any(|suffix| name.ends_with(suffix));
        let suffix = if is_bare { "" } else { "@classes.dex" };
        match self.api().has(DALVIK) {
            true => format!("/data/dalvik-cache/{name}{suffix}"),
            false => format!("/data/dalvik-cache/{}/{name}{suffix}", self.loaders.abi.isa()),
        }
    }
}
