//! The tables of types, prototypes, fields, methods and method handles.

use std::cmp::Ordering;

use super::fault::{Checked, check_index, ensure, fault};
use super::links::{Links, TypeListUses};
use super::map::ItemType;
use super::reader::Reader;
use super::{File, block, names, strings};
use crate::dex::cursor::{u16_at, u32_at};
use crate::dex::{Header, Proto, ProtoIdx, StringIdx, TypeIdx};
use crate::platform::dex_format::{DISTINCT_PROTOS, SPACES_IN_NAMES, UPPER_HALVES_IGNORED};

#[inline(always)]
pub(super) fn check_type_indices(header: &Header, item: &[u8; 4]) -> Checked {
    check_index(u32_at(item, 0), header.string_ids.size, "type_id.descriptor")
}

#[inline(always)]
pub(super) fn check_proto_indices(header: &Header, item: &[u8; 12]) -> Checked {
    check_index(u32_at(item, 0), header.string_ids.size, "proto_id.shorty")?;
    check_index(u16_at(item, 4).into(), header.type_ids.size, "proto_id.return_type")
}

#[inline(always)]
pub(super) fn check_field_indices(header: &Header, item: &[u8; 8]) -> Checked {
    let id = MemberId::read(item);
    check_index(id.class.0, header.type_ids.size, "field_id.class")?;
    check_index(id.signature, header.type_ids.size, "field_id.type")?;
    check_index(id.name.0, header.string_ids.size, "field_id.name")
}

#[inline(always)]
pub(super) fn check_method_indices(header: &Header, item: &[u8; 8]) -> Checked {
    let id = MemberId::read(item);
    check_index(id.class.0, header.type_ids.size, "method_id.class")?;
    check_index(id.signature, header.proto_ids.size, "method_id.proto")?;
    check_index(id.name.0, header.string_ids.size, "method_id.name")
}

pub(super) fn check_method_handle(header: &Header, rest: &mut Reader<'_>) -> Checked {
    let item = rest.item::<8>("method_handles")?;
    let member = u16_at(item, 4).into();
    match u16_at(item, 0) {
        0..=3 => check_index(member, header.field_ids.size, "method_handle_item field_idx"),
        4..=8 => check_index(member, header.method_ids.size, "method_handle_item method_idx"),
        kind => Err(fault!("Bad method handle type {kind:x}")),
    }
}

/// `field_id_item` or `method_id_item`.
#[derive(Clone, Copy)]
pub(super) struct MemberId {
    pub class: TypeIdx,
    pub name: StringIdx,
    /// A field's type or a method's prototype.
    pub signature: u32,
}

impl MemberId {
    #[inline(always)]
    pub fn read(item: &[u8; 8]) -> Self {
        let (class, name) = (TypeIdx(u16_at(item, 0).into()), StringIdx(u32_at(item, 4)));
        Self { class, name, signature: u16_at(item, 2).into() }
    }

    /// A number that rises through a sorted table, and is never zero.
    #[inline(always)]
    fn rank(self) -> u64 {
        (u64::from(self.class.0) << 48 | u64::from(self.name.0) << 16 | u64::from(self.signature)) + 1
    }
}

/// Checks the descriptors and their order, and gives the first character of each.
pub(super) fn check_types(file: &File<'_>) -> Checked<Vec<u8>> {
    let type_ids = file.dex.items::<4>(file.header.type_ids);
    let mut kinds = Vec::with_capacity(type_ids.len());
    let mut previous = None;
    for string in type_ids.iter().map(|&id| u32::from_le_bytes(id)) {
        let start = strings::text_start(file, StringIdx(string));
        ensure!(
            names::descriptor_at(file.bytes, start).is_valid(|| file.has(SPACES_IN_NAMES)),
            "Invalid type descriptor: '{}'",
            block::text_at(file.bytes, start)
        );
        if let Some(previous) = previous.replace(string) {
            ensure!(previous < string, "Out-of-order type_ids: {previous:x} then {string:x}");
        }
        kinds.push(file.bytes[start]);
    }
    Ok(kinds)
}

pub(super) fn check_protos(links: &Links<'_>) -> Checked {
    let (file, type_lists) = (links.file, links.layout.items(ItemType::TypeList));
    let mut uses = TypeListUses::default();
    let mut previous = None;
    for (index, item) in (0..).zip(file.dex.items::<12>(file.header.proto_ids)) {
        type_lists.check_optional(u32_at(item, 8))?;
        let (low, high) = (u16_at(item, 4), u16_at(item, 6));
        ensure!(
            high == 0 || file.has(UPPER_HALVES_IGNORED),
            "proto with return type idx outside uint16_t range '{high:x}:{low:x}'"
        );
        let proto = file.dex.proto(ProtoIdx(index));
        uses.add(proto.parameters.iter().len())?;
        check_shorty(links, proto)?;
        if let Some(previous) = previous.replace(proto) {
            check_proto_order(file, previous, proto)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn check_shorty(links: &Links<'_>, proto: Proto<'_>) -> Checked {
    let file = links.file;
    let mut shorty = file.reader(strings::text_start(file, proto.shorty));
    check_shorty_letter(links, shorty.u8(), proto.return_type)?;
    for parameter in proto.parameters.iter() {
        let letter = shorty.u8();
        ensure!(letter != 0, "Mismatched length for parameters and shorty");
        ensure!(letter != b'V', "Invalid use of void");
        check_shorty_letter(links, letter, parameter)?;
    }
    ensure!(shorty.u8() == 0, "Mismatched length for parameters and shorty");
    Ok(())
}

#[inline(always)]
fn check_shorty_letter(links: &Links<'_>, letter: u8, index: TypeIdx) -> Checked {
    let kind = links.type_kind(index);
    if letter == if kind == b'[' { b'L' } else { kind } {
        return Ok(());
    }
    let (letter, descriptor) = (char::from(letter), links.file.dex.descriptor(index));
    Err(match letter {
        'L' => fault!("Shorty vs. type mismatch: '{letter}', '{descriptor}'"),
        'V' | 'Z' | 'B' | 'C' | 'S' | 'I' | 'J' | 'F' | 'D' => {
            fault!("Shorty vs. primitive type mismatch: '{letter}', '{descriptor}'")
        }
        _ => fault!("Bad shorty character: '{letter}'"),
    })
}

#[inline(always)]
fn check_proto_order(file: &File<'_>, first: Proto<'_>, second: Proto<'_>) -> Checked {
    ensure!(first.return_type <= second.return_type, "Out-of-order proto_id return types");
    if first.return_type == second.return_type {
        let (first, second) = (first.parameters.iter(), second.parameters.iter());
        let longer = first.len() < second.len();
        let in_order = match first.zip(second).map(|(a, b)| a.cmp(&b)).find(|order| order.is_ne()) {
            Some(order) => order == Ordering::Less,
            None => longer || !file.has(DISTINCT_PROTOS),
        };
        ensure!(in_order, "Out-of-order proto_id arguments");
    }
    Ok(())
}

pub(super) fn check_fields(links: &Links<'_>) -> Checked {
    check_members(links, links.file.dex.items(links.file.header.field_ids), "field", |id| {
        links.check_type(id.class, |kind| kind == b'L', "Invalid descriptor for class_idx")?;
        links.check_type(TypeIdx(id.signature), |kind| kind != b'V', "Invalid descriptor for type_idx")
    })
}

pub(super) fn check_methods(links: &Links<'_>) -> Checked {
    check_members(links, links.file.dex.items(links.file.header.method_ids), "method", |id| {
        links.check_type(id.class, |kind| matches!(kind, b'L' | b'['), "Invalid descriptor for class_idx")
    })
}

fn check_members(
    links: &Links<'_>,
    table: &[[u8; 8]],
    noun: &'static str,
    check_types: impl Fn(MemberId) -> Checked,
) -> Checked {
    let file = links.file;
    let mut previous = 0;
    for id in table.iter().map(MemberId::read) {
        check_types(id)?;
        let valid = links.name(id.name).is_valid(|| file.has(SPACES_IN_NAMES));
        ensure!(valid, "Invalid {noun} name: '{}'", file.dex.string(id.name));
        ensure!(previous < id.rank(), "Out-of-order {noun}_ids");
        previous = id.rank();
    }
    Ok(())
}
