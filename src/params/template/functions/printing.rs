//! Functions that turn any value into text.

use std::sync::LazyLock;

use super::call::{ANY, Call, Function};
use crate::params::datum::Datum;
use crate::params::template::fault::Result;

const MAX_WIDTH: usize = 1000;

pub const FUNCTIONS: &[Function] = &[
    Function("print", 0..=ANY, |call| call.give_text(print(call)?)),
    Function("println", 0..=ANY, |call| call.give_text(each(call, Ok)?.printed(call.budget)? + "\n")),
    Function("printf", 1..=ANY, printf),
    Function("cat", 0..=ANY, |call| each(call, Ok)),
    Function("toString", 1..=1, |call| call.give_text(call.printed(0)?)),
    Function("quote", 0..=ANY, |call| each(call, |text| format_one("%q", gotmpl::Value::String(text.into())))),
    Function("squote", 0..=ANY, |call| each(call, |text| Ok(format!("'{text}'")))),
    Function("html", 0..=ANY, |call| call.give_text(gotmpl::html_escape(&print(call)?))),
    Function("js", 0..=ANY, |call| call.give_text(gotmpl::js_escape(&print(call)?))),
    Function("urlquery", 0..=ANY, |call| call.give_text(gotmpl::url_encode(&print(call)?))),
];

fn each(call: &Call, dress: fn(String) -> Result<String>) -> Result<Datum> {
    call.give_joined(call.args.iter().map(|arg| dress(arg.printed(call.budget)?)), " ")
}

fn print(call: &Call) -> Result<String> {
    let mut out = String::new();
    let mut after_text = true;
    for arg in call.args {
        let is_text = matches!(arg, Datum::Text(_));
        call.budget.push(&mut out, if is_text || after_text { "" } else { " " })?;
        arg.print(&mut out, call.budget, 0)?;
        after_text = is_text;
    }
    Ok(out)
}

/// Goes verb by verb, so that a misfit is an error where Go prints a note such as `%!d(string=a)`.
fn printf(call: &Call) -> Result<Datum> {
    let mut rest = call.text(0)?;
    let mut out = String::new();
    let (mut next, mut reordered) = (1, false);
    while let Some((text, after)) = rest.split_once('%') {
        call.budget.step()?;
        call.budget.push(&mut out, text)?;
        let (options, after) = after.split_at(after.find(|c| !"+-# .0123456789".contains(c)).unwrap_or(after.len()));
        rest = after;
        if let Some((index, after)) = rest.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
            next = index.parse().ok().filter(|&index| index > 0).ok_or("an index in the format must be 1 or more")?;
            (rest, reordered) = (after, true);
        }
        let verb =
            rest.chars().next().ok_or("the format ends in the middle of a verb; write `%%` for a percent sign")?;
        rest = &rest[verb.len_utf8()..];
        if verb == '%' {
            call.budget.push(&mut out, "%")?;
        } else {
            let arg = call.args.get(next).ok_or("the format has more verbs than there are arguments")?;
            call.budget.push(&mut out, &format_verb(call, options, verb, arg)?)?;
            next += 1;
        }
    }
    if !reordered && next < call.args.len() {
        return Err("there are more arguments than the format has verbs".into());
    }
    call.give_text(out + rest)
}

fn format_verb(call: &Call, options: &str, verb: char, arg: &Datum) -> Result<String> {
    use gotmpl::Value as Go;
    let sizes: Vec<&str> = options.trim_start_matches(['+', '-', '#', ' ', '0']).splitn(3, '.').collect();
    if sizes.len() > 2
        || sizes.iter().any(|size| !size.is_empty() && !size.parse().is_ok_and(|size: usize| size <= MAX_WIDTH))
    {
        return Err(format!("a width or a precision must be a number up to the limit of {MAX_WIDTH}"));
    }
    let (verb, value) = match (verb, arg) {
        ('v', _) if options.contains('#') => return Err("`%#v` is not supported; use `toJson`".into()),
        ('v', Datum::Number(number)) if options.contains(['.', '0']) => {
            return format_verb(call, options, if number.as_int().is_some() { 'd' } else { 'g' }, arg);
        }
        ('v' | 's', _) | ('t', Datum::Bool(_)) => ('s', Go::String(arg.printed(call.budget)?.into())),
        ('q' | 'x' | 'X', Datum::Text(text)) => (verb, Go::String((**text).into())),
        ('d' | 'b' | 'o' | 'x' | 'X' | 'c' | 'U', Datum::Number(number)) => {
            let int = number.canonical();
            let value = int.parse().map(Go::Int).or_else(|_| int.parse().map(Go::Uint));
            (verb, value.map_err(|_| arg.is_not("an integer"))?)
        }
        ('f' | 'e' | 'E' | 'g' | 'G', Datum::Number(number)) => (verb, number.as_float().map_or(Go::Nil, Go::Float)),
        _ if arg.is_nil() => return Err(arg.is_not("something to print")),
        _ => return Err(format!("a verb of the format does not fit {}; `%v` fits any value", arg.describe())),
    };
    format_one(&format!("%{options}{verb}"), value)
}

/// `gotmpl` offers its port of Go's `fmt` only through a template.
fn format_one(format: &str, value: gotmpl::Value) -> Result<String> {
    static PRINTF: LazyLock<Option<gotmpl::Template>> =
        LazyLock::new(|| gotmpl::Template::new("").parse("{{printf (index . 0) (index . 1)}}").ok());
    let arguments = gotmpl::Value::List([gotmpl::Value::String(format.into()), value].into());
    let text = PRINTF.as_ref().and_then(|printf| printf.execute_to_string(&arguments).ok());
    text.ok_or_else(|| "the value cannot be formatted".into())
}
