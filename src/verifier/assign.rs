//! Which values may go where (ART's `RegType::AssignableFrom`).

use super::reg_type::{Kind, RegType, UnresolvedName, kinds};
use super::types::Types;
use crate::loader::ClassId;

impl Types<'_, '_> {
    /// Whether `value` passes for `target`. If not, and either is unresolved, nothing is known.
    #[inline]
    pub fn is_assignable(&mut self, value: RegType, target: RegType) -> bool {
        if !target.is(kinds::OBJECT) {
            return value.is(target.takes());
        }
        value == target
            || value.is(kinds::NULL)
            || value.is(kinds::OBJECT) && self.object_passes(value, target)
    }

    fn object_passes(&mut self, value: RegType, target: RegType) -> bool {
        let Some(class) = target.class() else {
            return value == RegType::UNSETTLED || target == RegType::UNSETTLED;
        };
        // Merges lose interfaces, so ART leaves those to be checked at the call.
        if target == self.roots.object || value.class() == Some(class) || self.is_interface(class) {
            return true;
        }
        match value.class() {
            Some(value) => self.is_subtype(value, class) != Some(false),
            None => value == RegType::UNSETTLED || self.is_object_array(class) && self.is_array(value),
        }
    }

    fn is_object_array(&self, class: ClassId) -> bool {
        class.component().is_some_and(|component| Some(component) == self.roots.object.class())
    }

    pub fn is_array(&self, reference: RegType) -> bool {
        match reference.kind {
            Kind::Unresolved => self.unresolved_descriptor(reference).is_array(),
            // A merge that mixed arrays with other classes has become Object.
            Kind::UnresolvedMerge => self.is_array(self.merges[reference.value as usize].resolved),
            _ => reference.class().is_some_and(ClassId::is_array),
        }
    }

    pub fn is_reference_array(&self, reference: RegType) -> bool {
        self.component(reference).is_some_and(|component| component.is(kinds::OBJECT))
    }

    /// The element type of an array that is no merge.
    #[inline]
    pub fn component(&self, array: RegType) -> Option<RegType> {
        if array.kind != Kind::Unresolved {
            return array.class()?.component().map(RegType::of_class);
        }
        // Equal names must be equal types, so the dex's own index is used wherever there is one.
        let name = array.unresolved_name();
        Some(RegType::unresolved(match self.dex.find_type(self.unresolved_descriptor(array).component()?) {
            Some(index) => UnresolvedName { index, stripped: 0 },
            None => UnresolvedName { stripped: name.stripped.saturating_add(1), ..name },
        }))
    }

    /// The type of an object that was just made with the declared type `made`.
    #[inline]
    pub fn exactly(&self, made: RegType) -> RegType {
        match made.class() {
            Some(class) if !self.has_no_subtypes(class) => RegType { kind: Kind::Exact, ..made },
            _ => made,
        }
    }
}
