//! The arguments that commands share.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::output::{Format, Output};
use crate::{Abi, Api, App, Options, PageSize, Runtime};

/// An app, on one release.
#[derive(Args)]
pub struct AppArgs {
    /// A dex path (app.apk, patch.dex:app.apk), a bundle of splits, or a loaders.toml
    pub app: OsString,

    /// The Android release to emulate, from 19 (Dalvik) [default: the newest]
    #[arg(long, value_name = "N", help_heading = "Device")]
    pub api: Option<Api>,

    #[command(flatten)]
    pub setup: SetupArgs,
}

/// How an app is set up, whatever the release.
#[derive(Args)]
pub struct SetupArgs {
    /// The device's ABIs, best first [default: arm64-v8a,armeabi-v7a,armeabi]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Device")]
    abi: Option<Vec<Abi>>,

    /// The device's page size [default: 4k]
    #[arg(long, value_name = "4k|16k", help_heading = "Device")]
    page_size: Option<PageSize>,

    /// The boot class path: dex jars, a folder pulled from a device, an android.jar, or a JDK
    #[arg(long, value_name = "PATHS", help_heading = "Device")]
    boot: Vec<PathBuf>,

    /// The jar of a uses-library that only the device has
    #[arg(long, value_name = "NAME=JAR", value_parser = named_path, help_heading = "Device")]
    library: Vec<(String, PathBuf)>,

    /// The loader that is asked [default: app, or as loaders.toml says]
    #[arg(long, value_name = "LOADER", help_heading = "App")]
    from: Option<String>,

    /// Goes in front of the asked loader's dexElements, as a hotfix does
    #[arg(long, value_name = "PATHS", help_heading = "App")]
    patch: Vec<PathBuf>,

    /// An instrumentation APK, loaded together with the app
    #[arg(long, value_name = "APK", help_heading = "App")]
    test: Option<OsString>,

    /// The feature splits that are installed, or `none` [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "App")]
    splits: Option<Vec<String>>,

    /// An R8 or ProGuard mapping: source names in, source names out
    #[arg(long, value_name = "FILE", help_heading = "App")]
    mapping: Option<PathBuf>,

    /// Drop a path that does not exist, as Android does
    #[arg(long, help_heading = "App")]
    allow_missing: bool,

    /// Keep extracted, verified dex files there, so that later calls skip that work
    #[arg(long, value_name = "DIR", env = "DEXLOAD_CACHE_DIR", help_heading = "App")]
    cache_dir: Option<OsString>,
}

/// `--format`, for a command that has just the two.
#[derive(Args)]
pub struct FormatArgs {
    /// How to print the answers
    #[arg(long, value_enum, default_value_t, hide_possible_values = true, value_name = "text|json")]
    pub format: Format,
}

impl SetupArgs {
    pub fn options(&self, api: Option<Api>) -> Options {
        Options {
            api,
            abis: self.abi.clone(),
            page_size: self.page_size,
            boot: self.boot.clone(),
            from: self.from.clone(),
            patch: self.patch.clone(),
            mapping: self.mapping.clone(),
            test: self.test.clone(),
            splits: self.splits.clone(),
            libraries: self.library.clone(),
            allow_missing: self.allow_missing,
            cache_dir: self.cache_dir.clone().filter(|directory| !directory.is_empty()).map(PathBuf::from),
        }
    }
}

impl AppArgs {
    /// Opens the app and prints its warnings.
    ///
    /// It is never dropped: the process is about to end, and taking a large app apart would only
    /// delay that.
    pub fn open(&self, output: &mut Output) -> anyhow::Result<&'static App> {
        let app = Box::leak(Box::new(App::open(&self.app, &self.setup.options(self.api))?));
        app.warnings().iter().for_each(|warning| output.warn(warning));
        Ok(app)
    }

    /// Starts a process on [`Self::open`], likewise never dropped.
    pub fn runtime(&self, output: &mut Output) -> anyhow::Result<&'static mut Runtime<'static>> {
        Ok(Box::leak(Box::new(Runtime::new(self.open(output)?))))
    }
}

fn named_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, path) = text.split_once('=').ok_or("expected NAME=JAR")?;
    Ok((name.trim().to_owned(), path.into()))
}
