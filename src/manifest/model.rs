//! What a manifest says about loading.

use std::fmt;

use super::Value;
use crate::platform::Levels;

/// One APK's manifest. A flag is a set of levels where `values-vN` commonly decides it.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub package: String,
    pub version_code: u32,
    pub min_sdk: u32,
    pub target_sdk: u32,
    /// The split's name; `None` for a base APK.
    pub split: Option<String>,
    pub is_feature_split: bool,
    /// The feature split that a configuration split belongs to; `None` for the base.
    pub config_for_split: Option<String>,
    pub uses_splits: Vec<String>,
    pub isolated_splits: bool,
    pub is_split_required: bool,
    pub required_split_types: Vec<String>,
    pub split_types: Vec<String>,
    pub has_code: Levels,
    pub class_loader: Option<String>,
    pub debuggable: bool,
    pub extract_native_libs: Levels,
    pub multi_arch: bool,
    pub use_32bit_abi: bool,
    /// Whether it turns the 16 KB compatibility mode on or off, if it says.
    pub page_size_compat: Option<bool>,
    /// Every class that it names, in its order.
    pub components: Vec<Component>,
    /// That of `<application>`.
    pub meta_data: Vec<MetaData>,
    pub libraries: Vec<UsesLibrary>,
    pub faults: Vec<Fault>,
    /// Attributes whose resource has no known value, so that the default stands in.
    pub unresolved: Vec<String>,
}

/// A class that Android makes on the manifest's word.
#[derive(Clone, Debug)]
pub struct Component {
    pub kind: ComponentKind,
    /// The binary name that is loaded: the expanded `android:name`, or an alias's target.
    pub class: String,
    /// Where it starts out enabled. Code can enable it later.
    pub enabled: Levels,
    /// The split that holds its code, as `android:splitName` says in a base manifest.
    pub split_name: Option<String>,
    /// The package that an instrumentation tests.
    pub target_package: Option<String>,
    pub meta_data: Vec<MetaData>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ComponentKind {
    Application,
    AppComponentFactory,
    BackupAgent,
    Activity,
    ActivityAlias,
    Service,
    Receiver,
    Provider,
    Instrumentation,
}

/// The element or attribute that declares it.
impl fmt::Display for ComponentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Application => "application",
            Self::AppComponentFactory => "appComponentFactory",
            Self::BackupAgent => "backupAgent",
            Self::Activity => "activity",
            Self::ActivityAlias => "activity-alias",
            Self::Service => "service",
            Self::Receiver => "receiver",
            Self::Provider => "provider",
            Self::Instrumentation => "instrumentation",
        })
    }
}

/// A `<meta-data>` element.
#[derive(Clone, Debug)]
pub struct MetaData {
    pub name: String,
    /// `android:resource`, else `android:value`; a reference is left as it is.
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsesLibrary {
    pub kind: LibraryKind,
    pub name: String,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryKind {
    /// `<uses-library>`
    Java,
    /// `<uses-static-library>`
    Static,
    /// `<uses-native-library>`
    Native,
}

/// Why the package parser of some releases rejects a manifest.
#[derive(Clone, Debug)]
pub struct Fault {
    pub levels: Levels,
    /// The installer's name for the failure.
    pub code: &'static str,
    pub text: String,
}
