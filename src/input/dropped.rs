//! Code that Android does not load, with the reason and the cure.

use std::fmt;

use super::failure::{DexFault, Failure};
use super::format::Format;
use super::multidex;
use crate::archive::{Archive, ZipError};
use crate::dex::{Header, validate};
use crate::platform::{self, Levels};

/// A file, or a dex entry in one, that Android does not load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dropped {
    /// `None` for the whole file.
    pub entry: Option<String>,
    pub reason: DropReason,
}

/// Why something is [`Dropped`]. It displays as a clause that follows its name and a colon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DropReason {
    /// An archive of resources alone.
    NoDex,
    /// A jar for a JVM.
    ClassFilesOnly,
    /// Not what a class loader takes at all.
    WrongFormat(Format),
    /// The zip reader refuses the archive, or this entry.
    BadZip(ZipError),
    /// The runtime refuses the dex file, in these words.
    Corrupt(String),
    /// Only other releases, if any, know its format version.
    Version { version: String, opens_on: Levels },
    /// It comes after `missing`, which is not there.
    AfterGap { missing: String },
    /// It comes after `bad`, which was refused.
    AfterBadDex { bad: String },
    /// Dalvik reads `classes.dex` alone.
    DalvikSecondary,
    /// Dalvik takes a file for a dex only if its name says so.
    DalvikSuffix,
    /// Android 5 stops at `classes99.dex`.
    PastHighestNumber,
    /// Its name is close to, but not, one that Android looks for; `next` is the first free one.
    Misnamed { next: String },
    /// A dex file that the app carries as data, and may load by itself.
    Asset,
}

impl DropReason {
    /// Whether it is usually meant, and so worth a word only where it explains a miss.
    pub fn is_deliberate(&self) -> bool {
        matches!(self, Self::NoDex | Self::Asset)
    }

    /// Whether Android tried to open it and could not, as against finding no code or never looking.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::WrongFormat(_)
                | Self::BadZip(_)
                | Self::Corrupt(_)
                | Self::Version { .. }
                | Self::DalvikSuffix
        )
    }

    /// What to do about it, as an imperative clause.
    pub fn fix(&self) -> String {
        match self {
            Self::NoDex => "if it should hold code, put classes.dex at its root".into(),
            Self::ClassFilesOnly => "convert it with `d8 --output dex.jar FILE`".into(),
            Self::WrongFormat(format) => format.fix().into(),
            Self::BadZip(ZipError::NoEndRecord) => "copy or download it again".into(),
            Self::BadZip(ZipError::Zip64) => "zip it again without zip64".into(),
            Self::BadZip(ZipError::DuplicateName) => "zip it again with one entry of each name".into(),
            Self::BadZip(_) => {
                "build the archive again, and check any tool that changes it afterwards".into()
            }
            Self::Corrupt(_) => "build it again, and check any tool that changes it after d8 or R8".into(),
            Self::Version { .. } => {
                "build it with a `--min-api` (minSdk) no higher than the device's level".into()
            }
            Self::AfterGap { missing } => format!("renumber the dex files so that {missing} is not skipped"),
            Self::AfterBadDex { bad } => format!("repair {bad}"),
            Self::DalvikSecondary => {
                "keep what runs before MultiDex.install in classes.dex, or raise minSdk to 21".into()
            }
            Self::DalvikSuffix => "give it a name that ends in .dex".into(),
            Self::PastHighestNumber => "merge the dex files into 99 or fewer".into(),
            Self::Misnamed { next } => format!("name it {next}, at the root of the archive"),
            Self::Asset => "copy it out and give it to a DexClassLoader or an InMemoryDexClassLoader".into(),
        }
    }

    fn of_version(header: &Header) -> Self {
        let opens_on = validate::version_levels(header);
        let version = &header.magic[Header::MAGIC.len()..];
        Self::Version {
            version: version.strip_suffix(b"\0").unwrap_or(version).escape_ascii().to_string(),
            opens_on,
        }
    }

    /// For an archive with no dex entry that Android would look for.
    fn of_codeless(archive: &Archive) -> Self {
        match Format::of_archive(archive) {
            Some(format) => Self::WrongFormat(format),
            None if archive.entries().any(|entry| entry.name().ends_with(b".class")) => Self::ClassFilesOnly,
            None => Self::NoDex,
        }
    }
}

impl From<&DexFault> for DropReason {
    fn from(fault: &DexFault) -> Self {
        match fault {
            DexFault::Empty => Self::WrongFormat(Format::Empty),
            DexFault::Extraction(error) => Self::BadZip(*error),
            DexFault::NoHeader(start) if start.starts_with(Header::MAGIC) => {
                Self::Corrupt("it ends inside its header".into())
            }
            DexFault::NoHeader(start) => Self::WrongFormat(Format::of(start)),
            DexFault::Version(header) => Self::of_version(header),
            DexFault::Rejected { fault, .. } => Self::Corrupt(fault.to_string()),
        }
    }
}

impl From<&Failure> for DropReason {
    fn from(failure: &Failure) -> Self {
        match failure {
            Failure::NoMagic(format) | Failure::UnknownMagic(format) => Self::WrongFormat(*format),
            Failure::DalvikSuffix => Self::DalvikSuffix,
            Failure::Archive(error) | Failure::Lookup(error) => Self::BadZip(*error),
        }
    }
}

impl fmt::Display for DropReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDex => f.write_str("it has no classes.dex"),
            Self::ClassFilesOnly => {
                f.write_str("it holds JVM .class files, and Android loads only dex files")
            }
            Self::WrongFormat(format) => write!(f, "it is {}", format.description()),
            Self::BadZip(error) => error.fmt(f),
            Self::Corrupt(detail) => write!(f, "it is corrupt: {detail}"),
            Self::Version { version, opens_on } => match opens_on.iter().next() {
                None => write!(f, "it is dex version {version}, which no known release opens"),
                Some(_) if (*opens_on - platform::DALVIK).is_empty() => {
                    write!(f, "it is dex version {version}, which only Dalvik opens")
                }
                Some(first) => write!(f, "it is dex version {version}, which needs API {first}"),
            },
            Self::AfterGap { missing } => {
                write!(f, "there is no {missing}, and Android stops at the first gap")
            }
            Self::AfterBadDex { bad } => write!(f, "Android stops at {bad}, which it cannot open"),
            Self::DalvikSecondary => {
                f.write_str("Dalvik loads only classes.dex until MultiDex.install has run")
            }
            Self::DalvikSuffix => {
                f.write_str("it is a dex file, but Dalvik goes by its name and reads it as a zip")
            }
            Self::PastHighestNumber => f.write_str("Android 5 stops at classes99.dex"),
            Self::Misnamed { .. } => f.write_str(
                "Android looks only for classes.dex, classes2.dex and so on, at the archive's root",
            ),
            Self::Asset => f.write_str("it is only data to the class loader"),
        }
    }
}

/// The dex entries past the first `reached`, in multidex order, each dropped for `reason`; then those
/// with other names. With nothing reached and nothing amiss, it says what the archive is instead.
pub fn unreached(archive: &Archive, reached: usize, reason: &DropReason) -> Vec<Dropped> {
    let (mut numbered, mut others) = (Vec::new(), Vec::new());
    for name in archive.entries().map(|entry| entry.name()).filter(|name| has_dex_suffix(name)) {
        match multidex::number(name) {
            Some(number) => numbered.push(number),
            None => others.push(name),
        }
    }
    numbered.sort_unstable();
    numbered.dedup();
    let free = (1..).find(|number| numbered.binary_search(number).is_err()).unwrap_or(1);
    let misnamed = DropReason::Misnamed { next: multidex::entry_name(free) };

    let later = numbered.iter().filter(|&&number| number > reached);
    let later =
        later.map(|&number| Dropped { entry: Some(multidex::entry_name(number)), reason: reason.clone() });
    let others = others.into_iter().map(|name| Dropped {
        entry: Some(String::from_utf8_lossy(name).into_owned()),
        reason: if is_near_miss(name, numbered.is_empty()) { misnamed.clone() } else { DropReason::Asset },
    });
    let mut dropped: Vec<Dropped> = later.chain(others).collect();
    if numbered.is_empty() {
        match DropReason::of_codeless(archive) {
            reason @ DropReason::WrongFormat(_) => dropped = vec![Dropped { entry: None, reason }],
            DropReason::NoDex if dropped.iter().any(|dropped| dropped.reason == misnamed) => {}
            reason => dropped.insert(0, Dropped { entry: None, reason }),
        }
    }
    dropped
}

fn has_dex_suffix(name: &[u8]) -> bool {
    name.trim_ascii_end().last_chunk::<4>().is_some_and(|suffix| suffix.eq_ignore_ascii_case(b".dex"))
}

/// Whether a dex entry with this name was probably meant to be loaded with the archive.
fn is_near_miss(name: &[u8], is_only_code: bool) -> bool {
    let file_name = name.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or(name);
    let is_data = [&b"assets/"[..], b"res/"].iter().any(|folder| name.starts_with(folder));
    !is_data && (is_only_code || file_name.to_ascii_lowercase().trim_ascii().starts_with(b"classes"))
}
