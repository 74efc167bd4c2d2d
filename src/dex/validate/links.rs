//! References between sections: ART's CheckInterSection.
//!
//! Strings and types go first and are reduced to a byte each, so that the other checks never read text.
//! That is also ART's order, unless a file puts those tables after the ones that refer to them.

use super::fault::{Checked, Fault, ensure};
use super::layout::Layout;
use super::map::{ItemType, MapItem};
use super::names::Name;
use super::strings::Names;
use super::{File, annotations, class_data, class_defs, ids, strings, values};
use crate::dex::{StringIdx, TypeIdx};
use crate::limits;

/// What is known of a file whose sections, strings and types are sound.
pub(super) struct Links<'a> {
    pub file: &'a File<'a>,
    pub layout: &'a Layout,
    /// What each string could be the name of.
    names: Names,
    /// The first character of each type's descriptor.
    type_kinds: Vec<u8>,
    /// For each type, one more than the index of its definition, or zero.
    pub definitions: Vec<u32>,
}

pub(super) fn check(file: &File<'_>, layout: &Layout) -> Checked {
    let names = strings::check_ids(file, layout)?;
    let type_kinds = ids::check_types(file)?;
    let links = Links { file, layout, names, type_kinds, definitions: class_defs::definitions(file) };
    let sections = layout.sections.iter().map(|&(section, _)| section).collect();
    file.each(sections, |section| links.check_section(section)).into_iter().collect()
}

impl Links<'_> {
    fn check_section(&self, section: MapItem) -> Checked {
        match section.item_type {
            ItemType::ProtoId => ids::check_protos(self),
            ItemType::FieldId => ids::check_fields(self),
            ItemType::MethodId => ids::check_methods(self),
            ItemType::ClassDef => class_defs::check_links(self),
            ItemType::CallSiteId => values::check_call_sites(self, section),
            ItemType::AnnotationSetRefList => annotations::check_set_ref_lists(self, section),
            ItemType::AnnotationSet => annotations::check_sets(self, section),
            ItemType::ClassData => class_data::check_links(self),
            ItemType::AnnotationsDirectory => annotations::check_directories(self, section),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn name(&self, index: StringIdx) -> Name {
        self.names.get(self.file, index)
    }

    #[inline(always)]
    pub fn type_kind(&self, index: TypeIdx) -> u8 {
        self.type_kinds.get(index.0 as usize).copied().unwrap_or(0)
    }

    /// Requires a type whose first character is `wanted`.
    #[inline(always)]
    pub fn check_type(&self, index: TypeIdx, wanted: impl Fn(u8) -> bool, label: &'static str) -> Checked {
        ensure!(wanted(self.type_kind(index)), "{label}: '{}'", self.file.dex.descriptor(index));
        Ok(())
    }
}

/// Counts visits to type lists' entries: many items may share one long list.
#[derive(Default)]
pub(super) struct TypeListUses(usize);

impl TypeListUses {
    #[inline]
    pub fn add(&mut self, entries: usize) -> Checked {
        const LIMIT: usize = limits::dex::TYPE_LIST_USES;
        self.0 += entries;
        if self.0 > LIMIT {
            return Err(Fault::limit(format!("more than {LIMIT} parameters or interfaces in one dex file")));
        }
        Ok(())
    }
}
