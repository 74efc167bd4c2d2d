//! Reads the config and the baseline. Each error names its line.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

use crate::input::read_file;
use crate::limits::gate::FILE_BYTES;
use crate::{Error, mapping};

/// A message quotes this many characters of a line.
const QUOTED: usize = 60;

pub struct TomlFile {
    pub path: String,
    pub text: String,
}

impl TomlFile {
    pub fn read(host: &Path) -> Result<Self, Error> {
        let path = host.display().to_string();
        let bytes = read_file(&path, host)?;
        check_size(&path, bytes.len())?;
        let text = String::from_utf8(mapping::utf8(bytes).into());
        Ok(Self { text: text.map_err(|_| Error::invalid(&path, "it is not UTF-8 text"))?, path })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let number = self.line(error.span().unwrap_or_default().start);
            let line = self.text.lines().nth(number - 1).unwrap_or_default().trim();
            let quoted: String = line.chars().take(QUOTED).collect();
            // Debug shows the characters that look like a space and are none.
            let quoted = quoted.escape_debug().to_string().replace("\\\"", "\"");
            self.error(format_args!(
                "line {number}: {}, in `{quoted}`",
                error.message().replace(" field ", " key ")
            ))
        })
    }

    /// The number of the line that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count() + 1
    }

    pub fn error(&self, reason: impl Display) -> Error {
        Error::invalid(&self.path, reason)
    }

    /// Refuses a file in a later format, of which some part would be misread.
    pub fn check_version(&self, version: u32, newest: u32) -> Result<(), Error> {
        if (1..=newest).contains(&version) {
            return Ok(());
        }
        Err(self
            .error(format_args!("its format is version {version}, and this dexload reads up to {newest}")))
    }
}

pub fn check_size(path: &str, size: usize) -> Result<(), Error> {
    if size > FILE_BYTES {
        return Err(Error::Limit(format!("{path}: larger than {} MiB", FILE_BYTES >> 20)));
    }
    Ok(())
}

/// A string that is read as the command line reads it.
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.trim().parse().map(Self).map_err(D::Error::custom)
    }
}
