//! A method's flags and signature.
//!
//! Most rules on flags belong to the dex file's own verifier; these are what is left for this one.

use super::fault::{Checked, reject};
use super::method::MethodVerifier;
use super::reg_type::{Kind, RegType, kinds};
use crate::java::AccessFlags;
use crate::platform::verifying;

/// The visibility that the native-method annotations must have to count.
const BUILD_VISIBILITY: u8 = 0;

impl MethodVerifier<'_, '_> {
    /// Old compilers leave the flag off, so the name decides.
    pub fn check_constructor_flag(&mut self) -> Checked {
        let (name, known) = (Some(self.dex.method_id(self.method.index).name), self.types.known);
        let is_constructor = name == known.init || name == known.clinit;
        if self.method.flags.is_constructor() && !is_constructor {
            reject!("method is marked as constructor, but not named accordingly");
        }
        self.is_instance_constructor = is_constructor && !self.method.flags.is_static();
        Ok(())
    }

    pub fn check_method_without_code(&mut self) -> Checked {
        if self.method.flags.is_native() {
            match self.check_native_annotations() {
                Err(fault) if self.types.device_has(verifying::NATIVE_ANNOTATIONS_ARE_VERIFIED) => Err(fault),
                _ => Ok(()),
            }
        } else if self.method.flags.is_abstract() {
            Ok(())
        } else {
            reject!("zero-length code in concrete non-native method")
        }
    }

    fn check_native_annotations(&self) -> Checked {
        let has = |name: &str| {
            let mut annotations = self.class_def.method_annotations(self.method.index);
            annotations.any(|(visibility, annotation)| visibility == BUILD_VISIBILITY && annotation == name)
        };
        let is_synchronized = self.method.flags.contains(AccessFlags::SYNCHRONIZED);
        if is_synchronized && has("Ldalvik/annotation/optimization/FastNative;") {
            reject!("fast native methods cannot be synchronized");
        } else if !has("Ldalvik/annotation/optimization/CriticalNative;") {
            return Ok(());
        } else if is_synchronized {
            reject!("critical native methods cannot be synchronized");
        } else if !self.method.flags.is_static() {
            reject!("critical native methods must be static");
        } else if self.dex.string(self.proto().shorty).0.contains(&b'L') {
            reject!("critical native methods must not have references as arguments or return type");
        }
        Ok(())
    }

    pub fn check_register_counts(&self) -> Checked {
        let (ins, registers) = (self.code.ins_size, self.code.registers_size);
        if ins > registers {
            reject!("bad register counts (ins={ins} regs={registers}");
        }
        Ok(())
    }

    /// Makes the working line that of the method's entry: the arguments fill the last registers.
    pub fn enter_arguments(&mut self) -> Checked {
        let (ins, end) = (u32::from(self.code.ins_size), u32::from(self.code.registers_size));
        self.spend(end as usize)?;
        self.line.reset(end as usize);
        let mut register = end - ins;
        if !self.method.flags.is_static() {
            if ins == 0 {
                reject!("expected 0 args, but method is not static");
            }
            let own = RegType::of_class(self.types.class);
            let awaits_super = self.is_instance_constructor && own != self.types.roots.object;
            self.line.status.this_is_initialized = self.is_instance_constructor && !awaits_super;
            self.line.set(register, if awaits_super { RegType::of(Kind::UninitializedThis) } else { own });
            register += 1;
        }
        let proto = self.proto();
        self.return_type = proto.return_type;
        for index in proto.parameters.iter() {
            let declared = self.types.declared(index);
            let words = 1 + u32::from(declared.is(kinds::LOW_HALF));
            if register + words > end {
                reject!("expected {ins} args, found more ({})", self.dex.descriptor(index));
            } else if declared == RegType::CONFLICT {
                reject!("unexpected signature type char '{}'", self.dex.descriptor(index));
            }
            self.line.set_declared(register, declared);
            register += words;
        }
        if register != end {
            reject!("expected {ins} arguments, found {}", register + ins - end);
        }
        Ok(())
    }
}
