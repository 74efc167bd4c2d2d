//! One view of compiled XML, whichever way it is encoded.

use std::sync::Arc;

use bytes::Bytes;

use super::attr::{self, Attr};
use super::{binary_xml, proto};

/// How XML files and the resource table are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Chunks, as in an APK.
    Binary,
    /// Protocol buffers, as in an app bundle.
    Proto,
}

/// Why compiled XML could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum XmlError {
    #[error("it is text, where Android reads only XML that aapt has compiled")]
    NotCompiled,
    #[error("{0}")]
    Malformed(&'static str),
    /// Past one of dexload's own limits.
    #[error("it holds more text or attributes than dexload reads")]
    TooLarge,
}

/// A manifest, a layout or any other compiled XML file.
pub struct Document {
    /// In the order of their start tags.
    pub elements: Vec<Element>,
}

/// A start tag.
pub struct Element {
    pub name: Arc<str>,
    /// 0 for the root.
    pub depth: usize,
    /// Its line in the source file, or 0.
    pub line: u32,
    pub(super) attributes: Vec<Attribute>,
}

pub(super) struct Attribute {
    /// Its resource id, or 0.
    pub id: u32,
    /// Its name, if it is in no namespace.
    pub plain_name: Option<Arc<str>>,
    pub value: Value,
}

/// The value of an attribute or a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Text(Arc<str>),
    /// A number, an enum's constant or a boolean, which is true unless it is 0.
    Integer(u32),
    /// `@type/name`, by resource id.
    Reference(u32),
    /// `@null`, a dimension, a style: nothing that loading depends on.
    Other,
}

impl Document {
    pub fn parse(bytes: &Bytes, encoding: Encoding) -> Result<Self, XmlError> {
        let elements = match encoding {
            Encoding::Binary => binary_xml::elements(bytes),
            Encoding::Proto => proto::elements(bytes),
        };
        let is_text =
            || bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start().starts_with(b"<");
        let elements = elements.map_err(|error| if is_text() { XmlError::NotCompiled } else { error })?;
        Ok(Self { elements })
    }
}

impl Element {
    /// The value of `android:name`.
    pub fn android_name(&self) -> Option<&Value> {
        self.android(attr::NAME)
    }

    /// The value of an attribute that is in no namespace, such as `class` or `layout`.
    pub fn plain(&self, name: &str) -> Option<&Value> {
        let found = self.attributes.iter().find(|attribute| attribute.plain_name.as_deref() == Some(name));
        Some(&found?.value)
    }

    /// The ids of the resources that its attributes refer to.
    pub fn references(&self) -> impl Iterator<Item = u32> {
        self.attributes
            .iter()
            .filter_map(|it| if let Value::Reference(id) = it.value { Some(id) } else { None })
    }

    pub(super) fn android(&self, attr: Attr) -> Option<&Value> {
        Some(&self.attributes.iter().find(|attribute| attribute.id == attr.id)?.value)
    }
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// Each child of the first element in `tree`, as a tree of its own.
pub(super) fn children(tree: &[Element]) -> impl Iterator<Item = &[Element]> {
    let depth = tree.first().map_or(0, |parent| parent.depth + 1);
    let below = tree.get(1..).unwrap_or_default();
    let inside = below.iter().take_while(|element| element.depth >= depth).count();
    below[..inside].chunk_by(move |_, next| next.depth > depth)
}
