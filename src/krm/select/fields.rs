//! A selector's `fieldSelector`: `a.b=c,a.d!=e,f,!g`.

use super::typos::strip_anchors;
use crate::krm::FieldPath;

/// One of the comma-separated tests in a `fieldSelector`.
#[derive(Debug)]
pub struct FieldTest {
    pub path: FieldPath,
    /// The value that a field at the path must have, or `None` if it only has to exist.
    pub value: Option<String>,
    /// Whether the test passes only if no field at the path has that value.
    pub is_negated: bool,
    /// Whether the path was written between `^` and `$`, to say that it is no typo.
    pub is_anchored: bool,
}

pub(super) fn parse(text: &str) -> Result<Vec<FieldTest>, String> {
    let mut tests = Vec::new();
    let mut rest = Some(text).filter(|text| !text.trim().is_empty());
    while let Some(text) = rest {
        let operator = outside_brackets(text).find(|(_, c)| "=,".contains(*c)).map_or(text.len(), |(at, _)| at);
        let end = text[operator..].find(',').map_or(text.len(), |at| operator + at);
        tests.push(
            test(text[..operator].trim(), &text[operator..end])
                .map_err(|reason| format!("{:?} {reason}", text[..end].trim()))?,
        );
        rest = text.get(end + 1..);
    }
    Ok(tests)
}

fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |&(_, c)| {
        depth = (depth + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
        depth == 0
    })
}

/// Parses one test. `rest` is empty, or starts at the `=`.
fn test(path: &str, rest: &str) -> Result<FieldTest, String> {
    let value = rest.strip_prefix("==").or(rest.strip_prefix('=')).map(str::trim);
    let negated = if value.is_some() { path.strip_suffix('!') } else { path.strip_prefix('!') };
    let path = negated.unwrap_or(path).trim();
    let is_anchored = strip_anchors(path).is_some();
    let path = strip_anchors(path).unwrap_or(path);
    if path.is_empty()
        || outside_brackets(path).any(|(_, c)| c.is_whitespace() || "!<>()~".contains(c))
        || value.is_some_and(|value| value.starts_with(['=', '~']))
    {
        return Err("is none of path=value, path!=value, path and !path".into());
    }
    if value.is_some_and(|value| {
        value.len() > 1 && ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote))
    }) {
        return Err("has quotes, which would be part of the value; write it without them".into());
    }
    if path.starts_with('/') {
        return Err("starts as a JSON pointer; separate the path's parts by dots".into());
    }
    let path = FieldPath::parse(path).map_err(|reason| format!("is wrong: {reason}"))?;
    Ok(FieldTest { path, value: value.map(String::from), is_negated: negated.is_some(), is_anchored })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_commas_in_brackets_belong_to_the_path() {
        let tests = parse("a.[b=c,d].e != f=g, !h ,i==,j").unwrap();
        let read: Vec<_> =
            tests.iter().map(|test| (&*test.path.text, test.value.as_deref(), test.is_negated)).collect();
        assert_eq!(
            read,
            [("a.[b=c,d].e", Some("f=g"), true), ("h", None, true), ("i", Some(""), false), ("j", None, false)]
        );
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for text in ["a,", "=b", "a>1", "a>=1", "a in (b)", "!a=b", "a=\"b\"", "a=~b", "a..b", "/a/b=c", "a: b", "a.[b"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
