//! An app bundle's XML and resource table: the parts of aapt2's `Resources.proto` that loading needs.
//!
//! Nested messages stay bytes until they are wanted, so depth costs no stack.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;

use super::ResourceFile;
use super::xml::{Attribute, Element, Value, XmlError};

#[derive(Message)]
struct XmlNode {
    #[prost(message, optional, tag = "1")]
    element: Option<XmlElement>,
    /// A `SourcePosition`, which starts with its line.
    #[prost(message, optional, tag = "3")]
    line: Option<u32>,
}

#[derive(Message)]
struct XmlElement {
    #[prost(string, tag = "3")]
    name: String,
    #[prost(message, repeated, tag = "4")]
    attributes: Vec<XmlAttribute>,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    children: Vec<Bytes>,
}

#[derive(Message)]
struct XmlAttribute {
    #[prost(string, tag = "1")]
    namespace: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    text: String,
    #[prost(uint32, tag = "5")]
    id: u32,
    #[prost(message, optional, tag = "6")]
    compiled: Option<Item>,
}

#[derive(Message)]
struct Item {
    #[prost(message, optional, tag = "1")]
    reference: Option<Reference>,
    #[prost(message, optional, tag = "2")]
    string: Option<String>,
    #[prost(message, optional, tag = "3")]
    raw_string: Option<String>,
    #[prost(message, optional, tag = "5")]
    file: Option<String>,
    #[prost(message, optional, tag = "7")]
    primitive: Option<Primitive>,
}

#[derive(Message)]
struct Reference {
    #[prost(uint32, tag = "2")]
    id: u32,
}

#[derive(Message)]
struct Primitive {
    #[prost(int32, optional, tag = "6")]
    decimal: Option<i32>,
    #[prost(uint32, optional, tag = "7")]
    hexadecimal: Option<u32>,
    #[prost(bool, optional, tag = "8")]
    boolean: Option<bool>,
}

impl Item {
    fn value(self) -> Value {
        let integer =
            |p: Primitive| p.decimal.map(i32::cast_unsigned).or(p.hexadecimal).or(p.boolean.map(u32::from));
        let reference = self.reference.filter(|reference| reference.id != 0);
        (reference.map(|reference| Value::Reference(reference.id)))
            .or(self.primitive.and_then(integer).map(Value::Integer))
            .or(self.string.or(self.raw_string).or(self.file).map(|text| Value::Text(text.into())))
            .unwrap_or(Value::Other)
    }
}

pub fn elements(bytes: &Bytes) -> Result<Vec<Element>, XmlError> {
    let mut elements = Vec::new();
    let mut pending = vec![(bytes.clone(), 0)];
    while let Some((node, depth)) = pending.pop() {
        let node =
            XmlNode::decode(node).map_err(|_| XmlError::Malformed("it is not aapt2's protobuf XML"))?;
        let Some(element) = node.element else { continue };
        pending.extend(element.children.into_iter().rev().map(|child| (child, depth + 1)));
        let attributes = element.attributes.into_iter().map(|attribute| Attribute {
            id: attribute.id,
            plain_name: attribute.namespace.is_empty().then(|| attribute.name.into()),
            value: attribute.compiled.map_or_else(|| Value::Text(attribute.text.into()), Item::value),
        });
        let line = node.line.unwrap_or(0);
        elements.push(Element { name: element.name.into(), depth, line, attributes: attributes.collect() });
    }
    Ok(elements)
}

#[derive(Message)]
struct ResourceTable {
    #[prost(message, repeated, tag = "2")]
    packages: Vec<Group>,
}

/// A `Package`, whose members are types, or a `Type`, whose members are entries.
#[derive(Message)]
struct Group {
    #[prost(message, optional, tag = "1")]
    id: Option<u32>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(bytes = "bytes", repeated, tag = "3")]
    members: Vec<Bytes>,
}

#[derive(Message)]
struct Entry {
    #[prost(message, optional, tag = "1")]
    id: Option<u32>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(bytes = "bytes", repeated, tag = "6")]
    values: Vec<Bytes>,
}

#[derive(Message)]
struct ConfigValue {
    #[prost(bytes = "bytes", tag = "1")]
    config: Bytes,
    #[prost(message, optional, tag = "2")]
    value: Option<ItemValue>,
}

#[derive(Message)]
struct ItemValue {
    #[prost(message, optional, tag = "4")]
    item: Option<Item>,
}

#[derive(Message)]
struct Configuration {
    #[prost(uint32, tag = "24")]
    sdk_version: u32,
}

impl Entry {
    /// Each value, with its configuration's API level if that is its only qualifier.
    fn values(&self) -> impl Iterator<Item = (Option<u32>, Value)> {
        self.values.iter().filter_map(|bytes| {
            let ConfigValue { config, value } = ConfigValue::decode(bytes.clone()).ok()?;
            let known = Configuration::decode(config.clone()).ok()?;
            Some(((known.encoded_len() == config.len()).then_some(known.sdk_version), value?.item?.value()))
        })
    }
}

/// `resources.pb`.
#[derive(Default)]
pub struct Table {
    entries: BTreeMap<u32, Entry>,
    /// Each type's name, and its first id.
    kinds: Vec<(String, u32)>,
}

impl Table {
    pub fn parse(bytes: Bytes) -> Option<Self> {
        let mut table = Self::default();
        for package in ResourceTable::decode(bytes).ok()?.packages {
            for kind in package.members {
                let kind = Group::decode(kind).ok()?;
                let first = package.id.unwrap_or(0) << 24 | kind.id.unwrap_or(0) << 16;
                for entry in kind.members {
                    let entry = Entry::decode(entry).ok()?;
                    table.entries.insert(first | entry.id.unwrap_or(0), entry);
                }
                table.kinds.push((kind.name, first));
            }
        }
        Some(table)
    }

    pub fn value(&self, id: u32, level: u32) -> Option<Value> {
        let usable = self.entries.get(&id)?.values().filter(|(sdk, _)| sdk.is_some_and(|sdk| sdk <= level));
        Some(usable.max_by_key(|(sdk, _)| *sdk)?.1)
    }

    pub fn files(&self, kind: &str) -> Vec<ResourceFile> {
        let Some(&(_, first)) = self.kinds.iter().find(|(name, _)| name == kind) else { return Vec::new() };
        let entries = self.entries.range(first..=first | 0xffff);
        let values =
            entries.flat_map(|(&id, entry)| entry.values().map(move |(_, value)| (id, entry, value)));
        values.filter_map(|(id, entry, value)| ResourceFile::new(id, &entry.name, &value)).collect()
    }
}
