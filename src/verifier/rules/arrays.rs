//! Making, filling, reading and writing arrays.

use crate::dex::instruction::{Instruction, PayloadKind, Slot};
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{Kind, RegType, kinds};

const ARRAY: &str = "an array";

/// What an `aget` or `aput` finds in its array register.
enum Elements {
    Of(RegType),
    /// The access will throw, and nothing is known of the elements.
    OfNull,
    /// They are references of classes that cannot all be loaded.
    OfUnresolvedMerge,
}

impl MethodVerifier<'_, '_> {
    pub(super) fn array_length(&mut self, instruction: Instruction) -> Checked {
        let array = self.line.get(instruction.b());
        if !self.types.is_array(array) && !says_nothing(array) {
            reject_register!(self, instruction.b(), ARRAY, "array-length on non-array {}", self.show(array));
        }
        self.load(instruction, RegType::INT)
    }

    pub(super) fn new_array(&mut self, instruction: Instruction) -> Checked {
        let named = self.named_type(instruction.type_index())?;
        self.expect(instruction.b(), RegType::INT)?;
        self.load(instruction, self.types.exactly(named))
    }

    pub(super) fn filled_new_array(&mut self, instruction: Instruction) -> Checked {
        let named = self.named_type(instruction.type_index())?;
        let Some(element) = self.types.component(named).or(says_nothing(named).then_some(named)) else {
            reject!("new-array on non-array class {}", self.show(named));
        };
        // A release that goes on after a bad element reports the last.
        let mut outcome = self.spend(instruction.arguments().count as usize);
        for register in instruction.arguments().iter() {
            outcome = self.expect(register, element).and(outcome);
            let has_failed = outcome.is_err() || !self.types.is_assignable(self.line.get(register), element);
            if has_failed && self.types.device_has(verifying::FILLED_ARRAY_STOPS_AT_A_FAILURE) {
                self.set_result(instruction, RegType::CONFLICT);
                return outcome;
            }
        }
        self.set_result(instruction, self.types.exactly(named));
        outcome
    }

    pub(super) fn fill_array_data(&mut self, instruction: Instruction) -> Checked {
        let (register, needed) = (instruction.a(), "an array of primitives");
        let array = self.line.get(register);
        let width = match self.types.component(array).map(|element| (element.kind, element)) {
            _ if says_nothing(array) => return Ok(()),
            _ if array.is(kinds::UNRESOLVED) && self.types.is_array(array) => {
                reject_register!(
                    self,
                    register,
                    needed,
                    "invalid fill-array-data for array of type {}",
                    self.show(array)
                )
            }
            None => reject_register!(
                self,
                register,
                needed,
                "invalid fill-array-data with array type {}",
                self.show(array)
            ),
            Some((Kind::Boolean | Kind::Byte, _)) => 1,
            Some((Kind::Char | Kind::Short, _)) => 2,
            Some((Kind::Int | Kind::Float, _)) => 4,
            Some((Kind::LongLow | Kind::DoubleLow, _)) => 8,
            Some((_, element)) => {
                reject_register!(
                    self,
                    register,
                    needed,
                    "invalid fill-array-data with component type {}",
                    self.show(element)
                )
            }
        };
        let payload = self.reader.instruction(instruction.target());
        if payload.payload_kind() != Some(PayloadKind::ArrayData) {
            reject!("invalid magic for array-data");
        } else if payload.unit(1) != width {
            reject!("array-data size mismatch ({} vs {width})", payload.unit(1));
        }
        Ok(())
    }

    #[inline]
    fn elements(&mut self, instruction: Instruction, access: &str) -> Checked<Elements> {
        let (array, index) = (self.line.get(instruction.b()), self.line.get(instruction.c()));
        if !index.is(kinds::INTEGRAL) {
            reject_register!(
                self,
                instruction.c(),
                RegType::INT,
                "Invalid reg type for array index ({})",
                self.show(index)
            );
        }
        Ok(match self.types.component(array) {
            Some(element) => Elements::Of(element),
            None if says_nothing(array) => Elements::OfNull,
            None if self.types.is_array(array) => Elements::OfUnresolvedMerge,
            None => reject_register!(
                self,
                instruction.b(),
                ARRAY,
                "not array type {} with {access}",
                self.show(array)
            ),
        })
    }

    pub(super) fn array_get(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let element = match self.elements(instruction, "aget")? {
            Elements::Of(element) if element.fits(slot) => element,
            Elements::OfNull => return self.get_from_null(instruction, slot),
            Elements::OfUnresolvedMerge if slot == Slot::Object => {
                self.fail_softly(SoftFailures::LINKING);
                self.types.roots.object
            }
            Elements::Of(element) if !element.is(kinds::OBJECT) => {
                return self.wrong_primitive_array(instruction, slot);
            }
            _ => {
                let array = self.show(self.line.get(instruction.b()));
                reject_register!(
                    self,
                    instruction.b(),
                    array_for(slot),
                    "reference array type {array} source for category 1 aget"
                );
            }
        };
        self.line.set_declared(instruction.a(), element);
        Ok(())
    }

    #[cold]
    fn wrong_primitive_array(&self, instruction: Instruction, slot: Slot) -> Checked {
        let (register, needed) = (instruction.b(), array_for(slot));
        let array = self.show(self.line.get(register));
        if slot == Slot::Object {
            reject_register!(
                self,
                register,
                needed,
                "primitive array type {array} source for {}",
                instruction.opcode.name
            );
        }
        let opcode = self.show(self.slot_type(slot));
        reject_register!(self, register, needed, "array type {array} incompatible with aget of type {opcode}")
    }

    /// The value is never used, so it gets a type that merges with whatever the opcode can load.
    fn get_from_null(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let value = match slot {
            Slot::Object if self.line.get(instruction.b()) == RegType::UNSETTLED => RegType::UNSETTLED,
            Slot::Object => RegType::NULL,
            Slot::Single => RegType::constant(1),
            Slot::Wide => {
                self.line
                    .set_pair(instruction.a(), [Kind::ConstantsLow, Kind::ConstantsHigh].map(RegType::of));
                return Ok(());
            }
            _ => self.slot_type(slot),
        };
        self.load(instruction, value)
    }

    pub(super) fn array_put(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let (register, by_opcode) = (instruction.a(), self.slot_type(slot));
        match self.elements(instruction, "aput")? {
            Elements::Of(element) if slot != Slot::Object => self.put_primitive(register, element, slot),
            // The element's class is checked when the store happens.
            Elements::Of(element) if element.is(kinds::OBJECT) => self.expect(register, by_opcode),
            Elements::Of(_) => self.wrong_primitive_array(instruction, slot),
            Elements::OfNull => {
                let held = self.line.get(register);
                let is_floating =
                    matches!((slot, held.kind), (Slot::Single, Kind::Float) | (Slot::Wide, Kind::DoubleLow));
                self.expect(register, if is_floating { held } else { by_opcode })
            }
            Elements::OfUnresolvedMerge if slot == Slot::Object => {
                self.fail_softly(SoftFailures::LINKING);
                Ok(())
            }
            Elements::OfUnresolvedMerge => {
                let (opcode, array) = (self.show(by_opcode), self.show(self.line.get(instruction.b())));
                reject_register!(
                    self,
                    instruction.b(),
                    array_for(slot),
                    "put insn has type '{opcode}' but unresolved type '{array}'"
                )
            }
        }
    }
}

/// Whether a register passes for an array of any type.
fn says_nothing(array: RegType) -> bool {
    array.is(kinds::NULL) || array == RegType::UNSETTLED
}

fn array_for(slot: Slot) -> &'static str {
    match slot {
        Slot::Single => "an int[] or a float[]",
        Slot::Wide => "a long[] or a double[]",
        Slot::Object => "an array of references",
        Slot::Boolean => "a boolean[]",
        Slot::Byte => "a byte[]",
        Slot::Char => "a char[]",
        Slot::Short => "a short[]",
    }
}
