//! The file that `--config` names.
//!
//! What one release opens must mean the same in every later one. So keys may be added, but never
//! renamed or removed; and an unknown key is an error, so that a typo cannot become a setting.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::Ignore;
use super::toml_file::{Parsed, TomlFile};
use crate::Error;
use crate::check::{Rule, Severity};
use crate::limits::gate::IGNORES;

const VERSION: u32 = 1;

#[derive(Default)]
pub struct Config {
    pub fail_on: Option<Severity>,
    pub baseline: Option<PathBuf>,
    pub ignores: Vec<Ignore>,
}

#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    fail_on: Option<Parsed<Severity>>,
    baseline: Option<Parsed<PathBuf>>,
    #[serde(default)]
    ignore: Vec<Spanned<IgnoreTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[ignore]] table")]
struct IgnoreTable {
    rule: Option<Parsed<Rule>>,
    package: Option<String>,
    subject: Option<String>,
    reason: Option<String>,
}

impl Config {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let source = TomlFile::read(path)?;
        source.check_version(source.parse::<Header>()?.version.unwrap_or(1), VERSION)?;
        let file: File = source.parse()?;
        if file.ignore.len() > IGNORES {
            return Err(Error::Limit(format!("{}: more than {IGNORES} ignores", source.path)));
        }
        let ignores = file.ignore.into_iter().map(|table| {
            let line = source.line(table.span().start);
            let IgnoreTable { rule, package, subject, reason } = table.into_inner();
            let ignore = Ignore::new(rule.map(|it| it.0), package.as_deref(), subject.as_deref());
            let ignore = ignore.map_err(|error| source.error(format_args!("line {line}: {error}")))?;
            Ok(ignore.declared(format!("{}:{line}", source.path), reason))
        });
        Ok(Self {
            fail_on: file.fail_on.map(|it| it.0),
            baseline: file.baseline.map(|it| path.parent().unwrap_or(path).join(it.0)),
            ignores: ignores.collect::<Result<_, Error>>()?,
        })
    }
}
