//! Conditions, comparisons and fallbacks. These are the functions that accept missing values.

use std::cmp::Ordering;

use super::call::{ANY, Call, FLOATS, Function};
use crate::go::semver::Version;
use crate::go::template::{Datum, Dialect, Result};
use crate::yaml::ScalarKind;

pub const FUNCTIONS: &[Function] = &[
    Function("and", 1..=ANY, |call| Ok(first_or_last(call, |arg| !arg.is_true()))),
    Function("or", 1..=ANY, |call| Ok(first_or_last(call, Datum::is_true))),
    Function("not", 1..=1, |call| Ok(Datum::Bool(!call.args[0].is_true()))),
    Function("eq", 2..=ANY, |call| equals_any(call).map(Datum::Bool)),
    Function("ne", 2..=2, |call| Ok(Datum::Bool(!equals_any(call)?))),
    Function("lt", 2..=2, |call| Ok(Datum::Bool(order(call, &call.args[1])?.is_lt()))),
    Function("le", 2..=2, |call| Ok(Datum::Bool(order(call, &call.args[1])?.is_le()))),
    Function("gt", 2..=2, |call| Ok(Datum::Bool(order(call, &call.args[1])?.is_gt()))),
    Function("ge", 2..=2, |call| Ok(Datum::Bool(order(call, &call.args[1])?.is_ge()))),
    Function("default", 1..=2, |call| {
        Ok(call.args.get(1).filter(|given| given.is_true()).unwrap_or(&call.args[0]).clone())
    }),
    Function("coalesce", 0..=ANY, |call| {
        Ok(call.args.iter().find(|arg| arg.is_true()).cloned().unwrap_or_else(Datum::nothing))
    }),
    Function("empty", 1..=1, |call| Ok(Datum::Bool(!call.args[0].is_true()))),
    Function("all", 0..=ANY, |call| Ok(Datum::Bool(call.args.iter().all(Datum::is_true)))),
    Function("any", 0..=ANY, |call| Ok(Datum::Bool(call.args.iter().any(Datum::is_true)))),
    Function("ternary", 3..=3, |call| match &call.args[2] {
        Datum::Bool(true) => Ok(call.args[0].clone()),
        Datum::Bool(false) => Ok(call.args[1].clone()),
        Datum::Missing(_) | Datum::Null if call.context.dialect == Dialect::Strict => Ok(call.args[1].clone()),
        other => Err(other.type_error("a boolean")),
    }),
    // The author's message shows as part of the quoted expression. Once built, it might hold a value.
    Function("fail", 1..=1, |_| Err("the template refuses these values".into())),
    Function("required", 2..=2, |call| match &call.args[1] {
        nil if nil.is_nil() => Err(nil.type_error("a value")),
        Datum::Text(text) if text.is_empty() => Err("the value is empty; set it".into()),
        value => Ok(value.clone()),
    }),
    Function("deepEqual", 2..=2, |call| call.args[0].deep_equals(&call.args[1], call.context, 0).map(Datum::Bool)),
    Function("kindOf", 1..=1, |call| call.new_text(kind(&call.args[0]))),
    Function("kindIs", 2..=2, |call| Ok(Datum::Bool(call.text(0)? == kind(&call.args[1])))),
    Function("semver", 1..=1, |call| Ok(Datum::Version(Version::parse(call.text(0)?)?.into()))),
    Function("semverCompare", 2..=2, |call| {
        call.context.spend(call.text(0)?.len() * size_of::<Version>())?;
        Version::parse(call.text(1)?)?.satisfies(call.text(0)?).map(Datum::Bool)
    }),
];

fn first_or_last(call: &Call, decides: fn(&Datum) -> bool) -> Datum {
    call.args.iter().find(|arg| decides(arg)).or(call.args.last()).cloned().unwrap_or(Datum::Null)
}

fn equals_any(call: &Call) -> Result<bool> {
    for other in &call.args[1..] {
        let equal = match (&call.args[0], other) {
            (a, b) if a.is_nil() || b.is_nil() => a.is_nil() && b.is_nil(),
            (Datum::Bool(a), Datum::Bool(b)) => a == b,
            (Datum::List(_) | Datum::Map(_), _) => {
                return Err("lists and mappings are compared with `deepEqual`".into());
            }
            _ => order(call, other)?.is_eq(),
        };
        if equal {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Compares the first argument with `b`.
fn order(call: &Call, b: &Datum) -> Result<Ordering> {
    let a = &call.args[0];
    match (a, b) {
        (Datum::Number(a), Datum::Number(b)) if a.kind != b.kind && call.context.dialect == Dialect::ClusterApi => {
            Err(format!("a float cannot be compared with an integer; {FLOATS}"))
        }
        (Datum::Text(a), Datum::Text(b)) => Ok(a.cmp(b)),
        (Datum::Number(a), Datum::Number(b)) => match (a.as_int(), b.as_int()) {
            (Some(a), Some(b)) => Ok(a.cmp(&b)),
            _ => a.as_float().partial_cmp(&b.as_float()).ok_or_else(|| "`.nan` cannot be compared".into()),
        },
        (nil, _) | (_, nil) if nil.is_nil() => Err(nil.type_error("a number or a string")),
        _ => Err(format!(
            "{} cannot be compared with {}; convert one with `toString` or `int`",
            a.describe(),
            b.describe()
        )),
    }
}

/// Returns the name of the value's `reflect.Kind` in Go.
pub fn kind(datum: &Datum) -> &'static str {
    match datum {
        Datum::Missing(_) | Datum::Null => "invalid",
        Datum::Bool(_) => "bool",
        Datum::Number(number) if number.kind == ScalarKind::Int => "int",
        Datum::Number(_) => "float64",
        Datum::Text(_) => "string",
        Datum::List(_) => "slice",
        Datum::Map(_) => "map",
        Datum::Version(version) if version.is_derived => "struct",
        Datum::Version(_) => "ptr",
    }
}
