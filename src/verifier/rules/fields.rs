//! Reading and writing fields. The opcode must suit the field's type even if the field is absent.

use super::operands::CONSTRUCTED;
use crate::dex::instruction::{Instruction, Slot};
use crate::dex::{FieldIdx, TypeIdx};
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{Kind, RegType, kinds};
use crate::verifier::types::{Lookup, Member};

/// A field that an instruction names.
#[derive(Clone, Copy)]
struct Field {
    index: FieldIdx,
    named_class: RegType,
    field_type: TypeIdx,
    /// Absent also where the instruction may not use it.
    lookup: Lookup,
}

impl MethodVerifier<'_, '_> {
    pub(super) fn static_get(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let field = self.find_field(instruction.field_index())?;
        let field = self.usable(field, true);
        self.get(instruction, field, slot)
    }

    pub(super) fn static_put(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let field = self.find_field(instruction.field_index())?;
        let field = self.usable(field, true);
        self.put(instruction, field, slot)
    }

    pub(super) fn instance_get(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let field = self.instance_field(instruction, self.line.get(instruction.b()))?;
        self.get(instruction, field, slot)
    }

    pub(super) fn instance_put(&mut self, instruction: Instruction, slot: Slot) -> Checked {
        let object = self.line.get(instruction.b());
        let is_early = object.kind == Kind::UninitializedThis;
        let field = self.instance_field(
            instruction,
            if is_early { RegType::of_class(self.types.class) } else { object },
        )?;
        if is_early && field.lookup.found().is_none_or(|found| found.class != self.types.class) {
            self.check_early_write(instruction, field)?;
        }
        self.put(instruction, field, slot)
    }

    #[inline(always)]
    fn find_field(&mut self, index: FieldIdx) -> Checked<Field> {
        let id = self.dex.field_id(index);
        let named_class = self.named_type(id.class)?;
        Ok(Field { index, named_class, field_type: id.field_type, lookup: self.types.field(index) })
    }

    #[inline(always)]
    fn usable(&mut self, field: Field, as_static: bool) -> Field {
        match field.lookup.found() {
            Some(found) if found.flags.is_static() != as_static || !self.types.can_access(found) => {
                self.fail_softly(SoftFailures::LINKING);
                Field { lookup: Lookup::Absent, ..field }
            }
            _ => field,
        }
    }

    #[inline(always)]
    fn instance_field(&mut self, instruction: Instruction, object: RegType) -> Checked<Field> {
        if !object.is(kinds::REFERENCE) {
            let message = format_args!(
                "instance field access on object that has non-reference type {}",
                self.show(object)
            );
            reject_register!(self, instruction.b(), "a reference", "{message}");
        }
        let field = self.find_field(instruction.field_index())?;
        if let Some(found) = field.lookup.found() {
            let is_own = object.kind == Kind::UninitializedThis && found.class == self.types.class;
            if !is_own && !self.types.is_assignable(object, RegType::of_class(found.class)) {
                self.wrong_holder(instruction, found, object)?;
            }
        }
        Ok(self.usable(field, false))
    }

    /// Unlike most mismatches, this one is hard even if the object's class cannot be loaded.
    #[cold]
    fn wrong_holder(&self, instruction: Instruction, found: Member, object: RegType) -> Checked {
        let (register, field) = (instruction.b(), self.field_text(found.class, instruction.field_index()));
        if object.is(kinds::UNINITIALIZED) {
            reject_register!(
                self,
                register,
                CONSTRUCTED,
                "cannot access instance field {field} {}",
                self.too_early()
            );
        }
        let (holder, has) = (RegType::of_class(found.class), self.show(object));
        reject_register!(
            self,
            register,
            holder,
            "cannot access instance field {field} from object of type {has}"
        )
    }

    /// Before it calls `super()`, a constructor may write only fields that its own class declares.
    #[cold]
    fn check_early_write(&mut self, instruction: Instruction, field: Field) -> Checked {
        let (register, id) = (instruction.b(), self.dex.field_id(field.index));
        if self.types.device_has(verifying::EARLY_FIELD_WRITES_CONSULT_THE_DEX) {
            let mut own_fields = self.class_def.data().fields().inspect(|_| self.types.steps += 1);
            if own_fields.any(|own| own.index == field.index && !own.flags.is_static()) {
                return Ok(());
            }
            let (field_type, class) =
                (self.dex.descriptor(id.field_type), self.dex.descriptor(id.class).pretty());
            let field = format!("{field_type} {class}.{}", self.dex.string(id.name));
            reject_register!(
                self,
                register,
                CONSTRUCTED,
                "cannot access instance field {field} {}",
                self.too_early()
            );
        }
        let detail = match field.lookup.found() {
            Some(found) => {
                let field = self.field_text(found.class, field.index);
                format!("cannot access superclass instance field {field} {}", self.too_early())
            }
            None => format!(
                "Might be accessing a superclass instance field prior to the superclass being initialized in {}",
                self.method_text(self.types.class, self.method.index)
            ),
        };
        reject_register!(self, register, CONSTRUCTED, "{detail}")
    }

    fn too_early(&self) -> String {
        let method = self.method_text(self.types.class, self.method.index);
        format!("of a not fully initialized object within the context of {method}")
    }

    #[inline(always)]
    fn get(&mut self, instruction: Instruction, field: Field, slot: Slot) -> Checked {
        let field_type = self.member_type(field.lookup, field.field_type);
        if !field_type.fits(slot) {
            return self.wrong_opcode(field, field_type, slot, "get");
        }
        self.line.set_declared(instruction.a(), field_type);
        Ok(())
    }

    #[inline(always)]
    fn put(&mut self, instruction: Instruction, field: Field, slot: Slot) -> Checked {
        let own = self.types.class;
        let may_be_foreign_final = match field.lookup {
            Lookup::Found(found) => found.flags.is_final() && found.class != own,
            Lookup::Absent | Lookup::Unsettled => {
                field.named_class.class() != Some(own)
                    && self.types.target_has(verifying::TARGET_DOUBTS_UNRESOLVED_CLASSES)
            }
        };
        if may_be_foreign_final {
            self.fail_softly(SoftFailures::LINKING);
        }
        let field_type = self.member_type(field.lookup, field.field_type);
        match slot {
            Slot::Object if field_type.fits(slot) => self.expect(instruction.a(), field_type),
            Slot::Object => self.wrong_opcode(field, field_type, slot, "put"),
            _ => self.put_primitive(instruction.a(), field_type, slot),
        }
    }

    #[cold]
    fn wrong_opcode(&self, field: Field, field_type: RegType, slot: Slot, access: &str) -> Checked {
        let name =
            field.lookup.found().map_or("null".into(), |found| self.field_text(found.class, field.index));
        let (opcode, found) = (self.show(self.slot_type(slot)), self.show(field_type));
        if slot == Slot::Object {
            reject!(
                "expected field {name} to be compatible with type '{opcode}' but found type '{found}' in {access}-object"
            );
        }
        reject!("expected field {name} to be of type '{opcode}' but found type '{found}' in {access}")
    }
}
