//! What an instruction does, whatever its encoding.

/// An operation. `a`, `b` and `c` are registers; they and `index`, `literal`, `target` and
/// `arguments` are methods of [`Instruction`](super::Instruction).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Nop,
    /// `a = b`
    Move(ValueKind),
    /// `a =` what the call or `filled-new-array` just before gave
    MoveResult(ValueKind),
    /// `a =` what the handler caught
    MoveException,
    ReturnVoid,
    /// `return a`
    Return(ValueKind),
    /// `a = literal`, 32 bits of any type
    Const,
    /// `a = literal`, 64 bits of either type
    ConstWide,
    /// `a = index`
    ConstString,
    /// `a = index.class`
    ConstClass,
    /// `a = index`
    ConstMethodHandle,
    /// `a = index`
    ConstMethodType,
    /// Locks `a`.
    MonitorEnter,
    /// Unlocks `a`.
    MonitorExit,
    /// `a = (index) a`
    CheckCast,
    /// `a = b instanceof index`
    InstanceOf,
    /// `a = b.length`
    ArrayLength,
    /// `a = new index`
    NewInstance,
    /// `a =` an array of type `index` and length `b`
    NewArray,
    /// An array of type `index` that holds `arguments`.
    FilledNewArray,
    /// Fills the array `a` from the payload at `target`.
    FillArrayData,
    /// `throw a`
    Throw,
    /// `goto target`
    Goto,
    /// Branches on `a`, by the payload at `target`.
    Switch,
    /// `a =` -1, 0 or 1 as `b` is below, equal to or above `c`; `nan` if either is NaN
    Compare {
        operands: Primitive,
        nan: i8,
    },
    /// `if (a ? b) goto target`
    If(Condition),
    /// `if (a ? 0) goto target`
    IfZero(Condition),
    /// `a = b[c]`
    ArrayGet(Slot),
    /// `b[c] = a`
    ArrayPut(Slot),
    /// `a = b.index`
    InstanceGet(Slot),
    /// `b.index = a`
    InstancePut(Slot),
    /// `a = index`
    StaticGet(Slot),
    /// `index = a`
    StaticPut(Slot),
    /// Calls the method `index` with `arguments`.
    Invoke(InvokeKind),
    /// Calls the method `index` with `arguments`, as if it had the type `proto`.
    InvokePolymorphic,
    /// Calls the call site `index` with `arguments`.
    InvokeCustom,
    /// `a = ?b`
    Unary(UnaryOp, Primitive),
    /// `a = (to) b`
    Convert {
        from: Primitive,
        to: Primitive,
    },
    /// `a = b ? c`. In a `/2addr` form, `b` is `a`. A shift's `c` is always an int.
    Binary(BinaryOp, Primitive),
    /// `a = b ? literal`, on ints
    BinaryLiteral(BinaryOp),
    /// No instruction of a dex file.
    Undefined,
}

/// What a `move` or `return` carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// A primitive of up to 32 bits.
    Single,
    Wide,
    Object,
}

/// The kind of field or array element that an access is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// An int or a float.
    Single,
    /// A long or a double.
    Wide,
    Object,
    Boolean,
    Byte,
    Char,
    Short,
}

/// An operand or result of arithmetic. The narrow ones occur only as the result of a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    pub const fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    /// Whether `left ? right` is true.
    pub fn holds(self, left: i32, right: i32) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Ge => left >= right,
            Self::Gt => left > right,
            Self::Le => left <= right,
        }
    }

    /// Whether it can compare references too.
    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Super,
    Direct,
    Static,
    Interface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    /// `literal - b`
    ReverseSub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

impl BinaryOp {
    pub const fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }
}

/// The table that an instruction's `index` points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexKind {
    String,
    Type,
    Field,
    Method,
    Proto,
    CallSite,
    MethodHandle,
}

impl Op {
    pub(super) const fn index_kind(self) -> Option<IndexKind> {
        use Op::*;
        Some(match self {
            ConstString => IndexKind::String,
            ConstClass | CheckCast | InstanceOf | NewInstance | NewArray | FilledNewArray => IndexKind::Type,
            InstanceGet(_) | InstancePut(_) | StaticGet(_) | StaticPut(_) => IndexKind::Field,
            Invoke(_) | InvokePolymorphic => IndexKind::Method,
            InvokeCustom => IndexKind::CallSite,
            ConstMethodHandle => IndexKind::MethodHandle,
            ConstMethodType => IndexKind::Proto,
            _ => return None,
        })
    }

    pub(super) const fn can_throw(self) -> bool {
        use BinaryOp::{Div, Rem};
        use Op::*;
        self.index_kind().is_some()
            || matches!(self, MonitorEnter | MonitorExit | Throw)
            || matches!(self, ArrayLength | FillArrayData | ArrayGet(_) | ArrayPut(_))
            || matches!(self, Binary(Div | Rem, Primitive::Int | Primitive::Long) | BinaryLiteral(Div | Rem))
    }

    /// Which of `a`, `b` and `c` are register pairs.
    pub(super) const fn pairs(self) -> [bool; 3] {
        use Op::*;
        match self {
            Move(ValueKind::Wide) => [true, true, false],
            MoveResult(ValueKind::Wide) | Return(ValueKind::Wide) | ConstWide => [true, false, false],
            ArrayGet(slot) | ArrayPut(slot) | InstanceGet(slot) | InstancePut(slot) | StaticGet(slot)
            | StaticPut(slot) => [matches!(slot, Slot::Wide), false, false],
            Compare { operands, .. } => [false, operands.is_wide(), operands.is_wide()],
            Unary(_, operand) => [operand.is_wide(), operand.is_wide(), false],
            Convert { from, to } => [to.is_wide(), from.is_wide(), false],
            Binary(op, kind) => [kind.is_wide(), kind.is_wide(), kind.is_wide() && !op.is_shift()],
            _ => [false; 3],
        }
    }

    pub(super) const fn writes_a(self) -> bool {
        use Op::*;
        matches!(self, Move(_) | MoveResult(_) | MoveException)
            || matches!(self, Const | ConstWide | ConstString | ConstClass)
            || matches!(self, ConstMethodHandle | ConstMethodType | InstanceOf | ArrayLength)
            || matches!(self, NewInstance | NewArray | ArrayGet(_) | InstanceGet(_) | StaticGet(_))
            || matches!(self, Compare { .. } | Unary(..) | Convert { .. } | Binary(..) | BinaryLiteral(_))
    }
}
