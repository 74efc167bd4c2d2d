//! How large a file's code is once nothing in it is shared.
//!
//! An instruction names a class of any length in two bytes, and any number of methods may have one
//! body. Whatever reports on each instruction by name therefore asks here first.

use super::instruction::{IndexKind, Instruction, Op};
use super::{
    CallSiteIdx, ClassDef, DexFile, EncodedValue, FieldIdx, MethodHandleIdx, MethodIdx, ProtoIdx, TypeIdx,
};
use crate::Error;
use crate::limits::dex::{EXPANSION_FREE_BYTES, EXPANSION_RATIO, ORDINARY_NAME_BYTES};

/// What a record of one reference takes, besides its names.
const RECORD_BYTES: usize = 64;

impl DexFile {
    /// [`ClassDef::check_expansion`] for all classes together. An ordinary file's code is not read.
    pub fn check_expansion(&self, location: &str) -> Result<(), Error> {
        if self.has_ordinary_names() && self.has_ordinary_sharing() {
            return Ok(());
        }
        self.within_limit(location, self.class_defs().flat_map(ClassDef::spelled_lengths))
    }

    fn within_limit(&self, what: &str, mut lengths: impl Iterator<Item = usize>) -> Result<(), Error> {
        let allowed = EXPANSION_FREE_BYTES + EXPANSION_RATIO * u64::from(self.header().file_size);
        let left = lengths.try_fold(allowed, |left, length| left.checked_sub(length as u64));
        left.map(drop).ok_or_else(|| {
            Error::Limit(format!(
                "{what}: with shared names and code spelled out, it is more than {EXPANSION_RATIO} times \
                 the size of its dex file"
            ))
        })
    }

    fn has_ordinary_names(&self) -> bool {
        let header = self.header();
        let types = (0..header.type_ids.size).map(|index| self.type_length(TypeIdx(index)));
        let protos = (0..header.proto_ids.size).map(|index| self.proto_length(ProtoIdx(index)));
        let fields = (0..header.field_ids.size).map(|index| self.field_id(FieldIdx(index)).name);
        let methods = (0..header.method_ids.size).map(|index| self.method_id(MethodIdx(index)).name);
        let members = fields.chain(methods).map(|name| self.string(name).0.len());
        types.chain(protos).chain(members).all(|length| length <= ORDINARY_NAME_BYTES)
    }

    /// Whether the bodies would fit in the file if each method had its own.
    fn has_ordinary_sharing(&self) -> bool {
        let methods = self.class_defs().flat_map(|class| class.data().methods());
        let bodies = methods.filter_map(|method| method.code(self));
        bodies.map(|code| size_of_val(code.units) as u64).sum::<u64>() <= self.header().file_size.into()
    }

    fn type_length(&self, index: TypeIdx) -> usize {
        self.descriptor(index).0.len()
    }

    fn proto_length(&self, index: ProtoIdx) -> usize {
        let proto = self.proto(index);
        let types = proto.parameters.iter().chain([proto.return_type]);
        types.map(|index| self.type_length(index)).fold(0, usize::saturating_add)
    }

    fn method_length(&self, index: MethodIdx) -> usize {
        let method = self.method_id(index);
        self.type_length(method.class) + self.string(method.name).0.len() + self.proto_length(method.proto)
    }

    fn field_length(&self, index: FieldIdx) -> usize {
        let field = self.field_id(index);
        self.type_length(field.class) + self.string(field.name).0.len() + self.type_length(field.field_type)
    }

    /// `None` for an instruction that refers to nothing, or only to a string.
    fn reference_length(&self, instruction: Instruction) -> Option<usize> {
        Some(match instruction.opcode.index_kind? {
            IndexKind::String => return None,
            IndexKind::Type => self.type_length(instruction.type_index()),
            IndexKind::Field => self.field_length(instruction.field_index()),
            IndexKind::Method if matches!(instruction.op(), Op::InvokePolymorphic) => {
                self.method_length(instruction.method_index()) + self.proto_length(instruction.proto())
            }
            IndexKind::Method => self.method_length(instruction.method_index()),
            IndexKind::Proto => self.proto_length(ProtoIdx(instruction.index())),
            IndexKind::MethodHandle => self.handle_length(MethodHandleIdx(instruction.index())),
            IndexKind::CallSite => match self.call_site(CallSiteIdx(instruction.index()))?.next()? {
                EncodedValue::MethodHandle(bootstrap) => self.handle_length(bootstrap),
                _ => 0,
            },
        })
    }

    /// The handle's kind says which table its member is in. The longer of the two will do.
    fn handle_length(&self, index: MethodHandleIdx) -> usize {
        let longer = |member| self.field_length(FieldIdx(member)).max(self.method_length(MethodIdx(member)));
        self.method_handle(index).map_or(0, |handle| longer(handle.member))
    }
}

impl<'a> ClassDef<'a> {
    /// Refuses a class whose references, each with its method's name, would dwarf the file.
    pub fn check_expansion(self, name: &str) -> Result<(), Error> {
        self.dex.within_limit(name, self.spelled_lengths())
    }

    /// One length for each supertype, method and instruction.
    fn spelled_lengths(self) -> impl Iterator<Item = usize> + 'a {
        let (dex, own) = (self.dex, self.descriptor().0.len());
        let supertypes = self.superclass().into_iter().chain(self.interfaces().iter());
        let methods = self.data().methods().flat_map(move |method| {
            let record = RECORD_BYTES + dex.method_length(method.index);
            let instructions = method.code(dex).into_iter().flat_map(|code| code.instructions_and_payloads());
            let length = move |it: Instruction| {
                dex.reference_length(it).map_or(it.size() as usize, |name| record + name)
            };
            instructions.map(length).chain([record])
        });
        supertypes.map(move |supertype| own + dex.type_length(supertype)).chain(methods)
    }
}
