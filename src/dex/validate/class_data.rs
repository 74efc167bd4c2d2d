//! `class_data_item`: a class's fields and methods.
//!
//! The items are decoded once, while their lists are checked; the cross-checks read the result.

use std::ops::Range;

use super::fault::{Checked, check_index, ensure, fault};
use super::flags::{Accepted, Field, Method, Shape};
use super::ids::MemberId;
use super::layout::Items;
use super::links::Links;
use super::map::ItemType;
use super::reader::Reader;
use super::{File, values};
use crate::dex::cursor::u32_at;
use crate::dex::{ClassDef, ClassDefIdx, FieldIdx, MethodIdx, Proto, ProtoIdx, Section, TypeIdx};
use crate::java::AccessFlags;
use crate::platform::dex_format::{
    CLASS_DATA_LIMITED, DISTINCT_FIELD_LISTS, EMPTY_CLASS_DATA_ENDS_CHECKS, INITIALIZERS_CHECKED,
    MEMBER_RULES,
};

const FIELD_MARK: u8 = 1;
const METHOD_MARK: u8 = 2;

/// The sizes of the static, instance, direct and virtual lists.
type Sizes = [u32; 4];

#[inline(always)]
fn read_sizes(rest: &mut Reader<'_>) -> Option<Sizes> {
    Some([rest.uleb128()?, rest.uleb128()?, rest.uleb128()?, rest.uleb128()?])
}

/// `encoded_field` or `encoded_method`.
#[derive(Clone, Copy)]
struct Member {
    index: u32,
    flags: AccessFlags,
    code_offset: u32,
}

/// The whole section, in the file's order.
#[derive(Default)]
pub(super) struct Decoded {
    items: Vec<Sizes>,
    members: Vec<Member>,
}

/// Checks each item's four lists by themselves.
pub(super) struct Lists<'a> {
    file: &'a File<'a>,
    pub decoded: Decoded,
    /// For each index, whether any item has listed it as a static field, and as a direct method.
    marks: Vec<u8>,
}

impl<'a> Lists<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let ids =
            [file.header.field_ids, file.header.method_ids].map(|table| file.dex.items::<8>(table).len());
        let decoded = Decoded { items: Vec::new(), members: Vec::with_capacity(ids.iter().sum()) };
        Self { file, decoded, marks: vec![0; ids[0].max(ids[1])] }
    }

    #[inline(always)]
    pub fn check(&mut self, item: &mut Reader<'a>) -> Checked {
        // Only here does ART stop reading at the end of the data section.
        let mut rest =
            Reader { bytes: item.bytes.get(..self.file.data.end).unwrap_or(item.bytes), at: item.at };
        let sizes = read_sizes(&mut rest).ok_or_else(|| fault!("class_data_item read out of bounds"))?;
        self.decoded.items.push(sizes);
        let [statics, instances, directs, virtuals] = sizes;
        self.check_fields::<true>(&mut rest, statics, 0..0)?;
        self.check_fields::<false>(&mut rest, instances, self.last(statics))?;
        self.check_methods::<true>(&mut rest, directs, 0..0)?;
        self.check_methods::<false>(&mut rest, virtuals, self.last(directs))?;
        item.at = rest.at;
        Ok(())
    }

    #[inline(always)]
    fn last(&self, count: u32) -> Range<usize> {
        self.decoded.members.len() - count as usize..self.decoded.members.len()
    }

    #[inline(always)]
    fn check_fields<const STATIC: bool>(
        &mut self,
        rest: &mut Reader<'_>,
        count: u32,
        statics: Range<usize>,
    ) -> Checked {
        let (file, list) = (self.file, if STATIC { "static field" } else { "instance field" });
        let mut index = 0;
        for _ in 0..count {
            let (Some(step), Some(flags)) = (rest.uleb128(), rest.uleb128()) else {
                return Err(fault!("encoded_field read out of bounds"));
            };
            let flags = AccessFlags::from_bits_retain(flags);
            index = advance(file, index, step, file.header.field_ids, ("class_data_item field_idx", list))?;
            ensure!(flags.is_static() == STATIC, "Static/instance field not in expected list");
            ensure!(
                !self.add::<STATIC>(Member { index, flags, code_offset: 0 }, FIELD_MARK, &statics)
                    || !file.has(DISTINCT_FIELD_LISTS),
                "Found instance field with same index as static field: {index}"
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn check_methods<const DIRECT: bool>(
        &mut self,
        rest: &mut Reader<'_>,
        count: u32,
        directs: Range<usize>,
    ) -> Checked {
        let (file, list) = (self.file, if DIRECT { "direct method" } else { "virtual method" });
        let mut index = 0;
        for _ in 0..count {
            let (Some(step), Some(flags), Some(code_offset)) =
                (rest.uleb128(), rest.uleb128(), rest.uleb128())
            else {
                return Err(fault!("encoded_method read out of bounds"));
            };
            index = advance(file, index, step, file.header.method_ids, ("class_data_item method_idx", list))?;
            let method = Member { index, flags: AccessFlags::from_bits_retain(flags), code_offset };
            ensure!(
                !self.add::<DIRECT>(method, METHOD_MARK, &directs) || !file.has(MEMBER_RULES),
                "Found virtual method with same index as direct method: {index}"
            );
        }
        Ok(())
    }

    /// Records a member of the `FIRST` list of its kind, or else of the second; then says whether it is
    /// in `first` too.
    #[inline(always)]
    fn add<const FIRST: bool>(&mut self, member: Member, mark: u8, first: &Range<usize>) -> bool {
        self.decoded.members.push(member);
        let Some(marks) = self.marks.get_mut(member.index as usize) else { return false };
        if FIRST {
            *marks |= mark;
            return false;
        }
        let first = || &self.decoded.members[first.clone()];
        *marks & mark != 0 && first().binary_search_by_key(&member.index, |other| other.index).is_ok()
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

/// The class of the first member of the sound item at `offset`.
#[inline(always)]
pub(super) fn definer(file: &File<'_>, offset: usize) -> Option<TypeIdx> {
    let mut rest = file.reader(offset);
    let [statics, instances, directs, virtuals] = read_sizes(&mut rest)?;
    let table = if statics | instances != 0 { file.header.field_ids } else { file.header.method_ids };
    let first = rest.branchless_uleb128().filter(|_| statics | instances | directs | virtuals != 0)?;
    file.dex.item(table, first).map(|id| MemberId::read(&id).class)
}

pub(super) fn check_links(links: &Links<'_>) -> Checked {
    let (file, Decoded { items, members: all }) = (links.file, &links.layout.class_data);
    let mut rest = &all[..];
    let mut members = Members::new(links);
    let mut past_empty_item = false;
    for &[statics, instances, directs, virtuals] in items {
        let fields = rest.split_off(..(statics + instances) as usize).unwrap_or_default();
        let methods = rest.split_off(..(directs + virtuals) as usize).unwrap_or_default();
        past_empty_item |= fields.is_empty() & methods.is_empty();
        match members.check(fields, statics as usize, methods, directs as usize) {
            Err(_) if past_empty_item && file.has(EMPTY_CLASS_DATA_ENDS_CHECKS) => break,
            result => result?,
        }
    }
    ensure!(items.len() <= 1 << 16 || !file.has(CLASS_DATA_LIMITED), "Too many class data items");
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
    fn field_id(&self, field: &Member) -> MemberId {
        MemberId::read(&self.field_ids[field.index as usize])
    }

    #[inline(always)]
    fn method_id(&self, method: &Member) -> MemberId {
        MemberId::read(&self.method_ids[method.index as usize])
    }

    /// Checks one item, whose first `statics` fields are static and first `directs` methods direct.
    #[inline(always)]
    fn check(&mut self, fields: &[Member], statics: usize, methods: &[Member], directs: usize) -> Checked {
        let (links, file) = (self.links, self.links.file);
        let class = match (fields, methods) {
            ([field, ..], _) => self.field_id(field).class,
            (_, [method, ..]) => self.method_id(method).class,
            _ => return Ok(()),
        };
        let def = links.definitions[class.0 as usize]
            .checked_sub(1)
            .map(|index| file.dex.class_def(ClassDefIdx(index)));
        ensure!(
            def.is_some() || !file.has(MEMBER_RULES),
            "Could not find declaring class for non-empty class data item."
        );
        let in_interface = def.is_some_and(|def| def.flags().is_interface());
        for field in fields {
            ensure!(
                self.field_id(field).class == class,
                "Mismatched defining class for class_data_item field"
            );
            self.accepted.check_field(
                file,
                FieldIdx(field.index),
                Field { flags: field.flags, in_interface },
            )?;
        }
        for (position, method) in methods.iter().enumerate() {
            self.code.check_optional(method.code_offset)?;
            let id = self.method_id(method);
            ensure!(id.class == class, "Mismatched defining class for class_data_item method");
            let (name, shape) = (links.name(id.name), self.shapes[id.signature as usize]);
            let (flags, direct, has_code) = (method.flags, position < directs, method.code_offset != 0);
            self.accepted.check_method(
                file,
                MethodIdx(method.index),
                Method { flags, name, shape, in_interface, direct, has_code },
            )?;
        }
        def.map_or(Ok(()), |def| self.check_static_values(def, &fields[..statics]))
    }

    #[inline(always)]
    fn check_static_values(&self, def: ClassDef<'_>, fields: &[Member]) -> Checked {
        let file = self.links.file;
        let offset =
            u32_at(&file.dex.item::<32>(file.header.class_defs, def.index.0).unwrap_or_default(), 28);
        if offset == 0 {
            return Ok(());
        }
        let kinds = fields.iter().map(|field| self.links.type_kind(TypeIdx(self.field_id(field).signature)));
        file.under(INITIALIZERS_CHECKED, values::check_static_values(file, offset, kinds))
    }
}
