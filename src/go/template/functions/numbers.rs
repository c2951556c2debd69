//! Conversions and arithmetic. Where sprig wraps around, these fail.

use super::call::{ANY, Call, Function};
use crate::go::template::{Datum, Dialect, Result};
use crate::yaml::Scalar;

const NOT_A_NUMBER: &str = "the string does not hold a number of the kind that is needed";
pub const OVERFLOW: &str = "a number goes past the limit of 64 bits";

pub const FUNCTIONS: &[Function] = &[
    Function("int", 1..=1, |call| to_int(call, &call.args[0]).map(Datum::int)),
    Function("int64", 1..=1, |call| to_int(call, &call.args[0]).map(Datum::int)),
    Function("float64", 1..=1, |call| Datum::float(to_float(call, &call.args[0])?)),
    Function("atoi", 1..=1, |call| match call.text(0)? {
        "" => Ok(Datum::int(0)),
        text => or_zero(call, &call.args[0], text.parse::<i64>().map_err(|_| NOT_A_NUMBER.into())).map(Datum::int),
    }),
    Function("add", 1..=ANY, |call| fold(call, i64::checked_add)),
    Function("add1", 1..=1, |call| Ok(Datum::int(to_int(call, &call.args[0])?.checked_add(1).ok_or(OVERFLOW)?))),
    Function("sub", 2..=2, |call| fold(call, i64::checked_sub)),
    Function("mul", 1..=ANY, |call| fold(call, i64::checked_mul)),
    Function("div", 2..=2, |call| divide(call, i64::checked_div)),
    Function("mod", 2..=2, |call| divide(call, i64::checked_rem)),
    Function("max", 1..=ANY, |call| fold(call, |a, b| Some(a.max(b)))),
    Function("min", 1..=ANY, |call| fold(call, |a, b| Some(a.min(b)))),
    Function("floor", 1..=1, |call| Datum::float(to_float(call, &call.args[0])?.floor())),
    Function("ceil", 1..=1, |call| Datum::float(to_float(call, &call.args[0])?.ceil())),
    Function("round", 2..=2, |call| {
        // Parsing is exact, and `powf` alone would make every start load libm.
        let scale: f64 = format!("1e{}", call.int(1)?).parse().unwrap_or(f64::NAN);
        let scaled = to_float(call, &call.args[0])? * scale;
        // Sprig rounds every negative number down.
        Datum::float(if scaled.fract() >= 0.5 { scaled.ceil() } else { scaled.floor() } / scale)
    }),
    Function("until", 1..=1, |call| count(call, 0, call.int(0)?, call.int(0)?.signum())),
    Function("untilStep", 3..=3, |call| count(call, call.int(0)?, call.int(1)?, call.int(2)?)),
];

/// Turns a failed conversion into 0 for Cluster API, as sprig does.
fn or_zero<T: Default>(call: &Call, datum: &Datum, number: Result<T>) -> Result<T> {
    match number {
        Err(_) if datum.is_nil() && call.context.dialect == Dialect::ClusterApi => Ok(T::default()),
        Err(reason) => call.context.tolerate(reason, "0").map(|()| T::default()),
        number => number,
    }
}

pub fn to_int(call: &Call, datum: &Datum) -> Result<i64> {
    or_zero(call, datum, exact_int(datum))
}

fn exact_int(datum: &Datum) -> Result<i64> {
    let int = match datum {
        Datum::Bool(flag) => i128::from(*flag),
        Datum::Number(number) => {
            let truncated = || number.as_float().filter(|float| float.is_finite()).map(|float| float as i128);
            number.as_int().or_else(truncated).ok_or(OVERFLOW)?
        }
        Datum::Text(text) if text.is_empty() => 0,
        // Sprig reads Go's integer syntax, which is YAML's, and allows a fraction of zeros.
        Datum::Text(text) => {
            let whole = text.trim_end_matches('0').strip_suffix('.').unwrap_or(text);
            Scalar::plain(whole).as_int().ok_or(NOT_A_NUMBER)?
        }
        other => return Err(other.type_error("a number")),
    };
    int.try_into().map_err(|_| OVERFLOW.into())
}

pub fn to_float(call: &Call, datum: &Datum) -> Result<f64> {
    let float = match datum {
        Datum::Number(number) => number.as_float().ok_or_else(|| NOT_A_NUMBER.into()),
        Datum::Text(text) if !text.is_empty() => text.parse().map_err(|_| NOT_A_NUMBER.into()),
        other => exact_int(other).map(|int| int as f64),
    };
    or_zero(call, datum, float)
}

fn fold(call: &Call, combine: fn(i64, i64) -> Option<i64>) -> Result<Datum> {
    let mut result = to_int(call, &call.args[0])?;
    for arg in &call.args[1..] {
        result = combine(result, to_int(call, arg)?).ok_or(OVERFLOW)?;
    }
    Ok(Datum::int(result))
}

fn divide(call: &Call, combine: fn(i64, i64) -> Option<i64>) -> Result<Datum> {
    if to_int(call, &call.args[1])? == 0 { Err("the divisor is zero".into()) } else { fold(call, combine) }
}

/// Returns the numbers from `start` up to, but not including, `stop`.
pub fn count(call: &Call, start: i64, stop: i64, step: i64) -> Result<Datum> {
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let before_stop = |number: &i64| step != 0 && stop.cmp(number) == step.cmp(&0);
    call.context.list(numbers.take_while(before_stop).map(|number| Ok(Datum::int(number))))
}
