//! Telling, without reading a file, that it has not changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Two changes this close together may get one timestamp: FAT counts in steps of two seconds.
pub const TIMESTAMP_STEP: Duration = Duration::from_secs(3);

/// Which file it is, and when it was last changed. Unlike the modification time, no tool can set that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    device: u64,
    inode: u64,
    size: u64,
    pub modified: SystemTime,
    pub changed: SystemTime,
}

impl Identity {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;

        let since_epoch =
            Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
        Some(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.len(),
            modified: metadata.modified().ok().filter(|&time| time >= SystemTime::UNIX_EPOCH)?,
            changed: SystemTime::UNIX_EPOCH.checked_add(since_epoch)?,
        })
    }

    /// Other systems do not tell the change time, so only the content can be trusted.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

/// Whether any write after `now` is sure to get a later timestamp than `stamp`.
pub fn is_settled(stamp: SystemTime, now: SystemTime) -> bool {
    now.duration_since(stamp).is_ok_and(|age| age >= TIMESTAMP_STEP)
}
