//! An app as it is shipped, and which of its APKs a device gets.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Apk, aab, apk_set, native};
use crate::Error;
use crate::input::Input;
use crate::limits::app::LIBRARIES;
use crate::mapping::Mapping;
use crate::platform::{Abi, Device, install};

/// A base APK and its splits, or a bundle that holds them for every device.
pub struct Package {
    /// Never empty.
    variants: Vec<Variant>,
    /// An installer picks a bundle's ABI splits. Where APKs were named one by one, the user did.
    is_bundle: bool,
    /// The one that an `.aab` carries.
    pub mapping: Option<Arc<Mapping>>,
}

/// The APKs that bundletool made for one kind of device.
pub(super) struct Variant {
    pub min_sdk: u32,
    /// Empty unless it is only for these ABIs.
    pub abis: Vec<Abi>,
    /// The base, then the splits in Android's order.
    pub apks: Vec<Arc<Apk>>,
}

impl Variant {
    pub fn new(mut apks: Vec<Arc<Apk>>) -> Self {
        // Java compares strings by UTF-16 unit.
        apks.sort_by_cached_key(|apk| apk.split().map(|name| name.encode_utf16().collect::<Vec<_>>()));
        Self { min_sdk: 0, abis: Vec::new(), apks }
    }
}

impl Package {
    /// APKs of one package, exactly one of which is a base.
    pub fn of_apks(apks: Vec<Arc<Apk>>) -> Result<Self, Error> {
        Self { variants: vec![Variant::new(apks)], is_bundle: false, mapping: None }.within_limits()
    }

    fn within_limits(self) -> Result<Self, Error> {
        let libraries =
            |variant: &Variant| variant.apks.iter().map(|apk| apk.manifest.libraries.len()).sum::<usize>();
        if self.variants.iter().any(|variant| libraries(variant) > LIBRARIES) {
            return Err(Error::Limit(format!("{}: more than {LIBRARIES} libraries", self.base().path())));
        }
        Ok(self)
    }

    /// Whether `input` is a bundle, which holds APKs or modules and is not itself installed.
    pub fn is_bundle(input: &Input) -> bool {
        let has = |name| input.archive().is_some_and(|archive| archive.get(name).is_some());
        let is_app = || input.directory().is_some() || has(super::apk::MANIFEST);
        apk_set::has_bundle_suffix(input.path().as_bytes()) && !is_app() || has(aab::BASE_MANIFEST)
    }

    pub fn open_bundle(input: &Input) -> Result<Self, Error> {
        let Some(archive) = input.archive() else {
            let reason = if input.path().to_ascii_lowercase().ends_with(".apkm") {
                "this .apkm is encrypted, as APKMirror's older ones are. Download it again, or install it \
                 with APKMirror Installer and pull the APKs that `adb shell pm path PACKAGE` lists"
            } else {
                "a bundle is a zip archive, and this is not one, or is cut short"
            };
            return Err(Error::invalid(input.path(), reason));
        };
        let (variants, mapping) = if archive.get(aab::BASE_MANIFEST).is_some() {
            (vec![aab::modules(input.path(), archive)?], aab::mapping(input.path(), archive)?)
        } else {
            (apk_set::variants(input.path(), archive)?, None)
        };
        Self { variants, is_bundle: true, mapping }.within_limits()
    }

    /// The base APK; in an APK set, that for the oldest devices.
    pub fn base(&self) -> &Apk {
        &self.variants[0].apks[0]
    }

    /// The names of its feature splits, sorted.
    pub fn features(&self) -> BTreeSet<&str> {
        self.apks().filter_map(|apk| apk.feature()).collect()
    }

    /// The ABIs that it has native libraries for.
    pub fn abis(&self) -> BTreeSet<Abi> {
        self.apks().flat_map(|apk| native::shipped_abis(apk)).collect()
    }

    fn apks(&self) -> impl Iterator<Item = &Arc<Apk>> {
        // Variants may share APKs.
        let mut seen = BTreeSet::new();
        self.variants
            .iter()
            .flat_map(|variant| &variant.apks)
            .filter(move |apk| seen.insert(Arc::as_ptr(apk)))
    }

    /// The APKs that `device` is given, base first, and those that are held back because it has no splits
    /// or they are not among `features`.
    pub(super) fn select(
        &self,
        device: &Device,
        features: Option<&[String]>,
    ) -> (Vec<Arc<Apk>>, Vec<Arc<Apk>>) {
        let abis = native::process_abis(device);
        let is_wanted =
            |feature: &str| features.is_none_or(|wanted| wanted.iter().any(|name| name == feature));
        let (mut apks, left_out): (Vec<_>, _) =
            self.variant(device, &abis).apks.iter().cloned().partition(|apk| {
                apk.split().is_none()
                    || device.api.has(install::SPLITS) && apk.feature().is_none_or(is_wanted)
            });
        // With no split to its taste the device is offered them all, and refuses them.
        let best = abis.into_iter().find(|&abi| apks.iter().any(|apk| apk.split_abi() == Some(Some(abi))));
        if self.is_bundle && best.is_some() {
            apks.retain(|apk| apk.split_abi().is_none_or(|abi| abi == best));
        }
        (apks, left_out)
    }

    /// The newest variant that the device can run, for its best ABI; else the oldest.
    fn variant(&self, device: &Device, abis: &[Abi]) -> &Variant {
        let fitness = |variant: &&Variant| {
            let best =
                abis.iter().rev().rposition(|abi| variant.abis.is_empty() || variant.abis.contains(abi));
            (variant.min_sdk, best)
        };
        let usable = self.variants.iter().rev().filter(|variant| variant.min_sdk <= device.api.level());
        usable.max_by_key(fitness).unwrap_or(&self.variants[0])
    }
}
