//! Replaces `${NAME}` and its variants in a text, with the results of `flux envsubst`.
//!
//! The syntax looks like a shell's and differs from it in many details, which a seeded test compares with Flux's.

mod glob;
mod parse;

use std::borrow::Cow;
use std::ops::Range;

use parse::{Case, Expression, Operator, Part, Scope};

/// The most bytes that substitution may add to one text. Nested replacements could otherwise multiply without end.
const MAX_GROWTH: usize = 16 << 20;

/// What is known of a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding<'v> {
    Set(&'v str),
    Unset,
    /// It may have any value, so each expression that needs it stays as it is written.
    Unknown,
    /// Only an optional source could set it. A default applies, and any other expression stays as it is written.
    ProbablyUnset,
}

/// One use of a variable.
#[derive(Debug, PartialEq)]
pub struct Reference<'t> {
    pub name: &'t str,
    /// The position of its `${`.
    pub offset: usize,
    pub resolution: Resolution,
    /// The part of the result that the outermost expression around it has given.
    pub output: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    /// The variable's value was read.
    Value,
    /// The variable is unset, and the expression allows for that.
    Absent,
    /// The variable is unset and stands alone, which Flux's strict mode refuses. It gives nothing.
    Undefined,
    Unknown,
}

#[derive(Debug)]
pub struct Expansion<'t> {
    pub text: String,
    pub references: Vec<Reference<'t>>,
}

/// An expression that Flux refuses. The reason never quotes a value.
#[derive(Debug, PartialEq)]
pub struct Error {
    pub offset: usize,
    pub reason: &'static str,
}

/// Whether substitution could change a text or fail on it.
pub fn has_syntax(text: &str) -> bool {
    memchr::memchr_iter(b'$', text.as_bytes()).any(|at| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'$')))
}

pub fn expand<'t, 'v>(text: &'t str, lookup: &dyn Fn(&str) -> Binding<'v>) -> Result<Expansion<'t>, Error> {
    let mut evaluator = Evaluator { lookup, references: Vec::new(), room: MAX_GROWTH };
    let mut expanded = String::with_capacity(text.len());
    for part in parse::template(text)? {
        match part {
            Part::Text(literal) => expanded.push_str(&literal),
            Part::Expression(expression) => {
                let (start, earlier) = (expanded.len(), evaluator.references.len());
                expanded.push_str(evaluator.expression(&expression)?.as_deref().unwrap_or(&text[expression.span]));
                for reference in &mut evaluator.references[earlier..] {
                    reference.output = start..expanded.len();
                }
            }
        }
    }
    Ok(Expansion { text: expanded, references: evaluator.references })
}

struct Evaluator<'e, 't, 'v> {
    lookup: &'e dyn Fn(&str) -> Binding<'v>,
    references: Vec<Reference<'t>>,
    /// The bytes that expressions may still produce.
    room: usize,
}

impl<'t> Evaluator<'_, 't, '_> {
    /// Returns the expression's text, or none if that depends on an unknown variable.
    fn expression(&mut self, expression: &Expression<'t>) -> Result<Option<String>, Error> {
        let Expression { name, operator, span, .. } = expression;
        let fail = |reason| Error { offset: span.start, reason };
        let (value, resolution) = match ((self.lookup)(name), operator) {
            (Binding::Set(value), _) => (Some(value), Resolution::Value),
            (Binding::Unset, Operator::Plain) => (Some(""), Resolution::Undefined),
            (Binding::Unset, _) | (Binding::ProbablyUnset, Operator::Default) => (Some(""), Resolution::Absent),
            (Binding::Unknown | Binding::ProbablyUnset, _) => (None, Resolution::Unknown),
        };
        self.references.push(Reference { name, offset: span.start, resolution, output: 0..0 });
        // Flux evaluates the arguments even if it does not need them, so an unset variable in one is still refused.
        let mut arguments = Vec::with_capacity(expression.arguments.len());
        for argument in &expression.arguments {
            arguments.push(match argument {
                Part::Text(literal) => Some(literal.to_string()),
                Part::Expression(inner) => self.expression(inner)?,
            });
        }
        let Some(value) = value else { return Ok(None) };
        if *operator == Operator::Default && !value.is_empty() {
            arguments.clear();
        }
        let Some(arguments) = arguments.into_iter().collect::<Option<Vec<String>>>() else { return Ok(None) };
        let result = apply(*operator, value, &arguments, self.room).map_err(fail)?;
        self.room = self.room.checked_sub(result.len()).ok_or(fail(TOO_LARGE))?;
        Ok(Some(result.into_owned()))
    }
}

const TOO_LARGE: &str = "its result goes past the limit of 16 MiB";

fn apply<'v>(
    operator: Operator,
    value: &'v str,
    arguments: &[String],
    room: usize,
) -> Result<Cow<'v, str>, &'static str> {
    Ok(match (operator, arguments) {
        (Operator::Default, _) if value.is_empty() => arguments.concat().into(),
        (Operator::Length, _) => value.len().to_string().into(),
        (Operator::Case { case, is_all }, _) => with_case(value, case, is_all).into(),
        (Operator::Substring, [start, length @ ..]) => substring(value, start, length.first())?.into(),
        (Operator::Trim { .. }, [pattern]) if pattern.len().saturating_mul(value.len()) > room => {
            return Err("its pattern and its value are too long to compare");
        }
        (Operator::Trim { is_suffix, is_longest }, [pattern]) => {
            glob::trim(value, pattern, is_suffix, is_longest).into()
        }
        (Operator::Replace(Scope::First), [old, new @ ..]) => value.replacen(old, &new.concat(), 1).into(),
        (Operator::Replace(Scope::All), [old, new @ ..]) => {
            let new = new.concat();
            if value.matches(old.as_str()).count().saturating_mul(new.len()) > room {
                return Err(TOO_LARGE);
            }
            value.replace(old, &new).into()
        }
        // With no replacement, these two leave the value as it is.
        (Operator::Replace(Scope::Prefix), [old, new]) => {
            value.strip_prefix(old).map_or(value.into(), |rest| format!("{new}{rest}").into())
        }
        (Operator::Replace(Scope::Suffix), [old, new]) => {
            value.strip_suffix(old).map_or(value.into(), |rest| format!("{rest}{new}").into())
        }
        _ => value.into(),
    })
}

fn with_case(value: &str, case: Case, is_all: bool) -> String {
    // Go maps each character to one, so `ß` does not become `SS`.
    let convert = |c: char| {
        let converted: String =
            if case == Case::Upper { c.to_uppercase().collect() } else { c.to_lowercase().collect() };
        converted.parse().unwrap_or(c)
    };
    value.char_indices().map(|(at, c)| if is_all || at == 0 { convert(c) } else { c }).collect()
}

/// Both numbers count bytes. If either is no number, the result is the whole value.
fn substring<'v>(value: &'v str, start: &str, length: Option<&String>) -> Result<&'v str, &'static str> {
    let (Ok(start), Ok(length)) = (start.parse::<i64>(), length.map(|length| length.parse::<i64>()).transpose()) else {
        return Ok(value);
    };
    let size = value.len() as i64;
    let start = if start < 0 { (size + start).max(0) } else { start };
    let end = length.map_or(size, |length| start.saturating_add(length)).min(size);
    if end < start && end < size {
        return Err("its length is negative");
    }
    value.get(start.min(size) as usize..end as usize).ok_or("it cuts a character in two")
}
