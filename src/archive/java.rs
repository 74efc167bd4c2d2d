//! What `java.util.zip.ZipFile` accepts: a class loader's resources are read with it.

use bytes::Bytes;

use super::record::Record;
use super::{Archive, End, Entry, LocalHeader, ZipError, dalvik, directory};
use crate::platform::{Api, opening};

impl Archive {
    /// Reads the directory where OpenJDK looks for it: behind a false end record, a prefix or a wrong count.
    pub fn parse_as_java(path: &str, bytes: Bytes) -> Result<Self, ZipError> {
        let end = End::candidates(&bytes).find_map(|end| plausible(&bytes, end));
        Self::with_end(path, bytes, end.ok_or(ZipError::NoEndRecord)?)
    }

    /// Whether [`Self::parse_as_java`] is sure to find this same directory.
    pub fn is_plain(&self) -> bool {
        let end = &self.directory.end;
        end.trailing == 0
            && end.directory_offset + end.directory_size == end.offset
            && !self.directory.oddities.unread_records
    }

    /// `ZipFile.getEntry` on a device: `None` too if the constructor would have thrown.
    pub fn resource(&self, name: &str, api: Api) -> Option<&Entry> {
        let odd = &self.directory.oddities;
        let opens = if api.has(opening::OPENJDK_ZIP_FILE) {
            !(odd.encrypted || odd.unknown_method || odd.nul_in_name || odd.malformed_name)
        } else {
            dalvik::check(self).is_ok()
        };
        if !opens || odd.duplicate_name {
            return None;
        }
        self.get(name).or_else(|| self.get(format!("{name}/")))
    }
}

/// OpenJDK takes the directory to end at the end record, and the recorded offset to count from the
/// archive's start, wherever in the file that is.
fn plausible(bytes: &[u8], end: End) -> Option<End> {
    let end = end.widened(bytes).unwrap_or(end);
    let directory_offset = end.offset.checked_sub(end.directory_size)?;
    let shift = directory_offset.checked_sub(end.directory_offset)?;
    let has = |offset, signature| Record::<4>::at(bytes, offset, signature).is_some();
    let fits = end.trailing == 0
        || (has(directory_offset, directory::SIGNATURE) && has(shift, LocalHeader::SIGNATURE));
    fits.then_some(End { directory_offset, shift, count: None, ..end })
}
