//! `class_def_item` and `class_data_item`.

use super::cursor::{u16_at, u32_at};
use super::file::HIDDENAPI_CLASS_DATA;
use super::{
    ClassDefIdx, CodeItem, Cursor, DexFile, EncodedArray, FieldIdx, MethodIdx, NO_INDEX, StringIdx, TypeIdx,
    TypeList,
};
use crate::java::{AccessFlags, Descriptor, Mutf8};

/// One class definition.
#[derive(Clone, Copy)]
pub struct ClassDef<'a> {
    pub dex: &'a DexFile,
    pub index: ClassDefIdx,
}

impl<'a> ClassDef<'a> {
    #[inline]
    pub(super) fn new(dex: &'a DexFile, index: ClassDefIdx) -> Self {
        Self { dex, index }
    }

    #[inline]
    fn item(self) -> [u8; 32] {
        self.dex.item(self.dex.header().class_defs, self.index.0).unwrap_or_default()
    }

    #[inline]
    pub fn class(self) -> TypeIdx {
        TypeIdx(u16_at(&self.item(), 0).into())
    }

    #[inline]
    pub fn descriptor(self) -> Descriptor<'a> {
        self.dex.descriptor(self.class())
    }

    #[inline]
    pub fn flags(self) -> AccessFlags {
        AccessFlags::from_bits_retain(u32_at(&self.item(), 4))
    }

    pub fn superclass(self) -> Option<TypeIdx> {
        let index = u16_at(&self.item(), 8);
        (index != NO_INDEX as u16).then_some(TypeIdx(index.into()))
    }

    pub fn interfaces(self) -> TypeList<'a> {
        self.dex.type_list(u32_at(&self.item(), 12))
    }

    /// ART does not validate this index, so one that is out of range counts as none.
    pub fn source_file(self) -> Option<Mutf8<'a>> {
        Some(self.dex.string(StringIdx(u32_at(&self.item(), 16)))).filter(|name| !name.0.is_empty())
    }

    pub(super) fn annotations_offset(self) -> u32 {
        u32_at(&self.item(), 20)
    }

    pub fn data(self) -> ClassData<'a> {
        let mut rest = match u32_at(&self.item(), 24) {
            0 => Cursor::default(),
            offset => Cursor::at(self.dex.bytes(), offset as usize),
        };
        let [static_fields, instance_fields, direct_methods, virtual_methods] =
            [(); 4].map(|()| rest.uleb128());
        ClassData { static_fields, instance_fields, direct_methods, virtual_methods, rest }
    }

    /// The initial values of the first static fields, in their order.
    pub fn static_values(self) -> EncodedArray<'a> {
        EncodedArray::at(self.dex.bytes(), u32_at(&self.item(), 28))
    }

    /// Each member's hidden-API flags, fields then methods. Only boot jars carry them.
    pub fn hiddenapi_flags(self) -> Option<impl Iterator<Item = u32> + 'a> {
        let section = self.dex.mapped(HIDDENAPI_CLASS_DATA).offset as usize;
        let offset = u32_at(self.dex.bytes(), section + 4 + self.index.0 as usize * 4) as usize;
        let mut flags = Cursor::at(self.dex.bytes(), section + offset);
        (section != 0 && offset != 0).then(|| std::iter::repeat_with(move || flags.uleb128()))
    }
}

/// A field that a class declares.
#[derive(Clone, Copy, Debug)]
pub struct EncodedField {
    pub index: FieldIdx,
    pub flags: AccessFlags,
}

/// A method that a class declares.
#[derive(Clone, Copy, Debug)]
pub struct EncodedMethod {
    pub index: MethodIdx,
    pub flags: AccessFlags,
    /// 0 for an abstract or native method.
    pub code_offset: u32,
}

impl EncodedMethod {
    #[inline]
    pub fn code(self, dex: &DexFile) -> Option<CodeItem<'_>> {
        CodeItem::at(dex, self.code_offset)
    }
}

/// A class's members: four counts, then four lists whose indices are differences.
#[derive(Clone, Copy, Debug)]
pub struct ClassData<'a> {
    pub static_fields: u32,
    pub instance_fields: u32,
    pub direct_methods: u32,
    pub virtual_methods: u32,
    rest: Cursor<'a>,
}

impl<'a> ClassData<'a> {
    /// Static fields, then instance fields.
    pub fn fields(self) -> impl Iterator<Item = EncodedField> + Clone + 'a {
        members(self.rest, self.static_fields, self.instance_fields, |index, flags, _| EncodedField {
            index: FieldIdx(index),
            flags,
        })
    }

    /// Direct methods, then virtual methods.
    pub fn methods(self) -> impl Iterator<Item = EncodedMethod> + Clone + 'a {
        let mut rest = self.rest;
        let field_words = 2 * (u64::from(self.static_fields) + u64::from(self.instance_fields));
        for _ in 0..field_words.min(rest.0.len() as u64) {
            rest.uleb128();
        }
        members(rest, self.direct_methods, self.virtual_methods, |index, flags, rest| EncodedMethod {
            index: MethodIdx(index),
            flags,
            code_offset: rest.uleb128(),
        })
    }
}

/// Two lists of `first` and `second` members, each counting its indices from zero.
fn members<'a, T>(
    mut rest: Cursor<'a>,
    first: u32,
    second: u32,
    finish: impl Fn(u32, AccessFlags, &mut Cursor<'a>) -> T + Clone + 'a,
) -> impl Iterator<Item = T> + Clone + 'a {
    let count = first.saturating_add(second).min(rest.0.len() as u32);
    let mut index = 0u32;
    (0..count).map(move |position| {
        index = if position == first { 0 } else { index }.wrapping_add(rest.uleb128());
        let flags = AccessFlags::from_bits_retain(rest.uleb128());
        finish(index, flags, &mut rest)
    })
}
