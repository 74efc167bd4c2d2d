//! Opens the files that the user named, each once, and says when one is not what they think it is.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Error;
use crate::input::{Input, read_file};
use crate::loader::{NativePath, NativeSource};
use crate::mapping::Mapping;
use crate::package::{DeviceLibraries, Package};

pub const SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// What `--library NAME=` is given to say that the device lacks the library.
const ABSENT: &str = "absent";

/// How many of a directory's entries are looked at for a hint.
const HINT_ENTRIES: usize = 1_000;

pub struct Files {
    allow_missing: bool,
    opened: BTreeMap<(String, PathBuf), Arc<Input>>,
    pub warnings: Vec<String>,
}

/// The paths that `joined` lists. A file that has the separator in its name is one path.
pub fn split(joined: &OsStr) -> Vec<PathBuf> {
    if Path::new(joined).exists() {
        return vec![joined.into()];
    }
    let mut paths: Vec<PathBuf> = std::env::split_paths(joined).collect();
    // Java's `split` drops trailing empty pieces.
    while paths.len() > 1 && paths.last().is_some_and(|path| path.as_os_str().is_empty()) {
        paths.pop();
    }
    paths
}

impl Files {
    pub fn new(allow_missing: bool) -> Self {
        Self { allow_missing, opened: BTreeMap::new(), warnings: Vec::new() }
    }

    /// `None` for a path that does not exist, where that is allowed.
    pub fn open(&mut self, named: &str, host: &Path) -> Result<Option<Arc<Input>>, Error> {
        let key = (named.to_owned(), host.to_owned());
        if let Some(input) = self.opened.get(&key) {
            return Ok(Some(input.clone()));
        }
        if named.is_empty() {
            return self.missing(Error::Usage("a path is empty; is a variable unset?".into()));
        }
        match Input::open(named, host) {
            Ok(input) => {
                refuse_foreign(&input)?;
                self.opened.insert(key, input.clone());
                Ok(Some(input))
            }
            Err(Error::Unreadable { path, error })
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                let reason = format!("no such file{}", spelling_hint(named, host));
                self.missing(Error::unreadable(path, std::io::Error::new(error.kind(), reason)))
            }
            Err(error) => Err(error),
        }
    }

    fn missing(&mut self, error: Error) -> Result<Option<Arc<Input>>, Error> {
        if !self.allow_missing {
            return Err(error);
        }
        self.warnings.push(format!("{error} (left out, as Android leaves it out)"));
        Ok(None)
    }

    /// The files of a dex path from the command line.
    pub fn dex_path(&mut self, joined: &OsStr) -> Result<Vec<Arc<Input>>, Error> {
        let opened = split(joined).into_iter().map(|path| self.open(&path.to_string_lossy(), &path));
        let inputs: Vec<_> = opened.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        self.hint_at_directories(&inputs);
        Ok(inputs)
    }

    /// Dex paths that go to a loader as they are, and so hold no bundle.
    pub fn code_paths(&mut self, joined: &[PathBuf]) -> Result<Vec<Arc<Input>>, Error> {
        let mut inputs = Vec::new();
        for joined in joined {
            inputs.extend(self.dex_path(joined.as_os_str())?);
        }
        match inputs.iter().find(|input| Package::is_bundle(input)) {
            Some(bundle) => {
                Err(Error::invalid(bundle.path(), "no loader opens a bundle; name an APK, jar or dex file"))
            }
            None => Ok(inputs),
        }
    }

    pub fn mapping(&mut self, named: &str, host: &Path) -> Result<Arc<Mapping>, Error> {
        let mapping = Mapping::parse(named.to_owned(), read_file(named, host)?)?;
        if mapping.source_classes().next().is_none() {
            self.warnings.push(format!("{named} maps no class, so names are as the dex has them"));
        }
        Ok(Arc::new(mapping))
    }

    pub fn device_libraries(&mut self, named: &[(String, PathBuf)]) -> Result<DeviceLibraries, Error> {
        let open = |(name, joined): &(String, PathBuf)| {
            let paths = if joined == Path::new(ABSENT) { &[] } else { std::slice::from_ref(joined) };
            Ok((name.trim().to_owned(), self.code_paths(paths)?))
        };
        named.iter().map(open).collect()
    }

    /// An entry of a library search path, written relative to `directory`.
    pub fn native_path(&mut self, text: &str, directory: &Path) -> Result<NativePath, Error> {
        let (named, folder) = text.split_once("!/").map_or((text, None), |(zip, folder)| (zip, Some(folder)));
        let source = match (self.open(named, &directory.join(named))?, folder) {
            (Some(input), Some(folder)) => NativeSource::Zip { input, folder: folder.to_owned() },
            (Some(input), None) if input.directory().is_some() => {
                NativeSource::Directory(directory.join(named))
            }
            (Some(_), None) => {
                self.warnings.push(format!(
                    "{text} is no directory, so no library is found in it; write {text}!/lib/ABI"
                ));
                NativeSource::Absent
            }
            (None, _) => NativeSource::Absent,
        };
        Ok(NativePath { text: text.to_owned(), source })
    }

    /// Warns of each directory that holds code, which a dex loader never looks for there.
    pub fn hint_at_directories(&mut self, inputs: &[Arc<Input>]) {
        for input in inputs {
            let Some(listing) = input.directory().and_then(|directory| directory.read_dir().ok()) else {
                continue;
            };
            let names = listing.take(HINT_ENTRIES).flatten().map(|entry| entry.file_name());
            let mut code: Vec<_> =
                names.filter(|name| matches!(&*extension(name), "dex" | "apk" | "jar")).collect();
            code.sort();
            let named = |name| Path::new(input.path()).join(name).display().to_string();
            let mut examples: Vec<String> = code.iter().take(3).map(named).collect();
            examples.extend((code.len() > examples.len()).then(|| "…".to_owned()));
            if !code.is_empty() {
                self.warnings.push(format!(
                    "{} is a directory, which Android searches for resources only; name the files in it: {}",
                    input.path(),
                    examples.join(SEPARATOR)
                ));
            }
        }
    }
}

/// In lower case; empty if there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn spelling_hint(named: &str, host: &Path) -> String {
    if named.trim() != named {
        "; the name starts or ends with a space".to_owned()
    } else if named.contains([':', ';', ',']) {
        format!(
            "; join paths with `{SEPARATOR}` on the command line, and list them one by one in a loaders.toml"
        )
    } else if named.contains('*') {
        "; Android expands no wildcards in a path".to_owned()
    } else if Path::new(named) != host {
        format!(" (looked for {})", host.display())
    } else {
        String::new()
    }
}

/// Files that people take for loadable code. Content that a loader can open excuses the name.
fn refuse_foreign(input: &Input) -> Result<(), Error> {
    let Some(bytes) = input.bytes() else { return Ok(()) };
    let is_loadable =
        || bytes.starts_with(b"dex\n") || input.archive().is_some_and(|zip| zip.get("classes.dex").is_some());
    let reason = match &*extension(input.path()) {
        "aar" => {
            "an .aar is a library for the build, and holds .class files that no device loads. \
             Unzip it, and convert its classes.jar with d8"
        }
        "odex" | "oat" | "vdex" => {
            "this is what a device compiled from an APK or jar, and no dex path names it. \
             Name that APK or jar, or recover its dex files with vdexExtractor or `baksmali deodex`"
        }
        "cdex" => {
            "CompactDex is a device's private format, which no dex path names. \
             Name the APK or jar that it came from, or convert it with compact_dex_converter"
        }
        _ => return Ok(()),
    };
    if is_loadable() { Ok(()) } else { Err(Error::invalid(input.path(), reason)) }
}
