//! `invoke-polymorphic` and `invoke-custom`, whose types come from the call site.

use super::method_lookup::Callee;
use crate::dex::instruction::Instruction;
use crate::dex::{CallSiteIdx, EncodedValue, ProtoIdx};
use crate::java::AccessFlags;
use crate::linker::Signature;
use crate::platform::verifying;
use crate::verifier::fault::{Checked, reject, reject_register};
use crate::verifier::method::{MethodVerifier, SoftFailures};
use crate::verifier::reg_type::{RegType, kinds};
use crate::verifier::types::Lookup;

const INVOKE_STATIC_HANDLE: u16 = 4;

impl MethodVerifier<'_, '_> {
    pub(super) fn invoke_polymorphic(&mut self, instruction: Instruction) -> Checked {
        let proto = self.dex.proto(instruction.proto());
        let checked = self.find_polymorphic(instruction).and_then(|callee| {
            self.check_outs(instruction)?;
            self.check_receiver(instruction, callee, false)?;
            self.check_arguments(instruction, proto.parameters, true).map(|()| callee)
        });
        // ART makes any failure so far hard by quoting it whole in a second one.
        let callee =
            checked.map_err(|fault| fault.reworded(|detail| format!("{}{detail}", self.location())))?;
        if let Some(found) = callee.lookup.found() {
            let class = self.types.name(found.class);
            if !matches!(&*class, "java.lang.invoke.MethodHandle" | "java.lang.invoke.VarHandle") {
                reject!("Signature polymorphic method in unsuppported class: {class}");
            }
        }
        let (register, held) = self.receiver(instruction)?;
        if held.is(kinds::UNRESOLVED) && !callee.lookup.is_unsettled() {
            reject_register!(
                self,
                register,
                callee.named_class,
                "invoke-polymorphic receiver has no class: {}",
                self.show(held)
            );
        }
        let result = self.types.declared(proto.return_type);
        self.set_result(instruction, result);
        Ok(())
    }

    fn find_polymorphic(&mut self, instruction: Instruction) -> Checked<Callee> {
        let (index, id) = (instruction.method_index(), self.dex.method_id(instruction.method_index()));
        let named_class = self.named_type(id.class)?;
        let is_var_handle = self.dex.descriptor(id.class) == "Ljava/lang/invoke/VarHandle;";
        let lookup = match self.types.method(index, named_class) {
            Lookup::Absent if is_var_handle && self.types.device_has(verifying::VAR_HANDLE_IS_HIDDEN) => {
                Lookup::Unsettled
            }
            lookup => lookup,
        };
        match lookup {
            Lookup::Unsettled => {}
            Lookup::Absent if named_class.class().is_none() => {
                let own = self.show(RegType::of_class(self.types.class));
                let (receiver, named) = (instruction.arguments().get(0), self.show(named_class));
                reject_register!(
                    self,
                    receiver,
                    named_class,
                    "(possibly) illegal class access: '{own}' -> '{named}'"
                );
            }
            Lookup::Absent => {
                let (class, name) = (self.dex.descriptor(id.class).pretty(), self.dex.string(id.name));
                reject!("couldn't find method {class}.{name} {}", Signature::Proto(self.dex, id.proto));
            }
            Lookup::Found(found) => {
                self.check_constructor_call(index, found, false)?;
                if !self.types.can_access(found) {
                    self.fail_softly(SoftFailures::LINKING);
                } else if !found.flags.contains(AccessFlags::NATIVE | AccessFlags::VARARGS) {
                    let method = self.method_text(found.class, index);
                    reject!("invoke type (METHOD_POLYMORPHIC) does not match method type of {method}");
                }
            }
        }
        Ok(Callee { index, named_class, lookup })
    }

    /// A static call of the call site's type. The bootstrap method is not looked up.
    pub(super) fn invoke_custom(&mut self, instruction: Instruction) -> Checked {
        let proto = self.dex.proto(self.call_site_type(instruction.index())?);
        self.check_outs(instruction)?;
        self.check_arguments(instruction, proto.parameters, false)?;
        let result = self.types.declared(proto.return_type);
        self.set_result(instruction, result);
        Ok(())
    }

    fn call_site_type(&mut self, index: u32) -> Checked<ProtoIdx> {
        let Some(values) = self.dex.call_site(CallSiteIdx(index)) else {
            let count =
                (0..index).take_while(|&earlier| self.dex.call_site(CallSiteIdx(earlier)).is_some()).count();
            self.spend(count)?;
            reject!("Bad call site id #{index} >= {count}");
        };
        let values: smallvec::SmallVec<[_; 3]> = values.take(3).collect();
        let (handle, proto) = match values[..] {
            [
                EncodedValue::MethodHandle(handle),
                EncodedValue::String(_),
                EncodedValue::MethodType(proto),
            ] => (handle, proto),
            [_, _, _] => reject!("Call site id #{index} has an argument of the wrong type"),
            _ => reject!("Call site #{index} has too few arguments: {} < 3", values.len()),
        };
        match self.dex.method_handle(handle).map(|handle| handle.kind) {
            Some(INVOKE_STATIC_HANDLE) => Ok(proto),
            Some(kind) => {
                reject!("Call site #{index} argument 0 method handle type is not InvokeStatic: {kind}")
            }
            None => reject!("Call site id #{index} argument 0 bad index {}", handle.0),
        }
    }
}
