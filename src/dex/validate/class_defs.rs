//! `class_def_item`.

use super::fault::{Checked, check_index, ensure, fault};
use super::flags::JAVA_FLAGS;
use super::links::{Links, TypeListUses};
use super::map::ItemType;
use super::{File, annotations, class_data};
use crate::dex::cursor::{u16_at, u32_at};
use crate::dex::{ClassDef, NO_INDEX, TypeIdx};
use crate::platform::dex_format::{ART_VERIFIER, UPPER_HALVES_IGNORED};

/// A table with an entry for each type that a 16-bit index can name.
fn per_type<T: Clone + Default>(file: &File<'_>) -> Vec<T> {
    vec![T::default(); file.header.type_ids.size.min(1 << 16) as usize]
}

/// Checks each definition's indices in turn, and that no type is defined twice.
pub(super) fn index_checker(file: &File<'_>) -> impl FnMut(&[u8; 32]) -> Checked {
    let (types, strings) = (file.header.type_ids.size, file.header.string_ids.size);
    let mut defined = per_type::<bool>(file);
    move |item| {
        let (class, superclass, source_file) = (u16_at(item, 0), u32_at(item, 8), u32_at(item, 16));
        check_index(class.into(), types, "class_def.class")?;
        if superclass != NO_INDEX {
            let narrow = superclass <= u16::MAX.into();
            ensure!(
                narrow || file.has(UPPER_HALVES_IGNORED),
                "Invalid superclass type padding/index: {superclass:x}"
            );
            if narrow || superclass as u16 != u16::MAX {
                check_index(u16_at(item, 8).into(), types, "class_def.superclass")?;
            }
        }
        if (source_file != NO_INDEX) & (source_file >= strings) && !file.has(ART_VERIFIER) {
            check_index(source_file, strings, "class_def.source_file")?;
        }
        let again = std::mem::replace(&mut defined[usize::from(class)], true);
        ensure!(!again, "Redefinition of class with type idx: '{class}'");
        Ok(())
    }
}

/// For each type, one more than the index of its definition, or zero.
pub(super) fn definitions(file: &File<'_>) -> Vec<u32> {
    let mut definitions = per_type(file);
    for (number, item) in (1..).zip(file.dex.items::<32>(file.header.class_defs)) {
        definitions[usize::from(u16_at(item, 0))] = number;
    }
    definitions
}

pub(super) fn check_links(links: &Links<'_>) -> Checked {
    let file = links.file;
    let [type_lists, directories, class_data, arrays] =
        [ItemType::TypeList, ItemType::AnnotationsDirectory, ItemType::ClassData, ItemType::EncodedArray]
            .map(|item_type| links.layout.items(item_type));
    let mut interfaces = Interfaces { last_implementor: per_type(file), uses: TypeListUses::default() };
    for (def, item) in file.dex.class_defs().zip(file.dex.items::<32>(file.header.class_defs)) {
        let (class, high, flags) = (TypeIdx(u16_at(item, 0).into()), u16_at(item, 2), u32_at(item, 4));
        ensure!(
            high == 0 || file.has(UPPER_HALVES_IGNORED),
            "class with type idx outside uint16_t range '{high:x}:{:x}'",
            class.0
        );
        links.check_type(class, is_class, "Invalid class descriptor")?;
        ensure!(flags <= JAVA_FLAGS || !file.has(ART_VERIFIER), "Invalid class flags: '{}'", flags as i32);

        let (directory, data) = (u32_at(item, 20), u32_at(item, 24));
        type_lists.check_optional(u32_at(item, 12))?;
        directories.check_optional(directory)?;
        class_data.check_optional(data)?;
        arrays.check_optional(u32_at(item, 28))?;

        if let Some(superclass) = def.superclass() {
            check_order(links, def, superclass, ("its superclass", "superclass"))?;
            links.check_type(superclass, is_class, "Invalid superclass")?;
        }
        interfaces.check(links, def)?;

        let is_own = |definer: Option<TypeIdx>| definer.is_none_or(|definer| definer == class);
        ensure!(data == 0 || is_own(class_data::definer(file, data as usize)), "Invalid class_data_item");
        ensure!(
            directory == 0 || is_own(annotations::definer(file, directory as usize)),
            "Invalid annotations_directory_item"
        );
    }
    Ok(())
}

fn is_class(kind: u8) -> bool {
    kind == b'L'
}

/// From version 037, a supertype that the file defines must come first.
#[inline(always)]
fn check_order(
    links: &Links<'_>,
    def: ClassDef<'_>,
    supertype: TypeIdx,
    (own_role, role): (&'static str, &'static str),
) -> Checked {
    if links.file.strict && links.definitions[supertype.0 as usize] > def.index.0 {
        let (class, supertype) = (def.class().0, supertype.0);
        ensure!(class != supertype, "Class with same type idx as {own_role}: '{class}'");
        return Err(fault!(
            "Invalid class definition ordering: class with type idx: '{class}' defined before {role} with \
             type idx: '{supertype}'"
        ));
    }
    Ok(())
}

struct Interfaces {
    /// For each type, one more than the index of the last definition that listed it.
    last_implementor: Vec<u32>,
    uses: TypeListUses,
}

impl Interfaces {
    #[inline(always)]
    fn check(&mut self, links: &Links<'_>, def: ClassDef<'_>) -> Checked {
        let interfaces = def.interfaces().iter();
        self.uses.add(interfaces.len())?;
        let (number, mut duplicate) = (def.index.0 + 1, None);
        for interface in interfaces {
            check_order(links, def, interface, ("implemented interface", "implemented interface"))?;
            links.check_type(interface, is_class, "Invalid interface")?;
            if std::mem::replace(&mut self.last_implementor[interface.0 as usize], number) == number {
                duplicate.get_or_insert(interface);
            }
        }
        duplicate.map_or(Ok(()), |interface| links.check_type(interface, |_| false, "Duplicate interface"))
    }
}
