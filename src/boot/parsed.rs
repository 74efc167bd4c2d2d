//! The outline of a class that was read from a class file.

use super::outline::{Facts, Row};
use crate::java::DescriptorBuf;

/// Owns what an [`Outline`](super::Outline) borrows.
pub(super) struct ParsedClass {
    pub descriptor: DescriptorBuf,
    pub facts: Facts,
    /// Indexed by [`Section`](super::outline::Section).
    pub sections: [Vec<ParsedRow>; 4],
    pub permitted_subclasses: Option<Vec<DescriptorBuf>>,
}

pub(super) struct ParsedRow {
    name: Box<[u8]>,
    descriptor: Box<[u8]>,
    facts: Facts,
}

impl ParsedRow {
    pub fn get(&self) -> Row<'_> {
        Row { name: &self.name, descriptor: &self.descriptor, facts: &self.facts }
    }
}
