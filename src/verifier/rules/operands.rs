//! Checks that many instructions share.

use crate::dex::TypeIdx;
use crate::dex::instruction::Slot;
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{Kind, RegType, kinds};
use crate::verifier::types::{Declared, Lookup};

/// What is needed where an uninitialized object will not do.
pub(super) const CONSTRUCTED: &str = "a constructed object";

impl MethodVerifier<'_, '_> {
    /// ART's `VerifyRegisterType`: the register, or the pair, must be assignable to `needed`.
    #[inline(always)]
    pub(super) fn expect(&mut self, register: u32, needed: RegType) -> Checked {
        let held = self.line.get(register);
        if !self.types.is_assignable(held, needed) {
            return self.not_assignable(register, needed);
        }
        if needed.is(kinds::LOW_HALF) && !held.pairs_with(self.line.get(register + 1)) {
            return self.broken_pair(register);
        }
        Ok(())
    }

    #[cold]
    fn broken_pair(&self, register: u32) -> Checked {
        let (low, high) = (self.show(self.line.get(register)), self.show(self.line.get(register + 1)));
        let needed = "the upper half of the value in the register before it";
        reject_register!(self, register + 1, needed, "wide register v{register} has type {low}/{high}")
    }

    #[cold]
    pub(super) fn not_assignable(&mut self, register: u32, needed: RegType) -> Checked {
        let held = self.line.get(register);
        let both_objects = held.is(kinds::OBJECT) && needed.is(kinds::OBJECT);
        if both_objects && (held.is(kinds::UNRESOLVED) || needed.is(kinds::UNRESOLVED)) {
            self.fail_softly(SoftFailures::LINKING);
            return Ok(());
        }
        let (has, expected) = (self.show(held), self.show(needed));
        reject_register!(
            self,
            register,
            needed,
            "register v{register} has type {has} but expected {expected}"
        )
    }

    /// A store into a field or element of type `target` by an opcode for primitives.
    /// Any integer may be stored for any other.
    #[inline]
    pub(super) fn put_primitive(&mut self, register: u32, target: RegType, slot: Slot) -> Checked {
        if !target.fits(slot) {
            let (opcode, target) = (self.show(self.slot_type(slot)), self.show(target));
            reject!("put insn has type '{opcode}' but expected type '{target}'");
        }
        let held = self.line.get(register);
        let is_whole = slot != Slot::Wide || held.pairs_with(self.line.get(register + 1));
        if !is_whole || !held.is(if target.is(kinds::INTEGRAL) { kinds::INTEGRAL } else { target.takes() }) {
            let (has, expected) = (self.show(held), self.show(target));
            let message =
                format_args!("unexpected value in v{register} of type {has} but expected {expected} for put");
            reject_register!(self, register, target, "{message}");
        }
        Ok(())
    }

    /// The type that an opcode for `slot` names.
    pub(super) fn slot_type(&self, slot: Slot) -> RegType {
        RegType::of(match slot {
            Slot::Object => return self.types.roots.object,
            Slot::Single => Kind::Int,
            Slot::Wide => Kind::LongLow,
            Slot::Boolean => Kind::Boolean,
            Slot::Byte => Kind::Byte,
            Slot::Char => Kind::Char,
            Slot::Short => Kind::Short,
        })
    }

    /// ART's `ResolveClass`, for a type that an instruction names: using it may fail softly.
    #[inline(always)]
    pub(super) fn named(&mut self, index: TypeIdx) -> Checked<Declared> {
        let named = self.types.named(index);
        if !named.is_usable_by_all && named.reg_type != RegType::of_class(self.types.class) {
            self.check_named_type(index, named.reg_type)?;
        }
        Ok(named)
    }

    #[inline(always)]
    pub(super) fn named_type(&mut self, index: TypeIdx) -> Checked<RegType> {
        Ok(self.named(index)?.reg_type)
    }

    /// The type, `index`, of a field or of a method's result. If the member is found, its own loader decides.
    #[inline(always)]
    pub(super) fn member_type(&mut self, member: Lookup, index: TypeIdx) -> RegType {
        let ours = self.types.named(index);
        let Some(member) = member.found().filter(|_| ours.reg_type.is(kinds::OBJECT)) else {
            return ours.reg_type;
        };
        if ours.is_empty {
            self.fail_softly(SoftFailures::LINKING);
        }
        if member.class == self.types.class {
            return ours.reg_type;
        }
        self.types.as_seen_from(member.class, index, ours.reg_type)
    }

    fn check_named_type(&mut self, index: TypeIdx, named: RegType) -> Checked {
        let is_usable = match named.class() {
            Some(class) => self.types.is_usable(class),
            None if named == RegType::CONFLICT => {
                let own = self.show(RegType::of_class(self.types.class));
                reject!("accessing broken descriptor '{}' in {own}", self.dex.descriptor(index));
            }
            None => {
                !named.is(kinds::UNRESOLVED)
                    || !self.types.target_has(verifying::TARGET_DOUBTS_UNRESOLVED_CLASSES)
            }
        };
        if !is_usable {
            self.fail_softly(SoftFailures::LINKING);
        }
        Ok(())
    }
}
