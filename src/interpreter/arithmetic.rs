//! Java's arithmetic. An unknown operand gives an unknown result.

use super::{Flow, Stop, Value};
use crate::dex::instruction::{BinaryOp, Primitive, UnaryOp};

/// `None` for a division by zero.
#[inline]
pub fn binary(op: BinaryOp, kind: Primitive, left: Value, right: Value) -> Flow<Option<Value>> {
    let divides =
        matches!(op, BinaryOp::Div | BinaryOp::Rem) && matches!(kind, Primitive::Int | Primitive::Long);
    if divides && right.long()? == 0 {
        return Ok(None);
    }
    let known = || {
        Ok::<Value, Stop>(match kind {
            Primitive::Long => integer(op, left.long()?, right.long()?, u64::BITS).into(),
            Primitive::Float => (floating(op, left.float()?.into(), right.float()?.into()) as f32).into(),
            Primitive::Double => floating(op, left.double()?, right.double()?).into(),
            _ => (integer(op, left.int()?.into(), right.int()?.into(), u32::BITS) as i32).into(),
        })
    };
    Ok(Some(known().unwrap_or_else(|_| Value::derived_from(&[left, right]))))
}

/// Correct in its low `width` bits.
#[inline]
fn integer(op: BinaryOp, left: i64, right: i64, width: u32) -> i64 {
    let distance = right as u32 & (width - 1);
    match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::ReverseSub => right.wrapping_sub(left),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div => left.wrapping_div(right),
        BinaryOp::Rem => left.wrapping_rem(right),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Shl => left << distance,
        BinaryOp::Shr => left >> distance,
        BinaryOp::Ushr => ((left as u64 & !0 >> (u64::BITS - width)) >> distance) as i64,
    }
}

/// A double has more than twice a float's digits, so rounding its result again gives the float's.
fn floating(op: BinaryOp, left: f64, right: f64) -> f64 {
    match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        _ => left % right,
    }
}

pub fn unary(op: UnaryOp, kind: Primitive, operand: Value) -> Flow<Value> {
    Ok(match (op, kind) {
        (UnaryOp::Not, _) => (!operand.long()?).into(),
        (_, Primitive::Long) => operand.long()?.wrapping_neg().into(),
        (_, Primitive::Float) => (-operand.float()?).into(),
        (_, Primitive::Double) => (-operand.double()?).into(),
        _ => operand.int()?.wrapping_neg().into(),
    })
}

/// Rust's casts round, saturate and treat NaN as Java's do.
pub fn convert(from: Primitive, to: Primitive, operand: Value) -> Flow<Value> {
    macro_rules! cast {
        ($number:expr) => {
            match to {
                Primitive::Byte => i32::from($number as i32 as i8).into(),
                Primitive::Short => i32::from($number as i32 as i16).into(),
                Primitive::Char => ($number as i32 as u16).into(),
                Primitive::Int => ($number as i32).into(),
                Primitive::Long => ($number as i64).into(),
                Primitive::Float => ($number as f32).into(),
                Primitive::Double => ($number as f64).into(),
            }
        };
    }
    Ok(match from {
        Primitive::Float => cast!(operand.float()?),
        Primitive::Double => cast!(operand.double()?),
        _ => cast!(operand.long()?),
    })
}

pub fn compare(kind: Primitive, nan: i8, left: Value, right: Value) -> Flow<Value> {
    let order = match kind {
        Primitive::Float => left.float()?.partial_cmp(&right.float()?),
        Primitive::Double => left.double()?.partial_cmp(&right.double()?),
        _ => Some(left.long()?.cmp(&right.long()?)),
    };
    Ok(order.map_or(nan.into(), |order| order as i32).into())
}
