//! Field paths: kustomize's `spec.containers.[name=app].args.0`, and the `spec.containers[0]` that
//! messages print.

use std::fmt;

use smol_str::SmolStr;

/// One step of a field path or a JSON pointer.
#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    /// A key of a mapping. On a list, it is an index or `-`.
    Name(SmolStr),
    /// The items that `[key=value]` names, or the scalar items that `[=value]` names.
    Match { key: SmolStr, value: SmolStr },
    /// Every item or entry, written `*`.
    Every,
}

impl Segment {
    /// Parses `[key=value]` and `*`, which JSON pointers have too. Any other text is a name.
    pub fn read(text: &str) -> Self {
        match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once('=')) {
            Some((key, value)) => Self::Match { key: key.into(), value: value.into() },
            None if text == "*" => Self::Every,
            None => Self::Name(text.into()),
        }
    }

    /// Returns the text that [`Self::read`] parses as this segment.
    pub fn text(&self) -> SmolStr {
        match self {
            Self::Name(name) => name.clone(),
            Self::Match { key, value } => format!("[{key}={value}]").into(),
            Self::Every => "*".into(),
        }
    }
}

/// A part of a path such as `a[0]`, which may be either several segments or one key with brackets in it.
#[derive(Clone, Debug)]
pub struct BracketedKey {
    /// The positions of the segments that it was parsed as.
    pub segments: std::ops::Range<usize>,
    pub key: SmolStr,
}

/// A parsed field path, with the text that it was written as.
#[derive(Clone, Debug)]
pub struct FieldPath {
    pub segments: Box<[Segment]>,
    pub bracketed_keys: Box<[BracketedKey]>,
    pub text: Box<str>,
}

impl FieldPath {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut segments = Vec::new();
        let mut bracketed_keys = Vec::new();
        if text.contains("select(") && text.contains('|') {
            return Err(format!(
                "the field path {text:?} is an expression of yq; pick items as in containers[name=app].image"
            ));
        }
        let mut rest = without_root(text);
        loop {
            let first = segments.len();
            let length =
                read_part(rest, &mut segments).map_err(|reason| format!("the field path {text:?} {reason}"))?;
            if segments.len() > first + 1 && !rest.starts_with('[') {
                bracketed_keys.push(BracketedKey { segments: first..segments.len(), key: unescape(&rest[..length]) });
            }
            if segments.len() > crate::yaml::MAX_DEPTH {
                return Err(format!("a field path is too long: {}", crate::yaml::Error::TooDeep));
            }
            match rest[length..].strip_prefix('.') {
                Some(after) => rest = after,
                None => {
                    return Ok(Self {
                        segments: segments.into(),
                        bracketed_keys: bracketed_keys.into(),
                        text: text.into(),
                    });
                }
            }
        }
    }
}

/// Strips what yq (`.a`), JSONPath (`$.a`) and kubectl (`{.a}`) put around a path.
fn without_root(text: &str) -> &str {
    let text = text
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
        .filter(|inner| inner.starts_with(['.', '$']))
        .unwrap_or(text);
    let text = text.strip_prefix('$').filter(|rest| rest.starts_with(['.', '['])).unwrap_or(text);
    text.strip_prefix('.').unwrap_or(text)
}

const EMPTY_PART: &str = "has an empty part; write a key that holds dots as [a.b]";

fn unescape(text: &str) -> SmolStr {
    if text.contains('\\') { text.replace("\\.", ".").into() } else { text.into() }
}

/// Parses the text up to the next dot, which is a name, brackets or both, and returns its length.
fn read_part(text: &str, segments: &mut Vec<Segment>) -> Result<usize, &'static str> {
    let is_dot = |at: &usize| !text[..*at].ends_with('\\');
    let word = &text[..text.match_indices('.').map(|(at, _)| at).find(is_dot).unwrap_or(text.len())];
    let name = word.split('[').next().unwrap_or(word);
    let first = segments.len();
    let mut rest = &text[name.len()..];
    if let Some((key, length)) = read_quoted(text).filter(|(_, length)| ends_part(text, *length)) {
        segments.push(Segment::Name(key.into()));
        rest = &text[length..];
    } else if !name.is_empty() {
        ensure_no_operator(name)?;
        segments.push(Segment::read(&unescape(name)));
    }
    while rest.starts_with('[') && segments.len() <= crate::yaml::MAX_DEPTH {
        match read_brackets(rest, segments.len() > first) {
            Some((segment, length)) => {
                segments.push(segment);
                rest = &rest[length..];
            }
            None if rest.starts_with("[?(") => return Err("has a filter that is no equality; write it as [name=app]"),
            None if name.is_empty() => return Err("has a `[` that is never closed"),
            None => {
                ensure_no_operator(word)?;
                segments.truncate(first);
                segments.push(Segment::Name(unescape(word)));
                return Ok(word.len());
            }
        }
    }
    if segments.len() == first { Err(EMPTY_PART) } else { Ok(text.len() - rest.len()) }
}

/// Parses the brackets that `text` starts with, and returns their segment and their length.
fn read_brackets(text: &str, follows_name: bool) -> Option<(Segment, usize)> {
    let ends_part = |at| ends_part(text, at);
    if let Some((key, length)) = read_quoted(&text[1..]).filter(|(_, length)| text[1 + length..].starts_with(']')) {
        return ends_part(length + 2).then(|| (Segment::Name(key.into()), length + 2));
    }
    // A regex may hold brackets of its own, and kustomize ends at the first `]` before a dot.
    let mut depth = 0_isize;
    let end = text.bytes().enumerate().position(|(at, byte)| {
        depth += isize::from(byte == b'[') - isize::from(byte == b']');
        let is_last = matches!(text.as_bytes().get(at + 1), None | Some(b'.'));
        byte == b']' && if follows_name { depth == 0 } else { is_last || (depth == 0 && ends_part(at + 1)) }
    })?;
    let segment = match Segment::read(&unescape(&text[..=end])) {
        _ if end == 1 || (follows_name && &text[1..end] == "*") => Segment::Every,
        _ if text.starts_with("[?(") => read_filter(&text[1..end])?,
        Segment::Name(_) => Segment::Name(unescape(&text[1..end])),
        matching => matching,
    };
    ends_part(end + 1).then_some((segment, end + 1))
}

/// Refuses a bare key that is part of a yq expression, such as `a?`, `a | .b`, `a // 1` or `del(.a)`.
fn ensure_no_operator(key: &str) -> Result<(), &'static str> {
    let has_operator = key.contains('|')
        || key.ends_with(['?', ',', '('])
        || key.trim() != key
        || [" // ", "= "].iter().any(|operator| key.contains(operator));
    if has_operator {
        return Err(r#"has an operator of yq; give only the path, and write a key with such characters as ["a?"]"#);
    }
    Ok(())
}

fn ends_part(text: &str, at: usize) -> bool {
    matches!(text.as_bytes().get(at), None | Some(b'.' | b'['))
}

/// Parses a JSONPath filter such as `?(@.name=="app")`.
fn read_filter(text: &str) -> Option<Segment> {
    let (key, value) = text.strip_prefix("?(@")?.strip_suffix(')')?.split_once("==")?;
    let value = match read_quoted(value.trim()) {
        Some((quoted, length)) => (length == value.trim().len()).then_some(quoted)?,
        None => value.trim().into(),
    };
    Some(Segment::Match { key: key.trim().trim_start_matches('.').into(), value: value.into() })
}

/// Parses a leading key in single or double quotes, and returns it with the length of its spelling.
fn read_quoted(text: &str) -> Option<(String, usize)> {
    if let Some(rest) = text.strip_prefix('\'') {
        return rest.split_once('\'').map(|(key, _)| (key.into(), key.len() + 2));
    }
    let mut strings = serde_json::Deserializer::from_str(text.starts_with('"').then_some(text)?).into_iter();
    Some((strings.next()?.ok()?, strings.byte_offset()))
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &str) -> Segment {
        Segment::Name(text.into())
    }

    #[test]
    fn dots_in_keys_and_matches_do_not_split() {
        let path = FieldPath::parse(r".a\.b.[c.d/e].[name=x.y].[=--z=.*].*.0").unwrap();
        let matching = |key: &str, value: &str| Segment::Match { key: key.into(), value: value.into() };
        let expected =
            [name("a.b"), name("c.d/e"), matching("name", "x.y"), matching("", "--z=.*"), Segment::Every, name("0")];
        assert_eq!(*path.segments, expected);
    }

    #[test]
    fn brackets_need_no_dot_before_them() {
        let segments = |text| FieldPath::parse(text).unwrap().segments;
        assert_eq!(segments("a[0][name=x.y][*].b"), segments("a.0.[name=x.y].*.b"));
        assert_eq!(segments(r#"a["b.c"]['d]'].[e.f][0]"#), ["a", "b.c", "d]", "e.f", "0"].map(name).into());
        assert_eq!(segments("a[0]b.c[.d"), ["a[0]b", "c[", "d"].map(name).into());
        assert_eq!(*segments("[=^[a-z][0-9]$]"), [Segment::Match { key: "".into(), value: "^[a-z][0-9]$".into() }]);
    }

    #[test]
    fn the_spellings_of_yq_and_jsonpath_are_read() {
        let segments = |text| FieldPath::parse(text).unwrap().segments;
        for (theirs, ours) in [
            ("$.a.b", "a.b"),
            ("{.a.b}", "a.b"),
            ("$['a.b'].c", "[a.b].c"),
            (r#".a."b.c/d".e"#, "a.[b.c/d].e"),
            (r#"."a.b"[0]"#, "[a.b].0"),
            (".a[].b.[]", "a.*.b.*"),
            (r#"$.a[?(@.name == "x.y")].b"#, "a[name=x.y].b"),
        ] {
            assert_eq!(segments(theirs), segments(ours), "{theirs}");
        }
        assert_eq!(*segments("$patch"), [name("$patch")]);
    }

    #[test]
    fn an_operator_of_yq_is_no_key_unless_it_is_quoted() {
        for key in ["a?", "a|b", "a | ", "a // 1", "a = 1", "a += 1", "a,", "del(", "a[0]?", "a[0] | ", "\"a\"?"] {
            assert!(FieldPath::parse(&format!(".x.{key}")).unwrap_err().contains("operator of yq"), "{key}");
            let printed = crate::yaml::Path(vec![crate::yaml::Step::key(key)]).to_string();
            assert_eq!(*FieldPath::parse(&printed).unwrap().segments, [name(key)], "{printed}");
        }
        assert!(FieldPath::parse("a?[0]").is_err());
        assert!(FieldPath::parse("two words.a?b[name=x|y?]").is_ok());
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in ["", "a..b", "a.", "a.[b.c", "a[?(@.b>1)]", ".a[] | select(.b == 1)"] {
            assert!(FieldPath::parse(text).is_err(), "{text}");
        }
    }
}
