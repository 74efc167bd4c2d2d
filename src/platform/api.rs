//! An Android release, by API level.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::Levels;
use crate::Error;

/// An API level that dexload can emulate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Api(pub(super) u8);

impl Api {
    /// Android 4.4, the last release that runs Dalvik.
    pub const OLDEST: Api = Api(19);
    /// The newest release that dexload knows: the newest in the boot table.
    pub const NEWEST: Api = Api(include!(concat!(env!("OUT_DIR"), "/newest_api.rs")));

    /// The release with this API level.
    pub fn new(level: u32) -> Result<Self, Error> {
        if !(Self::OLDEST.level()..=Self::NEWEST.level()).contains(&level) {
            let (oldest, newest) = (Self::OLDEST, Self::NEWEST);
            return Err(Error::Usage(format!("dexload knows API levels {oldest} to {newest}, not {level}")));
        }
        Ok(Self(level as u8))
    }

    /// `Build.VERSION.SDK_INT`.
    pub const fn level(self) -> u32 {
        self.0 as u32
    }

    /// Whether this release is one of `levels`, which usually name a behaviour.
    pub const fn has(self, levels: Levels) -> bool {
        levels.contains(self.level())
    }
}

impl Default for Api {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl FromStr for Api {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let level = text.trim().parse();
        Self::new(level.map_err(|_| Error::Usage(format!("`{text}` is not an API level, such as 34")))?)
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
