//! Finding the method that a call names, and whether that kind of call may reach it.

use crate::dex::instruction::InvokeKind;
use crate::dex::{MethodId, MethodIdx};
use crate::verifier::fault::{Checked, reject};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{RegType, kinds};
use crate::verifier::types::{Declared, Lookup, Member};

/// The first dex version whose interfaces may have private methods.
const DEFAULT_METHODS_VERSION: u32 = 37;

/// The method that a call names.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    pub index: MethodIdx,
    pub named_class: RegType,
    /// Absent also where the call is of the wrong kind.
    pub lookup: Lookup,
}

impl MethodVerifier<'_, '_> {
    /// ART's `ResolveMethodAndCheckAccess`.
    #[inline(always)]
    pub(super) fn find_callee(
        &mut self,
        index: MethodIdx,
        id: MethodId,
        kind: InvokeKind,
    ) -> Checked<Callee> {
        let Declared { reg_type: named_class, is_interface, .. } = self.named(id.class)?;
        let callee = Callee { index, named_class, lookup: self.types.method(index, named_class) };
        if !named_class.is(kinds::CLASS) {
            return Ok(callee);
        }
        let Some(found) = callee.lookup.found() else {
            self.fail_softly(SoftFailures::LINKING);
            return Ok(callee);
        };
        self.check_constructor_call(index, found, kind == InvokeKind::Direct)?;
        let suits_class = match kind {
            InvokeKind::Virtual => !is_interface,
            InvokeKind::Direct => {
                !is_interface || self.dex.header().version() >= Some(DEFAULT_METHODS_VERSION)
            }
            InvokeKind::Interface => {
                is_interface
                    && (found.flags.is_public() || RegType::of_class(found.class) != self.types.roots.object)
            }
            InvokeKind::Static | InvokeKind::Super => true,
        };
        if suits_class && self.check_method_kind(index, found, kind)? {
            return Ok(callee);
        }
        self.fail_softly(SoftFailures::LINKING);
        Ok(Callee { lookup: Lookup::Absent, ..callee })
    }

    #[inline(always)]
    pub(super) fn check_constructor_call(&self, index: MethodIdx, found: Member, is_direct: bool) -> Checked {
        if found.flags.is_constructor() && !is_direct {
            reject!("rejecting non-direct call to constructor {}", self.method_text(found.class, index));
        } else if found.flags.is_constructor() && found.flags.is_static() {
            reject!("rejecting call to class initializer {}", self.method_text(found.class, index));
        }
        Ok(())
    }

    /// Whether the arguments are to be checked against `found`. An inaccessible method is not asked its kind.
    #[inline(always)]
    fn check_method_kind(&mut self, index: MethodIdx, found: Member, kind: InvokeKind) -> Checked<bool> {
        if !self.types.can_access(found) {
            self.fail_softly(SoftFailures::LINKING);
            return Ok(true);
        }
        Ok(match kind {
            InvokeKind::Virtual | InvokeKind::Super if found.flags.is_private() => {
                reject!(
                    "invoke-super/virtual can't be used on private method {}",
                    self.method_text(found.class, index)
                )
            }
            InvokeKind::Virtual | InvokeKind::Super | InvokeKind::Interface => !found.flags.is_direct(),
            InvokeKind::Direct => found.flags.is_direct() && !found.flags.is_static(),
            InvokeKind::Static => found.flags.is_static(),
        })
    }

    /// `invoke-super` must name a supertype; or the class itself, for a method that it inherits or overrides.
    pub(super) fn is_valid_super_call(&mut self, callee: Callee) -> bool {
        let (Some(named), Some(found)) = (callee.named_class.class(), callee.lookup.found()) else {
            return true;
        };
        let own = self.types.class;
        if named != own {
            return self.types.is_subtype(own, named) != Some(false);
        }
        let is_from_superclass = found.class != own && !self.types.is_interface(found.class);
        is_from_superclass
            || self.types.is_interface(own)
            || !matches!(self.types.method_above(own, callee.index), Lookup::Absent)
    }
}
