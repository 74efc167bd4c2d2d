//! What the library offers of `check`.

use std::ffi::OsStr;

use super::{CheckOptions, HostNeeds, Report, needs};
use crate::Error;
use crate::platform::Levels;
use crate::setup::{Options, Target};

/// Finds what will fail to load or link in a dex path, a bundle or a `loaders.toml`.
///
/// It covers `levels`, else [`Options::api`], else the manifest's minSdk and up. Without
/// [`Options::abis`] it tries each ABI that the app ships.
///
/// ```
/// use dexload::{Options, Severity};
///
/// let report = dexload::check("testdata/demo/app.apk", &Options::default(), Some("24-".parse()?))?;
/// assert!(report.findings.iter().all(|finding| finding.severity < Severity::Error));
/// # Ok::<(), dexload::Error>(())
/// ```
pub fn check(app: impl AsRef<OsStr>, options: &Options, levels: Option<Levels>) -> Result<Report, Error> {
    let devices = CheckOptions {
        levels: levels.or(options.api.map(Levels::only)),
        abis: options.abis.clone(),
        page_size: options.page_size,
    };
    let mut report = super::run(&open(app.as_ref(), options)?, &devices)?;
    if report.counts.classes == 0 && report.abis.is_empty() && report.findings.is_empty() {
        report.warnings.push(format!("{} has no code, so none was checked", app.as_ref().display()));
    }
    Ok(report)
}

/// Lists what a test APK, a patch or a plugin uses of its host, whose shrinker must keep it.
pub fn host_needs(app: impl AsRef<OsStr>, options: &Options) -> Result<HostNeeds, Error> {
    needs::host_needs(&open(app.as_ref(), options)?)
}

fn open(app: &OsStr, options: &Options) -> Result<Target, Error> {
    let target = Target::open(app, options)?;
    target.require_base()?;
    Ok(target)
}
