//! Turns records into text, graphs and CI formats. It decides nothing, and writes nowhere.

pub mod check;
pub mod classes;
pub mod dexopt;
pub mod elements;
pub mod find_class;
pub mod find_library;
pub mod graph;
pub mod init;
pub mod loaders;
pub mod outcome;
pub mod resolve;
pub mod rules;
mod text;
pub mod verify;

pub use text::{Text, Tone, counted, escaped, tree_prefixes};
