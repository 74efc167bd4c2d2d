//! What is known of the emulated device: its release, ABIs and page size.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::Api;
use crate::Error;

/// The device to emulate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    /// Its Android release.
    pub api: Api,
    /// The ABIs that it runs, best first.
    pub abis: Vec<Abi>,
    /// Its memory page size.
    pub page_size: PageSize,
}

/// A current arm64 phone that also runs 32-bit code.
impl Default for Device {
    fn default() -> Self {
        let abis = vec![Abi::Arm64V8a, Abi::ArmeabiV7a, Abi::Armeabi];
        Self { api: Api::default(), abis, page_size: PageSize::default() }
    }
}

/// A native application binary interface, named as under an APK's `lib/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Abi {
    Arm64V8a,
    ArmeabiV7a,
    Armeabi,
    X86_64,
    X86,
    Riscv64,
}

impl Abi {
    /// Every ABI that Android supports.
    pub const ALL: [Abi; 6] =
        [Self::Arm64V8a, Self::ArmeabiV7a, Self::Armeabi, Self::X86_64, Self::X86, Self::Riscv64];

    /// Its folder under `lib/` in an APK.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arm64V8a => "arm64-v8a",
            Self::ArmeabiV7a => "armeabi-v7a",
            Self::Armeabi => "armeabi",
            Self::X86_64 => "x86_64",
            Self::X86 => "x86",
            Self::Riscv64 => "riscv64",
        }
    }

    /// Its instruction set, which names folders on the device.
    pub fn isa(self) -> &'static str {
        match self {
            Self::Arm64V8a => "arm64",
            Self::ArmeabiV7a | Self::Armeabi => "arm",
            _ => self.name(),
        }
    }

    /// Whether its processes are 64-bit.
    pub fn is_64_bit(self) -> bool {
        matches!(self, Self::Arm64V8a | Self::X86_64 | Self::Riscv64)
    }
}

impl FromStr for Abi {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|abi| abi.name() == text.trim()).ok_or_else(|| {
            Error::Usage(format!(
                "`{text}` is not an ABI; choose from {}",
                Self::ALL.map(Self::name).join(", ")
            ))
        })
    }
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Abi {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A device's memory page size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PageSize {
    /// 4 KB.
    #[default]
    Kb4,
    /// 16 KB.
    Kb16,
}

impl PageSize {
    /// The size in bytes.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Kb4 => 4096,
            Self::Kb16 => 16384,
        }
    }
}

impl FromStr for PageSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_ascii_lowercase().as_str() {
            "4k" | "4kb" | "4096" => Ok(Self::Kb4),
            "16k" | "16kb" | "16384" => Ok(Self::Kb16),
            _ => Err(Error::Usage(format!("`{text}` is not a page size; choose 4k or 16k"))),
        }
    }
}
