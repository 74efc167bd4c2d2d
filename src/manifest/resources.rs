//! An APK's or a module's resource table, as far as loading depends on it.

use bytes::Bytes;

use super::{Encoding, Value, arsc, proto};
use crate::limits::app::REFERENCE_DEPTH;
use crate::platform::Api;

/// `resources.arsc`, or a bundle's `resources.pb`.
pub struct ResourceTable(Table);

enum Table {
    Binary(arsc::Table),
    Proto(proto::Table),
}

/// A resource that is a file, in one of its configurations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceFile {
    /// The constant that code has for it.
    pub id: u32,
    /// `main`, for `R.layout.main`.
    pub name: String,
    /// Its zip entry, which a shrinker may have renamed.
    pub entry: String,
}

impl ResourceFile {
    pub(super) fn new(id: u32, name: &str, value: &Value) -> Option<Self> {
        Some(Self { id, name: name.to_owned(), entry: value.text()?.to_owned() })
    }
}

impl ResourceTable {
    /// `None` if the table is damaged.
    pub fn parse(bytes: Bytes, encoding: Encoding) -> Option<Self> {
        Some(Self(match encoding {
            Encoding::Binary => Table::Binary(arsc::Table::parse(bytes)?),
            Encoding::Proto => Table::Proto(proto::Table::parse(bytes)?),
        }))
    }

    /// A resource as the package parser sees it: in a configuration that has only an API level.
    pub fn resolve(&self, mut id: u32, api: Api) -> Option<Value> {
        for _ in 0..REFERENCE_DEPTH {
            let value = match &self.0 {
                Table::Binary(table) => table.value(id, api.level()),
                Table::Proto(table) => table.value(id, api.level()),
            };
            match value? {
                Value::Reference(next) => id = next,
                value => return Some(value),
            }
        }
        None
    }

    /// The files of one resource type, such as `layout`, in every configuration.
    pub fn files(&self, kind: &str) -> Vec<ResourceFile> {
        match &self.0 {
            Table::Binary(table) => table.files(kind),
            Table::Proto(table) => table.files(kind),
        }
    }
}
