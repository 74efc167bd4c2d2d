//! Android releases, and each behaviour that differs between them.
//!
//! A behaviour is a named set of [`Levels`], and logic asks `api.has(linking::SOME_RULE)`; no other
//! module holds a bare API number. Because a behaviour is a set, an answer that depended on it can
//! say at which other levels it holds.

mod api;
pub mod checking;
mod device;
pub mod dex_format;
pub mod dexopt;
pub mod initializing;
pub mod install;
mod levels;
pub mod linking;
pub mod loading;
pub mod native;
pub mod opening;
pub mod verifying;

pub use api::Api;
pub use device::{Abi, Device, PageSize};
pub use levels::Levels;

/// Dalvik, not ART, runs the code.
pub const DALVIK: Levels = Levels::until(20);
