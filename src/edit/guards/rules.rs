//! Applies the API server's rules for a mapping to an edited tree.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, listing};
use crate::edit::Sensitivity;
use crate::schema::Rule::{self, NeedsImage, OneBesides, OneOf, Ports, TypeForbids};
use crate::yaml::{NodeId, Path, Step, Tree, Value};

impl Rule {
    /// Returns whether setting `key` to `value` would conflict with a key that the mapping already has.
    pub fn forbids(self, tree: &Tree, map: NodeId, key: &str, value: &Value) -> bool {
        let has = |wanted| self.set_keys(tree, map).any(|set| set == wanted);
        match self {
            _ if value.is_null() || value.text() == Some("") => false,
            OneOf(_) | OneBesides(_) => self.concerns(key) && self.set_keys(tree, map).any(|set| set != key),
            TypeForbids { types, key: forbidden } if key == "type" => {
                value.text().is_some_and(|text| types.contains(&text)) && has(forbidden)
            }
            TypeForbids { types, key: forbidden } => key == forbidden && has_type(tree, map, types),
            Ports { .. } | NeedsImage => false,
        }
    }

    pub fn is_broken(self, tree: &Tree, map: NodeId) -> bool {
        match self {
            OneOf(_) | OneBesides(_) => self.set_keys(tree, map).nth(1).is_some(),
            TypeForbids { types, key } => has_type(tree, map, types) && self.set_keys(tree, map).any(|set| set == key),
            Ports { needs_names, .. } => clashing_ports(tree, map, needs_names).is_some(),
            NeedsImage => !has_image(tree, map) && tree.get(map, "$patch").is_none(),
        }
    }

    /// Says how the mapping at `path` breaks the rule, and which further edit mends it.
    /// `written` is the key that the edit has set, unless it has written the whole mapping.
    pub fn explain(
        self,
        tree: &Tree,
        map: NodeId,
        path: &Path,
        written: Option<&str>,
        sensitivity: Sensitivity,
    ) -> Option<Diagnostic> {
        let is_new = |key: &str| match written {
            Some(written) => key == written,
            None => tree.get(map, key).is_some_and(|value| tree.is_replaced(value)),
        };
        let removal = |key: &str| {
            format!(
                "remove {key:?}: with `{key}: null` in a merge patch, op: remove in a JSON patch, or first `inlay unset '{}'`",
                path.join(Step::key(key))
            )
        };
        let (problem, hint) = match self {
            OneOf(_) | OneBesides(_) => {
                let keys: Vec<_> = self.set_keys(tree, map).collect();
                let hint =
                    keys.iter().find(|key| !is_new(key)).map_or("write only one of them".into(), |old| removal(old));
                (format!("{} together", listing(&keys)), hint)
            }
            TypeForbids { key, .. } => {
                let hint = if is_new(key) { "change `type` too".into() } else { removal(key) };
                (format!("{key:?} beside the type {}", sensitivity.quote(&tree.get_text(map, "type")?)), hint)
            }
            Ports { number, needs_names } => {
                let pair = clashing_ports(tree, map, needs_names)?;
                let old =
                    pair.iter().find(|&&port| !tree.is_replaced(port)).and_then(|&port| tree.get_text(port, number));
                let old = old.as_deref().map_or("NUMBER", |old| sensitivity.show(old));
                let problem = match pair.map(|port| port_name(tree, port)) {
                    [Some(name), Some(_)] => format!("two `ports` with the name {}", sensitivity.quote(&name)),
                    _ => "several `ports`, of which one has no name".into(),
                };
                let hint = format!(
                    "give each its own name; to renumber a port with a merge patch, add `- {{{number}: {old}, $patch: delete}}`"
                );
                (problem, hint)
            }
            NeedsImage => {
                let name = sensitivity.quote(&tree.get_text(map, "name").unwrap_or_default());
                if !tree.is_replaced(map) {
                    return Some(refusal(
                        &format!("the container {name} with no image"),
                        "give it an image, or remove the whole container",
                    ));
                }
                let others = tree.items(tree.ancestors(map).nth(1)?).filter(|&other| other != map);
                let names: Vec<_> = others.filter_map(|other| tree.get_text(other, "name")).collect();
                let mut hint = "give it an image first, or check its name".to_string();
                if !names.is_empty() {
                    hint += &format!("; the others here are {}", sensitivity.list(&names, "container"));
                }
                (format!("a new container {name} with no image"), hint)
            }
        };
        Some(refusal(&problem, &hint))
    }

    /// Returns the keys of the mapping that concern the rule and are set.
    fn set_keys(self, tree: &Tree, map: NodeId) -> impl Iterator<Item = Cow<'_, str>> {
        tree.entries(map).filter_map(move |(key, value)| {
            let key = tree.text(key).filter(|key| self.concerns(key))?;
            is_set(tree, value).then_some(key)
        })
    }
}

fn refusal(problem: &str, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidField, format!("the edit leaves {problem}, which the API server refuses")).hint(hint)
}

/// Returns whether a value counts as set. To Kubernetes, null and empty text do not.
pub(in crate::edit) fn is_set(tree: &Tree, value: NodeId) -> bool {
    !tree.is_null(value) && tree.text(value).is_none_or(|text| !text.is_empty())
}

pub(super) fn has_image(tree: &Tree, container: NodeId) -> bool {
    tree.get(container, "image").is_some_and(|image| is_set(tree, image))
}

fn has_type(tree: &Tree, map: NodeId, types: &[&str]) -> bool {
    tree.get_text(map, "type").is_some_and(|text| types.contains(&&*text))
}

fn port_name(tree: &Tree, port: NodeId) -> Option<Cow<'_, str>> {
    tree.text_unless_null(tree.get(port, "name")?).filter(|name| !name.is_empty())
}

/// Returns two ports that have the same name, or with `needs_names` a port with no name and another one.
fn clashing_ports(tree: &Tree, map: NodeId, needs_names: bool) -> Option<[NodeId; 2]> {
    let ports = tree.get(map, "ports").filter(|&ports| tree.len(ports) > 1)?;
    let mut seen = FxHashMap::default();
    tree.items(ports).find_map(|port| match port_name(tree, port) {
        Some(name) => seen.insert(name, port).map(|first| [first, port]),
        None if needs_names => tree.items(ports).find(|&other| other != port).map(|other| [port, other]),
        None => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_broken_by_two_entries_that_are_set() {
        for (text, is_broken) in
            [("a: 1\nc: 1", false), ("a: 1\nb:", false), ("a: 1\nb: 1", true), ("a: 1\na: 1", true)]
        {
            let mut tree = Tree::default();
            let source = tree.parse(text.into()).unwrap();
            let map = tree.documents(source).next().unwrap();
            assert_eq!(OneOf(&["a", "b"]).is_broken(&tree, map), is_broken, "{text}");
        }
    }
}
