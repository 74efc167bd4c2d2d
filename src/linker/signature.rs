//! A member's name and type, comparable across dex files, class files and the boot table.

use std::fmt;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::dex::{DexFile, FieldIdx, MethodIdx, ProtoIdx, TypeList};
use crate::java::{Descriptor, MethodDescriptor, Mutf8};

/// The type of a field or method.
#[derive(Clone, Copy)]
pub enum Signature<'a> {
    Field(Descriptor<'a>),
    Proto(&'a DexFile, ProtoIdx),
    Text(MethodDescriptor<'a>),
}

impl<'a> Signature<'a> {
    /// A method's parameter types; none for a field.
    pub fn parameters(self) -> impl Iterator<Item = Descriptor<'a>> + Clone {
        self.types().skip(1)
    }

    /// A field's type, or what a method returns.
    #[inline]
    pub fn result(self) -> Descriptor<'a> {
        match self {
            Self::Field(descriptor) => descriptor,
            Self::Proto(dex, index) => dex.descriptor(dex.proto(index).return_type),
            Self::Text(text) => text.return_type(),
        }
    }

    /// The result, then the parameters.
    #[inline]
    pub fn types(self) -> impl Iterator<Item = Descriptor<'a>> + Clone {
        let (mut result, mut indices, mut text) = (Some(self.result()), TypeList::default().iter(), None);
        match self {
            Self::Field(_) => {}
            Self::Proto(dex, index) => indices = dex.proto(index).parameters.iter(),
            Self::Text(descriptor) => text = Some(descriptor.parameters()),
        }
        // One closure, since a chain of adapters made this the slowest part of a lookup.
        std::iter::from_fn(move || match self {
            _ if result.is_some() => result.take(),
            Self::Proto(dex, _) => indices.next().map(|index| dex.descriptor(index)),
            _ => text.as_mut()?.next(),
        })
    }

    /// Whether they are the same. The boot table's `?` is the same as any type.
    pub fn matches(self, other: Signature<'_>) -> bool {
        if let (Self::Proto(dex, index), Signature::Proto(other_dex, other_index)) = (self, other)
            && std::ptr::eq(dex, other_dex)
        {
            return index == other_index;
        }
        let mut others = other.types();
        let is_same = |a: Descriptor<'_>, b: Descriptor<'_>| {
            a == b || a.element() == Descriptor::UNKNOWN || b.element() == Descriptor::UNKNOWN
        };
        self.types().all(|own| others.next().is_some_and(|other| is_same(own, other)))
            && others.next().is_none()
    }

    pub(super) fn hash(self) -> u32 {
        self.types().fold(0, |hash, descriptor| FixedState::with_seed(hash).hash_one(descriptor.0)) as u32
    }
}

/// As in a class file: `(I)V`, or a field's `I`.
impl fmt::Display for Signature<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !matches!(self, Self::Field(_)) {
            f.write_str("(")?;
            self.parameters().try_for_each(|parameter| write!(f, "{parameter}"))?;
            f.write_str(")")?;
        }
        write!(f, "{}", self.result())
    }
}

/// What members are matched on.
#[derive(Clone, Copy)]
pub struct MemberName<'a> {
    pub name: Mutf8<'a>,
    pub signature: Signature<'a>,
}

impl<'a> MemberName<'a> {
    /// A method written in the source: `MemberName::method("<init>", "()V")`.
    pub fn method(name: &'a str, descriptor: &'a str) -> Self {
        Self {
            name: Mutf8(name.as_bytes()),
            signature: Signature::Text(MethodDescriptor(descriptor.as_bytes())),
        }
    }

    /// A field written in the source.
    pub fn field(name: &'a str, descriptor: &'a str) -> Self {
        Self { name: Mutf8(name.as_bytes()), signature: Signature::Field(Descriptor::of(descriptor)) }
    }

    #[inline]
    pub fn of_method(dex: &'a DexFile, index: MethodIdx) -> Self {
        let id = dex.method_id(index);
        Self { name: dex.string(id.name), signature: Signature::Proto(dex, id.proto) }
    }

    #[inline]
    pub fn of_field(dex: &'a DexFile, index: FieldIdx) -> Self {
        let id = dex.field_id(index);
        Self { name: dex.string(id.name), signature: Signature::Field(dex.descriptor(id.field_type)) }
    }

    pub fn is_field(self) -> bool {
        matches!(self.signature, Signature::Field(_))
    }

    pub fn matches(self, other: MemberName<'_>) -> bool {
        self.name == other.name && self.signature.matches(other.signature)
    }

    /// ART's PrettyMethod and PrettyField: `void a.B.m(int, long)`, `int a.B.f`.
    pub fn pretty(self, class: &str) -> String {
        let declaration = format!("{} {class}.{}", self.signature.result().pretty(), self.name);
        if self.is_field() {
            return declaration;
        }
        let parameters: Vec<_> = self.signature.parameters().map(Descriptor::pretty).collect();
        format!("{declaration}({})", parameters.join(", "))
    }

    /// Equal for members that match, unless one has a `?`. Never 0.
    pub(super) fn key(self) -> u32 {
        self.key_with(self.signature.hash())
    }

    #[inline]
    pub(super) fn key_with(self, signature_hash: u32) -> u32 {
        (FixedState::with_seed(signature_hash.into()).hash_one(self.name.0) as u32).max(1)
    }
}

/// `run(I)V`, or a field's `count:I`.
impl fmt::Display for MemberName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.name, if self.is_field() { ":" } else { "" }, self.signature)
    }
}
