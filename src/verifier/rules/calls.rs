//! The five plain `invoke` kinds: receiver, arguments, construction and result.

use super::method_lookup::Callee;
use super::operands::CONSTRUCTED;
use crate::dex::instruction::{Instruction, InvokeKind};
use crate::dex::{MethodId, TypeList};
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{Kind, RegType, kinds};
use crate::verifier::types::Lookup;

impl MethodVerifier<'_, '_> {
    #[inline(always)]
    pub(super) fn invoke(&mut self, instruction: Instruction, kind: InvokeKind) -> Checked {
        let id = self.dex.method_id(instruction.method_index());
        let checked = self.check_call(instruction, id, kind);
        // ART makes these checks even after a failure, and reports the later one.
        match kind {
            InvokeKind::Direct if Some(id.name) == self.types.known.init => self.construct(instruction)?,
            InvokeKind::Interface => self.check_interface_receiver(instruction)?,
            _ => {}
        }
        checked
    }

    #[inline(always)]
    fn check_call(&mut self, instruction: Instruction, id: MethodId, kind: InvokeKind) -> Checked {
        let proto = self.dex.proto(id.proto);
        let mut callee = self.find_callee(instruction.method_index(), id, kind)?;
        let is_bad_super_call = kind == InvokeKind::Super && !self.is_valid_super_call(callee);
        if is_bad_super_call {
            self.fail_softly(SoftFailures::LINKING);
            callee.lookup = Lookup::Absent;
        }
        if !is_bad_super_call || self.types.device_has(verifying::BAD_SUPER_CALLS_HAVE_ARGUMENTS_CHECKED) {
            self.check_outs(instruction)?;
            if kind != InvokeKind::Static {
                self.check_receiver(instruction, callee, kind == InvokeKind::Interface)?;
            }
            self.check_arguments(instruction, proto.parameters, kind != InvokeKind::Static)?;
        }
        // Only some kinds of call look the result's class up through the callee's loader.
        let result = match kind {
            InvokeKind::Static | InvokeKind::Interface => self.types.declared(proto.return_type),
            _ => self.member_type(callee.lookup, proto.return_type),
        };
        self.set_result(instruction, result);
        Ok(())
    }

    #[inline]
    pub(super) fn check_outs(&self, instruction: Instruction) -> Checked {
        let (count, outs) = (instruction.arguments().count, self.code.outs_size);
        if count > outs.into() {
            reject!("invalid argument count ({count}) exceeds outsSize ({outs})");
        }
        Ok(())
    }

    /// The first argument's register and type.
    #[inline]
    pub(super) fn receiver(&self, instruction: Instruction) -> Checked<(u32, RegType)> {
        let register = instruction.arguments().get(0);
        let held = self.line.get(register);
        if !held.is(kinds::REFERENCE) {
            let message = format_args!(
                "tried to get class from non-reference register v{register} (type={})",
                self.show(held)
            );
            reject_register!(self, register, "a reference", "{message}");
        }
        Ok((register, held))
    }

    #[inline(always)]
    pub(super) fn check_receiver(
        &mut self,
        instruction: Instruction,
        callee: Callee,
        by_interface: bool,
    ) -> Checked {
        let (register, held) = self.receiver(instruction)?;
        let mut object = held;
        if held.is(kinds::UNINITIALIZED) {
            if Some(self.dex.method_id(callee.index).name) != self.types.known.init {
                reject_register!(self, register, CONSTRUCTED, "'this' arg must be initialized");
            }
            object = self.initialized(held);
        }
        let needed = match callee.lookup.found() {
            _ if by_interface => return Ok(()),
            Some(found) if !self.types.is_miranda(found, callee.named_class) => {
                RegType::of_class(found.class)
            }
            None if callee.lookup.is_unsettled() => return Ok(()),
            _ => callee.named_class,
        };
        if self.types.is_assignable(object, needed) {
            return Ok(());
        } else if object.is(kinds::UNRESOLVED) {
            self.fail_softly(SoftFailures::LINKING);
            return Ok(());
        }
        let (has, expected) = (self.show(held), self.show(needed));
        reject_register!(self, register, needed, "'this' argument '{has}' not instance of '{expected}'")
    }

    /// Any integer passes for any other. Classes are looked up through the caller's loader.
    #[inline(always)]
    pub(super) fn check_arguments(
        &mut self,
        instruction: Instruction,
        parameters: TypeList<'_>,
        has_receiver: bool,
    ) -> Checked {
        let (arguments, mut position) = (instruction.arguments(), u32::from(has_receiver));
        let count = arguments.count;
        self.types.steps += u64::from(count);
        for index in parameters.iter() {
            if position >= count {
                reject!(
                    "Rejecting invocation, expected {count} argument registers, method signature has {} or more",
                    position + 1
                );
            }
            let (register, needed) = (arguments.get(position), self.types.declared(index));
            if !needed.is(kinds::INTEGRAL) || !self.line.get(register).is(kinds::INTEGRAL) {
                self.expect(register, needed)?;
            }
            position += 1;
            if needed.is(kinds::LOW_HALF) {
                let high = arguments.get(position);
                if position < count && high != register + 1 {
                    let index = position - 1;
                    reject!(
                        "Rejecting invocation, long or double parameter at index {index} is not a pair: {register} + {high}."
                    );
                }
                position += 1;
            }
        }
        if position != count {
            reject!(
                "Rejecting invocation, expected {count} argument registers, method signature has {position}"
            );
        }
        Ok(())
    }

    /// A constructor call initializes every register that holds the same new object.
    fn construct(&mut self, instruction: Instruction) -> Checked {
        let ((register, held), needed) =
            (self.receiver(instruction)?, "a new object whose constructor has not run");
        if held.is(kinds::NULL) {
            reject_register!(self, register, needed, "unable to initialize null ref");
        } else if !held.is(kinds::UNINITIALIZED) {
            reject_register!(
                self,
                register,
                needed,
                "Expected initialization on uninitialized reference {}",
                self.show(held)
            );
        }
        let initialized = self.initialized(held);
        self.line.status.this_is_initialized |= held.kind == Kind::UninitializedThis;
        self.line.registers.iter_mut().filter(|register| **register == held).for_each(|it| *it = initialized);
        self.spend(self.line.registers.len())
    }

    #[inline]
    fn check_interface_receiver(&self, instruction: Instruction) -> Checked {
        let (register, held) = self.receiver(instruction)?;
        if held.is(kinds::UNINITIALIZED) {
            reject_register!(
                self,
                register,
                CONSTRUCTED,
                "interface call on uninitialized object {}",
                self.show(held)
            );
        }
        Ok(())
    }
}
