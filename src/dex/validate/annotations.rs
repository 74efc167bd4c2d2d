//! `annotations_directory_item`, `annotation_set_ref_list` and `annotation_set_item`.

use super::File;
use super::fault::{Checked, check_index, ensure};
use super::ids::MemberId;
use super::links::Links;
use super::map::{ItemType, MapItem};
use super::reader::Reader;
use crate::dex::cursor::u32_at;
use crate::dex::{Header, Section, TypeIdx};
use crate::platform::dex_format::HARDENED;

/// One of a directory's three lists.
struct List {
    /// Where the directory holds its size.
    size_at: usize,
    /// The table that its entries index.
    table: fn(&Header) -> Section,
    /// What its entries point to.
    target: ItemType,
    /// ART's words for the list, an entry's index, that index's field and an entry.
    labels: [&'static str; 4],
}

const LISTS: [List; 3] = [
    List {
        size_at: 4,
        table: |header| header.field_ids,
        target: ItemType::AnnotationSet,
        labels: ["field_annotations list", "field annotation", "field_idx", "field_annotation"],
    },
    List {
        size_at: 8,
        table: |header| header.method_ids,
        target: ItemType::AnnotationSet,
        labels: ["method_annotations list", "method annotation", "method_idx", "method_annotation"],
    },
    List {
        size_at: 12,
        table: |header| header.method_ids,
        target: ItemType::AnnotationSetRefList,
        labels: [
            "parameter_annotations list",
            "parameter annotation method",
            "method_idx",
            "parameter_annotation",
        ],
    },
];

#[inline(always)]
pub(super) fn check_directory(header: &Header, rest: &mut Reader<'_>) -> Checked {
    let directory = rest.item::<16>("annotations_directory")?;
    for List { size_at, table, labels: [list, label, field, _], .. } in LISTS {
        let (limit, mut previous) = (table(header).size, None);
        for entry in rest.items::<8>(u32_at(directory, size_at), list)? {
            let index = u32_at(entry, 0);
            check_index(index, limit, label)?;
            if let Some(previous) = previous.replace(index) {
                ensure!(previous < index, "Out-of-order {field} for annotation: {previous:x} then {index:x}");
            }
        }
    }
    Ok(())
}

/// The class of the first member in the sound directory at `offset`.
#[inline(always)]
pub(super) fn definer(file: &File<'_>, offset: usize) -> Option<TypeIdx> {
    let start: [u8; 20] = file.reader(offset).peek();
    let list = LISTS.iter().find(|list| u32_at(&start, list.size_at) != 0)?;
    file.dex.item((list.table)(file.header), u32_at(&start, 16)).map(|id| MemberId::read(&id).class)
}

/// Visits the items of a sound section, each of which is a multiple of four bytes long.
#[inline(always)]
fn each_item<'a>(
    file: &File<'a>,
    section: MapItem,
    mut check: impl FnMut(&mut Reader<'a>) -> Checked,
) -> Checked {
    let mut rest = file.reader(section.offset.next_multiple_of(4));
    (0..section.count).try_for_each(|_| check(&mut rest))
}

pub(super) fn check_directories(links: &Links<'_>, section: MapItem) -> Checked {
    let (file, sets) = (links.file, links.layout.items(ItemType::AnnotationSet));
    let lists = LISTS
        .map(|list| (file.dex.items::<8>((list.table)(file.header)), links.layout.items(list.target), list));
    each_item(file, section, |rest| {
        let class = definer(file, rest.at);
        let directory = rest.item::<16>("annotations_directory")?;
        sets.check_optional(u32_at(directory, 0))?;
        for &(ids, targets, List { size_at, labels: [list, .., label], .. }) in &lists {
            for entry in rest.items::<8>(u32_at(directory, size_at), list)? {
                let id = MemberId::read(&ids[u32_at(entry, 0) as usize]);
                ensure!(Some(id.class) == class, "Mismatched defining class for {label}");
                targets.check(u32_at(entry, 4))?;
            }
        }
        Ok(())
    })
}

pub(super) fn check_set_ref_lists(links: &Links<'_>, section: MapItem) -> Checked {
    let sets = links.layout.items(ItemType::AnnotationSet);
    each_item(links.file, section, |rest| {
        rest.list("annotation_set_ref_list")?
            .iter()
            .try_for_each(|&set| sets.check_optional(u32::from_le_bytes(set)))
    })
}

pub(super) fn check_sets(links: &Links<'_>, section: MapItem) -> Checked {
    let (file, annotations) = (links.file, links.layout.items(ItemType::Annotation));
    each_item(file, section, |rest| {
        let mut previous = None;
        for offset in rest.list("annotation_set_item")?.iter().map(|&entry| u32::from_le_bytes(entry)) {
            // Where zero passes, ART reads the file's magic as the annotation.
            if offset != 0 || file.has(HARDENED) {
                annotations.check(offset)?;
            }
            let annotation_type = file.reader(offset as usize + 1).number()?;
            if let Some(previous) = previous.replace(annotation_type) {
                ensure!(
                    previous < annotation_type,
                    "Out-of-order entry types: {previous:x} then {annotation_type:x}"
                );
            }
        }
        Ok(())
    })
}
