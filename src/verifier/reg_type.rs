//! What the verifier knows of one register.

use crate::dex::TypeIdx;
use crate::dex::instruction::{Primitive, Slot};
use crate::loader::ClassId;

/// The type of a register at one point of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub(super) struct RegType {
    pub kind: Kind,
    /// What `kind` says that it is; else 0.
    pub value: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub(super) enum Kind {
    /// Not written on some path.
    Undefined,
    /// Written with clashing types on two paths. Also stands for `void`.
    Conflict,

    // 32-bit constants are known only by range. The value is the range's far end.
    Zero,
    One,
    ZeroOrOne,
    PositiveByte,
    PositiveShort,
    CharConstant,
    ByteConstant,
    ShortConstant,
    IntConstant,

    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Float,

    LongLow,
    LongHigh,
    DoubleLow,
    DoubleHigh,
    // The halves of a 64-bit constant, with their bits; and of a merge of several, with all their bits.
    ConstantLow,
    ConstantHigh,
    ConstantsLow,
    ConstantsHigh,

    /// An element of a null array. Unlike `Zero`, it is no integer.
    Null,
    /// An instance of the class, or of a subclass.
    Reference,
    /// An instance of exactly the class, which could have subclasses.
    Exact,
    /// An instance of a class that cannot be loaded, by [`UnresolvedName`].
    Unresolved,
    /// One of several classes, of which some cannot be loaded, by its place in the method's list.
    UnresolvedMerge,
    /// What the `new-instance` at this pc made, before its constructor is called.
    Uninitialized,
    /// A constructor's `this`, before it calls another.
    UninitializedThis,
    /// A reference whose class the boot table cannot settle. It passes every test of class.
    Unsettled,
}

/// A set of kinds.
#[derive(Clone, Copy)]
pub(super) struct Kinds(u64);

impl Kinds {
    const fn of(kinds: &[Kind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32).or(Self::of(rest)),
        }
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    const fn and(self, kinds: &[Kind]) -> Self {
        self.or(Self::of(kinds))
    }
}

/// The sets that ART asks about. Those named for a primitive hold what is assignable to it.
pub(super) mod kinds {
    use super::Kind::*;
    use super::Kinds;

    pub const BOOLEAN: Kinds = Kinds::of(&[Zero, One, ZeroOrOne, Boolean]);
    pub const BYTE: Kinds = BOOLEAN.and(&[PositiveByte, ByteConstant, Byte]);
    pub const SHORT: Kinds = BYTE.and(&[PositiveShort, ShortConstant, Short]);
    pub const CHAR: Kinds = BOOLEAN.and(&[PositiveByte, PositiveShort, CharConstant, Char]);
    pub const INTEGRAL: Kinds = SHORT.or(CHAR).and(&[IntConstant, Int]);
    pub const CONSTANT: Kinds = Kinds(INTEGRAL.0 & !Kinds::of(&[Boolean, Byte, Short, Char, Int]).0);
    pub const FLOAT: Kinds = CONSTANT.and(&[Float]);
    pub const SINGLE: Kinds = INTEGRAL.or(FLOAT);

    pub const CONSTANT_LOW: Kinds = Kinds::of(&[ConstantLow, ConstantsLow]);
    pub const CONSTANT_HIGH: Kinds = Kinds::of(&[ConstantHigh, ConstantsHigh]);
    pub const LONG: Kinds = CONSTANT_LOW.and(&[LongLow]);
    pub const DOUBLE: Kinds = CONSTANT_LOW.and(&[DoubleLow]);
    pub const LONG_HIGH: Kinds = CONSTANT_HIGH.and(&[LongHigh]);
    pub const DOUBLE_HIGH: Kinds = CONSTANT_HIGH.and(&[DoubleHigh]);
    pub const LOW_HALF: Kinds = LONG.or(DOUBLE);
    pub const HALF: Kinds = LOW_HALF.or(LONG_HIGH).or(DOUBLE_HIGH);

    pub const NULL: Kinds = Kinds::of(&[Zero, Null]);
    pub const CLASS: Kinds = Kinds::of(&[Reference, Exact]);
    pub const UNRESOLVED: Kinds = Kinds::of(&[Unresolved, UnresolvedMerge]);
    pub const UNINITIALIZED: Kinds = Kinds::of(&[Uninitialized, UninitializedThis]);
    /// A reference that is neither known to be null nor uninitialized.
    pub const OBJECT: Kinds = CLASS.or(UNRESOLVED).and(&[Unsettled]);
    pub const REFERENCE: Kinds = OBJECT.or(NULL).or(UNINITIALIZED);
    pub const NONE: Kinds = Kinds(0);
}

/// A class that cannot be loaded: a type of the dex, less some of its array dimensions.
#[derive(Clone, Copy)]
pub(super) struct UnresolvedName {
    pub index: TypeIdx,
    pub stripped: u8,
}

impl RegType {
    pub const UNDEFINED: Self = Self::of(Kind::Undefined);
    pub const CONFLICT: Self = Self::of(Kind::Conflict);
    pub const ZERO: Self = Self::of(Kind::Zero);
    pub const NULL: Self = Self::of(Kind::Null);
    pub const UNSETTLED: Self = Self::of(Kind::Unsettled);
    pub const BOOLEAN: Self = Self::of(Kind::Boolean);
    pub const INT: Self = Self::of(Kind::Int);

    pub const fn of(kind: Kind) -> Self {
        Self { kind, value: 0 }
    }

    /// The whole type as one number: 0 if undefined, and 1 for a conflict.
    #[inline]
    pub fn bits(self) -> u64 {
        u64::from(self.value) << u32::BITS | self.kind as u64
    }

    #[inline]
    pub fn is(self, kinds: Kinds) -> bool {
        kinds.0 >> self.kind as u32 & 1 != 0
    }

    #[inline]
    pub fn constant(value: i32) -> Self {
        let (kind, far_end) = match value {
            0 => (Kind::Zero, 0),
            1 => (Kind::One, 1),
            2..=0x7f => (Kind::PositiveByte, 0x7f),
            0x80..=0x7fff => (Kind::PositiveShort, 0x7fff),
            0x8000..=0xffff => (Kind::CharConstant, 0xffff),
            -0x80..0 => (Kind::ByteConstant, -0x80),
            -0x8000..-0x80 => (Kind::ShortConstant, -0x8000),
            _ => (Kind::IntConstant, i32::MAX),
        };
        Self { kind, value: far_end as u32 }
    }

    /// The type that a descriptor's letter gives; of a wide one, its low half.
    #[inline]
    pub fn of_letter(letter: u8) -> Self {
        Self::of(match letter {
            b'Z' => Kind::Boolean,
            b'B' => Kind::Byte,
            b'S' => Kind::Short,
            b'C' => Kind::Char,
            b'I' => Kind::Int,
            b'F' => Kind::Float,
            b'J' => Kind::LongLow,
            b'D' => Kind::DoubleLow,
            _ => Kind::Conflict,
        })
    }

    #[inline]
    pub fn of_primitive(primitive: Primitive) -> Self {
        Self::of(match primitive {
            Primitive::Byte => Kind::Byte,
            Primitive::Char => Kind::Char,
            Primitive::Short => Kind::Short,
            Primitive::Int => Kind::Int,
            Primitive::Long => Kind::LongLow,
            Primitive::Float => Kind::Float,
            Primitive::Double => Kind::DoubleLow,
        })
    }

    /// The type of a variable that is declared with `class`.
    #[inline]
    pub fn of_class(class: ClassId) -> Self {
        match class.primitive_descriptor() {
            Some(descriptor) => Self::of_letter(descriptor.kind()),
            None => Self { kind: Kind::Reference, value: class.to_bits() },
        }
    }

    pub fn unresolved(name: UnresolvedName) -> Self {
        Self { kind: Kind::Unresolved, value: name.index.0 << 8 | u32::from(name.stripped) }
    }

    /// The name of an `Unresolved`.
    pub fn unresolved_name(self) -> UnresolvedName {
        UnresolvedName { index: TypeIdx(self.value >> 8), stripped: self.value as u8 }
    }

    /// The class of an initialized, resolved reference.
    #[inline]
    pub fn class(self) -> Option<ClassId> {
        self.is(kinds::CLASS).then(|| ClassId::from_bits(self.value))
    }

    /// What may be assigned to this primitive type.
    #[inline]
    pub fn takes(self) -> Kinds {
        match self.kind {
            Kind::Boolean => kinds::BOOLEAN,
            Kind::Byte => kinds::BYTE,
            Kind::Short => kinds::SHORT,
            Kind::Char => kinds::CHAR,
            Kind::Int => kinds::INTEGRAL,
            Kind::Float => kinds::FLOAT,
            Kind::LongLow => kinds::LONG,
            Kind::DoubleLow => kinds::DOUBLE,
            _ => kinds::NONE,
        }
    }

    /// The other half of a long or a double.
    #[inline]
    pub fn high_half(self) -> Self {
        Self::of(if self.kind == Kind::LongLow { Kind::LongHigh } else { Kind::DoubleHigh })
    }

    /// Whether this and `high` are the two halves of one value.
    #[inline]
    pub fn pairs_with(self, high: Self) -> bool {
        match self.kind {
            Kind::LongLow | Kind::DoubleLow => high == self.high_half(),
            _ => self.is(kinds::CONSTANT_LOW) && high.is(kinds::CONSTANT_HIGH),
        }
    }

    /// Whether a field or array element of this type is accessed by the opcodes for `slot`.
    #[inline]
    pub fn fits(self, slot: Slot) -> bool {
        match slot {
            Slot::Single => matches!(self.kind, Kind::Int | Kind::Float),
            Slot::Wide => self.is(kinds::LOW_HALF),
            Slot::Object => self.is(kinds::OBJECT),
            Slot::Boolean => self.kind == Kind::Boolean,
            Slot::Byte => self.kind == Kind::Byte,
            Slot::Char => self.kind == Kind::Char,
            Slot::Short => self.kind == Kind::Short,
        }
    }
}
