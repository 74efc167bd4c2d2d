//! Works out which loaders an app, a bundle or a `loaders.toml` has.

mod options;

use std::ffi::OsStr;

pub use options::Options;

use crate::Error;
use crate::loader::Plan;
use crate::platform::{Abi, Device};

/// What the user named, read once and ready to be set up on any device.
pub struct Target {
    device: Device,
}

impl Target {
    /// Opens a dex path, a bundle or a `loaders.toml`.
    pub fn open(app: &OsStr, _options: &Options) -> Result<Self, Error> {
        Err(Error::Usage(format!("{} cannot be opened yet", app.display())))
    }

    /// The device that the options ask for, then `loaders.toml`, then the defaults.
    pub fn device(&self) -> Device {
        self.device.clone()
    }

    /// The loaders that `device` would build.
    pub fn plan(&self, _device: &Device) -> Result<Plan, Error> {
        Err(Error::Usage("no plan yet".into()))
    }

    /// The lowest API level that the app runs on, if it has a manifest.
    pub fn min_sdk(&self) -> Option<u32> {
        None
    }

    /// The ABIs that it has native libraries for.
    pub fn shipped_abis(&self) -> Vec<Abi> {
        Vec::new()
    }
}
