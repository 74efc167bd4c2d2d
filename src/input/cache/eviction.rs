//! Keeping a cache directory within its bounds.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use super::shelf::{FileKind, Shelf};

/// No run that is still alive leaves a partial file untouched for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(10 * 60);

/// Files that go together: an entry's data and index, or one file of another kind.
#[derive(Default)]
struct Group {
    paths: Vec<PathBuf>,
    bytes: u64,
    used: Option<SystemTime>,
    abandoned: bool,
}

impl Shelf {
    /// Deletes what was used longest ago until one more file of `incoming` bytes fits. `spared` stays.
    pub fn make_room(&self, incoming: u64, spared: &str) -> io::Result<()> {
        let mut groups: Vec<(String, Group)> = self.groups()?.into_iter().collect();
        let mut bytes = incoming + groups.iter().map(|(_, group)| group.bytes).sum::<u64>();
        let mut files = 1 + groups.iter().map(|(_, group)| group.paths.len()).sum::<usize>();
        groups.retain(|(stem, _)| stem != spared);
        groups.sort_by_key(|(_, group)| (!group.abandoned, group.used));
        for (_, group) in groups {
            if !group.abandoned && bytes <= self.most_bytes && files <= self.most_files {
                break;
            }
            group.paths.iter().try_for_each(|path| match fs::remove_file(path) {
                // Another run was quicker.
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed,
            })?;
            (bytes, files) = (bytes - group.bytes, files - group.paths.len());
        }
        Ok(())
    }

    /// By stem. Only regular files that have one of dexload's own names are seen.
    fn groups(&self) -> io::Result<BTreeMap<String, Group>> {
        let mut groups = BTreeMap::<String, Group>::new();
        for file in fs::read_dir(&self.directory)?.flatten() {
            let name = file.file_name();
            let Some((stem, kind)) = name.to_str().and_then(FileKind::of) else { continue };
            let Some(metadata) = file.metadata().ok().filter(fs::Metadata::is_file) else { continue };
            let modified = metadata.modified()?;
            let group = groups.entry(stem.to_owned()).or_default();
            group.paths.push(file.path());
            group.bytes += metadata.len();
            group.used = group.used.max(Some(modified));
            group.abandoned =
                kind == FileKind::Partial && modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
        }
        Ok(groups)
    }
}
