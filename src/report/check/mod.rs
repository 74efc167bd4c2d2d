//! `check`: the report for people, the formats for CI services, and keep rules.

mod finding;
pub mod github;
pub mod junit;
pub mod keep_rules;
pub mod sarif;
mod summary;
pub mod text;
