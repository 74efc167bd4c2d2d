//! dexload's own limits, each set well above real use and listed in `docs/limits.md`.
//!
//! Passing one is [`Error::Limit`](crate::Error::Limit), never an answer attributed to Android.

pub mod app;
pub mod boot;
pub mod check;
pub mod classes;
pub mod dex;
pub mod gate;
pub mod input;
pub mod interpreter;
pub mod native;
pub mod verifier;
