//! `class_data_item`: a class's fields and methods.

use super::fault::{Checked, check_index, ensure, fault};
use super::flags::{Accepted, Field, Method, Shape};
use super::ids::MemberId;
use super::layout::Items;
use super::links::Links;
use super::map::{ItemType, MapItem};
use super::reader::Reader;
use super::{File, values};
use crate::dex::cursor::u32_at;
use crate::dex::{ClassDef, ClassDefIdx, FieldIdx, MethodIdx, Proto, ProtoIdx, Section, TypeIdx};
use crate::java::AccessFlags;
use crate::platform::dex_format::{
    DISTINCT_FIELD_LISTS, EMPTY_CLASS_DATA_ENDS_CHECKS, INITIALIZERS_CHECKED, MEMBER_RULES,
    NARROW_INDICES_CHECKED,
};

/// The sizes of the static, instance, direct and virtual lists.
#[inline(always)]
fn read_sizes(rest: &mut Reader<'_>) -> Option<[u32; 4]> {
    Some([rest.small_uleb128()?, rest.small_uleb128()?, rest.small_uleb128()?, rest.small_uleb128()?])
}

/// The difference from the previous index, and the flags.
#[inline(always)]
fn read_field(rest: &mut Reader<'_>) -> Option<(u32, AccessFlags)> {
    Some((rest.small_uleb128()?, AccessFlags::from_bits_retain(rest.small_uleb128()?)))
}

/// The same, and the code's offset.
#[inline(always)]
fn read_method(rest: &mut Reader<'_>) -> Option<(u32, AccessFlags, u32)> {
    let (step, flags) = read_field(rest)?;
    Some((step, flags, rest.any_uleb128()?))
}

/// Checks each item's four lists by themselves.
pub(super) struct Lists<'a> {
    file: &'a File<'a>,
    /// For each field, the offset of the last item that listed it as static.
    static_in: Vec<u32>,
    /// For each method, the offset of the last item that listed it as direct.
    direct_in: Vec<u32>,
}

impl<'a> Lists<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let per_member = |table: Section| vec![0; file.dex.items::<8>(table).len()];
        Self {
            file,
            static_in: per_member(file.header.field_ids),
            direct_in: per_member(file.header.method_ids),
        }
    }

    #[inline(always)]
    pub fn check(&mut self, item: &mut Reader<'a>) -> Checked {
        // Only here does ART stop reading at the end of the data section.
        let bytes = item.bytes.get(..self.file.data.end).unwrap_or(item.bytes);
        let (mut rest, offset) = (Reader { bytes, at: item.at }, item.at as u32);
        let [statics, instances, directs, virtuals] =
            read_sizes(&mut rest).ok_or_else(|| fault!("class_data_item read out of bounds"))?;
        self.check_fields::<true>(&mut rest, statics, offset)?;
        self.check_fields::<false>(&mut rest, instances, offset)?;
        self.check_methods::<true>(&mut rest, directs, offset)?;
        self.check_methods::<false>(&mut rest, virtuals, offset)?;
        item.at = rest.at;
        Ok(())
    }

    #[inline(always)]
    fn check_fields<const STATIC: bool>(&mut self, rest: &mut Reader<'_>, count: u32, item: u32) -> Checked {
        let (file, list) = (self.file, if STATIC { "static field" } else { "instance field" });
        let mut index = 0;
        for _ in 0..count {
            let (step, flags) = read_field(rest).ok_or_else(|| fault!("encoded_field read out of bounds"))?;
            index = advance(file, index, step, file.header.field_ids, ("class_data_item field_idx", list))?;
            ensure!(flags.is_static() == STATIC, "Static/instance field not in expected list");
            ensure!(
                !in_both_lists::<STATIC>(&mut self.static_in, index, item) || !file.has(DISTINCT_FIELD_LISTS),
                "Found instance field with same index as static field: {index}"
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn check_methods<const DIRECT: bool>(&mut self, rest: &mut Reader<'_>, count: u32, item: u32) -> Checked {
        let (file, list) = (self.file, if DIRECT { "direct method" } else { "virtual method" });
        let mut index = 0;
        for _ in 0..count {
            let (step, ..) = read_method(rest).ok_or_else(|| fault!("encoded_method read out of bounds"))?;
            index = advance(file, index, step, file.header.method_ids, ("class_data_item method_idx", list))?;
            ensure!(
                !in_both_lists::<DIRECT>(&mut self.direct_in, index, item) || !file.has(MEMBER_RULES),
                "Found virtual method with same index as direct method: {index}"
            );
        }
        Ok(())
    }
}

#[inline(always)]
fn advance(
    file: &File<'_>,
    previous: u32,
    step: u32,
    table: Section,
    (label, list): (&'static str, &'static str),
) -> Checked<u32> {
    let index = previous.wrapping_add(step);
    check_index(index, table.size, label)?;
    ensure!(
        previous <= index || !file.has(MEMBER_RULES),
        "out-of-order {list} indexes {previous} and {index}"
    );
    Ok(index)
}

/// Marks a member of an item's `FIRST` list; for one of its second list, says whether it is marked.
#[inline(always)]
fn in_both_lists<const FIRST: bool>(marks: &mut [u32], index: u32, item: u32) -> bool {
    marks.get_mut(index as usize).is_some_and(|mark| {
        if FIRST {
            *mark = item;
        }
        !FIRST && *mark == item
    })
}

/// The class of the first member of the sound item at `offset`.
#[inline(always)]
pub(super) fn definer(file: &File<'_>, offset: usize) -> Option<TypeIdx> {
    let mut rest = file.reader(offset);
    let [statics, instances, directs, virtuals] = read_sizes(&mut rest)?;
    let table = if statics | instances != 0 { file.header.field_ids } else { file.header.method_ids };
    let first = rest.any_uleb128().filter(|_| statics | instances | directs | virtuals != 0)?;
    file.dex.item(table, first).map(|id| MemberId::read(&id).class)
}

pub(super) fn check_links(links: &Links<'_>, section: MapItem) -> Checked {
    let file = links.file;
    let mut members = Members::new(links);
    let mut rest = file.reader(section.offset);
    let mut past_empty_item = false;
    for _ in 0..section.count {
        let class = definer(file, rest.at);
        let sizes = read_sizes(&mut rest).unwrap_or_default();
        match class.map(|class| members.check(class, sizes, &mut rest)) {
            None => past_empty_item = true,
            Some(Err(_)) if past_empty_item && file.has(EMPTY_CLASS_DATA_ENDS_CHECKS) => break,
            Some(result) => result?,
        }
    }
    ensure!(section.count <= 1 << 16 || !file.has(NARROW_INDICES_CHECKED), "Too many class data items");
    Ok(())
}

/// Checks members against their class, their ids and their code.
struct Members<'a> {
    links: &'a Links<'a>,
    field_ids: &'a [[u8; 8]],
    method_ids: &'a [[u8; 8]],
    shapes: Vec<Shape>,
    code: Items<'a>,
    accepted: Accepted,
}

impl<'a> Members<'a> {
    fn new(links: &'a Links<'a>) -> Self {
        let File { dex, header, .. } = *links.file;
        let shape =
            |proto: Proto<'_>| Shape::new(links.type_kind(proto.return_type), proto.parameters.iter().len());
        Self {
            links,
            field_ids: dex.items(header.field_ids),
            method_ids: dex.items(header.method_ids),
            shapes: (0..header.proto_ids.size).map(|index| shape(dex.proto(ProtoIdx(index)))).collect(),
            code: links.layout.items(ItemType::Code),
            accepted: Accepted::default(),
        }
    }

    #[inline(always)]
    fn check(&mut self, class: TypeIdx, sizes: [u32; 4], rest: &mut Reader<'_>) -> Checked {
        let (links, file) = (self.links, self.links.file);
        let def = links.definitions[class.0 as usize]
            .checked_sub(1)
            .map(|index| file.dex.class_def(ClassDefIdx(index)));
        ensure!(
            def.is_some() || !file.has(MEMBER_RULES),
            "Could not find declaring class for non-empty class data item."
        );
        let in_interface = def.is_some_and(|def| def.flags().is_interface());
        let ([statics, instances, directs, virtuals], static_fields) = (sizes, *rest);
        for count in [statics, instances] {
            self.check_fields(class, in_interface, count, rest)?;
        }
        for (count, direct) in [(directs, true), (virtuals, false)] {
            self.check_methods(class, in_interface, direct, count, rest)?;
        }
        def.map_or(Ok(()), |def| self.check_static_values(def, statics, static_fields))
    }

    #[inline(always)]
    fn check_fields(
        &mut self,
        class: TypeIdx,
        in_interface: bool,
        count: u32,
        rest: &mut Reader<'_>,
    ) -> Checked {
        let mut index = 0u32;
        for _ in 0..count {
            let (step, flags) = read_field(rest).unwrap_or_default();
            index = index.wrapping_add(step);
            let id = MemberId::read(&self.field_ids[index as usize]);
            ensure!(id.class == class, "Mismatched defining class for class_data_item field");
            self.accepted.check_field(self.links.file, FieldIdx(index), Field { flags, in_interface })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_methods(
        &mut self,
        class: TypeIdx,
        in_interface: bool,
        direct: bool,
        count: u32,
        rest: &mut Reader<'_>,
    ) -> Checked {
        let mut index = 0u32;
        for _ in 0..count {
            let (step, flags, code_offset) = read_method(rest).unwrap_or_default();
            index = index.wrapping_add(step);
            self.code.check_optional(code_offset)?;
            let id = MemberId::read(&self.method_ids[index as usize]);
            ensure!(id.class == class, "Mismatched defining class for class_data_item method");
            let (name, shape) = (self.links.name(id.name), self.shapes[id.signature as usize]);
            let method = Method { flags, name, shape, in_interface, direct, has_code: code_offset != 0 };
            self.accepted.check_method(self.links.file, MethodIdx(index), method)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_static_values(&self, def: ClassDef<'_>, count: u32, mut fields: Reader<'_>) -> Checked {
        let file = self.links.file;
        let offset =
            u32_at(&file.dex.item::<32>(file.header.class_defs, def.index.0).unwrap_or_default(), 28);
        if offset == 0 {
            return Ok(());
        }
        let mut index = 0u32;
        let kinds = (0..count).map(|_| {
            index = index.wrapping_add(read_field(&mut fields).unwrap_or_default().0);
            self.links.type_kind(TypeIdx(MemberId::read(&self.field_ids[index as usize]).signature))
        });
        file.under(INITIALIZERS_CHECKED, values::check_static_values(file, offset, kinds))
    }
}
