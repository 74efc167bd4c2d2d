//! A folder pulled from a device: which of its jars are on the boot class path, and in what order.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use prost::Message;

use super::{default_order, walk};
use crate::Error;
use crate::input::read_file;

/// The boot jars under `root`, in search order.
pub(super) fn boot_jars(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let files = walk::files(root)?;
    let folder = Folder::new(root, &files);
    let jars = match folder.saved_variable()? {
        Some((source, listed)) => folder.locate_all(source, &listed)?,
        None => match folder.derived_classpath()? {
            listed if listed.is_empty() => folder.default_order()?,
            listed => folder.locate_all("bootclasspath.pb", &listed)?,
        },
    };
    Ok(jars.into_iter().map(|jar| root.join(jar)).collect())
}

struct Folder<'a> {
    root: &'a Path,
    files: &'a [String],
    by_name: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Folder<'a> {
    fn new(root: &'a Path, files: &'a [String]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for file in files {
            by_name.entry(file_name(file)).or_default().push(file.as_str());
        }
        Self { root, files, by_name }
    }

    /// The first BOOTCLASSPATH found in an init script or a saved environment, and that file.
    fn saved_variable(&self) -> Result<Option<(&'a str, Vec<String>)>, Error> {
        for file in self.files.iter().filter(|file| may_hold_variable(file_name(file))) {
            let bare = file_name(file).to_ascii_lowercase().starts_with("bootclasspath");
            if let Some(jars) = self.read_text(file)?.lines().find_map(|line| variable(line, bare)) {
                return Ok(Some((file, jars)));
            }
        }
        Ok(None)
    }

    /// What derive_classpath (31+) computes at boot: ART's fragment, the system's, then each other module's.
    fn derived_classpath(&self) -> Result<Vec<String>, Error> {
        let mut fragments = Vec::new();
        // `/apex/name@version` repeats `/apex/name`.
        for file in self.named("bootclasspath.pb").iter().filter(|file| !file.contains('@')) {
            let fragment =
                Fragment::decode(self.read(file)?).map_err(|error| Error::invalid(self.path(file), error))?;
            fragments.push(fragment.jars);
        }
        let lies_in = |jars: &[Jar], folder| jars.first().is_some_and(|jar| jar.path.starts_with(folder));
        fragments.sort_by_key(|jars| (!lies_in(jars, "/apex/com.android.art/"), !lies_in(jars, "/system")));
        let sdk = self.sdk_level()?;
        Ok(fragments.into_iter().flatten().filter(|jar| jar.is_boot_jar(sdk)).map(|jar| jar.path).collect())
    }

    fn sdk_level(&self) -> Result<Option<u32>, Error> {
        for file in self.named("build.prop") {
            let text = self.read_text(file)?;
            if let Some(level) =
                text.lines().find_map(|line| line.trim().strip_prefix("ro.build.version.sdk="))
            {
                return Ok(level.parse().ok());
            }
        }
        Ok(None)
    }

    fn default_order(&self) -> Result<Vec<&'a str>, Error> {
        let locate = |name: &str| self.locate(&format!("{name}.jar"));
        let jars: Vec<_> = default_order::closest(|name| locate(name).is_some()).filter_map(locate).collect();
        if jars.is_empty() {
            return Err(Error::invalid(
                self.root.display().to_string(),
                "this folder is no JDK, no SDK platform, and has none of a device's boot jars. Pull /system/framework \
                 and /apex into it, or name the jars themselves, in order",
            ));
        }
        Ok(jars)
    }

    /// Leaving a jar out would make its classes look missing, so each must be there.
    fn locate_all(&self, source: &str, listed: &[String]) -> Result<Vec<&'a str>, Error> {
        let absent: Vec<_> =
            listed.iter().filter(|jar| self.locate(jar).is_none()).map(String::as_str).collect();
        if !absent.is_empty() {
            let reason =
                format!("{source} lists boot jars that are not in this folder; pull {}", absent.join(", "));
            return Err(Error::invalid(self.root.display().to_string(), reason));
        }
        Ok(listed.iter().filter_map(|jar| self.locate(jar)).collect())
    }

    /// The file of that name whose path ends most like the one on the device.
    fn locate(&self, device_path: &str) -> Option<&'a str> {
        let shared =
            |file: &str| file.rsplit('/').zip(device_path.rsplit('/')).take_while(|(a, b)| a == b).count();
        self.named(file_name(device_path)).iter().copied().min_by_key(|file| Reverse(shared(file)))
    }

    fn named(&self, name: &str) -> &[&'a str] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn path(&self, file: &str) -> String {
        self.root.join(file).display().to_string()
    }

    fn read(&self, file: &str) -> Result<bytes::Bytes, Error> {
        read_file(&self.path(file), &self.root.join(file))
    }

    fn read_text(&self, file: &str) -> Result<String, Error> {
        let bytes = self.read(file)?;
        if bytes.contains(&0) {
            return Err(Error::invalid(
                self.path(file),
                "it is not UTF-8 text (PowerShell's `>` writes UTF-16)",
            ));
        }
        Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `classpath` is /data/system/environ/classpath; `init.rc` held the variable before `init.environ.rc`.
fn may_hold_variable(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let stem = name.strip_suffix(".txt").unwrap_or(&name);
    matches!(stem, "bootclasspath" | "classpath" | "env" | "environ" | "init.environ.rc" | "init.rc")
}

/// The jars in `export BOOTCLASSPATH a:b` or `BOOTCLASSPATH=a:b`, or, if `bare`, in just `a:b`.
fn variable(line: &str, bare: bool) -> Option<Vec<String>> {
    let mut words = line.split([' ', '\t', '=', '"', '\'', ':']).filter(|word| !word.is_empty()).peekable();
    words.next_if_eq(&"export");
    let named = words.next_if_eq(&"BOOTCLASSPATH").is_some();
    let jars: Vec<_> = words.map(String::from).collect();
    (!jars.is_empty() && (named || bare && jars.iter().all(|jar| jar.ends_with(".jar")))).then_some(jars)
}

/// `ExportedClasspathsJars` in AOSP's classpaths.proto.
#[derive(Message)]
struct Fragment {
    #[prost(message, repeated, tag = "1")]
    jars: Vec<Jar>,
}

#[derive(Message)]
struct Jar {
    #[prost(string, tag = "1")]
    path: String,
    #[prost(int32, tag = "2")]
    classpath: i32,
    #[prost(string, tag = "3")]
    min_sdk_version: String,
    #[prost(string, tag = "4")]
    max_sdk_version: String,
}

impl Jar {
    /// A module serves several releases, and may hold jars for only some of them.
    fn is_boot_jar(&self, sdk: Option<u32>) -> bool {
        const BOOTCLASSPATH: i32 = 1;
        let releases =
            self.min_sdk_version.parse().unwrap_or(0)..=self.max_sdk_version.parse().unwrap_or(u32::MAX);
        self.classpath == BOOTCLASSPATH && sdk.is_none_or(|sdk| releases.contains(&sdk))
    }
}
