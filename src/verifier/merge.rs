//! Where paths meet: the type that covers two others (ART's `RegType::Merge`).

use std::iter::successors;

use super::reg_type::{Kind, RegType, kinds};
use super::types::{Types, UnresolvedMerge};
use crate::limits::verifier::STEPS_PER_KEPT_WORD;
use crate::loader::ClassId;

impl Types<'_, '_> {
    /// The order matters: of several common interfaces, `stored` decides which is taken.
    #[inline]
    pub fn merge(&mut self, stored: RegType, incoming: RegType) -> RegType {
        // Undefined wins over everything, and then a conflict does. Most merges end here, with one branch.
        let least = if incoming.bits() < stored.bits() { incoming } else { stored };
        if (stored.bits() ^ incoming.bits()).min(least.bits() >> 1) == 0 {
            least
        } else {
            self.merge_values(stored, incoming)
        }
    }

    #[inline(never)]
    fn merge_values(&mut self, stored: RegType, incoming: RegType) -> RegType {
        if stored.is(kinds::REFERENCE) && incoming.is(kinds::REFERENCE) {
            self.merge_references(stored, incoming)
        } else {
            merge_primitives(stored, incoming)
        }
    }

    fn merge_references(&mut self, a: RegType, b: RegType) -> RegType {
        if a.is(kinds::UNINITIALIZED) || b.is(kinds::UNINITIALIZED) {
            RegType::CONFLICT
        } else if a.is(kinds::NULL) || b.is(kinds::NULL) {
            if a.is(kinds::NULL) && b != RegType::ZERO { b } else { a }
        } else if a == self.roots.object || b == self.roots.object {
            self.roots.object
        } else if a == RegType::UNSETTLED || b == RegType::UNSETTLED {
            RegType::UNSETTLED
        } else if let (Some(a), Some(b)) = (a.class(), b.class()) {
            self.join(a, b).map_or(RegType::UNSETTLED, RegType::of_class)
        } else {
            self.merge_unresolved(a, b)
        }
    }

    /// ART's `FromUnresolvedMerge`.
    #[cold]
    fn merge_unresolved(&mut self, a: RegType, b: RegType) -> RegType {
        let (left, right) = (self.parts(a), self.parts(b));
        let resolved = self.merge(left.resolved, right.resolved);
        if resolved == self.roots.object || resolved == RegType::UNSETTLED {
            return resolved;
        }
        let unresolved = || [a, b].into_iter().filter(|side| side.is(kinds::UNRESOLVED));
        let involves_arrays = self.is_array(resolved) || unresolved().any(|side| self.is_array(side));
        let all_reference_arrays =
            self.is_reference_array(resolved) && unresolved().all(|side| self.is_array(side));
        if involves_arrays && !all_reference_arrays {
            return self.roots.object;
        }
        let mut names = [left.names, right.names].concat();
        self.steps += names.len() as u64 * STEPS_PER_KEPT_WORD;
        names.sort_by_key(|name| name.value);
        names.dedup();
        let (position, _) = self.merges.insert_full(UnresolvedMerge { resolved, names });
        RegType { kind: Kind::UnresolvedMerge, value: position as u32 }
    }

    /// Any object type, seen as a merge.
    pub fn parts(&self, reference: RegType) -> UnresolvedMerge {
        match reference.kind {
            Kind::UnresolvedMerge => self.merges[reference.value as usize].clone(),
            Kind::Unresolved => UnresolvedMerge { resolved: RegType::ZERO, names: vec![reference] },
            _ => UnresolvedMerge { resolved: reference, names: Vec::new() },
        }
    }

    /// ART's `ClassJoin`; `None` where the boot table cannot settle it.
    fn join(&mut self, a: ClassId, b: ClassId) -> Option<ClassId> {
        let (a_takes_b, b_takes_a) = (self.is_subtype(b, a), self.is_subtype(a, b));
        if a_takes_b == Some(true) {
            return Some(a);
        } else if b_takes_a == Some(true) {
            return Some(b);
        }
        a_takes_b.and(b_takes_a)?;
        match (a.component(), b.component()) {
            (Some(a), Some(b)) if a.is_primitive() || b.is_primitive() => self.roots.object.class(),
            (Some(a), Some(b)) => self.join(a, b)?.array(1),
            _ if self.is_interface(a) || self.is_interface(b) => self.join_interfaces(a, b),
            _ => self.common_superclass(a, b),
        }
    }

    /// No common interface need be the best, so ART takes the last that it comes across.
    fn join_interfaces(&mut self, a: ClassId, b: ClassId) -> Option<ClassId> {
        let (of_a, of_b) = (self.interfaces(a), self.interfaces(b));
        self.steps += (of_a.len() * of_b.len()) as u64;
        of_a.iter().copied().rfind(|interface| of_b.contains(interface)).or(self.roots.object.class())
    }

    fn common_superclass(&mut self, a: ClassId, b: ClassId) -> Option<ClassId> {
        let [of_a, of_b] = [a, b].map(|class| {
            successors(Some(class), |&class| self.superclass(class)).collect::<smallvec::SmallVec<[_; 16]>>()
        });
        self.steps += (of_a.len() + of_b.len()) as u64;
        let common = of_a.iter().rev().zip(of_b.iter().rev()).take_while(|(a, b)| a == b);
        common.last().map(|(&class, _)| class)
    }
}

/// Merges two different types, of which at least one is no reference.
fn merge_primitives(a: RegType, b: RegType) -> RegType {
    let both = |set| a.is(set) && b.is(set);
    let all_bits = |kind| RegType { kind, value: a.value | b.value };
    if both(kinds::CONSTANT) {
        merge_constants(a.value as i32, b.value as i32)
    } else if both(kinds::CONSTANT_LOW) {
        all_bits(Kind::ConstantsLow)
    } else if both(kinds::CONSTANT_HIGH) {
        all_bits(Kind::ConstantsHigh)
    } else {
        use Kind::*;
        let narrowest_first = [
            (kinds::BOOLEAN, Boolean),
            (kinds::BYTE, Byte),
            (kinds::SHORT, Short),
            (kinds::CHAR, Char),
            (kinds::INTEGRAL, Int),
            (kinds::FLOAT, Float),
            (kinds::LONG, LongLow),
            (kinds::LONG_HIGH, LongHigh),
            (kinds::DOUBLE, DoubleLow),
            (kinds::DOUBLE_HIGH, DoubleHigh),
        ];
        RegType::of(
            narrowest_first.into_iter().find(|&(set, _)| both(set)).map_or(Conflict, |(_, kind)| kind),
        )
    }
}

fn merge_constants(a: i32, b: i32) -> RegType {
    match (a.min(b), a.max(b)) {
        (0.., 1) => RegType { kind: Kind::ZeroOrOne, value: 1 },
        (0.., high) => RegType::constant(high),
        // With a negative value in it, the range is that of a signed type.
        (low, high) => RegType::constant(low.min(!high)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_merge_to_the_least_range_that_holds_both() {
        let merged = |a, b| merge_primitives(RegType::constant(a), RegType::constant(b)).kind;
        assert_eq!(merged(0, 1), Kind::ZeroOrOne);
        assert_eq!(merged(5, 40_000), Kind::CharConstant);
        assert_eq!(merged(-1, 127), Kind::ByteConstant);
        assert_eq!(merged(-1, 128), Kind::ShortConstant);
        assert_eq!(merged(-200, -1), Kind::ShortConstant);
        assert_eq!(merged(-1, 40_000), Kind::IntConstant);
        assert_eq!(merged(-1, -40_000), Kind::IntConstant);
    }

    #[test]
    fn computed_values_merge_to_the_first_type_that_takes_both() {
        let merged = |a, b| merge_primitives(RegType::of_letter(a), RegType::of_letter(b)).kind;
        assert_eq!(merged(b'Z', b'C'), Kind::Char);
        assert_eq!(merged(b'B', b'C'), Kind::Int);
        assert_eq!(merged(b'I', b'F'), Kind::Conflict);
        assert_eq!(merged(b'J', b'D'), Kind::Conflict);
    }
}
