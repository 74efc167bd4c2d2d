//! The baseline profile that an APK carries, and whether it still fits the APK's dex files.

use super::{DexProfile, Profile, ProfileError};
use crate::Error;
use crate::archive::Archive;
use crate::dex::DexFile;

/// Where the ProfileInstaller library, and the tools that make a `.dm` file, look.
pub const BASELINE: &str = "assets/dexopt/baseline.prof";
/// What ProfileInstaller needs besides, to write the formats of some releases.
pub const METADATA: &str = "assets/dexopt/baseline.profm";
/// Where ART itself looks, on releases that do.
pub const EMBEDDED: &str = "assets/art-profile/baseline.prof";
/// The profile in a `.dm` file.
pub const IN_DEX_METADATA: &str = "primary.prof";

pub const STALE_FIX: &str = "make the profile again from the final dex files (`profgen bin`), or stop \
                             rewriting dex files after the build";

/// A profile in an archive. One that cannot be read breaks nothing, and is merely ignored.
pub struct PackagedProfile {
    pub entry: &'static str,
    pub profile: Result<Profile, ProfileError>,
}

/// The APK's baseline profile, if it has one.
pub fn packaged(archive: &Archive) -> Result<Option<PackagedProfile>, Error> {
    let entry = [BASELINE, EMBEDDED].into_iter().find(|name| archive.get(name).is_some());
    entry.map_or(Ok(None), |entry| PackagedProfile::read(archive, entry))
}

impl PackagedProfile {
    pub fn read(archive: &Archive, entry: &'static str) -> Result<Option<Self>, Error> {
        let Some(found) = archive.get(entry) else { return Ok(None) };
        let profile = match archive.read(found) {
            Ok(bytes) => Profile::parse(&bytes),
            Err(error @ Error::Limit(_)) => return Err(error),
            Err(_) => Err(ProfileError::Damaged("its zip entry cannot be read")),
        };
        let profile = match profile {
            Err(error @ ProfileError::TooLarge) => return Err(Error::Limit(format!("{entry}: {error}"))),
            Ok(Profile { version, .. }) if entry == BASELINE && version != Profile::PACKAGED_VERSION => {
                Err(ProfileError::NotPackagedVersion(version))
            }
            profile => profile,
        };
        Ok(Some(Self { entry, profile }))
    }
}

impl DexProfile {
    /// Why ART ignores this part, given the dex file of its [entry](Self::entry) and that entry's CRC-32.
    pub fn mismatch(&self, dex: Option<(&DexFile, u32)>) -> Option<String> {
        let Some((header, crc)) = dex.map(|(dex, crc)| (dex.header(), crc)) else {
            return Some("the app loads no such dex file".to_owned());
        };
        let (checksum, method_count) = (self.checksum, self.method_count);
        if checksum != crc && checksum == header.checksum {
            Some(format!(
                "the profile holds the dex header's Adler-32, where ART wants the entry's CRC-32, {crc:08x}"
            ))
        } else if checksum != crc {
            Some(format!(
                "the dex was changed after the profile was made: its CRC-32 is {crc:08x}, not {checksum:08x}"
            ))
        } else {
            let actual = header.method_ids.size;
            (method_count != actual)
                .then(|| format!("the profile counts {method_count} method ids, and the dex has {actual}"))
        }
    }
}
