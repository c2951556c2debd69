//! Decimal arithmetic, sequences and durations.

use crate::go::template::functions::call::{ANY, Call, Function};
use crate::go::template::functions::numbers::{OVERFLOW, count, to_float};
use crate::go::template::{Datum, Result};

/// The decimal places of a quotient.
const DIVISION_PLACES: u32 = 16;

pub const FUNCTIONS: &[Function] = &[
    Function("addf", 1..=ANY, |call| fold(call, Decimal::add)),
    Function("add1f", 1..=1, |call| Decimal::of(call, &call.args[0])?.add(Decimal(1, 0)).ok_or(OVERFLOW)?.datum()),
    Function("subf", 1..=ANY, |call| fold(call, |a, b| a.add(Decimal(b.0.checked_neg()?, b.1)))),
    Function("mulf", 1..=ANY, |call| fold(call, |a, b| Some(Decimal(a.0.checked_mul(b.0)?, a.1.checked_add(b.1)?)))),
    Function("divf", 1..=ANY, |call| fold(call, Decimal::divide)),
    Function("maxf", 1..=ANY, |call| extreme(call, f64::max)),
    Function("minf", 1..=ANY, |call| extreme(call, f64::min)),
    Function("toDecimal", 1..=1, |call| Ok(Datum::int(i64::from_str_radix(&call.printed(0)?, 8).unwrap_or(0)))),
    Function("seq", 0..=ANY, seq),
    Function("duration", 1..=1, duration),
];

/// A decimal number: its digits, and how many of them follow the point. Sprig computes with these, so 0.1 and 0.2
/// make 0.3.
#[derive(Clone, Copy)]
struct Decimal(i128, u32);

impl Decimal {
    fn of(call: &Call, datum: &Datum) -> Result<Self> {
        let text = to_float(call, datum)?.to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        Ok(Self(format!("{whole}{fraction}").parse().map_err(|_| OVERFLOW)?, fraction.len() as u32))
    }

    fn digits_at(self, places: u32) -> Option<i128> {
        self.0.checked_mul(10i128.checked_pow(places.checked_sub(self.1)?)?)
    }

    fn add(self, other: Self) -> Option<Self> {
        let places = self.1.max(other.1);
        Some(Self(self.digits_at(places)?.checked_add(other.digits_at(places)?)?, places))
    }

    /// Divides to one extra place, and rounds half away from zero.
    fn divide(self, other: Self) -> Option<Self> {
        let long = self.digits_at(other.1.checked_add(DIVISION_PLACES + 1)?)?.checked_div(other.0)?;
        Some(Self(long.checked_add(5 * long.signum())? / 10, DIVISION_PLACES))
    }

    fn datum(self) -> Result<Datum> {
        Datum::float(format!("{}e-{}", self.0, self.1).parse().unwrap_or(f64::NAN))
    }
}

fn fold(call: &Call, combine: fn(Decimal, Decimal) -> Option<Decimal>) -> Result<Datum> {
    let mut result = Decimal::of(call, &call.args[0])?;
    for arg in &call.args[1..] {
        result = combine(result, Decimal::of(call, arg)?)
            .ok_or("the divisor is zero, or the result goes past the limit of 38 digits")?;
    }
    result.datum()
}

fn extreme(call: &Call, choose: fn(f64, f64) -> f64) -> Result<Datum> {
    Datum::float(call.args.iter().try_fold(f64::NAN, |best, arg| Result::Ok(choose(best, to_float(call, arg)?)))?)
}

fn seq(call: &Call) -> Result<Datum> {
    let (first, step, last) = match (0..call.args.len()).map(|index| call.int(index)).collect::<Result<Vec<_>>>()?[..] {
        [last] => (1, None, last),
        [first, last] => (first, None, last),
        [first, step, last] => (first, Some(step), last),
        _ => return call.new_text(""),
    };
    let direction = if last < first { -1 } else { 1 };
    let numbers =
        count(call, first, last.saturating_add(direction), step.unwrap_or(direction))?.printed(call.context)?;
    call.new_text(numbers.trim_matches(['[', ']']))
}

/// Formats seconds as a Go duration. Sprig takes them as text or as an integer, and reads a float as 0.
fn duration(call: &Call) -> Result<Datum> {
    let seconds = match &call.args[0] {
        Datum::Text(text) => text.parse().ok(),
        _ => call.int(0).ok(),
    };
    let Some(seconds) = seconds else {
        call.context.tolerate("`duration` needs whole seconds; write `(int64 .name)`".into(), "`0s`")?;
        return call.new_text("0s");
    };
    let sign = if seconds < 0 { "-" } else { "" };
    let all = seconds.unsigned_abs();
    call.new_text(match (all / 3600, all / 60 % 60, all % 60) {
        (0, 0, seconds) => format!("{sign}{seconds}s"),
        (0, minutes, seconds) => format!("{sign}{minutes}m{seconds}s"),
        (hours, minutes, seconds) => format!("{sign}{hours}h{minutes}m{seconds}s"),
    })
}
