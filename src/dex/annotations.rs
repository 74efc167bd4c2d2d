//! The few questions that loading and verifying ask of annotations.

use super::cursor::u32_at;
use super::{ClassDef, Cursor, MethodIdx, Section, TypeIdx};
use crate::java::Descriptor;

impl<'a> ClassDef<'a> {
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
