//! Says how far a pointer got, what is there, and what was likely meant.

use smol_str::SmolStr;

use super::pointer::{escape, index, spell};
use crate::krm::{Diagnostic, Segment, did_you_mean, listing, nearest, plural};
use crate::patches::editor::Editor;
use crate::yaml::{NodeId, Path, Step, Tree};

#[derive(PartialEq)]
pub(super) enum Why {
    NoKey,
    PastTheEnd,
    NoIndex,
    NoMatch,
    /// `*` met a list with no items.
    EmptyList,
    Scalar,
    BrokenDocument(String),
}

pub(super) struct Miss {
    pub path: Path,
    /// What the token at `depth` could not be taken from.
    pub node: Option<NodeId>,
    pub depth: usize,
    pub why: Why,
}

impl Miss {
    /// Whether the path is only absent, rather than wrong.
    pub fn is_absence(&self) -> bool {
        !matches!(self.why, Why::NoIndex | Why::BrokenDocument(_))
    }

    pub fn explain(&self, editor: &Editor, operation: &str, tokens: &[SmolStr]) -> Diagnostic {
        let (tree, node, token) = (editor.tree(), self.node.unwrap_or(editor.root()), &tokens[self.depth]);
        let reached = if self.depth == 0 { "the resource".into() } else { spell(&tokens[..self.depth]) };
        // Within a Secret's value, even the keys are part of that value.
        let may_list = !(editor.is_secret() && self.path.contains(&Step::Inside));
        let (message, hint) = match &self.why {
            Why::NoKey => {
                let keys: Vec<_> =
                    tree.entries(node).filter(|_| may_list).filter_map(|(key, _)| tree.text(key)).collect();
                let present = if keys.is_empty() { String::new() } else { format!(" (it has {})", listing(&keys)) };
                (format!("{reached} has no key {token:?}{present}"), self.key_hint(&keys, operation, tokens))
            }
            Why::PastTheEnd | Why::EmptyList => {
                let (length, adds) = (tree.len(node), operation.starts_with("add"));
                let last = if length == 0 {
                    "use `optional: true` to skip such a list".into()
                } else {
                    format!("the last index is {}", length - 1)
                };
                let hint = if adds && self.depth + 1 == tokens.len() {
                    "use `-` to append".into()
                } else {
                    last + &by_name(tree, node, may_list)
                };
                (format!("{reached} is a list of {}, so it has no item {token}", plural(length, "item")), hint)
            }
            Why::NoIndex if token.starts_with('[') && !token.ends_with(']') => (
                format!("{reached} is a list, and {token:?} is never closed"),
                "write a `/` within the brackets as `~1`".into(),
            ),
            Why::NoIndex => {
                let hint = format!(
                    "an index has no sign and no leading zero; `-` is the end, and `*` every item{}",
                    by_name(tree, node, may_list)
                );
                (format!("{reached} is a list, and {token:?} is no index"), hint)
            }
            Why::NoMatch => (format!("no item of {reached} matches {token}"), match_hint(tree, node, token, may_list)),
            Why::Scalar if tree.is_null(node) => {
                (format!("{reached} is null"), "give it a value first, or add with `createParents: true`".into())
            }
            Why::Scalar => {
                let hint = "a path goes on only into a mapping, a list, or a string that holds one; write a `/` in a key as `~1`";
                (format!("{reached} is {}, which has no {token:?} in it", tree.describe(node)), hint.into())
            }
            Why::BrokenDocument(error) => (
                format!("{reached} is a string that does not parse as YAML or JSON ({error})"),
                "mend the string, or replace it whole".into(),
            ),
        };
        Diagnostic::new(message).hint(hint).at(node)
    }

    fn key_hint(&self, keys: &[std::borrow::Cow<str>], operation: &str, tokens: &[SmolStr]) -> String {
        let (before, rest) = tokens.split_at(self.depth);
        let (token, adds) = (&rest[0], operation.starts_with("add"));
        let is_label = before
            .last()
            .is_some_and(|key| ["annotations", "labels", "matchLabels", "nodeSelector"].contains(&key.as_str()));
        let slashed = (2..=rest.len()).find(|&length| keys.contains(&rest[..length].join("/").into()));
        if let Some(length) = slashed.or((is_label && rest.len() > 1).then_some(rest.len())) {
            return format!(
                "a `/` in a key is written `~1`: {}/{}{}",
                spell(before),
                escape(&rest[..length].join("/")),
                spell(&rest[length..])
            );
        }
        if let Some(near) = nearest(token, keys) {
            let or_add = if operation == "replace" && rest.len() == 1 { " To make a new key, use op: add" } else { "" };
            return format!("did you mean {near:?}?{or_add}");
        }
        if let Some((key, _)) = token.split_once(['[', '.']).filter(|(key, _)| keys.iter().any(|known| known == key)) {
            return format!("the parts of a path are separated by `/`, as in {key}/0 or {key}/[name=web]");
        }
        match rest {
            _ if Segment::selecting(token).is_some() => "`*` and `[key=value]` select only in a list".into(),
            [_] if operation == "replace" => "`replace` needs a key that exists; use op: add to make one".into(),
            [_, end] if adds && end == "-" => "use op: addAll with a list as the value, which makes the list if it is missing".into(),
            _ if adds && rest.iter().any(|token| token == "annotations" || token == "labels") && rest.len() > 2 => {
                "set `createParents: true` to make the missing mappings, and write a `/` in a key as `~1`".into()
            }
            [_, inner @ .., _] if adds && inner.iter().any(|token| index(token).is_some() || token == "-") => {
                "`createParents: true` makes missing mappings but no items, so add the whole item at `-`".into()
            }
            _ if adds => "set `createParents: true` to make the missing mappings".into(),
            _ => "check that the target selects the right resources, or set `optional: true` to skip those without the path".into(),
        }
    }
}

fn by_name(tree: &Tree, list: NodeId, may_list: bool) -> String {
    let names: Vec<_> = tree
        .items(list)
        .filter(|_| may_list)
        .filter_map(|item| tree.get_text(item, "name"))
        .map(|name| format!("[name={name}]"))
        .collect();
    if names.is_empty() { String::new() } else { format!("; by name, the items are {}", listing(names)) }
}

fn match_hint(tree: &Tree, list: NodeId, token: &str, may_list: bool) -> String {
    match Segment::selecting(token) {
        Some(Segment::Match { key, value }) if may_list && !key.is_empty() && key != "value" => {
            let present: Vec<_> = tree.items(list).filter_map(|item| tree.get_text(item, &key)).collect();
            did_you_mean(&value, &present, &format!("values of {key:?} here"))
        }
        _ => "the text must be equal, not just a part; set `optional: true` to skip a list without it".into(),
    }
}
