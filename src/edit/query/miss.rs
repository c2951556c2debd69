//! Says how far a query got, what is there, and what was likely meant.

use std::borrow::Cow;

use super::{Dialect, Field, Query, to_pointer};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listing, nearest, plural};
use crate::edit::{Editor, Sensitivity};
use crate::krm::Segment;
use crate::yaml::{NodeId, Path, Shape, Step};

#[derive(Debug, PartialEq)]
pub enum MissReason {
    NoKey,
    PastTheEnd,
    NoIndex,
    NoMatch,
    /// `[key=value]` met a mapping.
    NotAList,
    /// `*` met a collection with nothing in it.
    Empty,
    Scalar,
    BrokenDocument(String),
}

#[derive(Debug)]
pub struct Miss {
    /// What the segment at `depth` could not be taken from.
    pub field: Field,
    pub node: NodeId,
    pub depth: usize,
    pub reason: MissReason,
}

impl Miss {
    /// Whether the path is only absent, rather than wrong.
    pub fn is_absence(&self) -> bool {
        !matches!(self.reason, MissReason::NoIndex | MissReason::BrokenDocument(_))
    }

    /// The key that is there, if the one that is missing looks like a slip for it.
    pub fn likely_key(&self, editor: &Editor, query: &Query) -> Option<String> {
        let typed = query.segments().get(self.depth).filter(|_| self.reason == MissReason::NoKey)?.text();
        nearest(&typed, self.keys(editor)).map(Cow::into_owned)
    }

    /// Within a Secret's value, even the keys are part of that value.
    fn keys<'e>(&self, editor: &'e Editor) -> Vec<Cow<'e, str>> {
        let may_list = !(self.field.path.contains(&Step::Inside) && editor.sensitivity(&self.field).is_secret);
        editor.tree().entries(self.node).filter(|_| may_list).filter_map(|(key, _)| editor.tree().text(key)).collect()
    }

    /// The texts under a key in the list's items, unless they may be a Secret's.
    fn texts<'e>(&self, editor: &'e Editor, key: &str) -> Option<Vec<Cow<'e, str>>> {
        let tree = editor.tree();
        let is_name = key == "name" && !self.field.path.contains(&Step::Inside);
        let may_list = is_name || !editor.sensitivity_of_items(&self.field, self.node, key).is_secret;
        may_list.then(|| tree.items(self.node).filter_map(|item| tree.get_dotted_text(item, key)).collect())
    }

    /// `fallback_hint` is the caller's advice, for a path that looks like no slip.
    pub fn explain(&self, editor: &Editor, query: &Query, fallback_hint: &str) -> Diagnostic {
        let (tree, node) = (editor.tree(), self.node);
        let (before, rest) = query.segments().split_at(self.depth.min(query.segments().len()));
        let (token, is_pointer) =
            (rest.first().map(Segment::text).unwrap_or_default(), query.dialect == Dialect::Pointer);
        let reached = match is_pointer {
            _ if before.is_empty() => "the resource".into(),
            true => to_pointer(before),
            false => self.field.path.to_string(),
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

    fn no_match_hint(&self, editor: &Editor, rest: &[Segment], fallback_hint: &str) -> Option<String> {
        let [Segment::Match { key, value }, ..] = rest else { return None };
        let texts = self.texts(editor, key).filter(|_| !key.is_empty() && key != "value")?;
        Some(format!("{} ({fallback_hint})", did_you_mean(value, &texts, &format!("values of {key:?} here"))))
    }
}

impl Editor {
    /// For the texts under a key in the items of a list.
    pub(super) fn sensitivity_of_items(&self, field: &Field, list: NodeId, key: &str) -> Sensitivity {
        let nodes = self.tree().items(list).map(|item| self.tree().get_dotted(item, key).unwrap_or(item));
        nodes.fold(Sensitivity { is_secret: key.contains("stringData") }, |sensitivity, node| {
            sensitivity.and(self.sensitivity_of(field, node))
        })
    }
}

/// For a key that is missing because a `/` was not escaped, or because it is a field path.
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

/// For a key that is missing because its dots were not escaped.
fn dotted_key_hint(name: &str, keys: &[Cow<str>]) -> Option<String> {
    let key = keys.iter().find(|key| key.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')))?;
    Some(format!("write a key that holds dots in brackets: {}", Path::of_keys(&[key])))
}
