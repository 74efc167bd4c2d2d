//! An installed app: its manifest, its APKs, and what the installer decides about them.

pub struct InstalledApp;
