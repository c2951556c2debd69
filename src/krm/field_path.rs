//! kustomize's field paths, such as `spec.containers.[name=app].args.0`.

use std::fmt;

use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    /// A key; on a list, an index or `-`.
    Name(SmolStr),
    /// `[key=value]`, or `[=value]` for scalar items.
    Match { key: SmolStr, value: SmolStr },
    /// `*`
    Every,
}

impl Segment {
    /// Reads `[key=value]` and `*`, which JSON pointers share.
    pub fn selecting(text: &str) -> Option<Self> {
        if text == "*" {
            return Some(Self::Every);
        }
        let (key, value) = text.strip_prefix('[')?.strip_suffix(']')?.split_once('=')?;
        Some(Self::Match { key: key.into(), value: value.into() })
    }
}

#[derive(Clone, Debug)]
pub struct FieldPath {
    pub segments: Box<[Segment]>,
    text: Box<str>,
}

impl FieldPath {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut segments = Vec::with_capacity(1 + text.bytes().filter(|&byte| byte == b'.').count());
        let mut part = String::with_capacity(text.len());
        let mut pieces = text.strip_prefix('.').unwrap_or(text).split('.').peekable();
        while let Some(piece) = pieces.next() {
            part.push_str(piece);
            let is_open = part.starts_with('[') && !part.ends_with(']');
            if pieces.peek().is_some() && (part.ends_with('\\') || is_open) {
                part.truncate(part.strip_suffix('\\').unwrap_or(&part).len());
                part.push('.');
                continue;
            }
            if is_open {
                return Err(format!("the field path {text:?} has a `[` that is never closed"));
            }
            let name = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&part);
            if name.is_empty() {
                return Err(format!("the field path {text:?} has an empty part; write a key that holds dots as [a.b]"));
            }
            segments.push(Segment::selecting(&part).unwrap_or_else(|| Segment::Name(name.into())));
            part.clear();
        }
        if segments.len() > crate::yaml::MAX_DEPTH {
            return Err(format!("a field path is too long: {}", crate::yaml::Error::TooDeep));
        }
        Ok(Self { segments: segments.into(), text: text.into() })
    }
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
    fn malformed_paths_are_refused() {
        for text in ["", "a..b", "a.", "a.[b.c", "a.[]"] {
            assert!(FieldPath::parse(text).is_err(), "{text}");
        }
    }
}
