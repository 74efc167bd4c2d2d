//! One dex file and its id tables.

use std::cmp::Ordering;

use bytes::Bytes;

use super::cursor::{array_at, u16_at, u32_at};
use super::{
    CallSiteIdx, ClassDef, ClassDefIdx, Cursor, EncodedArray, FieldIdx, Header, MethodHandleIdx, MethodIdx,
    ProtoIdx, Section, StringIdx, TypeIdx,
};
use crate::java::{Descriptor, Mutf8};

const CALL_SITE_IDS: u16 = 0x0007;
const METHOD_HANDLES: u16 = 0x0008;
pub(super) const HIDDENAPI_CLASS_DATA: u16 = 0xf000;
/// A valid map names each of the format's item types at most once.
const MAP_ITEM_TYPES: usize = 21;

/// One logical dex file. Clones share the bytes.
#[derive(Clone)]
pub struct DexFile {
    /// The whole container, from whose start all offsets count.
    bytes: Bytes,
    header_offset: usize,
    header: Header,
}

/// `field_id_item`.
#[derive(Clone, Copy, Debug)]
pub struct FieldId {
    pub class: TypeIdx,
    pub field_type: TypeIdx,
    pub name: StringIdx,
}

/// `method_id_item`.
#[derive(Clone, Copy, Debug)]
pub struct MethodId {
    pub class: TypeIdx,
    pub proto: ProtoIdx,
    pub name: StringIdx,
}

/// `proto_id_item`.
#[derive(Clone, Copy, Debug)]
pub struct Proto<'a> {
    pub shorty: StringIdx,
    pub return_type: TypeIdx,
    pub parameters: TypeList<'a>,
}

/// `method_handle_item`.
#[derive(Clone, Copy, Debug)]
pub struct MethodHandle {
    /// 0 to 3 access a field; 4 (invoke-static) to 8 call a method.
    pub kind: u16,
    /// A field or method index, by `kind`.
    pub member: u32,
}

/// `type_list`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TypeList<'a>(&'a [[u8; 2]]);

impl<'a> TypeList<'a> {
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = TypeIdx> + Clone + 'a {
        self.0.iter().map(|&index| TypeIdx(u16::from_le_bytes(index).into()))
    }
}

impl DexFile {
    /// Lays a view over the file whose header is at `header_offset`: 0, except in a container.
    pub fn new(bytes: Bytes, header_offset: usize) -> Self {
        let header = Header::read(Cursor::at(&bytes, header_offset).0);
        Self { bytes, header_offset, header }
    }

    #[inline]
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    #[inline]
    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn header_offset(&self) -> usize {
        self.header_offset
    }

    /// Item `index` of a table of `N`-byte items.
    #[inline]
    pub(super) fn item<const N: usize>(&self, table: Section, index: u32) -> Option<[u8; N]> {
        (index < table.size).then(|| array_at(&self.bytes, table.offset as usize + index as usize * N))
    }

    /// The items of a table, as far as the file holds them.
    #[inline]
    pub(super) fn items<const N: usize>(&self, table: Section) -> &[[u8; N]] {
        let items = Cursor::at(&self.bytes, table.offset as usize).0.as_chunks().0;
        &items[..items.len().min(table.size as usize)]
    }

    /// The items of the list at `offset`, which starts with their count. Offset 0 is an empty list.
    #[inline]
    pub(super) fn list<const N: usize>(&self, offset: u32) -> &[[u8; N]] {
        let size = if offset == 0 { 0 } else { u32_at(&self.bytes, offset as usize) };
        self.items(Section { size, offset: offset.saturating_add(4) })
    }

    /// A section that only the map locates.
    pub(super) fn mapped(&self, item_type: u16) -> Section {
        let mut map = self.list::<12>(self.header.map_offset).iter().take(MAP_ITEM_TYPES);
        map.find(|item| u16_at(*item, 0) == item_type)
            .map(|item| Section { size: u32_at(item, 4), offset: u32_at(item, 8) })
            .unwrap_or_default()
    }

    #[inline]
    pub fn string(&self, index: StringIdx) -> Mutf8<'_> {
        let Some(offset) = self.item(self.header.string_ids, index.0) else {
            return Mutf8::default();
        };
        let mut data = Cursor::at(&self.bytes, u32::from_le_bytes(offset) as usize);
        let units = data.uleb128() as usize;
        // No unit is shorter than a byte, so the terminator is at `units` for ASCII, else later.
        let length = match data.0.get(units..) {
            Some([0, ..]) => units,
            Some(rest) => memchr::memchr(0, rest).map_or(0, |extra| units + extra),
            None => 0,
        };
        Mutf8(&data.0[..length])
    }

    #[inline]
    pub fn descriptor(&self, index: TypeIdx) -> Descriptor<'_> {
        let string = self.item(self.header.type_ids, index.0).map(u32::from_le_bytes);
        Descriptor(string.map_or(&[], |string| self.string(StringIdx(string)).0))
    }

    #[inline]
    pub fn proto(&self, index: ProtoIdx) -> Proto<'_> {
        let item = self.item::<12>(self.header.proto_ids, index.0).unwrap_or_default();
        Proto {
            shorty: StringIdx(u32_at(&item, 0)),
            return_type: TypeIdx(u16_at(&item, 4).into()),
            parameters: self.type_list(u32_at(&item, 8)),
        }
    }

    #[inline]
    pub fn field_id(&self, index: FieldIdx) -> FieldId {
        let (class, field_type, name) = self.member_id(self.header.field_ids, index.0);
        FieldId { class, field_type: TypeIdx(field_type), name }
    }

    #[inline]
    pub fn method_id(&self, index: MethodIdx) -> MethodId {
        let (class, proto, name) = self.member_id(self.header.method_ids, index.0);
        MethodId { class, proto: ProtoIdx(proto), name }
    }

    #[inline]
    fn member_id(&self, table: Section, index: u32) -> (TypeIdx, u32, StringIdx) {
        let item = self.item::<8>(table, index).unwrap_or_default();
        (TypeIdx(u16_at(&item, 0).into()), u16_at(&item, 2).into(), StringIdx(u32_at(&item, 4)))
    }

    #[inline]
    pub(super) fn type_list(&self, offset: u32) -> TypeList<'_> {
        TypeList(self.list(offset))
    }

    pub fn method_handle(&self, index: MethodHandleIdx) -> Option<MethodHandle> {
        let item = self.item::<8>(self.mapped(METHOD_HANDLES), index.0)?;
        Some(MethodHandle { kind: u16_at(&item, 0), member: u16_at(&item, 4).into() })
    }

    /// The bootstrap method handle, name, method type and extra arguments of a call site.
    pub fn call_site(&self, index: CallSiteIdx) -> Option<EncodedArray<'_>> {
        let offset = self.item(self.mapped(CALL_SITE_IDS), index.0)?;
        Some(EncodedArray::at(&self.bytes, u32::from_le_bytes(offset)))
    }

    #[inline]
    pub fn class_def(&self, index: ClassDefIdx) -> ClassDef<'_> {
        ClassDef::new(self, index)
    }

    pub fn class_defs(&self) -> impl ExactSizeIterator<Item = ClassDef<'_>> + Clone {
        let count = self.items::<32>(self.header.class_defs).len() as u32;
        (0..count).map(|index| self.class_def(ClassDefIdx(index)))
    }

    /// The index of a type that the file defines or refers to.
    pub fn find_type(&self, descriptor: Descriptor<'_>) -> Option<TypeIdx> {
        let order = |index| Mutf8(self.descriptor(TypeIdx(index)).0).dex_cmp(Mutf8(descriptor.0));
        search(self.header.type_ids.size, order).map(TypeIdx)
    }

    pub fn find_string(&self, string: Mutf8<'_>) -> Option<StringIdx> {
        let order = |index| self.string(StringIdx(index)).dex_cmp(string);
        search(self.header.string_ids.size, order).map(StringIdx)
    }

    /// Finds a definition without building an index, which a single question would not repay.
    pub fn find_class_def(&self, descriptor: Descriptor<'_>) -> Option<ClassDefIdx> {
        let wanted = self.find_type(descriptor)?.0 as u16;
        let mut class_defs = self.items::<32>(self.header.class_defs).iter();
        class_defs.position(|item| u16_at(item, 0) == wanted).map(|index| ClassDefIdx(index as u32))
    }
}

/// Binary search over `0..count`.
fn search(count: u32, order: impl Fn(u32) -> Ordering) -> Option<u32> {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        match order(middle) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return Some(middle),
        }
    }
    None
}
