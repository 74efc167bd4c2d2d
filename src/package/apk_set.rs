//! Archives of APKs: bundletool's `.apks`, APKPure's `.xapk` and APKMirror's `.apkm`.
//!
//! Their file names and JSON say nothing that the APKs' own manifests do not. Only bundletool's
//! `toc.pb` is read, to tell which copies of a split belong to which devices.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prost::Message;
use rayon::prelude::*;

use super::Apk;
use super::shipped::Variant;
use crate::Error;
use crate::archive::{Archive, Entry};
use crate::input::Input;
use crate::limits::app::{BUNDLE_APKS, BUNDLE_FREE_BYTES, BUNDLE_INFLATION, XML_BYTES};
use crate::manifest::Encoding;
use crate::platform::Abi;

/// Folders of APKs that no ordinary install uses.
const NOT_INSTALLED: [&str; 5] = ["instant/", "system/", "archive/", "Android/", "__MACOSX/"];

const NESTED: &str = "it is a bundle inside a bundle, which no installer opens; unzip it first";

pub fn has_bundle_suffix(name: &[u8]) -> bool {
    [".apks", ".xapk", ".apkm", ".aab"].iter().any(|suffix| has_suffix(name, suffix))
}

fn has_suffix(name: &[u8], suffix: &str) -> bool {
    name[name.len().saturating_sub(suffix.len())..].eq_ignore_ascii_case(suffix.as_bytes())
}

fn is_installable(entry: &&Entry) -> bool {
    let is_in = |folder: &&str| entry.name().starts_with(folder.as_bytes());
    has_suffix(entry.name(), ".apk") && !NOT_INSTALLED.iter().any(is_in)
}

/// Each has a base. They are sorted oldest first.
pub fn variants(path: &str, archive: &Archive) -> Result<Vec<Variant>, Error> {
    let apks = open_apks(path, archive)?;
    let toc = archive.get("toc.pb").filter(|entry| entry.size() <= XML_BYTES);
    let toc = toc.and_then(|entry| Toc::decode(archive.read(entry).ok()?).ok()).unwrap_or_default();
    let mut variants: Vec<Variant> = toc.variants.iter().filter_map(|listed| listed.variant(&apks)).collect();
    if variants.is_empty() {
        let mut all: Vec<_> = apks.into_iter().collect();
        all.sort_by_key(|(name, _)| !name.starts_with(b"splits/"));
        let no_base = || Error::invalid(path, "it holds splits but no base APK");
        variants.push(one_of_each(all.into_iter().map(|(_, apk)| apk).collect()).ok_or_else(no_base)?);
    }
    variants.sort_by_key(|variant| variant.min_sdk);
    Ok(variants)
}

fn open_apks<'a>(path: &str, archive: &'a Archive) -> Result<BTreeMap<&'a [u8], Arc<Apk>>, Error> {
    let inner_path = |entry: &Entry| format!("{path}!/{}", String::from_utf8_lossy(entry.name()));
    let entries: Vec<&Entry> = archive.entries().filter(is_installable).collect();
    if entries.is_empty() {
        return Err(match archive.entries().find(|entry| has_bundle_suffix(entry.name())) {
            Some(nested) => Error::invalid(inner_path(nested), NESTED),
            None => Error::invalid(path, "it is named as a bundle, but holds no APK and no base module"),
        });
    }
    check_limits(path, archive, &entries)?;
    let open = |entry: &&'a Entry| {
        let input = Input::from_bytes(inner_path(entry), archive.read(entry)?);
        let apk = Apk::open(&input, Encoding::Binary)?.ok_or_else(|| not_an_apk(&input))?;
        Ok((entry.name(), Arc::new(apk)))
    };
    let opened: Vec<Result<_, Error>> = entries.par_iter().map(open).collect();
    opened.into_iter().collect()
}

fn check_limits(path: &str, archive: &Archive, entries: &[&Entry]) -> Result<(), Error> {
    if entries.len() > BUNDLE_APKS {
        return Err(Error::Limit(format!("{path}: more than {BUNDLE_APKS} APKs")));
    }
    let inflated = entries.iter().fold(0u64, |sum, entry| sum.saturating_add(entry.size()));
    if inflated > BUNDLE_FREE_BYTES + archive.bytes().len() as u64 * BUNDLE_INFLATION {
        let reason = format!("its APKs inflate to over {BUNDLE_INFLATION} times its size");
        return Err(Error::Limit(format!("{path}: {reason}")));
    }
    Ok(())
}

fn not_an_apk(input: &Input) -> Error {
    let reason = match input.archive() {
        Some(archive) if archive.entries().any(|entry| is_installable(&entry)) => NESTED,
        Some(_) => "it has no AndroidManifest.xml, so the bundle cannot be installed",
        None => "it is not a zip archive, so the bundle cannot be installed",
    };
    Error::invalid(input.path(), reason)
}

/// The first base among `apks`, and the first copy of each of its splits.
fn one_of_each(apks: Vec<Arc<Apk>>) -> Option<Variant> {
    let package = &apks.iter().find(|apk| apk.split().is_none())?.manifest.package;
    let mut seen = BTreeSet::new();
    let own = apks.iter().filter(|apk| apk.manifest.package == *package && seen.insert(apk.split()));
    Some(Variant::new(own.cloned().collect()))
}

/// bundletool's `BuildApksResult`.
#[derive(Message)]
struct Toc {
    #[prost(message, repeated, tag = "1")]
    variants: Vec<ListedVariant>,
}

#[derive(Message)]
struct ListedVariant {
    #[prost(message, required, tag = "1")]
    targeting: Targeting,
    #[prost(message, repeated, tag = "2")]
    modules: Vec<ListedModule>,
}

#[derive(Message)]
struct Targeting {
    #[prost(message, required, tag = "1")]
    sdk: SdkTargeting,
    #[prost(message, required, tag = "2")]
    abi: AbiTargeting,
}

#[derive(Message)]
struct SdkTargeting {
    #[prost(message, required, tag = "1")]
    version: SdkVersion,
}

#[derive(Message)]
struct SdkVersion {
    #[prost(message, optional, tag = "1")]
    min: Option<u32>,
}

#[derive(Message)]
struct AbiTargeting {
    /// `AbiAlias` constants.
    #[prost(message, repeated, tag = "1")]
    aliases: Vec<u32>,
}

#[derive(Message)]
struct ListedModule {
    #[prost(message, repeated, tag = "2")]
    apks: Vec<ListedApk>,
}

#[derive(Message)]
struct ListedApk {
    #[prost(string, tag = "2")]
    path: String,
}

impl ListedVariant {
    fn variant(&self, apks: &BTreeMap<&[u8], Arc<Apk>>) -> Option<Variant> {
        const ALIASES: [(u32, Abi); 6] = [
            (1, Abi::Armeabi),
            (2, Abi::ArmeabiV7a),
            (3, Abi::Arm64V8a),
            (4, Abi::X86),
            (5, Abi::X86_64),
            (8, Abi::Riscv64),
        ];
        let listed = self.modules.iter().flat_map(|module| &module.apks);
        let variant = one_of_each(listed.filter_map(|apk| apks.get(apk.path.as_bytes()).cloned()).collect())?;
        let abis = ALIASES.into_iter().filter(|(alias, _)| self.targeting.abi.aliases.contains(alias));
        let min_sdk = self.targeting.sdk.version.min.unwrap_or(0);
        Some(Variant { min_sdk, abis: abis.map(|(_, abi)| abi).collect(), ..variant })
    }
}
