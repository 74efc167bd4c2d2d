//! The `android:` attributes that dexload reads. Android knows them by id, whatever they are called.

/// An attribute of the platform. Its name is only for messages.
#[derive(Clone, Copy)]
pub struct Attr {
    pub id: u32,
    pub name: &'static str,
}

const fn attr(entry: u32, name: &'static str) -> Attr {
    Attr { id: 0x0101_0000 | entry, name }
}

pub const NAME: Attr = attr(0x003, "name");
pub const HAS_CODE: Attr = attr(0x00c, "hasCode");
pub const ENABLED: Attr = attr(0x00e, "enabled");
pub const DEBUGGABLE: Attr = attr(0x00f, "debuggable");
pub const TARGET_PACKAGE: Attr = attr(0x021, "targetPackage");
pub const VALUE: Attr = attr(0x024, "value");
pub const RESOURCE: Attr = attr(0x025, "resource");
pub const TARGET_ACTIVITY: Attr = attr(0x202, "targetActivity");
pub const MIN_SDK_VERSION: Attr = attr(0x20c, "minSdkVersion");
pub const VERSION_CODE: Attr = attr(0x21b, "versionCode");
pub const TARGET_SDK_VERSION: Attr = attr(0x270, "targetSdkVersion");
pub const BACKUP_AGENT: Attr = attr(0x27f, "backupAgent");
pub const ALLOW_BACKUP: Attr = attr(0x280, "allowBackup");
pub const REQUIRED: Attr = attr(0x28e, "required");
pub const MULTI_ARCH: Attr = attr(0x48e, "multiArch");
pub const EXTRACT_NATIVE_LIBS: Attr = attr(0x4ea, "extractNativeLibs");
pub const USE_32BIT_ABI: Attr = attr(0x515, "use32bitAbi");
pub const SPLIT_NAME: Attr = attr(0x549, "splitName");
pub const ISOLATED_SPLITS: Attr = attr(0x54b, "isolatedSplits");
pub const IS_FEATURE_SPLIT: Attr = attr(0x55b, "isFeatureSplit");
pub const CLASS_LOADER: Attr = attr(0x56b, "classLoader");
pub const APP_COMPONENT_FACTORY: Attr = attr(0x57a, "appComponentFactory");
pub const IS_SPLIT_REQUIRED: Attr = attr(0x591, "isSplitRequired");
pub const REQUIRED_SPLIT_TYPES: Attr = attr(0x64e, "requiredSplitTypes");
pub const SPLIT_TYPES: Attr = attr(0x64f, "splitTypes");
pub const PAGE_SIZE_COMPAT: Attr = attr(0x6ab, "pageSizeCompat");
