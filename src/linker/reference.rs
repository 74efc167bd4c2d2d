//! What an instruction asks the linker for.

use super::{ClassId, Field, MemberName, Method};
use crate::dex::instruction::{Instruction, InvokeKind, Op};
use crate::dex::{
    CallSiteIdx, DexFile, EncodedValue, FieldIdx, MethodHandleIdx, MethodIdx, ProtoIdx, TypeIdx,
};

/// A symbolic reference, with the use that is made of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    /// `const-class` and `instance-of`.
    ClassConstant(TypeIdx),
    /// `check-cast`, `new-array` and `filled-new-array`.
    Class(TypeIdx),
    NewInstance(TypeIdx),
    Field {
        index: FieldIdx,
        is_static: bool,
        is_write: bool,
    },
    Method {
        index: MethodIdx,
        kind: InvokeKind,
    },
    /// `invoke-polymorphic`: the method, and the call's own type.
    Polymorphic(MethodIdx, ProtoIdx),
    MethodType(ProtoIdx),
}

/// What a reference resolves to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Class(ClassId),
    Field(Field),
    /// For `invoke-super`, the body that runs.
    Method(Method),
    /// A method type, all of whose classes load.
    MethodType,
}

impl Target {
    /// The class itself, or the one that declares the member.
    pub fn class(self) -> Option<ClassId> {
        match self {
            Self::Class(class) | Self::Field(Field { class, .. }) | Self::Method(Method { class, .. }) => {
                Some(class)
            }
            Self::MethodType => None,
        }
    }
}

impl Reference {
    /// The instruction's reference. A method handle stands for its member, and a call site for its
    /// bootstrap method. An index that is out of range, which the verifier rejects, gives none.
    #[inline]
    pub fn of(instruction: Instruction, dex: &DexFile) -> Option<Self> {
        let field =
            |is_static, is_write| Self::Field { index: instruction.field_index(), is_static, is_write };
        let reference = match instruction.op() {
            Op::ConstClass | Op::InstanceOf => Self::ClassConstant(instruction.type_index()),
            Op::CheckCast | Op::NewArray | Op::FilledNewArray => Self::Class(instruction.type_index()),
            Op::NewInstance => Self::NewInstance(instruction.type_index()),
            Op::InstanceGet(_) => field(false, false),
            Op::InstancePut(_) => field(false, true),
            Op::StaticGet(_) => field(true, false),
            Op::StaticPut(_) => field(true, true),
            Op::Invoke(kind) => Self::Method { index: instruction.method_index(), kind },
            Op::InvokePolymorphic => Self::Polymorphic(instruction.method_index(), instruction.proto()),
            Op::ConstMethodType => Self::MethodType(ProtoIdx(instruction.index())),
            Op::ConstMethodHandle => Self::of_handle(dex, MethodHandleIdx(instruction.index()))?,
            Op::InvokeCustom => match dex.call_site(CallSiteIdx(instruction.index()))?.next()? {
                EncodedValue::MethodHandle(bootstrap) => Self::of_handle(dex, bootstrap)?,
                _ => return None,
            },
            _ => return None,
        };
        reference.is_in_range(dex).then_some(reference)
    }

    /// The member that a method handle names.
    pub fn of_handle(dex: &DexFile, index: MethodHandleIdx) -> Option<Self> {
        let handle = dex.method_handle(index)?;
        let kind = match handle.kind {
            access @ 0..4 => {
                return Some(Self::Field {
                    index: FieldIdx(handle.member),
                    is_static: access < 2,
                    is_write: access % 2 == 0,
                });
            }
            4 => InvokeKind::Static,
            5 => InvokeKind::Virtual,
            6 | 7 => InvokeKind::Direct,
            _ => InvokeKind::Interface,
        };
        Some(Self::Method { index: MethodIdx(handle.member), kind })
    }

    #[inline]
    fn is_in_range(self, dex: &DexFile) -> bool {
        let header = dex.header();
        match self {
            Self::ClassConstant(index) | Self::Class(index) | Self::NewInstance(index) => {
                index.0 < header.type_ids.size
            }
            Self::Field { index, .. } => index.0 < header.field_ids.size,
            Self::Method { index, .. } => index.0 < header.method_ids.size,
            Self::Polymorphic(index, proto) => {
                index.0 < header.method_ids.size && proto.0 < header.proto_ids.size
            }
            Self::MethodType(proto) => proto.0 < header.proto_ids.size,
        }
    }

    /// The class that it names, alone or as a member's owner.
    #[inline]
    pub fn named_class(self, dex: &DexFile) -> Option<TypeIdx> {
        match self {
            Self::ClassConstant(index) | Self::Class(index) | Self::NewInstance(index) => Some(index),
            Self::Field { index, .. } => Some(dex.field_id(index).class),
            Self::Method { index, .. } | Self::Polymorphic(index, _) => Some(dex.method_id(index).class),
            Self::MethodType(_) => None,
        }
    }

    /// The member that it names.
    pub fn named_member(self, dex: &DexFile) -> Option<MemberName<'_>> {
        match self {
            Self::Field { index, .. } => Some(MemberName::of_field(dex, index)),
            Self::Method { index, .. } | Self::Polymorphic(index, _) => {
                Some(MemberName::of_method(dex, index))
            }
            _ => None,
        }
    }
}
