//! Who may use a class or a member.

use super::{Class, ClassId, Linker};
use crate::java::AccessFlags;

impl Class<'_> {
    /// Whether they are in one runtime package: the same package name and the same defining loader.
    pub fn shares_package(&self, other: &Class<'_>) -> bool {
        self.loader == other.loader && self.descriptor.package() == other.descriptor.package()
    }
}

impl<'a> Linker<'a> {
    /// `Class::CanAccess`. An array is as accessible as its element.
    #[inline]
    pub fn can_access(&self, referrer: ClassId, class: ClassId) -> bool {
        self.class_can_access(self.class(referrer), class)
    }

    #[inline]
    pub(super) fn class_can_access(&self, referrer: &Class<'a>, class: ClassId) -> bool {
        let class = self.class(class.element());
        class.flags.is_public() || class.shares_package(referrer)
    }

    /// `Class::CanAccessMember`. ART has no rule for nestmates, nor for a protected member's receiver.
    #[inline]
    pub fn can_access_member(&self, referrer: ClassId, declaring: ClassId, flags: AccessFlags) -> bool {
        if flags.is_public() || referrer == declaring {
            return true;
        }
        if flags.is_private() {
            return false;
        }
        let class = self.class(referrer);
        let may_inherit =
            || !class.has_known_supertypes || self.superclasses(referrer).any(|id| id == declaring);
        (flags.is_protected() && !class.is_interface() && may_inherit())
            || class.shares_package(self.class(declaring))
    }
}
