//! An app's `uses-library` list, after the package manager has edited it for old apps' sake.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::InstalledApp;
use crate::boot::table;
use crate::input::Input;
use crate::manifest::LibraryKind;
use crate::platform::{Api, Levels, install};

const HTTP_LEGACY: &str = "org.apache.http.legacy";
const TEST_BASE: &str = "android.test.base";
const TEST_MOCK: &str = "android.test.mock";
const TEST_RUNNER: &str = "android.test.runner";

/// Libraries of the boot table that older releases do not have under that name.
const ARRIVALS: [(&str, Levels); 3] = [
    (HTTP_LEGACY, install::HTTP_LEGACY_LIBRARY),
    (TEST_MOCK, install::TEST_MOCK_LIBRARY),
    (TEST_BASE, install::TEST_BASE_LIBRARY),
];

/// Declarations that the package manager drops, besides those of what is on the boot class path.
const DROPPED: [(&str, Levels); 4] = [
    ("android.hidl.base-V1.0-java", install::HIDL_LIBRARIES_DROPPED),
    ("android.hidl.manager-V1.0-java", install::HIDL_LIBRARIES_DROPPED),
    ("com.google.android.maps", install::MAPS_AND_IKE_DROPPED),
    ("android.net.ipsec.ike", install::MAPS_AND_IKE_DROPPED),
];

/// What the user says of the device's libraries: each one's dex path, empty if the device lacks it.
pub type DeviceLibraries = BTreeMap<String, Vec<Arc<Input>>>;

/// A Java library of the device that an app uses.
#[derive(Clone)]
pub struct SharedLibrary {
    pub name: String,
    pub required: bool,
    pub code: LibraryCode,
    /// The libraries that its own loader is given.
    pub dependencies: Vec<SharedLibrary>,
}

/// Where a library's classes are known from.
#[derive(Clone)]
pub enum LibraryCode {
    BootTable,
    Supplied(Vec<Arc<Input>>),
    /// Only the device has it.
    Unknown,
}

impl InstalledApp {
    /// The libraries whose classes dexload does not know.
    pub fn unknown_libraries(&self) -> impl Iterator<Item = &SharedLibrary> {
        self.libraries.iter().filter(|library| matches!(library.code, LibraryCode::Unknown))
    }

    pub(super) fn collect_libraries(&mut self, supplied: &DeviceLibraries) {
        let api = self.device.api;
        let mut declared = self.declared_libraries();
        add_implied(&mut declared, api, self.manifest().target_sdk);
        declared.sort_by_key(|_, &rank| rank);
        for (name, rank) in declared {
            let required = rank != Rank::Optional;
            if lacks(&name, api, supplied) {
                if required {
                    let package = &self.manifest().package;
                    let text =
                        format!("Package {package} requires unavailable shared library {name}; failing!");
                    let fix = "set android:required=\"false\" on its <uses-library>";
                    self.refuse("INSTALL_FAILED_MISSING_SHARED_LIBRARY", text, fix);
                }
            } else {
                self.libraries.extend(SharedLibrary::new(&name, required, api, supplied));
            }
        }
    }

    fn declared_libraries(&self) -> IndexMap<String, Rank> {
        let mut declared = IndexMap::new();
        for library in self.apks.iter().flat_map(|apk| &apk.manifest.libraries) {
            let rank = match library.kind {
                LibraryKind::Java if library.required => Rank::Required,
                LibraryKind::Java => Rank::Optional,
                LibraryKind::Static if self.device.api.has(install::STATIC_LIBRARIES) => Rank::Static,
                LibraryKind::Static | LibraryKind::Native => continue,
            };
            // A later, stricter declaration takes the place of an optional one.
            if declared.get(&library.name).is_none_or(|&earlier| rank < earlier) {
                declared.shift_remove(&library.name);
                declared.insert(library.name.clone(), rank);
            }
        }
        declared
    }
}

/// The boot table's libraries whose classes are in the jar of `name`: the test runner once held the mocks.
pub fn libraries_in_jar(name: &str, api: Api) -> impl Iterator<Item = &str> {
    let holds_mocks = name == TEST_RUNNER && is_later_than(api, TEST_MOCK);
    [name].into_iter().chain(holds_mocks.then_some(TEST_MOCK))
}

/// The package manager keeps a list of each, and joins them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Required,
    Static,
    Optional,
}

/// `PackageBackwardCompatibility`.
fn add_implied(declared: &mut IndexMap<String, Rank>, api: Api, target_sdk: u32) {
    let runner = declared.get(TEST_RUNNER).copied();
    let by_target = |name| {
        let is_implied =
            table::library(name).is_some_and(|library| library.implied_for_targets.contains(target_sdk));
        is_implied.then_some(Rank::Required)
    };
    for (name, rank, goes_first) in [
        (HTTP_LEGACY, by_target(HTTP_LEGACY), true),
        (TEST_MOCK, runner, api.has(install::TEST_MOCK_FIRST)),
        (TEST_BASE, by_target(TEST_BASE).or(runner), true),
    ] {
        if let Some(rank) = rank.filter(|_| !is_later_than(api, name))
            && !declared.contains_key(name)
        {
            declared.shift_insert(if goes_first { 0 } else { declared.len() }, name.to_owned(), rank);
        }
    }
}

fn lacks(name: &str, api: Api, supplied: &DeviceLibraries) -> bool {
    supplied.get(name).map_or_else(|| is_later_than(api, name), Vec::is_empty)
}

fn is_later_than(api: Api, name: &str) -> bool {
    ARRIVALS.iter().any(|&(listed, levels)| listed == name && !api.has(levels))
}

impl SharedLibrary {
    /// Whether the device is taken to have it. An optional one of which nothing is known is not.
    pub fn is_present(&self) -> bool {
        self.required || !matches!(self.code, LibraryCode::Unknown)
    }

    /// The files of its code that are APKs, and so may hold native libraries.
    pub fn apks(&self) -> impl Iterator<Item = &Arc<Input>> {
        let files = if let LibraryCode::Supplied(files) = &self.code { &files[..] } else { &[] };
        files.iter().filter(|file| file.path().ends_with(".apk"))
    }

    /// `None` where a declaration of it is dropped.
    fn new(name: &str, required: bool, api: Api, supplied: &DeviceLibraries) -> Option<Self> {
        let known = table::library(name);
        let is_on_boot_path = known.is_some_and(|library| api.has(library.on_boot_path));
        if is_on_boot_path || DROPPED.iter().any(|&(listed, levels)| listed == name && api.has(levels)) {
            return None;
        }
        let code = match (supplied.get(name), known) {
            (Some(inputs), _) => LibraryCode::Supplied(inputs.clone()),
            (None, Some(_)) => LibraryCode::BootTable,
            (None, None) => LibraryCode::Unknown,
        };
        let dependencies: &[&str] = match name {
            TEST_RUNNER => &[TEST_BASE, TEST_MOCK],
            TEST_MOCK => &[TEST_BASE],
            _ => &[],
        };
        let dependencies =
            dependencies.iter().filter_map(|name| Self::new(name, true, api, supplied)).collect();
        Some(Self { name: name.to_owned(), required, code, dependencies })
    }
}
