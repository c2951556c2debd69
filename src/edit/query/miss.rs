//! Explains a miss: how far a query got, what is there, and what was likely meant.

use std::borrow::Cow;

use super::{Dialect, Field, Query, to_pointer};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listing, nearest, plural};
use crate::edit::{Editor, Sensitivity};
use crate::krm::Segment;
use crate::yaml::{NodeId, Path, Shape, Step};

/// Why a segment of a query leads nowhere.
#[derive(Debug, PartialEq)]
pub enum MissReason {
    /// The mapping lacks the key.
    NoKey,
    /// The list is too short for the index.
    PastTheEnd,
    /// The segment met a list, but is not an index.
    NoIndex,
    /// No item matches `[key=value]`.
    NoMatch,
    /// `[key=value]` met a mapping.
    NotAList,
    /// `*` met an empty collection.
    Empty,
    /// The segment met a scalar that holds no mapping or list.
    Scalar,
    /// The segment met a string that does not parse. The text is the syntax error.
    BrokenDocument(String),
}

/// A place where a query could not go on.
#[derive(Debug)]
pub struct Miss {
    /// The last field that the query reached.
    pub field: Field,
    pub node: NodeId,
    /// The position of the segment that leads nowhere.
    pub depth: usize,
    pub reason: MissReason,
}

impl Miss {
    /// Returns whether the field is merely absent, as opposed to the path or the document being wrong.
    pub fn is_absence(&self) -> bool {
        !matches!(self.reason, MissReason::NoIndex | MissReason::BrokenDocument(_))
    }

    /// Returns a key that is present and close to the missing one.
    pub fn likely_key(&self, editor: &Editor, query: &Query) -> Option<String> {
        let typed = query.segments().get(self.depth).filter(|_| self.reason == MissReason::NoKey)?.text();
        nearest(&typed, self.keys(editor)).map(Cow::into_owned)
    }

    /// Returns the mapping's keys, unless the mapping is inside a secret string, whose keys are secret too.
    fn keys<'e>(&self, editor: &'e Editor) -> Vec<Cow<'e, str>> {
        let may_list = !(self.field.path.contains(&Step::Inside) && editor.sensitivity(&self.field).is_secret);
        editor.tree().entries(self.node).filter(|_| may_list).filter_map(|(key, _)| editor.tree().text(key)).collect()
    }

    /// Returns the text under `key` in each of the list's items, or `None` if those may be secret.
    fn texts<'e>(&self, editor: &'e Editor, key: &str) -> Option<Vec<Cow<'e, str>>> {
        let tree = editor.tree();
        let is_name = key == "name" && !self.field.path.contains(&Step::Inside);
        let may_list = is_name || !editor.sensitivity_of_items(&self.field, self.node, key).is_secret;
        may_list.then(|| tree.items(self.node).filter_map(|item| tree.get_dotted_text(item, key)).collect())
    }

    /// Describes the miss as an error. `fallback_hint` is the caller's advice for a path that looks like no typo.
    pub fn explain(&self, editor: &Editor, query: &Query, fallback_hint: &str) -> Diagnostic {
        let tree = editor.tree();
        let node = self.node;
        let (before, rest) = query.segments().split_at(self.depth.min(query.segments().len()));
        let token = rest.first().map(Segment::text).unwrap_or_default();
        let is_pointer = query.dialect == Dialect::Pointer;
        let reached = if before.is_empty() {
            "the resource".into()
        } else if is_pointer {
            to_pointer(before)
        } else {
            self.field.path.to_string()
        };
        let by_name = || match self.texts(editor, "name").unwrap_or_default()[..] {
            [] => String::new(),
            ref names => {
                format!("; by name, the items are {}", listing(names.iter().map(|name| format!("[name={name}]"))))
            }
        };
        let (reason, hint) = match &self.reason {
            MissReason::NoKey => {
                let keys = self.keys(editor);
                let present = if keys.is_empty() { String::new() } else { format!(" (it has {})", listing(&keys)) };
                let spelling =
                    if is_pointer { pointer_hint(before, rest, &keys) } else { dotted_key_hint(&token, &keys) };
                let near = || {
                    nearest(&token, &keys).map(|near| {
                        if is_pointer {
                            format!("did you mean {near:?}?")
                        } else {
                            format!("did you mean {near:?}? ({fallback_hint})")
                        }
                    })
                };
                (format!("has no key {token:?}{present}"), spelling.or_else(near))
            }
            MissReason::Empty if tree.shape(node) == Shape::Map => ("is an empty mapping".into(), None),
            MissReason::PastTheEnd | MissReason::Empty => {
                let last = tree
                    .len(node)
                    .checked_sub(1)
                    .map(|last| format!("the last index is {last}{}; {fallback_hint}", by_name()));
                (format!("is a list of {}, so it has no item {token}", plural(tree.len(node), "item")), last)
            }
            MissReason::NoIndex if token.starts_with('[') && !token.ends_with(']') => (
                format!("is a list, and {token:?} is never closed"),
                Some("write a `/` within the brackets as `~1`".into()),
            ),
            MissReason::NoIndex => {
                let end =
                    if is_pointer { "has no sign and no leading zero; `-` is the end," } else { "counts from 0," };
                (
                    format!("is a list, and {token:?} is no index"),
                    Some(format!("an index {end} and `*` is every item{}", by_name())),
                )
            }
            MissReason::NoMatch => {
                (format!("has no item that matches {token}"), self.no_match_hint(editor, rest, fallback_hint))
            }
            MissReason::NotAList => ("is a mapping".into(), Some("`[key=value]` selects only in a list".into())),
            MissReason::Scalar if tree.is_null(node) => ("is null".into(), None),
            MissReason::Scalar => {
                let escape = if is_pointer { "write a `/` in a key as `~1`" } else { fallback_hint };
                let hint = format!("a path goes on only into a mapping, a list, or a string that holds one; {escape}");
                (format!("is {}, which has no {token:?} in it", tree.describe(node)), Some(hint))
            }
            MissReason::BrokenDocument(error) => (
                format!("is a string that does not parse as YAML or JSON ({error})"),
                Some("mend the string, replace it whole, or leave its resource out of the selection".into()),
            ),
        };
        let explained = Diagnostic::new(Code::MissingField, format!("{reached} {reason}"))
            .hint(hint.unwrap_or_else(|| fallback_hint.into()));
        editor.locate(explained, &self.field)
    }

    /// Suggests a value for a `[key=value]` that matches no item.
    fn no_match_hint(&self, editor: &Editor, rest: &[Segment], fallback_hint: &str) -> Option<String> {
        let [Segment::Match { key, value }, ..] = rest else { return None };
        let texts = self.texts(editor, key).filter(|_| !key.is_empty() && key != "value")?;
        Some(format!("{} ({fallback_hint})", did_you_mean(value, &texts, &format!("values of {key:?} here"))))
    }
}

impl Editor {
    /// Returns the sensitivity of the texts under `key` in a list's items.
    pub(super) fn sensitivity_of_items(&self, field: &Field, list: NodeId, key: &str) -> Sensitivity {
        let nodes = self.tree().items(list).map(|item| self.tree().get_dotted(item, key).unwrap_or(item));
        nodes.fold(Sensitivity { is_secret: key.contains("stringData") }, |sensitivity, node| {
            sensitivity.and(self.sensitivity_of(field, node))
        })
    }
}

/// Returns a hint for a pointer that has an unescaped `/` in a key, or that is written like a field path.
fn pointer_hint(before: &[Segment], rest: &[Segment], keys: &[Cow<str>]) -> Option<String> {
    let joined = |length: usize| rest[..length].iter().map(Segment::text).collect::<Vec<_>>().join("/");
    let is_label = before
        .last()
        .is_some_and(|key| ["annotations", "labels", "matchLabels", "nodeSelector"].contains(&&*key.text()));
    let slashed = (2..=rest.len()).find(|&length| keys.contains(&joined(length).into()));
    if let Some(length) = slashed.or((is_label && rest.len() > 1).then_some(rest.len())) {
        let key = [Segment::Name(joined(length).into())];
        return Some(format!(
            "a `/` in a key is written `~1`: {}",
            to_pointer(&[before, &key, &rest[length..]].concat())
        ));
    }
    let token = rest.first()?.text();
    match token.split_once(['[', '.']) {
        Some((key, _)) if keys.iter().any(|known| known == key) => {
            Some(format!("the parts of a path are separated by `/`, as in {key}/0 or {key}/[name=web]"))
        }
        _ => matches!(rest, [Segment::Match { .. }, ..]).then(|| "`[key=value]` selects only in a list".into()),
    }
}

/// Returns a hint for a field path that has split a key at its dots.
fn dotted_key_hint(name: &str, keys: &[Cow<str>]) -> Option<String> {
    let key = keys.iter().find(|key| key.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')))?;
    Some(format!("write a key that holds dots in brackets: {}", Path::of_keys(&[key])))
}
