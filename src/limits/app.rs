//! Limits on manifests, bundles, mappings and loader files.

/// The size of one compiled XML file. The largest manifests are under 2 MiB.
pub const XML_BYTES: u64 = 32 << 20;

/// The text decoded from one XML file, whose strings may overlap and so exceed its size.
pub const XML_TEXT_BYTES: usize = 8 << 20;

/// The attributes in one XML file, which may overlap too.
pub const XML_ATTRIBUTES: usize = 2_000_000;

/// How many references lead from an attribute to its value. Android stops at 20 as well.
pub const REFERENCE_DEPTH: usize = 20;

/// The length of a layout's name or path. No file system takes one so long.
pub const RESOURCE_NAME_LENGTH: usize = 1024;

/// The libraries that one app declares. A manifest seldom has ten.
pub const LIBRARIES: usize = 1_000;

/// The APKs in one bundle. A large APK set from bundletool has a few thousand.
pub const BUNDLE_APKS: usize = 20_000;

/// The modules in one `.aab`. Google Play takes about 150.
pub const BUNDLE_MODULES: usize = 500;

/// How many times its own size the APKs in a bundle may be, beyond [`BUNDLE_FREE_BYTES`].
pub const BUNDLE_INFLATION: u64 = 20;

/// How much the APKs in a bundle may always inflate to.
pub const BUNDLE_FREE_BYTES: u64 = 256 << 20;

/// The size of a `loaders.toml`.
pub const LOADERS_FILE_BYTES: usize = 16 << 20;

/// The loaders in a `loaders.toml`.
pub const LOADERS: usize = 1_000;
