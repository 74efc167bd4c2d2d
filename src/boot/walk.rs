//! Lists the files under a directory.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::Error;
use crate::limits::boot::MAX_DIRECTORY_ENTRIES;

/// The paths from `root`, joined by `/` and sorted. Links are followed, but not round a cycle.
pub(super) fn files(root: &Path) -> Result<Vec<String>, Error> {
    let mut walk = Walk::default();
    walk.visit(root, "").map_err(|error| Error::unreadable(root.display().to_string(), error))?;
    if walk.entries > MAX_DIRECTORY_ENTRIES {
        return Err(Error::Limit(format!(
            "{} holds more than {MAX_DIRECTORY_ENTRIES} files",
            root.display()
        )));
    }
    walk.files.sort_unstable();
    Ok(walk.files)
}

#[derive(Default)]
struct Walk {
    files: Vec<String>,
    entries: usize,
    ancestors: Vec<PathBuf>,
}

impl Walk {
    fn visit(&mut self, directory: &Path, prefix: &str) -> io::Result<()> {
        let real = fs::canonicalize(directory)?;
        if self.ancestors.contains(&real) {
            return Ok(());
        }
        let entries = fs::read_dir(directory)?.collect::<io::Result<Vec<_>>>()?;
        self.entries += entries.len();
        self.ancestors.push(real);
        for entry in entries {
            if self.entries > MAX_DIRECTORY_ENTRIES {
                break;
            }
            let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
            if path.is_file() {
                self.files.push(name);
            } else if path.is_dir() {
                match self.visit(&path, &(name + "/")) {
                    // A JVM finds nothing in such a folder either.
                    Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
                    visited => visited?,
                }
            }
        }
        self.ancestors.pop();
        Ok(())
    }
}
