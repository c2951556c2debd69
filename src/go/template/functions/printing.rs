//! Functions that turn any value into text.

use std::sync::LazyLock;

use super::call::{ANY, Call, FLOATS, Function};
use super::logic;
use crate::go::template::{Datum, Dialect, Result};

const MAX_WIDTH: usize = 1000;
/// The description of what Go prints for a verb that does not fit.
const COMPLAINT: &str = "a complaint that starts with `%!`";

pub const FUNCTIONS: &[Function] = &[
    Function("print", 0..=ANY, |call| call.new_text(print(call)?)),
    Function("println", 0..=ANY, |call| {
        let line = call.new_joined(call.args.iter().map(|arg| arg.printed(call.context)), " ")?;
        call.new_text(line.printed(call.context)? + "\n")
    }),
    Function("printf", 1..=ANY, printf),
    Function("cat", 0..=ANY, |call| each(call, Ok)),
    Function("toString", 1..=1, |call| call.new_text(call.printed(0)?)),
    Function("quote", 0..=ANY, |call| each(call, |text| format_one("%q", gotmpl::Value::String(text.into())))),
    Function("squote", 0..=ANY, |call| each(call, |text| Ok(format!("'{text}'")))),
    Function("html", 0..=ANY, |call| call.new_text(gotmpl::html_escape(&print(call)?))),
    Function("js", 0..=ANY, |call| call.new_text(gotmpl::js_escape(&print(call)?))),
    Function("urlquery", 0..=ANY, |call| call.new_text(gotmpl::url_encode(&print(call)?))),
];

/// Prints and decorates each argument, with spaces between them.
fn each(call: &Call, decorate: fn(String) -> Result<String>) -> Result<Datum> {
    // Sprig passes over nil.
    let args = call.args.iter().filter(|arg| !(call.context.dialect == Dialect::ClusterApi && arg.is_nil()));
    call.new_joined(args.map(|arg| decorate(arg.printed(call.context)?)), " ")
}

fn print(call: &Call) -> Result<String> {
    let mut out = String::new();
    let mut after_text = true;
    for arg in call.args {
        let is_text = matches!(arg, Datum::Text(_));
        call.context.push(&mut out, if is_text || after_text { "" } else { " " })?;
        arg.print(&mut out, call.context, 0)?;
        after_text = is_text;
    }
    Ok(out)
}

/// Formats verb by verb, so that a verb that does not fit is detected. Go only prints a note such as
/// `%!d(string=a)`.
fn printf(call: &Call) -> Result<Datum> {
    let mut rest = call.text(0)?;
    let mut out = String::new();
    let mut next = 1;
    let mut reordered = false;
    while let Some((text, after)) = rest.split_once('%') {
        call.context.step()?;
        call.context.push(&mut out, text)?;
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
            call.context.push(&mut out, "%")?;
        } else if let Some(arg) = call.args.get(next) {
            call.context.push(&mut out, &format_verb(call, options, verb, arg, 0)?)?;
            next += 1;
        } else {
            call.context.tolerate("the format has more verbs than there are arguments".into(), COMPLAINT)?;
            call.context.push(&mut out, &format!("%!{verb}(MISSING)"))?;
        }
    }
    if !reordered && next < call.args.len() {
        call.context.tolerate("there are more arguments than the format has verbs".into(), COMPLAINT)?;
        let extra = call.new_joined(call.args[next..].iter().map(|arg| typed(call, arg)), ", ")?;
        return call.new_text(format!("{out}{rest}%!(EXTRA {})", extra.printed(call.context)?));
    }
    call.new_text(out + rest)
}

/// Returns the name of the value's type in Go.
pub fn go_type(datum: &Datum) -> &'static str {
    match logic::kind(datum) {
        "invalid" => "<nil>",
        "slice" => "[]interface {}",
        "map" => "map[string]interface {}",
        "ptr" => "*semver.Version",
        "struct" => "semver.Version",
        scalar => scalar,
    }
}

fn typed(call: &Call, arg: &Datum) -> Result<String> {
    if arg.is_nil() { Ok("<nil>".into()) } else { Ok(format!("{}={}", go_type(arg), arg.printed(call.context)?)) }
}

/// Handles a verb that does not fit its argument, and returns what Go prints for it.
fn bad_verb(call: &Call, verb: char, arg: &Datum) -> Result<String> {
    let reason = match arg {
        Datum::Missing(_) | Datum::Null => arg.type_error("something to print"),
        Datum::Number(_) if verb == 'd' && call.context.dialect == Dialect::ClusterApi => {
            format!("`%d` needs an integer; {FLOATS}")
        }
        _ => format!("a verb of the format does not fit {}; `%v` fits any value", arg.describe()),
    };
    call.context.tolerate(reason, COMPLAINT)?;
    Ok(format!("%!{verb}({})", typed(call, arg)?))
}

fn format_verb(call: &Call, options: &str, verb: char, arg: &Datum, depth: usize) -> Result<String> {
    use gotmpl::Value as Go;
    let sizes: Vec<&str> = options.trim_start_matches(['+', '-', '#', ' ', '0']).splitn(3, '.').collect();
    if sizes.len() > 2
        || sizes.iter().any(|size| !size.is_empty() && !size.parse().is_ok_and(|size: usize| size <= MAX_WIDTH))
    {
        return Err(format!("a width or a precision must be a number up to the limit of {MAX_WIDTH}"));
    }
    let is_cluster_api = call.context.dialect == Dialect::ClusterApi;
    let (verb, value) = match (verb, arg) {
        ('v', _) if options.contains('#') => return Err("`%#v` is not supported; use `toJson`".into()),
        ('v', Datum::Number(number)) if options.contains(['.', '0']) => {
            return format_verb(call, options, if number.as_int().is_some() { 'd' } else { 'g' }, arg, depth);
        }
        (_, Datum::List(list)) if is_cluster_api && verb != 'v' => {
            call.context.visit(arg, depth)?;
            let items = list.items.iter().map(|item| format_verb(call, options, verb, item, depth + 1));
            return Ok(format!("[{}]", call.new_joined(items, " ")?.printed(call.context)?));
        }
        ('s', Datum::Number(_) | Datum::Bool(_) | Datum::Missing(_) | Datum::Null) if is_cluster_api => {
            return bad_verb(call, verb, arg);
        }
        (_, Datum::Number(number))
            if is_cluster_api && verb != 'v' && "feEgG".contains(verb) == number.as_int().is_some() =>
        {
            return bad_verb(call, verb, arg);
        }
        ('v' | 's', _) | ('t', Datum::Bool(_)) => ('s', Go::String(arg.printed(call.context)?.into())),
        ('q' | 'x' | 'X', Datum::Text(text)) => (verb, Go::String((**text).into())),
        ('d' | 'b' | 'o' | 'x' | 'X' | 'c' | 'U', Datum::Number(number)) => {
            let int = number.canonical();
            let value = int.parse().map(Go::Int).or_else(|_| int.parse().map(Go::Uint));
            (verb, value.map_err(|_| arg.type_error("an integer"))?)
        }
        ('f' | 'e' | 'E' | 'g' | 'G', Datum::Number(number)) => (verb, number.as_float().map_or(Go::Nil, Go::Float)),
        _ => return bad_verb(call, verb, arg),
    };
    format_one(&format!("%{options}{verb}"), value)
}

/// Formats one value. `gotmpl` offers its port of Go's `fmt` only through a template.
fn format_one(format: &str, value: gotmpl::Value) -> Result<String> {
    static PRINTF: LazyLock<Option<gotmpl::Template>> =
        LazyLock::new(|| gotmpl::Template::new("").parse("{{printf (index . 0) (index . 1)}}").ok());
    let arguments = gotmpl::Value::List([gotmpl::Value::String(format.into()), value].into());
    let text = PRINTF.as_ref().and_then(|printf| printf.execute_to_string(&arguments).ok());
    text.ok_or_else(|| "the value cannot be formatted".into())
}
