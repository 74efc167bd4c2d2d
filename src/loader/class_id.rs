//! The identity of a class.

use crate::java::Descriptor;

const DIMENSION_SHIFT: u32 = 24;
const PRIMITIVES: &[u8; 9] = b"ZBCSIJFDV";

/// A class: a definition in one loader, a primitive, or an array of either.
///
/// Every definition of a [`ClassLoaders`](super::ClassLoaders) has a number, in search order within
/// its loader, so ids depend neither on threads nor on what has been loaded. The top byte counts an
/// array's dimensions, which gives every array type an id without storing anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub(super) u32);

impl ClassId {
    /// Each source's numbers start at a multiple of this, so that a number's source is one read away.
    pub(super) const ALIGNMENT: u32 = 64;

    /// The class of a primitive descriptor, `void` included.
    pub fn primitive(descriptor: Descriptor<'_>) -> Option<Self> {
        PRIMITIVES.iter().position(|&letter| descriptor.0 == [letter]).map(|index| Self(index as u32))
    }

    /// The descriptor of a primitive class.
    pub fn primitive_descriptor(self) -> Option<Descriptor<'static>> {
        PRIMITIVES.get(self.0 as usize..=self.0 as usize).map(Descriptor)
    }

    pub fn is_primitive(self) -> bool {
        (self.0 as usize) < PRIMITIVES.len()
    }

    pub fn is_array(self) -> bool {
        self.dimensions() > 0
    }

    pub fn dimensions(self) -> usize {
        (self.0 >> DIMENSION_SHIFT) as usize
    }

    /// The innermost type of an array; any other class itself.
    pub fn element(self) -> Self {
        Self(self.0 & ((1 << DIMENSION_SHIFT) - 1))
    }

    /// The type with one dimension less.
    pub fn component(self) -> Option<Self> {
        self.0.checked_sub(1 << DIMENSION_SHIFT).map(Self)
    }

    /// The array with this many more dimensions; none of `void`, or past 255.
    pub fn array(self, dimensions: usize) -> Option<Self> {
        let is_void = self.primitive_descriptor().is_some_and(|descriptor| descriptor == "V");
        let added = u32::from(u8::try_from(dimensions).ok()?) << DIMENSION_SHIFT;
        self.0.checked_add(added).filter(|_| !is_void || dimensions == 0).map(Self)
    }

    /// The id as a number, for packing into other values.
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`Self::to_bits`].
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The element's number, below [`ClassLoaders::id_count`](super::ClassLoaders::id_count).
    pub fn index(self) -> usize {
        self.element().0 as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_have_at_most_255_dimensions_and_never_hold_void() {
        let int = ClassId::primitive(Descriptor::of("I")).unwrap();
        let deepest = int.array(255).unwrap();
        assert_eq!((deepest.dimensions(), deepest.element(), deepest.is_primitive()), (255, int, false));
        assert_eq!(deepest.array(1), None);
        assert_eq!(int.array(1).unwrap().component(), Some(int));
        assert_eq!(ClassId::primitive(Descriptor::of("V")).unwrap().array(1), None);
    }
}
