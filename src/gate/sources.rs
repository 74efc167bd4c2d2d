//! Finds the files that a dex names in a source tree, so that CI can annotate them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::Error;

/// What Gradle generates there repeats the names of real sources.
const BUILD_FOLDER: &str = "build";

/// The files under some folders, by name.
#[derive(Default)]
pub struct Sources(BTreeMap<OsString, Vec<PathBuf>>);

impl Sources {
    /// Lists `roots`, without hidden folders, build folders and links.
    pub fn index(roots: &[PathBuf]) -> Result<Self, Error> {
        let (mut sources, mut pending) = (Self::default(), roots.to_vec());
        while let Some(folder) = pending.pop() {
            let entries = match folder.read_dir() {
                Err(error) if roots.contains(&folder) => {
                    return Err(Error::unreadable(folder.display().to_string(), error));
                }
                entries => entries.into_iter().flatten().flatten(),
            };
            for entry in entries {
                let (name, path) = (entry.file_name(), entry.path());
                // A package may be called `build` too.
                let is_output = name == BUILD_FOLDER && !folder.iter().any(|part| part == "src");
                match entry.file_type() {
                    Ok(kind) if kind.is_file() => sources.0.entry(name).or_default().push(path),
                    Ok(kind) if kind.is_dir() && !is_output && !name.as_encoded_bytes().starts_with(b".") => {
                        pending.push(path);
                    }
                    _ => {}
                }
            }
        }
        Ok(sources)
    }

    /// The one file whose path ends in `file`, with `/` between its parts; else `file` itself.
    pub fn locate(&self, file: &str) -> String {
        let namesakes = Path::new(file).file_name().and_then(|name| self.0.get(name));
        let mut found =
            namesakes.into_iter().flatten().filter(|path| path.ends_with(file)).map(|path| portable(path));
        found.next().filter(|first| found.all(|other| other == *first)).unwrap_or_else(|| file.to_owned())
    }
}

/// Relative to the working directory where it is below that, since CI services take no other path.
fn portable(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let parts =
        path.strip_prefix(here).unwrap_or(path).components().filter(|part| *part != Component::CurDir);
    PathBuf::from_iter(parts).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
