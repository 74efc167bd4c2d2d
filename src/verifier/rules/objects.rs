//! `const-class`, `check-cast`, `instance-of` and `new-instance`.

use super::operands::CONSTRUCTED;
use crate::dex::instruction::Instruction;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{Kind, RegType, kinds};

impl MethodVerifier<'_, '_> {
    pub(super) fn const_class(&mut self, instruction: Instruction) -> Checked {
        self.named_type(instruction.type_index())?;
        self.load(instruction, self.types.roots.class)
    }

    /// The register takes the named type, even if that tells less than was known.
    pub(super) fn check_cast(&mut self, instruction: Instruction) -> Checked {
        let named = self.check_type_test(instruction, instruction.a())?;
        self.line.refine(instruction.a(), named);
        Ok(())
    }

    pub(super) fn instance_of(&mut self, instruction: Instruction) -> Checked {
        self.check_type_test(instruction, instruction.b())?;
        self.load(instruction, RegType::BOOLEAN)
    }

    #[inline]
    fn check_type_test(&mut self, instruction: Instruction, register: u32) -> Checked<RegType> {
        let (named, name) = (self.named_type(instruction.type_index())?, instruction.opcode.row().name);
        let held = self.line.get(register);
        if !named.is(kinds::OBJECT) {
            reject!("{name} on unexpected class {}", self.show(named));
        } else if !held.is(kinds::REFERENCE) {
            reject_register!(self, register, "a reference", "{name} on non-reference in v{register}");
        } else if held.is(kinds::UNINITIALIZED) {
            reject_register!(self, register, CONSTRUCTED, "{name} on uninitialized reference in v{register}");
        }
        Ok(named)
    }

    pub(super) fn new_instance(&mut self, instruction: Instruction) -> Checked {
        let named = self.named_type(instruction.type_index())?;
        if named.class().is_some_and(|class| !self.types.is_instantiable(class)) {
            self.fail_softly(SoftFailures::LINKING);
        }
        // An object from an earlier turn of a loop must not be initialized along with this one.
        let made = RegType { kind: Kind::Uninitialized, value: instruction.pc };
        self.spend(self.line.registers.len())?;
        for register in 0..self.line.registers.len() as u32 {
            if self.line.get(register) == made {
                self.line.set(register, RegType::CONFLICT);
            }
        }
        self.load(instruction, made)
    }

    /// The type that an uninitialized object has once its constructor is called.
    #[inline]
    pub fn initialized(&mut self, uninitialized: RegType) -> RegType {
        if uninitialized.kind == Kind::UninitializedThis {
            return RegType::of_class(self.types.class);
        }
        let made = self.types.declared(self.reader.instruction(uninitialized.value).type_index());
        self.types.exactly(made)
    }
}
