//! A baseline on disk.
//!
//! What one release writes must mean the same in every later one. A change that an earlier release
//! would misread takes a new [`VERSION`], and the reader of the old one stays.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

use super::{Baseline, Key};
use crate::Error;
use crate::check::Severity;
use crate::gate::toml_file::{Parsed, TomlFile, check_size};
use crate::platform::{Abi, Api, Levels};

const VERSION: u32 = 1;

/// The key that holds the version, and that tells a baseline from any other file.
const MARK: &str = "dexload-baseline";

const PREAMBLE: &str = "\
# Findings that `dexload check --baseline` accepts, for as long as they get no worse.
# `--write-baseline` rewrites this file. It keeps each entry's `reason`, but no comments.
";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Header {
    dexload_baseline: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "dexload-baseline")]
    _version: u32,
    #[serde(default)]
    finding: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[finding]] table")]
struct Entry {
    rule: String,
    subject: String,
    class: Option<String>,
    method: Option<String>,
    loader: String,
    abi: Option<Parsed<Abi>>,
    severity: Parsed<Severity>,
    api: Parsed<Ranges>,
    reason: Option<String>,
}

impl Baseline {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::parse(&TomlFile::read(path)?)
    }

    /// What [`Self::write`] may replace: a baseline, an empty file or nothing.
    pub fn open_for_update(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let refusal = |error| Error::Usage(format!("{error}; it is left as it is"));
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => Err(refusal(Error::invalid(name, "it is not a file"))),
            Ok(metadata) if metadata.len() > 0 => Self::open(path).map_err(refusal),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::unreadable(name, error)),
            _ => Ok(Self { path: name, ..Self::default() }),
        }
    }

    /// Replaces the file in one step, so that it is never seen half written.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let text = self.text();
        check_size(&self.path, text.len())?;
        replace(path, &text)
            .map_err(|error| Error::invalid(&self.path, format!("cannot write it: {}", error.kind())))
    }

    fn parse(source: &TomlFile) -> Result<Self, Error> {
        let version =
            if source.text.contains(MARK) { source.parse::<Header>()?.dexload_baseline } else { None };
        let other =
            || source.error(format_args!("it is not a baseline, which starts with `{MARK} = {VERSION}`"));
        source.check_version(version.ok_or_else(other)?, VERSION)?;
        let mut baseline = Self { path: source.path.clone(), ..Self::default() };
        for entry in source.parse::<Document>()?.finding {
            let Entry { rule, subject, class, method, loader, abi, severity, api, reason } = entry;
            let key = Key { rule, subject, class, method, loader, abi: abi.map(|it| it.0) };
            baseline.add(key, severity.0, api.0.0, reason);
        }
        Ok(baseline)
    }

    fn text(&self) -> String {
        let mut text = format!("{PREAMBLE}{MARK} = {VERSION}\n");
        for (key, accepted) in &self.entries {
            for (severity, &levels) in accepted.levels.iter().rev() {
                let ranges = Ranges(levels).text();
                let values = [
                    ("rule", Some(&*key.rule)),
                    ("subject", Some(&*key.subject)),
                    ("class", key.class.as_deref()),
                    ("method", key.method.as_deref()),
                    ("loader", Some(&*key.loader)),
                    ("abi", key.abi.map(Abi::name)),
                    ("severity", Some(severity.name())),
                    ("api", Some(&*ranges)),
                    ("reason", accepted.reason.as_deref()),
                ];
                let line = |(name, value): (_, Option<&str>)| {
                    Some(format!("{name} = {}\n", toml::Value::from(value?)))
                };
                text.push_str("\n[[finding]]\n");
                text.extend(values.into_iter().filter_map(line));
            }
        }
        text
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // A link stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // `create_new` gives the usual permissions; a temporary file's own are private.
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |it| File::create_new(it))?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Levels as a baseline has them: `21-23, 30-`. Unlike `--api`, they may be ones that this release
/// does not emulate.
struct Ranges(Levels);

impl Ranges {
    /// A range that reaches the newest release is left open: an old fault is not new on the next one.
    fn text(&self) -> String {
        let (text, newest) = (self.0.to_string(), Api::NEWEST.to_string());
        match text.strip_suffix(&newest) {
            Some(open) if open.ends_with('-') => open.to_owned(),
            Some(_) => text + "-",
            None => text,
        }
    }
}

impl FromStr for Ranges {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let last = if last.trim().is_empty() { u32::MAX } else { last.trim().parse().ok()? };
            first.trim().parse().ok().filter(|&first| first <= last).map(|first| Levels::range(first, last))
        };
        let levels = text.split(',').try_fold(Levels::NONE, |all, part| Some(all | range(part)?));
        let known = Levels::range(Api::OLDEST.level(), Api::NEWEST.level());
        levels
            .map(|it| Self(it & known))
            .ok_or_else(|| format!("`{text}` is not a range, such as 21-23 or 26-"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_stay_open_at_the_newest_release() {
        for text in ["21-23", "21, 24-", &format!("21-23, {}-", Api::NEWEST)] {
            assert_eq!(text.parse::<Ranges>().unwrap().text(), text);
        }
        assert_eq!("14-20, 30-99".parse::<Ranges>().unwrap().text(), "19-20, 30-");
        assert!(["", "-", "24-21", "new"].iter().all(|text| text.parse::<Ranges>().is_err()));
    }
}
