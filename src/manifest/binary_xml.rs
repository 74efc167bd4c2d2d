//! Binary XML, read as `ResXMLTree` reads it.
//!
//! Android ignores much that other readers trip over, and protectors rely on it: the outer chunk's
//! type, unknown chunks, attribute names, and padding that the declared offsets skip.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::chunk::{Chunk, STRING_POOL, StringPool, TypedValue, u16_at, u32_at};
use super::xml::{Attribute, Element, Value, XmlError};
use crate::limits::app::{XML_ATTRIBUTES, XML_TEXT_BYTES};

const NODES: RangeInclusive<u16> = 0x0100..=0x017f;
const START_ELEMENT: u16 = 0x0102;
const END_ELEMENT: u16 = 0x0103;
const RESOURCE_MAP: u16 = 0x0180;
const NO_STRING: u32 = u32::MAX;

pub fn elements(bytes: &[u8]) -> Result<Vec<Element>, XmlError> {
    let tree = Chunk::new(bytes).ok_or(XmlError::Malformed("it is cut short, or is not binary XML"))?;
    let mut reader = Reader::default();
    let (mut elements, mut depth, mut in_prologue) = (Vec::new(), 0, true);
    for chunk in tree.children() {
        let chunk = chunk.ok_or(XmlError::Malformed("a chunk runs past the end of the file"))?;
        in_prologue &= !NODES.contains(&chunk.kind);
        match chunk.kind {
            STRING_POOL if in_prologue => {
                reader.pool =
                    StringPool::new(chunk).ok_or(XmlError::Malformed("its string pool is damaged"))?;
                reader.decoded = vec![None; reader.pool.len()];
            }
            RESOURCE_MAP if in_prologue => reader.ids = chunk.body,
            START_ELEMENT => {
                let element = reader.element(chunk, depth);
                if reader.is_exhausted() {
                    return Err(XmlError::TooLarge);
                }
                elements
                    .push(element.ok_or(XmlError::Malformed("an element runs past the end of its chunk"))?);
                depth += 1;
            }
            // Nothing after the root is read.
            END_ELEMENT if depth == 1 => break,
            END_ELEMENT => depth = usize::saturating_sub(depth, 1),
            _ => {}
        }
    }
    Ok(elements)
}

#[derive(Default)]
struct Reader<'a> {
    pool: StringPool<'a>,
    /// The resource id of each string that names an attribute.
    ids: &'a [u8],
    decoded: Vec<Option<Arc<str>>>,
    text_bytes: usize,
    attributes: usize,
}

impl Reader<'_> {
    fn is_exhausted(&self) -> bool {
        self.text_bytes > XML_TEXT_BYTES || self.attributes > XML_ATTRIBUTES
    }

    fn string(&mut self, index: u32) -> Option<Arc<str>> {
        if self.decoded.get(index as usize)?.is_none() && !self.is_exhausted() {
            let text = self.pool.get(index)?;
            self.text_bytes += text.len();
            self.decoded[index as usize] = Some(text);
        }
        self.decoded[index as usize].clone()
    }

    /// A `ResXMLTree_node` and its `ResXMLTree_attrExt`.
    fn element(&mut self, node: Chunk, depth: usize) -> Option<Element> {
        let field = |offset| u16_at(node.body, offset).map(usize::from);
        let (start, stride, count) = (field(8)?, field(10)?, field(12)?);
        self.attributes += count;
        let attributes = (0..count).map(|index| self.attribute(node.body.get(start + index * stride..)?));
        Some(Element {
            attributes: attributes.collect::<Option<_>>()?,
            name: self.string(u32_at(node.body, 4)?).unwrap_or_default(),
            depth,
            line: u32_at(node.bytes, 8)?,
        })
    }

    /// A `ResXMLTree_attribute`.
    fn attribute(&mut self, bytes: &[u8]) -> Option<Attribute> {
        let (namespace, name, raw) = (u32_at(bytes, 0)?, u32_at(bytes, 4)?, u32_at(bytes, 8)?);
        let id = u32_at(self.ids, (name as usize).saturating_mul(4)).unwrap_or(0);
        let mut value = TypedValue::at(bytes, 12)?.decode(|index| self.string(index));
        // What is asked for by name is read from the raw text, and what is asked for by id is not.
        if id == 0 && !matches!(value, Value::Reference(_)) {
            value = self.string(raw).map_or(value, Value::Text);
        }
        Some(Attribute {
            id,
            plain_name: (namespace == NO_STRING).then(|| self.string(name)).flatten(),
            value,
        })
    }
}
