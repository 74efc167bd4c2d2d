//! Files that are often mistaken for something that a class loader takes.

use crate::archive::Archive;

/// What a file is, where it is not what Android wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Empty,
    Vdex,
    Odex,
    /// An oat file is an ELF file, and so is an ART `.odex`.
    Elf,
    CompactDex,
    ClassFile,
    Gzip,
    Zip,
    /// A zip archive behind other bytes.
    PrefixedZip,
    GitLfsPointer,
    Aar,
    /// An `.aab`, `.apks` or the like.
    Bundle,
    Unknown,
}

const MAGICS: [(&[u8], Format); 8] = [
    (b"vdex", Format::Vdex),
    (b"dey\n", Format::Odex),
    (b"\x7fELF", Format::Elf),
    (b"cdex", Format::CompactDex),
    (b"\xca\xfe\xba\xbe", Format::ClassFile),
    (b"\x1f\x8b", Format::Gzip),
    (b"PK\x03\x04", Format::Zip),
    (b"version https://git-lfs", Format::GitLfsPointer),
];

impl Format {
    /// By its first bytes.
    pub fn of(bytes: &[u8]) -> Self {
        let known = MAGICS.iter().find(|(magic, _)| bytes.starts_with(magic));
        known.map_or(if bytes.is_empty() { Self::Empty } else { Self::Unknown }, |&(_, format)| format)
    }

    /// Of an archive with no `classes.dex`, by what it holds instead.
    pub fn of_archive(archive: &Archive) -> Option<Self> {
        let has = |name| archive.get(name).is_some();
        let is_split = |name: &[u8]| name.ends_with(b".apk") && !name.contains(&b'/');
        let holds_splits = || archive.entries().any(|entry| is_split(entry.name()));
        if has("AndroidManifest.xml") {
            has("classes.jar").then_some(Self::Aar)
        } else {
            (has("BundleConfig.pb") || has("toc.pb") || holds_splits()).then_some(Self::Bundle)
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Vdex => "a vdex file, which ART makes from an APK and keeps beside it",
            Self::Odex => "an odex file, which Dalvik made for one device",
            Self::Elf => "an ELF file (a native library, or compiled code in an oat or odex file)",
            Self::CompactDex => "a compact dex file, which ART reads only inside its own vdex files",
            Self::ClassFile => "a JVM .class file",
            Self::Gzip => "compressed with gzip",
            Self::Zip => "an archive, which is not unpacked here",
            Self::PrefixedZip => "a zip archive with other bytes in front",
            Self::GitLfsPointer => "a Git LFS pointer, not the file itself",
            Self::Aar => "an Android library (.aar), whose code is still JVM .class files in classes.jar",
            Self::Bundle => "a bundle of APKs or modules, which a class loader does not look into",
            Self::Unknown => "neither a dex file nor a zip archive",
        }
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::Empty | Self::Unknown => {
                "check that the build or download finished, and that it is not encrypted"
            }
            Self::Vdex | Self::CompactDex => {
                "use the APK or jar that it was made from, or convert it to a standard dex file"
            }
            Self::Odex => {
                "use the APK or jar that it was made from, or rebuild a dex file with `baksmali deodex`"
            }
            Self::Elf => {
                "use the APK or jar that holds the dex files; a native library goes on the library path"
            }
            Self::ClassFile => "convert it with `d8`",
            Self::Gzip => "unpack it with `gunzip`",
            Self::Zip => "use the dex files inside it",
            Self::PrefixedZip => "unzip it and zip its entries again",
            Self::GitLfsPointer => "run `git lfs pull`",
            Self::Aar => {
                "build it into an app, or convert its classes.jar with `d8 --output lib.jar classes.jar`"
            }
            Self::Bundle => "name the bundle by itself, with its .aab, .apks, .xapk or .apkm suffix",
        }
    }
}
