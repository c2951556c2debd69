//! Finds fields. A [`Query`] is a parsed JSON pointer or field path, and a [`Field`] is a place that it names.

mod create;
mod field;
mod find;
mod interned_path;
mod miss;
mod schema;
mod typos;
mod walk;

use std::fmt;
use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::go::{Regexp, RegexpError};
use crate::krm::{FieldPath, Segment, needs_regex, strip_dotted};
use crate::yaml::{Error, MAX_DEPTH, Tree};

pub use field::{CreationPlan, Field};
pub use find::Fields;
pub use interned_path::{InternedPath, PrintedPath};
pub use miss::{Miss, MissReason};
pub use typos::TypoCheck;
pub use walk::{Cursor, WalkAction};

/// Whether a query also returns fields that do not exist yet, so that a write can create them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfMissing {
    /// Only existing fields are returned.
    Skip,
    /// As in RFC 6902's `add`, the last token may be a new key or the position after a list's last item. With
    /// `parents`, missing mappings on the path are created too. With `list`, so is the list that the path ends in.
    Add { parents: bool, list: bool },
    /// As with kustomize's `create`, everything on the path is created, including an item that `[key=value]` names.
    Create,
}

/// The syntax that a query was written in, which decides how its segments match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dialect {
    /// A JSON pointer (RFC 6901), in which any token may be a key. `[key=value]` matches the items that are equal.
    Pointer,
    /// A field path in which `[key=value]` matches the items that are equal.
    Equal,
    /// A field path in which `[key=value]` is a regex if no item is equal, as in kustomize's replacements.
    RegexFallback,
}

/// A parsed JSON pointer or field path. With `*` or `[key=value]`, it can name many fields of one resource.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) path: FieldPath,
    pub(super) dialect: Dialect,
    /// The compiled values of `[key=value]` segments, by the segment's position. A plain word needs none.
    regexes: Vec<(usize, Rc<Regexp>)>,
}

impl Query {
    /// Parses a JSON pointer, such as `/spec/containers/[name=app]/image`.
    pub fn pointer(text: &str) -> Result<Self> {
        if !text.is_empty() && !text.starts_with('/') {
            let slashed = if text.contains('/') { text.into() } else { text.trim_start_matches('.').replace('.', "/") };
            return Err(Diagnostic::new(Code::InvalidPath, format!("the path {text:?} does not start with `/`"))
                .hint(format!("write /{slashed}")));
        }
        if text.split('~').skip(1).any(|after| !after.starts_with(['0', '1'])) {
            return Err(Diagnostic::new(
                Code::InvalidPath,
                format!("the path {text:?} has a `~` that starts no escape"),
            )
            .hint("write `~` as `~0`, and a `/` in a key as `~1`"));
        }
        let read = |token: &str| {
            if token.contains('~') {
                Segment::read(&token.replace("~1", "/").replace("~0", "~"))
            } else {
                Segment::read(token)
            }
        };
        let segments: Box<[Segment]> = text.split('/').skip(1).map(read).collect();
        if segments.len() > MAX_DEPTH {
            return Err(Diagnostic::new(Code::SizeLimit, format!("the path is too long: {}", Error::TooDeep))
                .hint("shorten it"));
        }
        let path = FieldPath { segments, bracketed_keys: Box::default(), text: text.into() };
        Ok(Self { path, dialect: Dialect::Pointer, regexes: Vec::new() })
    }

    /// Builds a JSON pointer in which `*` and `[key=value]` are ordinary keys, as they are to Cluster API.
    pub fn literal(tokens: &[String]) -> Result<Self> {
        let segments: Box<[Segment]> = tokens.iter().map(|token| Segment::Name(token.into())).collect();
        let mut query = Self::pointer(&to_pointer(&segments))?;
        query.path.segments = segments;
        Ok(query)
    }

    /// Parses a field path, such as `spec.containers[0].image` or kustomize's `spec.containers.[name=app].image`.
    pub fn field_path(text: &str) -> Result<Self> {
        if let Some(pointer) = text.strip_prefix('/') {
            let hint = format!("write {}, or [{text}] if that is one key", pointer.replace('/', "."));
            return Err(Diagnostic::new(
                Code::InvalidPath,
                format!("{text} is a JSON pointer, but a field path is separated by dots"),
            )
            .hint(hint));
        }
        FieldPath::parse(text).map(Self::from).map_err(|reason| Diagnostic::new(Code::InvalidPath, reason))
    }

    /// Makes each `[key=value]` match as a regex wherever no item is equal, as in a replacement's target.
    pub fn with_regex_fallback(self, tree: &Tree) -> Result<Self> {
        let mut regexes = Vec::new();
        for (depth, segment) in self.segments().iter().enumerate() {
            let Segment::Match { value, .. } = segment else { continue };
            match needs_regex(value).then(|| Regexp::new(value, &tree.budget.regex_bytes)) {
                Some(Ok(regex)) => regexes.push((depth, regex.into())),
                Some(Err(reason @ RegexpError::TooMany)) => {
                    return Err(Diagnostic::new(Code::SizeLimit, format!("the path {reason}")));
                }
                _ => {}
            }
        }
        Ok(Self { regexes, dialect: Dialect::RegexFallback, ..self })
    }

    pub fn segments(&self) -> &[Segment] {
        &self.path.segments
    }

    /// Returns the pointer without its last `count` tokens.
    pub fn without_last(&self, count: usize) -> Self {
        let segments = &self.segments()[..self.segments().len().saturating_sub(count)];
        let path =
            FieldPath { segments: segments.into(), bracketed_keys: Box::default(), text: to_pointer(segments).into() };
        Self { path, dialect: self.dialect, regexes: Vec::new() }
    }

    /// Parses a segment as an index into a list. In a pointer, RFC 6901 allows no sign and no leading zero.
    pub fn index(&self, name: &str) -> Option<usize> {
        let is_index = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
        match self.dialect {
            Dialect::Pointer => {
                (is_index && (name == "0" || !name.starts_with('0'))).then(|| name.parse().unwrap_or(usize::MAX))
            }
            _ => name.parse().ok(),
        }
    }

    pub(super) fn regex(&self, depth: usize) -> Option<&Regexp> {
        self.regexes.iter().find(|(at, _)| *at == depth).map(|(_, regex)| &**regex)
    }

    /// Returns whether `value`, from the segment at `depth`, is found in `text` as a regex.
    pub(super) fn regex_finds(&self, depth: usize, value: &str, text: &str) -> bool {
        match self.regex(depth) {
            Some(regex) => regex.is_match(text),
            None if value.contains('.') => {
                text.char_indices().any(|(at, _)| strip_dotted(&text[at..], value).is_some())
            }
            None => text.contains(value),
        }
    }
}

impl From<FieldPath> for Query {
    fn from(path: FieldPath) -> Self {
        Self { path, dialect: Dialect::Equal, regexes: Vec::new() }
    }
}

/// Spells the segments as a JSON pointer.
fn to_pointer(segments: &[Segment]) -> String {
    segments.iter().flat_map(|segment| ["/".into(), segment.text().replace('~', "~0").replace('/', "~1")]).collect()
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.path.text.is_empty() { "\"\"" } else { &self.path.text })
    }
}
