//! ART profiles, which name the classes and methods that are worth compiling ahead of time.
//!
//! Version 010 is what an APK carries as its baseline profile; 015 is what ART reads from API 31.

mod packaged;
mod reader;
mod v010;
mod v015;

pub use packaged::{BASELINE, EMBEDDED, IN_DEX_METADATA, METADATA, PackagedProfile, STALE_FIX, packaged};

use crate::dex::{MethodIdx, TypeIdx};
use crate::limits::native as limits;
use reader::Reader;

const MAGIC: &[u8] = b"pro\0";

/// Why a profile cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProfileError {
    #[error("it does not start as a profile does")]
    NotAProfile,
    #[error("its version, {0}, is neither 010 nor 015")]
    Version(String),
    #[error("it has version {0}, and a packaged baseline profile must be 010")]
    NotPackagedVersion(&'static str),
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("it inflates to more than {} MB", limits::PROFILE_SIZE >> 20)]
    TooLarge,
}

/// A profile of one or more dex files.
#[derive(Debug)]
pub struct Profile {
    pub version: &'static str,
    pub dex_files: Vec<DexProfile>,
}

/// The part of a profile that is about one dex file.
#[derive(Debug, Default)]
pub struct DexProfile {
    /// `classes2.dex` in an APK; `base.apk!classes2.dex` on a device.
    pub key: String,
    /// The CRC-32 of the zip entry that the profile was made for.
    pub checksum: u32,
    /// The number of method ids in that dex file.
    pub method_count: u32,
    /// Ascending.
    pub classes: Vec<TypeIdx>,
    /// Ascending.
    pub hot_methods: Vec<MethodIdx>,
    /// Rows of `method_count` bits, one for each flag in `rows`, lowest flag first.
    bitmap: Vec<u8>,
    rows: u16,
}

bitflags::bitflags! {
    /// What a profile says of a method.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hotness: u16 {
        const HOT = 1;
        const STARTUP = 2;
        const POST_STARTUP = 4;
    }
}

impl Profile {
    pub const PACKAGED_VERSION: &str = "010";

    pub fn parse(bytes: &[u8]) -> Result<Self, ProfileError> {
        let rest = bytes.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk::<4>());
        let (version, mut dex_files) = match rest.ok_or(ProfileError::NotAProfile)? {
            (b"010\0", rest) => (Self::PACKAGED_VERSION, v010::read(Reader(rest))?),
            (b"015\0", rest) => ("015", v015::read(Reader(rest), bytes)?),
            (other, _) => return Err(ProfileError::Version(other[..3].escape_ascii().to_string())),
        };
        for dex in &mut dex_files {
            dex.classes.sort_unstable();
            dex.classes.dedup();
            dex.hot_methods.sort_unstable();
            dex.hot_methods.dedup();
        }
        Ok(Self { version, dex_files })
    }
}

impl DexProfile {
    /// The zip entry that the key stands for.
    pub fn entry(&self) -> &str {
        match self.key.rsplit(['!', ':']).next() {
            Some(entry) if entry.ends_with(".dex") => entry,
            _ => "classes.dex",
        }
    }

    pub fn has_class(&self, class: TypeIdx) -> bool {
        self.classes.binary_search(&class).is_ok()
    }

    pub fn hotness(&self, method: MethodIdx) -> Hotness {
        let in_row = |flag: Hotness| {
            let row = (self.rows & (flag.bits() - 1)).count_ones();
            let bit = u64::from(row) * u64::from(self.method_count) + u64::from(method.0);
            let set = self.bitmap.get((bit / 8) as usize).is_some_and(|byte| byte >> (bit % 8) & 1 != 0);
            set && self.rows & flag.bits() != 0 && method.0 < self.method_count
        };
        let mut hotness: Hotness = Hotness::all().iter().filter(|&flag| in_row(flag)).collect();
        hotness.set(Hotness::HOT, self.hot_methods.binary_search(&method).is_ok());
        hotness
    }

    fn read_bitmap(&mut self, reader: &mut Reader<'_>, flags: u16) -> Result<(), ProfileError> {
        // Hot methods have records instead of a row.
        self.rows = flags & !Hotness::HOT.bits();
        let bits = u64::from(self.rows.count_ones()) * u64::from(self.method_count);
        self.bitmap = reader.take(bits.div_ceil(8))?.0.to_vec();
        Ok(())
    }

    fn read_classes(&mut self, reader: &mut Reader<'_>, count: u16) -> Result<(), ProfileError> {
        let mut index = 0;
        for _ in 0..count {
            self.classes.push(TypeIdx(reader.next_index(&mut index)?));
        }
        Ok(())
    }

    /// Reads hot records to the end of `reader`. `skip_types` steps over one inline cache's classes.
    fn read_hot_methods(
        &mut self,
        mut reader: Reader<'_>,
        skip_types: fn(&mut Reader<'_>, u8) -> Result<(), ProfileError>,
    ) -> Result<(), ProfileError> {
        const MISSING_TYPES: u8 = 6;
        const MEGAMORPHIC: u8 = 7;
        let mut index = 0;
        while !reader.0.is_empty() {
            self.hot_methods.push(MethodIdx(reader.next_index(&mut index)?));
            for _ in 0..reader.u16()? {
                let _pc = reader.u16()?;
                match reader.u8()? {
                    MISSING_TYPES | MEGAMORPHIC => {}
                    count => skip_types(&mut reader, count)?,
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
