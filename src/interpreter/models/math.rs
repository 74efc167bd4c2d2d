//! `java.lang.Math`, as far as its results are exact. The last bit of a logarithm or a sine is up to
//! the device's C library.

use super::numbers::widened;
use super::{Call, UNMODELLED, Vm};
use crate::interpreter::exceptions::ARITHMETIC;
use crate::interpreter::{Flow, Value};

pub fn statics(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    match call.kind(0) {
        b'I' | b'J' => integers(vm, call),
        kind @ (b'F' | b'D') => {
            let result = floating(call, kind)?;
            Ok(match call.key.result {
                b'F' => (result as f32).into(),
                b'I' => (result as i32).into(),
                b'J' => (result as i64).into(),
                _ => result.into(),
            })
        }
        _ => UNMODELLED,
    }
}

fn integers(vm: &mut Vm<'_, '_>, call: &Call<'_>) -> Flow<Value> {
    let (name, left) = (call.signature().0, i128::from(call[0].long()?));
    let right = i128::from(call.arguments.get(1).map_or(Ok(0), |it| it.long())?);
    let floor = || left / right - i128::from(left % right != 0 && (left < 0) != (right < 0));
    let exact = match name {
        "abs" => left.abs(),
        "min" => left.min(right),
        "max" => left.max(right),
        "floorDiv" | "floorMod" if right == 0 => return Err(vm.throw(ARITHMETIC, "divide by zero")),
        "floorDiv" => floor(),
        "floorMod" => left - floor() * right,
        "addExact" => left + right,
        "subtractExact" => left - right,
        "multiplyExact" => left * right,
        "incrementExact" => left + 1,
        "decrementExact" => left - 1,
        "negateExact" => -left,
        "toIntExact" => left,
        _ => return UNMODELLED,
    };
    let result = Value::from(exact as i64).narrowed(call.key.result);
    if name.ends_with("Exact") && i128::from(result.long()?) != exact {
        return Err(
            vm.throw(ARITHMETIC, if call.key.result == b'I' { "integer overflow" } else { "long overflow" })
        );
    }
    Ok(result)
}

fn floating(call: &Call<'_>, kind: u8) -> Flow<f64> {
    let (x, y) = (widened(kind, call[0])?, widened(kind, call[1]));
    let choose = |is_first: bool, y: f64| if x.is_nan() || !y.is_nan() && is_first { x } else { y };
    Ok(match call.signature().0 {
        "abs" => x.abs(),
        "min" => choose(x.total_cmp(&y?).is_le(), y?),
        "max" => choose(x.total_cmp(&y?).is_ge(), y?),
        "sqrt" => x.sqrt(),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "rint" => x.round_ties_even(),
        "round" => x.floor() + f64::from(x - x.floor() >= 0.5),
        "signum" if x == 0.0 => x,
        "signum" => x.signum(),
        "copySign" if !y?.is_nan() => x.copysign(y?),
        "ulp" if kind == b'D' && x.abs() < f64::MAX => x.abs().next_up() - x.abs(),
        "nextUp" if kind == b'D' => x.next_up(),
        "pow" => exact_power(x, y?).ok_or(crate::interpreter::Stop::Unknown)?,
        _ => return Err(crate::interpreter::Stop::Unknown),
    })
}

/// A power of an integer that a double holds exactly, which Java requires of every implementation.
fn exact_power(base: f64, exponent: f64) -> Option<f64> {
    let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < 1e9;
    let power =
        (base as i128).checked_pow(exponent as u32).filter(|_| is_whole(base) && is_whole(exponent))?;
    (exponent >= 0.0 && base != 0.0 && power.unsigned_abs() < 1 << 126 && power as f64 as i128 == power)
        .then_some(power as f64)
}
