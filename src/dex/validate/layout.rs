//! Each section by itself, and the gaps between them: ART's CheckIntraSection.
//!
//! The walk also learns where every data item starts, which is what offsets are later checked against.

use super::fault::{Checked, Fault, check_index, ensure, fault};
use super::map::{ItemType, MapItem};
use super::reader::{Reader, window};
use super::values::Values;
use super::{File, annotations, class_data, class_defs, code, debug_info, hiddenapi, ids, strings};
use crate::dex::Cursor;
use crate::platform::dex_format::EMPTY_SECTION_REJECTED;

/// The offsets at which one section's items start: a bit for each place where one could.
#[derive(Default)]
pub(super) struct Starts {
    first: usize,
    /// The logarithm of the items' alignment.
    shift: u32,
    bits: Vec<u64>,
}

impl Starts {
    /// Has room up to `end`, the next section's offset. A section that goes further is rejected anyway.
    fn new(section: MapItem, end: usize) -> Self {
        let alignment = section.item_type.alignment();
        let (first, shift) = (section.offset.next_multiple_of(alignment), alignment.ilog2());
        Self { first, shift, bits: vec![0; (end.saturating_sub(first) >> shift) / 64 + 1] }
    }

    /// An offset that is unaligned or too low gives a place far past the end.
    #[inline(always)]
    fn place(&self, offset: usize) -> usize {
        offset.wrapping_sub(self.first).rotate_right(self.shift)
    }

    #[inline(always)]
    pub fn insert(&mut self, offset: usize) {
        let place = self.place(offset);
        if let Some(word) = self.bits.get_mut(place / 64) {
            *word |= 1 << (place % 64);
        }
    }

    #[inline(always)]
    fn contains(&self, offset: u32) -> bool {
        let place = self.place(offset as usize);
        self.bits.get(place / 64).is_some_and(|word| word >> (place % 64) & 1 != 0)
    }
}

/// The sections, each sound by itself.
#[derive(Default)]
pub(super) struct Layout {
    pub sections: Vec<(MapItem, Starts)>,
    pub class_data: class_data::Decoded,
    absent: Starts,
}

impl Layout {
    pub fn items(&self, item_type: ItemType) -> Items<'_> {
        let section = self.sections.iter().find(|(section, _)| section.item_type == item_type);
        Items { layout: self, item_type, starts: section.map_or(&self.absent, |(_, starts)| starts) }
    }

    #[cold]
    fn mismatch(&self, offset: u32, expected: ItemType) -> Fault {
        let expected = expected.code();
        match self.sections.iter().find(|(_, starts)| starts.contains(offset)) {
            None => fault!("No data map entry found @ {offset:x}; expected {expected:x}"),
            Some((section, _)) => {
                let found = section.item_type.code();
                fault!("Unexpected data map entry @ {offset:x}; expected {expected:x}, found {found:x}")
            }
        }
    }
}

/// The items of one type, as targets of offsets.
#[derive(Clone, Copy)]
pub(super) struct Items<'a> {
    layout: &'a Layout,
    item_type: ItemType,
    starts: &'a Starts,
}

impl Items<'_> {
    #[inline(always)]
    pub fn check(self, offset: u32) -> Checked {
        if self.starts.contains(offset) { Ok(()) } else { Err(self.layout.mismatch(offset, self.item_type)) }
    }

    /// Zero stands for no item.
    #[inline(always)]
    pub fn check_optional(self, offset: u32) -> Checked {
        if offset == 0 { Ok(()) } else { self.check(offset) }
    }
}

pub(super) fn check(file: &File<'_>, map: &[MapItem]) -> Checked<Layout> {
    let limits = map.iter().skip(1).map(|next| next.offset).chain([file.bytes.len()]);
    let walks = file.each(map.iter().copied().zip(limits).collect(), |(section, limit)| {
        let mut walk = Walk { file, section, limit, starts: Starts::default(), class_data: None };
        walk.section().map(|end| (end, walk))
    });
    let mut layout = Layout::default();
    let mut last_end = file.dex.header_offset();
    for (&section, walk) in map.iter().zip(walks) {
        let (offset, code) = (section.offset, section.item_type.code());
        ensure!(last_end <= offset, "Section overlap or out-of-order map: {last_end:x}, {offset:x}");
        check_padding(file, last_end, offset, section.item_type)?;
        let (end, walk) = walk?;
        ensure!(end != last_end || !file.has(EMPTY_SECTION_REJECTED), "Unknown map item type {code:x}");
        layout.sections.push((section, walk.starts));
        layout.class_data = walk.class_data.unwrap_or(layout.class_data);
        last_end = end;
    }
    Ok(layout)
}

#[cold]
fn check_padding(file: &File<'_>, start: usize, end: usize, before: ItemType) -> Checked {
    let padding = file.reader(start).items::<1>((end - start) as u32, "section")?;
    // In a container, the gaps hold the other files.
    if !file.header.is_container()
        && let Some((offset, [byte])) = (start..).zip(padding).find(|(_, byte)| **byte != [0])
    {
        let code = before.code();
        return Err(fault!("Non-zero padding {byte:x} before section of type {code} at offset {offset:#x}"));
    }
    Ok(())
}

/// A pass over one section.
pub(super) struct Walk<'a> {
    pub file: &'a File<'a>,
    pub section: MapItem,
    /// Where the next section starts.
    limit: usize,
    pub starts: Starts,
    class_data: Option<class_data::Decoded>,
}

impl<'a> Walk<'a> {
    /// Checks the section, and says where it ends.
    fn section(&mut self) -> Checked<usize> {
        let (file, MapItem { item_type, count, offset }) = (self.file, self.section);
        let header = file.header;
        if let Some((_, table)) = item_type.id_table(header) {
            let (at, size) = (table.offset, table.size);
            ensure!(offset == at as usize, "Bad offset for section: got {offset:x}, expected {at:x}");
            ensure!(count == size, "Bad size for section: got {count:x}, expected {size:x}");
        }
        match item_type {
            ItemType::Header => {
                ensure!(count == 1, "Multiple header items");
                ensure!(offset == file.dex.header_offset(), "Header at {offset:x}, not at start of file");
                Ok(offset.saturating_add(header.header_size as usize))
            }
            ItemType::MapList => {
                let at = header.map_offset;
                ensure!(count == 1, "Multiple map list items");
                ensure!(
                    offset == at as usize,
                    "Map not at header-defined offset: {offset:x}, expected {at:x}"
                );
                Ok(offset + 4 + file.dex.list::<12>(at).len() * 12)
            }
            ItemType::StringId => self.table::<4>("string_ids", |_| Ok(())),
            ItemType::TypeId => self.table("type_ids", |item| ids::check_type_indices(header, item)),
            ItemType::ProtoId => self.table("proto_ids", |item| ids::check_proto_indices(header, item)),
            ItemType::FieldId => self.table("field_ids", |item| ids::check_field_indices(header, item)),
            ItemType::MethodId => self.table("method_ids", |item| ids::check_method_indices(header, item)),
            ItemType::ClassDef => self.table("class_defs", class_defs::index_checker(file)),
            ItemType::CallSiteId => self.items(|rest| rest.item::<4>("call_site_ids").map(drop)),
            ItemType::MethodHandle => self.items(|rest| ids::check_method_handle(header, rest)),
            ItemType::TypeList => self.data_items(|rest| {
                let mut types = rest.list("type_list")?.iter().map(|&index| u16::from_le_bytes(index));
                types.try_for_each(|index| check_index(index.into(), header.type_ids.size, "type_list.type"))
            }),
            ItemType::AnnotationSetRefList => {
                self.data_items(|rest| rest.list::<4>("annotation_set_ref_list").map(drop))
            }
            ItemType::AnnotationSet => {
                self.data_items(|rest| rest.list::<4>("annotation_set_item").map(drop))
            }
            ItemType::ClassData => {
                let mut lists = class_data::Lists::new(file);
                let end = self.data_items(|rest| lists.check(rest));
                self.class_data = Some(lists.decoded);
                end
            }
            ItemType::Code => {
                let mut handlers = Vec::new();
                self.data_items(|rest| code::check(header, rest, &mut handlers))
            }
            ItemType::StringData => self.within_data(strings::check_data),
            ItemType::DebugInfo => self.data_items(|rest| debug_info::check(header, rest)),
            ItemType::Annotation => {
                let values = Values::new(file);
                self.data_items(|rest| values.check_annotation_item(rest))
            }
            ItemType::EncodedArray => {
                let values = Values::new(file);
                self.data_items(|rest| values.check_array(rest, 0))
            }
            ItemType::AnnotationsDirectory => {
                self.data_items(|rest| annotations::check_directory(header, rest))
            }
            ItemType::HiddenapiClassData => self.data_items(|rest| hiddenapi::check(file, rest)),
        }
    }

    /// Walks a table whose items have `N` bytes each, and are never the target of an offset.
    #[inline(never)]
    fn table<const N: usize>(
        &self,
        label: &'static str,
        check: impl FnMut(&[u8; N]) -> Checked,
    ) -> Checked<usize> {
        let (offset, count) = (self.section.offset, self.section.count as usize);
        let items = Cursor::at(self.file.bytes, offset).0.as_chunks().0;
        let items = &items[..items.len().min(count)];
        items.iter().try_for_each(check)?;
        let end = offset + items.len() * N;
        if items.len() < count {
            self.file.reader(end).item::<N>(label)?;
        }
        Ok(end)
    }

    fn data_items(&mut self, check: impl FnMut(&mut Reader<'a>) -> Checked) -> Checked<usize> {
        self.within_data(|walk| walk.items(check))
    }

    fn within_data(&mut self, walk: impl FnOnce(&mut Self) -> Checked<usize>) -> Checked<usize> {
        let (offset, data, declared) = (self.section.offset, &self.file.data, self.file.header.data);
        ensure!((data.start..=data.end).contains(&offset), "Bad offset for data subsection: {offset:x}");
        let end = walk(self)?;
        ensure!(
            end <= data.end,
            "Out-of-bounds end of data subsection: {end} data_off={} data_size={}",
            declared.offset,
            declared.size
        );
        Ok(end)
    }

    /// Starts recording items, and gives a reader at the first.
    pub fn begin(&mut self) -> Reader<'a> {
        self.starts = Starts::new(self.section, self.limit);
        self.file.reader(self.section.offset)
    }

    #[inline(never)]
    fn items(&mut self, mut check: impl FnMut(&mut Reader<'a>) -> Checked) -> Checked<usize> {
        let mut rest = self.begin();
        let aligned = self.section.item_type.alignment() > 1;
        for index in 0..self.section.count {
            if aligned {
                self.align(&mut rest)?;
            }
            self.item(index, &mut rest, &mut check)?;
        }
        Ok(rest.at)
    }

    /// Checks and records the item at `rest`.
    #[inline(always)]
    pub fn item(
        &mut self,
        index: u32,
        rest: &mut Reader<'a>,
        check: impl FnOnce(&mut Reader<'a>) -> Checked,
    ) -> Checked {
        self.starts.insert(rest.at);
        check(rest)?;
        ensure!(rest.at <= rest.bytes.len(), "Item {index} at ends out of bounds");
        Ok(())
    }

    /// Whether there is padding cannot be predicted, so it is tested without a branch.
    #[inline(always)]
    fn align(&self, rest: &mut Reader<'a>) -> Checked {
        let (start, end) = (rest.at, (rest.at + 3) & !3);
        let padding = u32::from_le_bytes(window(rest.bytes, start)) & ((1 << (8 * (end - start))) - 1);
        if padding != 0 || end > rest.bytes.len() {
            check_padding(self.file, start, end, self.section.item_type)?;
        }
        rest.at = end;
        Ok(())
    }
}
