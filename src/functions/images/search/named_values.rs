//! Reads named values that belong together: the fields of a mapping, or the operations, parameters,
//! variables and flags in a list.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use crate::edit::Field;
use crate::yaml::{NodeId, Shape, Step, Tree};

/// The syntax in which a group of named values is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The keys of one mapping.
    Mapping,
    /// The operations of a JSON patch that write the fields of one mapping.
    Patch,
    /// Those of Argo CD's `helm.parameters` that set the fields of one mapping.
    Parameters,
    /// Environment variables and command-line flags.
    Variables,
    /// One item of Argo CD's `kustomize.images`.
    ArgoOverride,
}

/// The position of a value within the mapping or list that holds its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValuePosition {
    /// The value stands under its own key. A key such as `ref.tag` is a field of the mapping `ref`.
    Key,
    /// The value stands under `value`, beside its `name`.
    Value,
    /// The value is the list item at this index.
    Item(usize),
    /// The value stands under `value` in the list item at this index.
    ValueOfItem(usize),
}

/// A named value, which may be an image or a part of one.
#[derive(Clone, Debug)]
pub struct NamedValue {
    pub key: SmolStr,
    pub node: NodeId,
    pub position: ValuePosition,
    /// The length of the text before the value, such as `--image=`.
    pub start: usize,
}

impl NamedValue {
    /// Returns the value without what precedes it, such as `--image=`. It is empty for null and for a collection.
    pub fn text<'t>(&self, tree: &'t Tree) -> Cow<'t, str> {
        match tree.text_unless_null(self.node).unwrap_or_default() {
            Cow::Borrowed(text) => text.get(self.start..).unwrap_or_default().into(),
            Cow::Owned(text) => text.get(self.start..).unwrap_or_default().to_string().into(),
        }
    }

    /// Returns the value's field, given that of its mapping or list. A write to it reaches the value's aliases.
    pub fn field_in(&self, parent: &Field) -> Field {
        let field = match self.position {
            ValuePosition::Key => field_for_key(parent, &self.key),
            ValuePosition::Value => parent.child(Step::key("value")),
            ValuePosition::Item(index) => parent.child(Step::Index(index)),
            ValuePosition::ValueOfItem(index) => parent.child(Step::Index(index)).child(Step::key("value")),
        };
        field.pinned_to(self.node)
    }
}

/// Returns the field of `map` for a key such as `tag` or `ref.tag`. The field need not exist.
pub fn field_for_key(map: &Field, key: &str) -> Field {
    match key.strip_prefix("ref.") {
        Some(inner) => map.child(Step::key("ref")).child(Step::key(inner)),
        None => map.child(Step::key(key)),
    }
}

/// The two nearest keys above a value, the nearest first. Positions in lists are left out.
type Ancestors = [SmolStr; 2];

/// A group of named values among which the parts of an image may be found.
pub struct NamedValues<'t> {
    pub tree: &'t Tree,
    /// The mapping or list that holds the parts.
    pub node: NodeId,
    pub notation: Notation,
    pub parts: SmallVec<[NamedValue; 8]>,
    /// For operations and parameters, the pointer or dotted path of the mapping that they write.
    pub prefix: SmolStr,
    /// Whether the values are in a kustomization, where a `name` alone under `images` is an entry.
    pub in_kustomization: bool,
    ancestors: OnceCell<Ancestors>,
    by_folded_key: OnceCell<FxHashMap<SmolStr, usize>>,
}

impl<'t> NamedValues<'t> {
    fn new(tree: &'t Tree, node: NodeId, notation: Notation) -> Self {
        Self {
            tree,
            node,
            notation,
            parts: SmallVec::new(),
            prefix: SmolStr::default(),
            in_kustomization: false,
            ancestors: OnceCell::new(),
            by_folded_key: OnceCell::new(),
        }
    }

    /// Reads the fields of a mapping. Those of a nested `ref` get keys such as `ref.tag`.
    pub fn of_mapping(tree: &'t Tree, map: NodeId) -> Self {
        let mut values = Self::new(tree, map, Notation::Mapping);
        for (key, node) in tree.entries(map) {
            let Some(key) = tree.text(key) else { continue };
            if key == "ref" {
                for (inner, node) in tree.entries(node) {
                    values.push(
                        format_smolstr!("ref.{}", tree.text(inner).unwrap_or_default()),
                        node,
                        ValuePosition::Key,
                    );
                }
            } else if !key.starts_with("ref.") {
                values.push(key.into(), node, ValuePosition::Key);
            }
        }
        values
    }

    /// Reads a `name` and a `value` that are in no list, as when a JSON patch adds a variable.
    pub fn of_variable(tree: &'t Tree, map: NodeId) -> Option<Self> {
        let (name, node) = name_and_value(tree, map)?;
        let mut values = Self::new(tree, map, Notation::Variables);
        values.push(name.into(), node, ValuePosition::Value);
        Some(values)
    }

    /// Reads a list as a JSON patch, Argo CD's overrides or parameters, or variables and flags.
    pub fn all_in_list(tree: &'t Tree, list: NodeId) -> Vec<Self> {
        let Some(first) = tree.items(list).next() else { return Vec::new() };
        if tree.get(first, "op").is_some() {
            return Self::all_in_patch(tree, list);
        }
        let mut variables = Self::new(tree, list, Notation::Variables);
        let mut flag = None;
        for (index, item) in tree.items(list).enumerate() {
            let previous_flag = flag.take();
            let Some(text) = tree.text(item) else {
                // An alias of a whole item is read where its anchor stands.
                if let Some((name, node)) = name_and_value(tree, item).filter(|_| !tree.is_alias(item)) {
                    variables.push(name.into(), node, ValuePosition::ValueOfItem(index));
                }
                continue;
            };
            if let Some(part) = assignment(&text, item, ValuePosition::Item(index)) {
                variables.parts.push(part);
            } else if text.starts_with('-') && is_variable_name(&text) {
                flag = Some(SmolStr::from(text));
            } else if let Some(flag) = previous_flag {
                variables.push(flag, item, ValuePosition::Item(index));
            }
        }
        if variables.parts.is_empty() && tree.shape(first) != Shape::Scalar {
            return Vec::new();
        }
        match variables.ancestors() {
            [key, parent] if key == "images" && parent == "kustomize" => {
                let items = tree.items(list).enumerate();
                items.map(|(index, item)| Self::of_override(tree, list, item, ValuePosition::Item(index))).collect()
            }
            [key, parent] if key == "parameters" && parent == "helm" => variables.grouped_as_parameters(),
            _ => vec![variables],
        }
    }

    fn of_override(tree: &'t Tree, list: NodeId, node: NodeId, position: ValuePosition) -> Self {
        let mut values = Self::new(tree, list, Notation::ArgoOverride);
        values.push("images".into(), node, position);
        values
    }

    /// Groups Helm parameters by the mapping that they write, so that `image.repository` joins `image.tag`.
    fn grouped_as_parameters(self) -> Vec<Self> {
        let mut groups = Vec::<Self>::new();
        let mut by_prefix = FxHashMap::default();
        for part in &self.parts {
            let (prefix, key) = part.key.rsplit_once('.').unwrap_or(("", &part.key));
            let position = *by_prefix.entry(prefix).or_insert(groups.len());
            if position == groups.len() {
                let mut values = Self::new(self.tree, self.node, Notation::Parameters);
                values.prefix = prefix.into();
                values.ancestors = first_two(prefix.rsplit('.')).into();
                groups.push(values);
            }
            // Of two parameters with one name, Helm takes the last.
            groups[position].parts.insert(0, NamedValue { key: key.into(), ..part.clone() });
        }
        groups
    }

    /// Groups the operations of a JSON patch by the mapping that they write.
    fn all_in_patch(tree: &'t Tree, list: NodeId) -> Vec<Self> {
        let mut groups = Vec::<Self>::new();
        let mut latest = FxHashMap::default();
        for (index, operation) in tree.items(list).enumerate() {
            let (Some(path), Some(node)) = (tree.get_text(operation, "path"), tree.get(operation, "value")) else {
                continue;
            };
            let position = ValuePosition::ValueOfItem(index);
            let (parent, key) = path.rsplit_once('/').unwrap_or_default();
            if is_position(key) {
                if parent.ends_with("/kustomize/images") {
                    groups.push(Self::of_override(tree, list, node, position));
                } else if let Some(part) = tree.text(node).and_then(|text| assignment(&text, node, position)) {
                    let mut values = Self::new(tree, list, Notation::Variables);
                    values.parts.push(part);
                    groups.push(values);
                }
                continue;
            }
            let (parent, key) = match parent.strip_suffix("/ref") {
                Some(parent) => (parent, format_smolstr!("ref.{key}")),
                None => (parent, key.into()),
            };
            let is_test = tree.get_text(operation, "op").is_some_and(|op| op == "test");
            let (group, keys) =
                latest.entry((parent.to_string(), is_test)).or_insert_with(|| (groups.len(), FxHashMap::default()));
            // A second write of one field starts a new group.
            if keys.insert(key.clone(), *group) == Some(*group) {
                *group = groups.len();
                keys.insert(key.clone(), *group);
            }
            if *group == groups.len() {
                let mut values = Self::new(tree, list, Notation::Patch);
                values.prefix = parent.into();
                values.ancestors = first_two(pointer_keys(parent)).into();
                groups.push(values);
            }
            groups[*group].push(key, node, position);
        }
        groups
    }

    fn push(&mut self, key: SmolStr, node: NodeId, position: ValuePosition) {
        self.parts.push(NamedValue { key, node, position, start: 0 });
    }

    pub fn get(&self, key: &str) -> Option<&NamedValue> {
        self.parts.iter().find(|part| part.key == key)
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    /// Returns the value whose key gives `folded` under [`fold_key`].
    pub fn get_folded(&self, folded: &str) -> Option<&NamedValue> {
        let index = || self.parts.iter().enumerate().map(|(index, part)| (fold_key(&part.key), index)).collect();
        self.by_folded_key.get_or_init(index).get(folded).map(|&index| &self.parts[index])
    }

    /// Returns the key that the values stand under. For a patch's value, that is the key that the value goes to.
    pub fn parent_key(&self) -> &str {
        &self.ancestors()[0]
    }

    /// Returns whether the values are a field, such as `spec`, of a resource of this kind.
    pub fn is_in_kind(&self, kind: &str) -> bool {
        let parent = self.tree.ancestors(self.node).nth(1);
        parent.and_then(|parent| self.tree.get_text(parent, "kind")).is_some_and(|given| given == kind)
    }

    /// Returns whether an enclosing mapping, or its `global`, has a tag or a `hub` that a chart may join to the
    /// names below it. Istio's values are written so. A container is exempt, since its image is used as it stands.
    pub fn is_below_shared_tag(&self) -> bool {
        let tree = self.tree;
        let has_tag = |map| {
            let text = |key| tree.get(map, key).and_then(|node| tree.text_unless_null(node));
            ["tag", "imageTag", "hub"].into_iter().filter_map(text).any(|text| !text.is_empty())
        };
        self.notation == Notation::Mapping
            && !self.parent_key().to_ascii_lowercase().ends_with("containers")
            && tree.ancestors(self.node).any(|map| has_tag(map) || tree.get(map, "global").is_some_and(has_tag))
    }

    fn ancestors(&self) -> &Ancestors {
        self.ancestors.get_or_init(|| {
            let tree = self.tree;
            let mut keys = SmallVec::<[SmolStr; 3]>::new();
            for (child, parent) in tree.ancestors(self.node).zip(tree.ancestors(self.node).skip(1)) {
                let Some(key) = tree.key_of(child).and_then(|key| tree.text(key)) else { continue };
                match tree.get_text(parent, "path").filter(|_| key == "value") {
                    Some(path) => keys.extend(first_two(pointer_keys(&path))),
                    None => keys.push(key.into()),
                }
                if keys.len() >= 2 {
                    break;
                }
            }
            first_two(keys.iter().map(SmolStr::as_str))
        })
    }
}

/// Returns a key in lower case and without punctuation, so that `--web-image`, `WEB_IMAGE` and `webImage` are equal.
pub fn fold_key(key: &str) -> SmolStr {
    key.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn name_and_value(tree: &Tree, map: NodeId) -> Option<(Cow<'_, str>, NodeId)> {
    let value = tree.get(map, "value")?;
    Some((tree.get_text(map, "name")?, value))
}

/// Reads `--flag=VALUE` or `NAME=VALUE`.
fn assignment(text: &str, node: NodeId, position: ValuePosition) -> Option<NamedValue> {
    let (key, _) = text.split_once('=').filter(|(key, _)| is_variable_name(key))?;
    Some(NamedValue { key: key.into(), node, position, start: key.len() + 1 })
}

fn is_variable_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// Returns whether a token of a JSON pointer is an index, or the `-` for the end of a list.
fn is_position(token: &str) -> bool {
    token == "-" || token.parse::<usize>().is_ok()
}

/// Returns the keys of a JSON pointer, the last first.
fn pointer_keys(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.rsplit('/').filter(|token| !is_position(token))
}

fn first_two<'k>(mut keys: impl Iterator<Item = &'k str>) -> Ancestors {
    std::array::from_fn(|_| keys.next().unwrap_or_default().into())
}
