//! The few questions that loading and verifying ask of annotations.

use super::cursor::u32_at;
use super::{ClassDef, Cursor, EncodedValue, MethodIdx, Section, StringIdx, TypeIdx, value};
use crate::java::Descriptor;

impl<'a> ClassDef<'a> {
    /// An element of one of the class's own annotations.
    pub fn annotation_element(self, annotation: &str, name: &str) -> Option<EncodedValue> {
        let (dex, directory) = (self.dex, Some(self.annotations_offset()).filter(|&offset| offset != 0)?);
        dex.list::<4>(u32_at(dex.bytes(), directory as usize)).iter().find_map(|&offset| {
            let mut rest = Cursor::at(dex.bytes(), u32::from_le_bytes(offset) as usize + 1);
            let count = (dex.descriptor(TypeIdx(rest.uleb128())) == annotation).then(|| rest.uleb128())?;
            let element = |_| Some((dex.string(StringIdx(rest.uleb128())), value::read(&mut rest, 0)?));
            (0..count).map_while(element).find(|element| element.0 == name).map(|element| element.1)
        })
    }

    /// The visibility (0 build, 1 runtime, 2 system) and type of each annotation on `method`.
    pub fn method_annotations(self, method: MethodIdx) -> impl Iterator<Item = (u8, Descriptor<'a>)> {
        let (dex, directory) = (self.dex, self.annotations_offset());
        let count = |at| if directory == 0 { 0 } else { u32_at(dex.bytes(), directory as usize + at) };
        let offset = directory.saturating_add(16).saturating_add(count(4).saturating_mul(8));
        let methods = dex.items::<8>(Section { size: count(8), offset });
        let found = methods.binary_search_by_key(&method.0, |item| u32_at(item, 0));
        let set = found.map_or(0, |position| u32_at(&methods[position], 4));
        dex.list::<4>(set).iter().map(move |&offset| {
            let mut annotation = Cursor::at(dex.bytes(), u32::from_le_bytes(offset) as usize);
            (annotation.u8(), dex.descriptor(TypeIdx(annotation.uleb128())))
        })
    }
}
