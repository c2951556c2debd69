//! Prints, copies and compares whole values, counting each part against the limits.

use std::rc::Rc;

use super::context::{Context, check_depth};
use super::{Datum, Dialect, Result};
use crate::yaml::ScalarKind;

/// Formats a float as Go does, which prints a million as `1e+06`.
fn go_float(float: f64) -> String {
    let scientific = format!("{float:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => float.to_string(),
    }
}

impl Datum {
    /// Appends the value as Go's `%v` has it.
    pub(super) fn print(&self, out: &mut String, context: &Context, depth: usize) -> Result<()> {
        context.visit(self, depth)?;
        match self {
            Self::Missing(_) | Self::Null => {
                context.tolerate(self.type_error("something to print"), "`<nil>`")?;
                context.push(out, "<nil>")
            }
            Self::Number(number) if context.dialect == Dialect::ClusterApi && number.kind == ScalarKind::Float => {
                context.push(out, &go_float(number.as_float().unwrap_or_default()))
            }
            Self::Bool(flag) => context.push(out, if *flag { "true" } else { "false" }),
            Self::Number(number) => context.push(out, &number.text),
            Self::Text(text) => context.push(out, text),
            Self::Version(version) => context.push(out, &version.to_string()),
            Self::List(list) => {
                context.push(out, "[")?;
                for (index, item) in list.items.iter().enumerate() {
                    context.push(out, if index > 0 { " " } else { "" })?;
                    item.print(out, context, depth + 1)?;
                }
                context.push(out, "]")
            }
            Self::Map(map) => {
                context.push(out, "map[")?;
                for (index, (key, value)) in map.borrow().iter().enumerate() {
                    context.push(out, &format!("{}{key}:", if index > 0 { " " } else { "" }))?;
                    value.print(out, context, depth + 1)?;
                }
                context.push(out, "]")
            }
        }
    }

    pub(super) fn printed(&self, context: &Context) -> Result<String> {
        let mut out = String::new();
        self.print(&mut out, context, 0).map(|()| out)
    }

    pub(super) fn deep_copy(&self, context: &Context, depth: usize) -> Result<Self> {
        check_depth(depth)?;
        match self {
            Self::List(list) if !list.is_nil_slice => {
                context.list(list.items.iter().map(|item| item.deep_copy(context, depth + 1)))
            }
            Self::Map(map) => {
                let copy = |(key, value): (&Rc<str>, &Self)| Ok((Rc::clone(key), value.deep_copy(context, depth + 1)?));
                context.map(map.borrow().iter().map(copy).collect::<Result<_>>()?)
            }
            _ => Ok(self.clone()),
        }
    }

    pub(super) fn deep_equals(&self, other: &Self, context: &Context, depth: usize) -> Result<bool> {
        context.visit(self, depth)?;
        Ok(match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b && (a.kind == b.kind || context.dialect == Dialect::Strict),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Version(a), Self::Version(b)) => a.original == b.original,
            (Self::List(a), Self::List(b)) if a.items.len() == b.items.len() && a.is_nil_slice == b.is_nil_slice => {
                for (a, b) in a.items.iter().zip(&b.items) {
                    if !a.deep_equals(b, context, depth + 1)? {
                        return Ok(false);
                    }
                }
                true
            }
            (Self::Map(a), Self::Map(b)) if a.borrow().len() == b.borrow().len() => {
                for ((a_key, a), (b_key, b)) in a.borrow().iter().zip(b.borrow().iter()) {
                    context.spend(a_key.len())?;
                    if a_key != b_key || !a.deep_equals(b, context, depth + 1)? {
                        return Ok(false);
                    }
                }
                true
            }
            _ => self.is_nil() && other.is_nil(),
        })
    }
}
