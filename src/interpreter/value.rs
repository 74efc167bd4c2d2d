//! What a register, a field or an array element holds.

use super::{Flow, Site, Stop};

/// An object's place in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ref(pub u32);

/// Where an unknown value came from: an index into the trace's list of sites.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin(pub u32);

/// A long or a double takes one value, in the first register of its pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// A primitive, or null as 0. Anything of 32 bits or less is extended as an int is.
    Bits(i64),
    Object(Ref),
    /// Anything. If it is a known object that can change, that object has escaped.
    Unknown(Origin),
    /// The same, except null.
    NonNull(Origin),
}

impl Origin {
    pub const NONE: Self = Self(u32::MAX);

    pub fn site(self, sites: &[Site]) -> Option<Site> {
        sites.get(self.0 as usize).copied()
    }
}

impl Value {
    pub const NULL: Self = Self::Bits(0);
    pub const VOID: Self = Self::Bits(0);
    pub const UNKNOWN: Self = Self::Unknown(Origin::NONE);

    #[inline]
    pub(super) fn long(self) -> Flow<i64> {
        if let Self::Bits(bits) = self { Ok(bits) } else { Err(Stop::Unknown) }
    }

    #[inline]
    pub(super) fn int(self) -> Flow<i32> {
        self.long().map(|bits| bits as i32)
    }

    pub(super) fn boolean(self) -> Flow<bool> {
        self.int().map(|int| int != 0)
    }

    pub(super) fn float(self) -> Flow<f32> {
        self.long().map(|bits| f32::from_bits(bits as u32))
    }

    pub(super) fn double(self) -> Flow<f64> {
        self.long().map(|bits| f64::from_bits(bits as u64))
    }

    /// The object, or `None` for null.
    #[inline]
    pub(super) fn nullable(self) -> Flow<Option<Ref>> {
        match self {
            Self::Object(object) => Ok(Some(object)),
            Self::NULL => Ok(None),
            _ => Err(Stop::Unknown),
        }
    }

    pub(super) fn is_null(self) -> Flow<bool> {
        if let Self::NonNull(_) = self { Ok(false) } else { self.nullable().map(|it| it.is_none()) }
    }

    pub fn object(self) -> Option<Ref> {
        self.nullable().ok().flatten()
    }

    /// Where it came from, if it is not known.
    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::Unknown(origin) | Self::NonNull(origin) => Some(origin),
            _ => None,
        }
    }

    /// The result of computing with operands of which some are unknown.
    pub fn derived_from(operands: &[Value]) -> Self {
        Self::Unknown(operands.iter().find_map(|operand| operand.origin()).unwrap_or(Origin::NONE))
    }

    /// As it reads back from a field or an element of the type with this letter.
    pub fn narrowed(self, kind: u8) -> Self {
        let Self::Bits(bits) = self else { return self };
        Self::Bits(match kind {
            b'Z' => (bits as u8).into(),
            b'B' => (bits as i8).into(),
            b'C' => (bits as u16).into(),
            b'S' => (bits as i16).into(),
            b'I' | b'F' => (bits as i32).into(),
            _ => bits,
        })
    }
}

macro_rules! from {
    ($($type:ty: |$it:ident| $value:expr,)*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from($it: $type) -> Self {
                $value
            }
        }
    )*};
}

from! {
    bool: |it| Self::Bits(it.into()),
    u16: |it| Self::Bits(it.into()),
    i32: |it| Self::Bits(it.into()),
    u32: |it| Self::from(it as i32),
    usize: |it| Self::from(it as i32),
    i64: |it| Self::Bits(it),
    f32: |it| Self::from(it.to_bits()),
    f64: |it| Self::Bits(it.to_bits() as i64),
    Ref: |it| Self::Object(it),
    (): |_it| Self::VOID,
}
