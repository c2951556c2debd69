//! Paths and URLs, as Go's libraries take them apart.

use crate::go::template::functions::call::{Call, Function};
use crate::go::template::{Datum, Result};

pub const FUNCTIONS: &[Function] = &[
    Function("base", 1..=1, |call| {
        call.new_text(match (call.text(0)?, call.text(0)?.trim_end_matches('/')) {
            ("", _) => ".",
            (_, "") => "/",
            (_, path) => split_file(path).1,
        })
    }),
    Function("dir", 1..=1, |call| call.new_text(clean(split_file(call.text(0)?).0))),
    Function("clean", 1..=1, |call| call.new_text(clean(call.text(0)?))),
    Function("ext", 1..=1, |call| {
        let file = split_file(call.text(0)?).1;
        call.new_text(file.rfind('.').map_or("", |dot| &file[dot..]))
    }),
    Function("isAbs", 1..=1, |call| Ok(Datum::Bool(call.text(0)?.starts_with('/')))),
    Function("urlParse", 1..=1, parse_url),
    Function("urlJoin", 1..=1, join_url),
];

fn split_file(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        match (part, parts.last()) {
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            ("..", None) if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    if root.is_empty() && parts.is_empty() { ".".into() } else { format!("{root}{}", parts.join("/")) }
}

fn parse_url(call: &Call) -> Result<Datum> {
    let text = call.text(0)?;
    let (rest, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let (scheme, rest) = rest.split_once(':').filter(|(name, _)| is_scheme(name)).unwrap_or(("", rest));
    let (opaque, authority, path) = match rest.strip_prefix("//") {
        Some(rest) => {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            ("", authority, path)
        }
        None if rest.starts_with('/') => ("", "", rest),
        None if !scheme.is_empty() => (rest, "", ""),
        None if rest.split('/').next().is_some_and(|first| first.contains(':')) => {
            return Err("the string is not a URL; put a scheme or `//` before a host".into());
        }
        None => ("", "", rest),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (name, port) = host.rsplit_once(':').filter(|(_, port)| !port.contains(']')).unwrap_or((host, ""));
    if !port.bytes().all(|byte| byte.is_ascii_digit()) || host.contains(' ') || text.contains(char::is_control) {
        return Err("the string is not a URL".into());
    }
    let parts = [
        ("scheme", &*scheme.to_ascii_lowercase()),
        ("userinfo", user),
        ("host", host),
        ("hostname", name.trim_matches(['[', ']'])),
        ("path", &unescape(path)?),
        ("query", query),
        ("opaque", opaque),
        ("fragment", &unescape(fragment)?),
    ]
    .map(|(key, text)| Ok((key.into(), call.new_text(text)?)));
    call.context.map(parts.into_iter().collect::<Result<_>>()?)
}

fn unescape(text: &str) -> Result<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escape = part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.ok_or("the URL has a `%` that starts no escape")?;
        bytes.extend([byte].iter().chain(rest.as_bytes()));
    }
    String::from_utf8(bytes).map_err(|_| "the URL's escapes are not UTF-8 text".into())
}

fn escape(text: &str, also_kept: &str) -> String {
    let is_kept = |c: char| c.is_ascii_alphanumeric() || "-_.~$&+,/:;=@".contains(c) || also_kept.contains(c);
    text.bytes()
        .map(|byte| if is_kept(byte.into()) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

fn join_url(call: &Call) -> Result<Datum> {
    let map = call.map(0)?.borrow();
    let part = |key: &str| match map.get(key) {
        None => Ok(""),
        Some(Datum::Text(text)) => Ok(&**text),
        Some(other) => Err(other.not_a_string()),
    };
    let around = |before: &str, text: &str, after: &str| {
        if text.is_empty() { String::new() } else { format!("{before}{text}{after}") }
    };
    let mut url = around("", part("scheme")?, ":");
    let authority = around("", part("userinfo")?, "@") + part("host")?;
    let path = escape(part("path")?, "");
    if part("opaque")?.is_empty() {
        url += if authority.is_empty() && (url.is_empty() || path.is_empty()) { "" } else { "//" };
        url += &authority;
        url += &around(if authority.is_empty() || path.starts_with('/') { "" } else { "/" }, &path, "");
    }
    url += part("opaque")?;
    call.new_text(url + &around("?", part("query")?, "") + &around("#", &escape(part("fragment")?, "?!()*"), ""))
}
