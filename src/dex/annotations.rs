//! The few questions that loading and verifying ask of annotations.

use super::cursor::u32_at;
use super::{ClassDef, Cursor, DexFile, EncodedValue, MethodIdx, RawValue, Section, StringIdx, TypeIdx};
use crate::java::{Descriptor, Mutf8};

/// An `annotation_item`.
#[derive(Clone, Copy)]
pub struct Annotation<'a> {
    /// 0 build, 1 runtime, 2 system.
    visibility: u8,
    pub descriptor: Descriptor<'a>,
    dex: &'a DexFile,
    elements: Cursor<'a>,
}

impl<'a> Annotation<'a> {
    /// Whether it is addressed to the runtime itself.
    pub fn is_for_system(self) -> bool {
        self.visibility == 2
    }

    /// Each element's name and value.
    pub fn elements(self) -> impl Iterator<Item = (Mutf8<'a>, RawValue<'a>)> {
        let mut rest = self.elements;
        (0..rest.uleb128()).map_while(move |_| {
            Some((self.dex.string(StringIdx(rest.uleb128())), RawValue::take(&mut rest)?))
        })
    }
}

impl<'a> ClassDef<'a> {
    /// The annotations on the class itself.
    pub fn annotations(self) -> impl Iterator<Item = Annotation<'a>> {
        let directory = self.annotations_offset() as usize;
        annotation_set(self.dex, if directory == 0 { 0 } else { u32_at(self.dex.bytes(), directory) })
    }

    /// An element of one of the class's own annotations.
    pub fn annotation_element(self, annotation: &str, name: &str) -> Option<EncodedValue> {
        let mut elements =
            self.annotations().filter(|it| it.descriptor == annotation).flat_map(Annotation::elements);
        elements.find(|element| element.0 == name)?.1.decode()
    }

    /// The visibility (0 build, 1 runtime, 2 system) and type of each annotation on `method`.
    pub fn method_annotations(self, method: MethodIdx) -> impl Iterator<Item = (u8, Descriptor<'a>)> {
        let (dex, directory) = (self.dex, self.annotations_offset());
        let count = |at| if directory == 0 { 0 } else { u32_at(dex.bytes(), directory as usize + at) };
        let offset = directory.saturating_add(16).saturating_add(count(4).saturating_mul(8));
        let methods = dex.items::<8>(Section { size: count(8), offset });
        let found = methods.binary_search_by_key(&method.0, |item| u32_at(item, 0));
        let set = found.map_or(0, |position| u32_at(&methods[position], 4));
        annotation_set(dex, set).map(|annotation| (annotation.visibility, annotation.descriptor))
    }
}

fn annotation_set(dex: &DexFile, offset: u32) -> impl Iterator<Item = Annotation<'_>> {
    dex.list::<4>(offset).iter().map(move |&offset| {
        let mut rest = Cursor::at(dex.bytes(), u32::from_le_bytes(offset) as usize);
        let (visibility, descriptor) = (rest.u8(), dex.descriptor(TypeIdx(rest.uleb128())));
        Annotation { visibility, descriptor, dex, elements: rest }
    })
}
