//! Opening files, at every release. The conformance suites record only two.

mod archives;
pub mod fixtures;
mod limits;
mod opening;

use std::sync::Arc;

use super::{DexFiles, Input, unpack};
use crate::platform::Api;

pub fn api(level: u32) -> Api {
    Api::new(level).unwrap()
}

fn input(bytes: &[u8]) -> Arc<Input> {
    Input::from_bytes("a.apk".into(), bytes.to_vec().into())
}

fn open(bytes: &[u8], level: u32) -> Arc<DexFiles> {
    input(bytes).open_dex_files("a.apk", api(level), None).unwrap()
}

fn message(bytes: &[u8], level: u32) -> String {
    open(bytes, level).error.as_ref().unwrap().message.clone().unwrap()
}

/// The levels at which some dex file opens.
fn opens_on(bytes: &[u8]) -> String {
    unpack::levels_where(|api| !open(bytes, api.level()).files.is_empty()).to_string()
}
