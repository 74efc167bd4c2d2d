//! What a register holds, as far as it says something about the device.

use super::When;
use crate::dex::instruction::{BinaryOp, Condition};
use crate::java::Mutf8;
use crate::platform::Levels;

/// `Build.VERSION.CODENAME` on a released device.
const RELEASED: &str = "REL";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Unknown,
    /// A number, a boolean, or null.
    Int(i32),
    /// `SDK_INT` plus this.
    Sdk(i32),
    Text(Mutf8<'a>),
    Codename,
    /// A constant of the process, which a class's initializer has worked out.
    Fixed,
    /// The method's own argument in this register, counted from the first.
    Argument(u32),
    Truth(Truth),
}

/// When a value is zero, false or null, and when it is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Truth {
    pub no: When,
    pub yes: When,
}

impl Truth {
    pub const EITHER: Self = Self { no: When::ALWAYS, yes: When::ALWAYS };
    pub const NEITHER: Self = Self { no: When::NEVER, yes: When::NEVER };
    /// Only run time decides.
    pub const PROBED: Self = Self { no: When::PERHAPS, yes: When::PERHAPS };

    pub const fn on(levels: Levels, others: Levels) -> Self {
        Self { no: When::on(others), yes: When::on(levels) }
    }

    pub fn constant(holds: bool) -> Self {
        Self::where_true(if holds { Levels::ALL } else { Levels::NONE })
    }

    fn where_true(levels: Levels) -> Self {
        Self::on(levels, !levels)
    }

    pub fn negated(self) -> Self {
        Self { no: self.yes, yes: self.no }
    }

    pub fn only(self, when: When) -> Self {
        Self { no: self.no & when, yes: self.yes & when }
    }

    pub fn or_else(self, other: Self) -> Self {
        Self { no: self.no | other.no, yes: self.yes | other.yes }
    }

    pub fn map(self, change: impl Fn(When) -> When) -> Self {
        Self { no: change(self.no), yes: change(self.yes) }
    }

    /// The levels at which it can go both ways, and neither is to be counted on.
    pub fn undecided(self) -> Levels {
        (self.no.may & self.yes.may) - self.no.sure - self.yes.sure
    }

    /// Whether some release rules an outcome out that another allows.
    pub fn depends_on_level(self) -> bool {
        [self.no.may, self.yes.may].iter().any(|&levels| levels != Levels::ALL && !levels.is_empty())
    }

    fn and(self, other: Self) -> Self {
        Self { no: self.no | other.no, yes: self.yes & other.yes }
    }
}

impl<'a> Value<'a> {
    pub const PROBED: Self = Self::Truth(Truth::PROBED);
    pub const OBJECT: Self = Self::Truth(Truth::on(Levels::ALL, Levels::NONE));

    pub fn truth(self) -> Truth {
        match self {
            Self::Unknown | Self::Argument(_) | Self::Fixed => Truth::EITHER,
            Self::Int(value) => Truth::constant(value != 0),
            Self::Sdk(offset) => Truth::where_true(levels_where(Condition::Ne, offset, 0)),
            Self::Text(_) | Self::Codename => Truth::constant(true),
            Self::Truth(truth) => truth,
        }
    }

    pub fn is_probed(self) -> bool {
        match self {
            Self::Truth(truth) => !truth.undecided().is_empty(),
            other => other == Self::Codename,
        }
    }

    pub fn depends_on_level(self) -> bool {
        matches!(self, Self::Sdk(_)) || self.truth().depends_on_level()
    }

    /// What a register holds where a path that runs `when` meets another.
    pub fn join(self, when: When, other: Self, other_when: When) -> Self {
        if self == other {
            return self;
        }
        Self::Truth(self.truth().only(when).or_else(other.truth().only(other_when)))
    }

    /// `self ? other`.
    pub fn compare(self, condition: Condition, other: Self) -> Truth {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Truth::constant(condition.holds(left, right)),
            (Self::Sdk(offset), Self::Int(bound)) => {
                Truth::where_true(levels_where(condition, offset, bound))
            }
            (Self::Int(_), _) => other.compare(mirrored(condition), self),
            // Unlike other branches, it goes the same way every time.
            (Self::Fixed, Self::Int(_)) => Truth::PROBED,
            (_, Self::Int(0)) if condition == Condition::Eq => self.truth().negated(),
            (_, Self::Int(0)) if condition == Condition::Ne => self.truth(),
            (_, Self::Int(bound)) if !self.is_probed() => {
                // Zero decides the comparison, and any other number may go either way.
                let Truth { no, yes } = self.truth();
                let of_zero = Truth::constant(condition.holds(0, bound)).only(no);
                of_zero.or_else(Truth::EITHER.only(yes))
            }
            // A bound that comes from elsewhere may well be the right one.
            (Self::Sdk(_), _) | (_, Self::Sdk(_)) => Truth::PROBED,
            _ if self.is_probed() || other.is_probed() => Truth::PROBED,
            _ => Truth::EITHER,
        }
    }

    /// `self.equals(other)`.
    pub fn equals(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Codename, Self::Text(text)) | (Self::Text(text), Self::Codename) => {
                Some(Self::Int((text == RELEASED).into()))
            }
            _ => None,
        }
    }

    /// `self ? other`, on ints. Compilers use the bitwise operations for booleans.
    pub fn calculate(self, op: BinaryOp, other: Self) -> Self {
        let is_flag = |value| matches!(value, Self::Truth(_));
        match (op, self, other) {
            (BinaryOp::Add, Self::Sdk(offset), Self::Int(n))
            | (BinaryOp::Add, Self::Int(n), Self::Sdk(offset)) => Self::Sdk(offset.wrapping_add(n)),
            (BinaryOp::Sub, Self::Sdk(offset), Self::Int(n)) => Self::Sdk(offset.wrapping_sub(n)),
            (BinaryOp::Xor, Self::Int(flag), Self::Int(1)) => Self::Int(flag ^ 1),
            (BinaryOp::Xor, Self::Truth(truth), Self::Int(1)) if truth.depends_on_level() => {
                Self::Truth(truth.negated())
            }
            (BinaryOp::And, ..) if is_flag(self) || is_flag(other) => {
                // Two numbers that are not zero may still have no bit in common.
                let both = self.truth().and(other.truth());
                Self::Truth(Truth { no: both.no | both.yes.doubted(), ..both })
            }
            (BinaryOp::Or, ..) if is_flag(self) || is_flag(other) => {
                Self::Truth(self.truth().negated().and(other.truth().negated()).negated())
            }
            (_, Self::Sdk(_), _) | (_, _, Self::Sdk(_)) => Self::PROBED,
            _ if self.is_probed() || other.is_probed() => Self::PROBED,
            _ => Self::Unknown,
        }
    }
}

/// The levels at which `SDK_INT + offset ? bound`.
fn levels_where(condition: Condition, offset: i32, bound: i32) -> Levels {
    let since = |first: i64| Levels::since(first.clamp(0, u32::MAX.into()) as u32);
    let bound = i64::from(bound) - i64::from(offset);
    let (at_least, above) = (since(bound), since(bound + 1));
    match condition {
        Condition::Eq => at_least - above,
        Condition::Ne => !(at_least - above),
        Condition::Lt => !at_least,
        Condition::Ge => at_least,
        Condition::Gt => above,
        Condition::Le => !above,
    }
}

/// The same comparison with its operands swapped.
fn mirrored(condition: Condition) -> Condition {
    match condition {
        Condition::Lt => Condition::Gt,
        Condition::Gt => Condition::Lt,
        Condition::Le => Condition::Ge,
        Condition::Ge => Condition::Le,
        symmetric => symmetric,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::dex::instruction::Condition::*;

    proptest! {
        #[test]
        fn comparisons_of_sdk_int_agree_with_arithmetic(
            condition in prop::sample::select(vec![Eq, Ne, Lt, Ge, Gt, Le]),
            offset in -40..40,
            bound in -10..80,
        ) {
            let direct = Value::Sdk(offset).compare(condition, Value::Int(bound));
            let swapped = Value::Int(bound).compare(condition, Value::Sdk(offset));
            for api in Levels::ALL.iter() {
                let sdk = api.level() as i32 + offset;
                prop_assert_eq!(api.has(direct.yes.may), condition.holds(sdk, bound));
                prop_assert_eq!(api.has(direct.no.may), !condition.holds(sdk, bound));
                prop_assert_eq!(api.has(swapped.yes.may), condition.holds(bound, sdk));
            }
        }
    }

    #[test]
    fn constants_on_two_sides_of_a_guard_join_into_a_flag() {
        let newer = Levels::since(26);
        let flag = Value::Int(1).join(When::on(newer), Value::Int(0), When::on(!newer));
        assert_eq!(flag.truth(), Truth::on(newer, !newer));
        assert_eq!(flag.calculate(BinaryOp::Xor, Value::Int(1)).truth().yes.may, !newer);
    }
}
