//! One parsed form for a JSON pointer and a field path.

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

/// What a query may name beyond what exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfMissing {
    Skip,
    /// As RFC 6902's `add`: a new key, or the position after a list's last item. With `parents`,
    /// the mappings on the way too; with `list`, the list that the path ends in.
    Add {
        parents: bool,
        list: bool,
    },
    /// As kustomize's `create`: all that is on the way, and the item that `[key=value]` names.
    Create,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dialect {
    /// RFC 6901, in which any token may be a key. `[key=value]` takes the items that are equal.
    Pointer,
    /// A field path in which `[key=value]` takes the items that are equal.
    Equal,
    /// The same as `Equal`; failing that, it takes what kustomize's regex would.
    RegexFallback,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub(super) path: FieldPath,
    pub(super) dialect: Dialect,
    /// By segment. A plain word needs none, and text that is no regex can only be equal.
    regexes: Vec<(usize, Rc<Regexp>)>,
}

impl Query {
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
        let read = |token: &str| match token.contains('~') {
            true => Segment::read(&token.replace("~1", "/").replace("~0", "~")),
            false => Segment::read(token),
        };
        let segments: Box<[Segment]> = text.split('/').skip(1).map(read).collect();
        if segments.len() > MAX_DEPTH {
            return Err(Diagnostic::new(Code::SizeLimit, format!("the path is too long: {}", Error::TooDeep))
                .hint("shorten it"));
        }
        let path = FieldPath { segments, bracketed_keys: Box::default(), text: text.into() };
        Ok(Self { path, dialect: Dialect::Pointer, regexes: Vec::new() })
    }

    /// A pointer in which each token is a key or a position, `*` and `[key=value]` too.
    pub fn literal(tokens: &[String]) -> Result<Self> {
        let segments: Box<[Segment]> = tokens.iter().map(|token| Segment::Name(token.into())).collect();
        let mut query = Self::pointer(&to_pointer(&segments))?;
        query.path.segments = segments;
        Ok(query)
    }

    /// A path as messages print it, or as kustomize has it.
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

    /// As in a replacement's target: where no item is equal, `[key=value]` is a regex.
    pub fn with_regex_fallback(self, tree: &Tree) -> Result<Self> {
        let mut regexes = Vec::new();
        for (depth, segment) in self.segments().iter().enumerate() {
            let Segment::Match { value, .. } = segment else { continue };
            match needs_regex(value).then(|| Regexp::new(value, &tree.budget.regex_bytes)) {
                Some(Ok(regex)) => regexes.push((depth, regex.into())),
                Some(Err(reason @ RegexpError::TooMany)) => {
                    return Err(Diagnostic::new(Code::InvalidPath, format!("the path {reason}")));
                }
                _ => {}
            }
        }
        Ok(Self { regexes, dialect: Dialect::RegexFallback, ..self })
    }

    pub fn segments(&self) -> &[Segment] {
        &self.path.segments
    }

    /// A pointer without its last `count` tokens.
    pub fn without_last(&self, count: usize) -> Self {
        let segments = &self.segments()[..self.segments().len().saturating_sub(count)];
        let path =
            FieldPath { segments: segments.into(), bracketed_keys: Box::default(), text: to_pointer(segments).into() };
        Self { path, dialect: self.dialect, regexes: Vec::new() }
    }

    /// The index that a name stands for on a list. RFC 6901 allows no sign and no leading zero.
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

    /// Whether kustomize, which searches `text` for `value` as a regex, would take it.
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

/// As a pointer.
fn to_pointer(segments: &[Segment]) -> String {
    segments.iter().flat_map(|segment| ["/".into(), segment.text().replace('~', "~0").replace('/', "~1")]).collect()
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.path.text.is_empty() { "\"\"" } else { &self.path.text })
    }
}
