//! The format of `loaders.toml`.
//!
//! A file that one release opens must mean the same in every later one. So keys may be added, with
//! defaults that keep today's meaning, but never renamed or removed; and an unknown key is an error,
//! so that a typo today cannot become a setting tomorrow.

use std::fmt;
use std::ops::Deref;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::loader::LoaderKind;
use crate::setup::presets::PresetName;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct File {
    pub api: Option<Spanned<u32>>,
    pub default: Option<Text>,
    pub target_sdk: Option<u32>,
    #[serde(default)]
    pub loader: Vec<Loader>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, expecting = "a [[loader]] table")]
pub struct Loader {
    pub name: Text,
    #[serde(rename = "type")]
    pub kind: Option<Spanned<LoaderKind>>,
    pub parent: Option<Text>,
    pub dex_path: Option<List>,
    pub app: Option<List>,
    pub test: Option<List>,
    pub library_path: Option<List>,
    pub shared_libraries: Option<List>,
    pub shared_libraries_after: Option<List>,
    pub optimized_directory: Option<Text>,
    #[serde(default)]
    pub writable: bool,
    pub add_dex_path: Option<List>,
    pub add_native_path: Option<List>,
    pub patch: Option<List>,
    pub preloaded: Option<List>,
    pub mapping: Option<Text>,
    pub lookup: Option<Vec<Step>>,
    #[serde(default)]
    pub resources_follow_lookup: bool,
    pub preset: Option<Spanned<PresetName>>,
    pub settings: Option<toml::Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step, such as { from = \"self\" }")]
pub struct Step {
    pub from: Text,
    #[serde(rename = "match")]
    pub patterns: Option<List>,
    /// A level, or a string of ranges.
    pub api: Option<Spanned<toml::Value>>,
    #[serde(default, rename = "final")]
    pub is_final: bool,
    #[serde(rename = "as")]
    pub alias: Option<String>,
}

pub type Text = Spanned<String>;

pub type List = Spanned<Strings>;

/// A list of strings, or a lone one.
#[derive(Default)]
pub struct Strings(Vec<String>);

/// The strings of a key that may be left out.
pub fn items(list: &Option<List>) -> &[String] {
    list.as_ref().map_or(&[], |list| list.get_ref())
}

impl Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Strings {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Self)
    }
}
