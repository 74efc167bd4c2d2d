//! Whether an app's splits fit together, and the tree that isolated ones form.

use std::collections::{BTreeMap, BTreeSet};

use super::installed::{INVALID_APK, InstalledApp};
use crate::manifest::Encoding;
use crate::platform::install;

const BAD_MANIFEST: &str = "INSTALL_PARSE_FAILED_BAD_MANIFEST";
const BASE: usize = 0;

impl InstalledApp {
    pub(super) fn arrange_splits(&mut self) {
        self.check_consistency();
        // bundletool decides what an app bundle's APKs require, and then supplies it.
        if self.base().encoding == Encoding::Binary {
            self.check_required_splits();
        }
        if self.device.api.has(install::ISOLATED_SPLITS) && self.manifest().isolated_splits {
            let parents = self.parents();
            self.isolated_splits = Some(self.parents_first(&parents));
        }
    }

    fn check_consistency(&mut self) {
        let expected = self.manifest().version_code;
        for pair in self.apks.clone().windows(2) {
            let (split, found) = (&pair[1], pair[1].manifest.version_code);
            if pair[0].split() == split.split() {
                let text = format!("Split {} was defined multiple times", split.split().unwrap_or_default());
                self.refuse(INVALID_APK, text, format!("leave out {}", split.path()));
            } else if found != expected && split.encoding == Encoding::Binary {
                let text = format!("{} version code {found} inconsistent with {expected}", split.path());
                self.refuse(INVALID_APK, text, "take the base and its splits from one build");
            }
        }
    }

    fn check_required_splits(&mut self) {
        let manifests = || self.apks.iter().map(|apk| &apk.manifest);
        let present: BTreeSet<&String> = manifests().flat_map(|manifest| &manifest.split_types).collect();
        let lacks_type = manifests()
            .flat_map(|manifest| &manifest.required_split_types)
            .any(|kind| !present.contains(kind));
        let is_alone = self.manifest().is_split_required && self.apks.len() == 1;
        let api = self.device.api;
        if is_alone && api.has(install::SPLIT_REQUIRED) || lacks_type && api.has(install::SPLIT_TYPES) {
            let text = format!("Missing split for {}", self.manifest().package);
            self.refuse(
                "INSTALL_FAILED_MISSING_SPLIT",
                text,
                "name its configuration splits too, or its bundle",
            );
        }
    }

    /// Each feature split's parent: its first `<uses-split>`, or the base.
    fn parents(&mut self) -> BTreeMap<usize, usize> {
        let apks = self.apks.clone();
        let positions: BTreeMap<&str, usize> =
            apks.iter().enumerate().filter_map(|(position, apk)| Some((apk.split()?, position))).collect();
        let mut parents = BTreeMap::new();
        for (&name, &position) in &positions {
            let manifest = &apks[position].manifest;
            let (other, verb) = match manifest.is_feature_split {
                true => (manifest.uses_splits.first(), "requires"),
                false => (manifest.config_for_split.as_ref(), "targets"),
            };
            let found = other.and_then(|other| positions.get(other.as_str()).copied());
            match (other, found) {
                (Some(other), None) => {
                    let text = format!("Split '{name}' {verb} split '{other}', which is missing.");
                    self.refuse(BAD_MANIFEST, text, format!("install `{other}` too"));
                }
                (Some(other), Some(found))
                    if !manifest.is_feature_split && !apks[found].manifest.is_feature_split =>
                {
                    let text = format!(
                        "Split '{name}' declares itself as configuration split \
                         for a non-feature split '{other}'"
                    );
                    self.refuse(BAD_MANIFEST, text, format!("set android:isFeatureSplit on `{other}`"));
                }
                _ => {}
            }
            if manifest.is_feature_split {
                parents.insert(
                    position,
                    found.filter(|&found| apks[found].manifest.is_feature_split).unwrap_or(BASE),
                );
            }
        }
        parents
    }

    /// A cycle is refused, and cut by making the base the parent of one of its splits.
    fn parents_first(&mut self, parents: &BTreeMap<usize, usize>) -> Vec<(usize, usize)> {
        let mut placed = BTreeSet::from([BASE]);
        let mut order = Vec::new();
        for &split in parents.keys() {
            let (mut chain, mut next) = (Vec::new(), split);
            while placed.insert(next) {
                chain.push(next);
                next = parents[&next];
            }
            if chain.contains(&next) {
                let text = "Cycle detected in split dependencies.".to_owned();
                self.refuse(
                    BAD_MANIFEST,
                    text,
                    format!("remove the <uses-split> of {}", self.apks[next].path()),
                );
                next = BASE;
            }
            order.extend(chain.into_iter().rev().map(|split| (split, std::mem::replace(&mut next, split))));
        }
        order
    }
}
