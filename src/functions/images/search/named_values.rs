//! Reads named values that belong together: the fields of a mapping, or the operations, parameters,
//! variables and flags in a list.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use crate::yaml::{NodeId, Shape, Tree};

/// The syntax that a record is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Mapping,
    /// The operations of a JSON patch that write the fields of one mapping.
    Patch,
    /// Those of Argo CD's `helm.parameters` that set the fields of one mapping.
    Parameters,
    /// Environment variables and command-line flags.
    Variables,
    /// One item of Argo CD's `kustomize.images`.
    Override,
}

/// Where a value stands, seen from the mapping or list that holds its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// Under the part's key. A key such as `ref.tag` is a field of the mapping `ref`.
    Key,
    /// Under `value`, beside its `name`.
    Value,
    Item(usize),
    ValueOfItem(usize),
}

/// A named value, which may be an image or a part of one.
#[derive(Clone, Debug)]
pub struct Part {
    pub key: SmolStr,
    pub node: NodeId,
    pub address: Address,
    /// The length of the text before the value, such as `--image=`.
    pub start: usize,
}

impl Part {
    /// The value, which is empty for null and for a collection.
    pub fn text<'t>(&self, tree: &'t Tree) -> Cow<'t, str> {
        match tree.text_unless_null(self.node).unwrap_or_default() {
            Cow::Borrowed(text) => text.get(self.start..).unwrap_or_default().into(),
            Cow::Owned(text) => text.get(self.start..).unwrap_or_default().to_string().into(),
        }
    }
}

/// The keys that lead to a value, the nearest first. Positions in lists are left out.
type Ancestors = [SmolStr; 2];

pub struct Record<'t> {
    pub tree: &'t Tree,
    /// The mapping or list that holds the parts.
    pub node: NodeId,
    pub source: Source,
    pub parts: SmallVec<[Part; 8]>,
    /// For operations and parameters, the pointer or dotted path of the mapping that they write.
    pub prefix: SmolStr,
    pub in_kustomization: bool,
    ancestors: OnceCell<Ancestors>,
    by_folded_key: OnceCell<FxHashMap<SmolStr, usize>>,
}

impl<'t> Record<'t> {
    fn new(tree: &'t Tree, node: NodeId, source: Source) -> Self {
        Self {
            tree,
            node,
            source,
            parts: SmallVec::new(),
            prefix: SmolStr::default(),
            in_kustomization: false,
            ancestors: OnceCell::new(),
            by_folded_key: OnceCell::new(),
        }
    }

    pub fn of_mapping(tree: &'t Tree, map: NodeId) -> Self {
        let mut record = Self::new(tree, map, Source::Mapping);
        for (key, node) in tree.entries(map) {
            let Some(key) = tree.text(key) else { continue };
            if key == "ref" {
                for (inner, node) in tree.entries(node) {
                    record.push(format_smolstr!("ref.{}", tree.text(inner).unwrap_or_default()), node, Address::Key);
                }
            } else if !key.starts_with("ref.") {
                record.push(key.into(), node, Address::Key);
            }
        }
        record
    }

    /// A `name` and a `value` that are in no list, as when a JSON patch adds a variable.
    pub fn of_variable(tree: &'t Tree, map: NodeId) -> Option<Self> {
        let (name, node) = name_and_value(tree, map)?;
        let mut record = Self::new(tree, map, Source::Variables);
        record.push(name.into(), node, Address::Value);
        Some(record)
    }

    pub fn all_in_list(tree: &'t Tree, list: NodeId) -> Vec<Self> {
        let Some(first) = tree.items(list).next() else { return Vec::new() };
        if tree.get(first, "op").is_some() {
            return Self::all_in_patch(tree, list);
        }
        let mut variables = Self::new(tree, list, Source::Variables);
        let mut flag = None;
        for (index, item) in tree.items(list).enumerate() {
            let previous_flag = flag.take();
            let Some(text) = tree.text(item) else {
                // An alias of a whole item is read where its anchor stands.
                if let Some((name, node)) = name_and_value(tree, item).filter(|_| !tree.is_alias(item)) {
                    variables.push(name.into(), node, Address::ValueOfItem(index));
                }
                continue;
            };
            if let Some(part) = assignment(&text, item, Address::Item(index)) {
                variables.parts.push(part);
            } else if text.starts_with('-') && is_variable_name(&text) {
                flag = Some(SmolStr::from(text));
            } else if let Some(flag) = previous_flag {
                variables.push(flag, item, Address::Item(index));
            }
        }
        if variables.parts.is_empty() && tree.shape(first) != Shape::Scalar {
            return Vec::new();
        }
        match variables.ancestors() {
            [key, parent] if key == "images" && parent == "kustomize" => {
                let items = tree.items(list).enumerate();
                items.map(|(index, item)| Self::of_override(tree, list, item, Address::Item(index))).collect()
            }
            [key, parent] if key == "parameters" && parent == "helm" => variables.grouped_as_parameters(),
            _ => vec![variables],
        }
    }

    fn of_override(tree: &'t Tree, list: NodeId, node: NodeId, address: Address) -> Self {
        let mut record = Self::new(tree, list, Source::Override);
        record.push("images".into(), node, address);
        record
    }

    fn grouped_as_parameters(self) -> Vec<Self> {
        let (mut records, mut by_prefix) = (Vec::<Self>::new(), FxHashMap::default());
        for part in &self.parts {
            let (prefix, key) = part.key.rsplit_once('.').unwrap_or(("", &part.key));
            let position = *by_prefix.entry(prefix).or_insert(records.len());
            if position == records.len() {
                let mut record = Self::new(self.tree, self.node, Source::Parameters);
                record.prefix = prefix.into();
                record.ancestors = first_two(prefix.rsplit('.')).into();
                records.push(record);
            }
            // Of two parameters with one name, Helm takes the last.
            records[position].parts.insert(0, Part { key: key.into(), ..part.clone() });
        }
        records
    }

    fn all_in_patch(tree: &'t Tree, list: NodeId) -> Vec<Self> {
        let (mut records, mut latest) = (Vec::<Self>::new(), FxHashMap::default());
        for (index, operation) in tree.items(list).enumerate() {
            let (Some(path), Some(node)) = (tree.get_text(operation, "path"), tree.get(operation, "value")) else {
                continue;
            };
            let address = Address::ValueOfItem(index);
            let (parent, key) = path.rsplit_once('/').unwrap_or_default();
            if is_position(key) {
                if parent.ends_with("/kustomize/images") {
                    records.push(Self::of_override(tree, list, node, address));
                } else if let Some(part) = tree.text(node).and_then(|text| assignment(&text, node, address)) {
                    let mut record = Self::new(tree, list, Source::Variables);
                    record.parts.push(part);
                    records.push(record);
                }
                continue;
            }
            let (parent, key) = match parent.strip_suffix("/ref") {
                Some(parent) => (parent, format_smolstr!("ref.{key}")),
                None => (parent, key.into()),
            };
            let is_test = tree.get_text(operation, "op").is_some_and(|op| op == "test");
            let (position, keys) =
                latest.entry((parent.to_string(), is_test)).or_insert_with(|| (records.len(), FxHashMap::default()));
            // A second write of one field starts a new record.
            if keys.insert(key.clone(), *position) == Some(*position) {
                *position = records.len();
                keys.insert(key.clone(), *position);
            }
            if *position == records.len() {
                let mut record = Self::new(tree, list, Source::Patch);
                record.prefix = parent.into();
                record.ancestors = first_two(pointer_keys(parent)).into();
                records.push(record);
            }
            records[*position].push(key, node, address);
        }
        records
    }

    fn push(&mut self, key: SmolStr, node: NodeId, address: Address) {
        self.parts.push(Part { key, node, address, start: 0 });
    }

    pub fn get(&self, key: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.key == key)
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    /// The part whose key gives `folded` under [`fold`].
    pub fn get_folded(&self, folded: &str) -> Option<&Part> {
        let index = || self.parts.iter().enumerate().map(|(at, part)| (fold(&part.key), at)).collect();
        self.by_folded_key.get_or_init(index).get(folded).map(|&at| &self.parts[at])
    }

    /// The key that the record stands under. For a patch's value, it is the key that the value goes to.
    pub fn parent_key(&self) -> &str {
        &self.ancestors()[0]
    }

    /// Whether the record is a field, such as `spec`, of a resource of this kind.
    pub fn is_in_kind(&self, kind: &str) -> bool {
        let parent = self.tree.ancestors(self.node).nth(1);
        parent.and_then(|parent| self.tree.get_text(parent, "kind")).is_some_and(|given| given == kind)
    }

    fn ancestors(&self) -> &Ancestors {
        self.ancestors.get_or_init(|| {
            let (tree, mut keys) = (self.tree, SmallVec::<[SmolStr; 3]>::new());
            for (child, holder) in tree.ancestors(self.node).zip(tree.ancestors(self.node).skip(1)) {
                let Some(key) = tree.key_of(child).and_then(|key| tree.text(key)) else { continue };
                match tree.get_text(holder, "path").filter(|_| key == "value") {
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

/// A key in lower case and without punctuation, so that `--web-image`, `WEB_IMAGE` and `webImage` are equal.
pub fn fold(key: &str) -> SmolStr {
    key.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn name_and_value(tree: &Tree, map: NodeId) -> Option<(Cow<'_, str>, NodeId)> {
    let value = tree.get(map, "value")?;
    Some((tree.get_text(map, "name")?, value))
}

/// Reads `--flag=VALUE` or `NAME=VALUE`.
fn assignment(text: &str, node: NodeId, address: Address) -> Option<Part> {
    let (key, _) = text.split_once('=').filter(|(key, _)| is_variable_name(key))?;
    Some(Part { key: key.into(), node, address, start: key.len() + 1 })
}

fn is_variable_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn is_position(token: &str) -> bool {
    token == "-" || token.parse::<usize>().is_ok()
}

fn pointer_keys(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.rsplit('/').filter(|token| !is_position(token))
}

fn first_two<'k>(mut keys: impl Iterator<Item = &'k str>) -> Ancestors {
    std::array::from_fn(|_| keys.next().unwrap_or_default().into())
}
