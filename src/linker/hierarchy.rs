//! Questions about subtypes.

use foldhash::HashSet;

use super::{ClassId, Definition, Linker};
use crate::loader::LoaderId;
use crate::platform::Levels;

impl Linker<'_> {
    /// The class itself, then each superclass up to Object.
    #[inline]
    pub fn superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.class(class).superclass)
    }

    /// Whether a value of class `from` is an instance of `to`, by Java's rule. `None` where that
    /// depends on parents that the boot table does not list.
    pub fn is_assignable(&self, to: ClassId, from: ClassId, levels: &mut Levels) -> Option<bool> {
        let (mut to, mut from) = (to, from);
        while let (Some(to_component), Some(from_component)) = (to.component(), from.component()) {
            (to, from) = (to_component, from_component);
        }
        if to == from {
            return Some(true);
        }
        if to.is_array() || to.is_primitive() || from.is_primitive() {
            return Some(false);
        }
        let (target, source) = (self.class(to), self.class(from));
        *levels &= target.levels & source.levels;
        let is_subtype = if target.is_interface() || !target.has_known_flags {
            if !(*levels - source.interface_levels).is_empty() && target.class_def().is_none() {
                *levels &= self.levels_of_interface(to, from, *levels);
            }
            source.interfaces.contains(&to) || self.superclasses(from).any(|class| class == to)
        } else {
            target.is_object() || self.superclasses(from).any(|class| class == to)
        };
        // What the table leaves out of a hierarchy are boot classes, and hidden ones of those it knows.
        let may_be_unlisted = target.loader == LoaderId::BOOT && !target.flags.is_final() && !from.is_array();
        let is_unsure = may_be_unlisted
            && (!source.has_known_supertypes || !target.lists_members() && self.has_platform_parents(from));
        (is_subtype || !is_unsure).then_some(is_subtype)
    }

    /// Where `class` has, or lacks, an interface of the platform as it does in this release. The
    /// platform's classes gain interfaces over time, and lose none.
    fn levels_of_interface(&self, interface: ClassId, class: ClassId, wanted: Levels) -> Levels {
        let alike = self.class(class).interface_levels;
        if !self.class(class).interfaces.contains(&interface) {
            return alike | Levels::until(self.api.level());
        }
        let (mut waiting, mut seen) = (vec![class], HashSet::default());
        while let Some(id) = waiting.pop().filter(|&id| id != interface) {
            let class = self.class(id);
            let is_lasting = |&direct: &ClassId| match class.definition {
                Definition::Outline(outline) => outline.interfaces().any(|(name, levels)| {
                    name == self.class(direct).descriptor
                        && (wanted - (levels & self.class(direct).levels)).is_empty()
                }),
                _ => true,
            };
            let parents = class.direct_interfaces.iter().copied().filter(is_lasting).chain(class.superclass);
            waiting.extend(parents.filter(|&parent| seen.insert(parent)));
        }
        if seen.contains(&interface) { wanted } else { alike }
    }

    /// Whether it has a supertype of the platform other than Object, which may have hidden parents.
    fn has_platform_parents(&self, class: ClassId) -> bool {
        let mut supertypes = self.superclasses(class).chain(self.class(class).interfaces.iter().copied());
        supertypes.any(|id| self.class(id).loader == LoaderId::BOOT && !self.class(id).is_object())
    }

    /// Whether it is an interface that declares a method with a body, which makes it take part in
    /// the initialization and verification of the classes that implement it.
    pub fn has_default_methods(&self, class: ClassId) -> bool {
        self.class(class).is_interface()
            && self.methods(class).any(|method| !method.flags.is_direct() && !method.flags.is_abstract())
    }
}
