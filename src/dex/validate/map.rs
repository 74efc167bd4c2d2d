//! `map_list`: ART's CheckMap.

use super::File;
use super::fault::{Checked, ensure, fault};
use crate::dex::cursor::{u16_at, u32_at};
use crate::dex::{Header, Section};
use crate::platform::{Levels, dex_format};

macro_rules! item_types {
    ($($name:ident = $code:literal,)*) => {
        /// What a section holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum ItemType {
            $($name = $code,)*
        }

        impl ItemType {
            fn from_code(code: u16) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

item_types! {
    Header = 0x0000,
    StringId = 0x0001,
    TypeId = 0x0002,
    ProtoId = 0x0003,
    FieldId = 0x0004,
    MethodId = 0x0005,
    ClassDef = 0x0006,
    CallSiteId = 0x0007,
    MethodHandle = 0x0008,
    MapList = 0x1000,
    TypeList = 0x1001,
    AnnotationSetRefList = 0x1002,
    AnnotationSet = 0x1003,
    ClassData = 0x2000,
    Code = 0x2001,
    StringData = 0x2002,
    DebugInfo = 0x2003,
    Annotation = 0x2004,
    EncodedArray = 0x2005,
    AnnotationsDirectory = 0x2006,
    HiddenapiClassData = 0xf000,
}

impl ItemType {
    pub fn code(self) -> u16 {
        self as u16
    }

    pub fn alignment(self) -> usize {
        match self {
            Self::ClassData | Self::StringData | Self::DebugInfo | Self::Annotation | Self::EncodedArray => 1,
            _ => 4,
        }
    }

    /// The name and place of a table that the header also locates.
    pub fn id_table(self, header: &Header) -> Option<(&'static str, Section)> {
        Some(match self {
            Self::StringId => ("string_ids", header.string_ids),
            Self::TypeId => ("type_ids", header.type_ids),
            Self::ProtoId => ("proto_ids", header.proto_ids),
            Self::FieldId => ("field_ids", header.field_ids),
            Self::MethodId => ("method_ids", header.method_ids),
            Self::ClassDef => ("class_defs", header.class_defs),
            _ => return None,
        })
    }

    fn known_on(self) -> Levels {
        match self {
            Self::CallSiteId | Self::MethodHandle => dex_format::METHOD_HANDLES,
            Self::HiddenapiClassData => dex_format::HIDDENAPI_SECTION,
            _ => Levels::ALL,
        }
    }
}

/// One section.
#[derive(Clone, Copy, Debug)]
pub(super) struct MapItem {
    pub item_type: ItemType,
    pub count: u32,
    pub offset: usize,
}

/// The sections, in rising order and each of another type.
pub(super) fn read(file: &File<'_>) -> Checked<Vec<MapItem>> {
    let start = file.reader(file.header.map_offset as usize);
    { start }.item::<16>("maplist content")?;
    let mut map: Vec<MapItem> = Vec::new();
    let mut data_items = 0u64;
    for entry in { start }.list::<12>("map size")? {
        let (code, count, offset) = (u16_at(entry, 0), u32_at(entry, 4), u32_at(entry, 8) as usize);
        if let Some(&MapItem { offset: last, item_type, .. }) = map.last() {
            let last_code = item_type.code();
            ensure!(
                last < offset,
                "Out of order map item: {last:x} then {offset:x} for type {code:x} last type was {last_code:x}"
            );
        }
        let size = file.bytes.len();
        ensure!(offset < size, "Map item after end of file: {offset:x}, size {size:x}");
        let is_data = code > ItemType::ClassDef.code();
        if is_data {
            data_items += u64::from(count);
            let fits = data_items <= file.data.len() as u64;
            ensure!(fits, "Too many items in data section: {}d item_type {code:x}", data_items as u32);
        }
        let item_type = ItemType::from_code(code)
            .filter(|item_type| file.has(item_type.known_on()))
            .ok_or_else(|| fault!("Unknown map section type {code:x}"))?;
        let alignment = item_type.alignment();
        ensure!(
            !is_data || offset.is_multiple_of(alignment) || !file.has(dex_format::HARDENED),
            "Offset({offset}) should be aligned by {alignment} for maplist item of type {code}."
        );
        ensure!(!lists(&map, item_type), "Duplicate map section of type {code:x}");
        map.push(MapItem { item_type, count, offset });
    }
    check_complete(file.header, &map).and(Ok(map))
}

fn lists(map: &[MapItem], item_type: ItemType) -> bool {
    map.iter().any(|item| item.item_type == item_type)
}

fn check_complete(header: &Header, map: &[MapItem]) -> Checked {
    ensure!(lists(map, ItemType::Header), "Map is missing header entry");
    ensure!(lists(map, ItemType::MapList), "Map is missing map_list entry");
    for item_type in (0..=ItemType::ClassDef.code()).filter_map(ItemType::from_code) {
        if let Some((name, table)) = item_type.id_table(header) {
            ensure!(table == Section::default() || lists(map, item_type), "Map is missing {name} entry");
        }
    }
    Ok(())
}
