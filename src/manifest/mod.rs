//! Android manifests, and the binary and protobuf XML that hold them.

mod arsc;
mod attr;
mod binary_xml;
mod chunk;
mod model;
mod parse;
mod proto;
mod resources;
mod xml;

pub use model::{Component, ComponentKind, LibraryKind, Manifest, MetaData, UsesLibrary};
pub use resources::{ResourceFile, ResourceTable};
pub use xml::{Document, Element, Encoding, Value, XmlError};

#[cfg(test)]
pub mod compile;
#[cfg(test)]
mod tests;
