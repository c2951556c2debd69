//! The source files with trial edits, and the way from a built value's origin to its node in them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Place;
use super::overlay::Overlay;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::Source;
use crate::yaml::{Error, LineIndex, NodeId, Origin, Shape, SourceId, Step, Style, Tree, Value};

pub struct Draft<'o> {
    pub overlay: &'o Overlay<'o>,
    pub tree: Tree,
    /// The entries that have been added to the kustomization's lists, each with its list's key.
    pub added_entries: FxHashMap<(&'static str, Value), Place>,
    kustomization: Option<NodeId>,
    documents: BTreeMap<PathBuf, (Arc<Source>, SourceId)>,
    /// The new contents of the files that are edited as plain text.
    texts: BTreeMap<PathBuf, String>,
    /// The nodes that start at each offset of a file or of a string, by that text's top node.
    nodes: FxHashMap<NodeId, FxHashMap<usize, SmallVec<[NodeId; 2]>>>,
    lines: LineIndex,
}

impl<'o> Draft<'o> {
    pub fn new(overlay: &'o Overlay<'o>) -> Self {
        let (tree, added_entries, documents, texts, nodes, lines) = Default::default();
        Self { overlay, tree, added_entries, kustomization: None, documents, texts, nodes, lines }
    }

    /// Parses a file once, and returns the list of its documents. A file that may not be edited gives none.
    pub fn open(&mut self, file: &Arc<Source>) -> Option<NodeId> {
        let real = file.real.as_ref()?;
        if let Some((_, source)) = self.documents.get(real) {
            return Some(self.tree.stream(*source));
        }
        if !self.overlay.may_edit(real) || self.texts.contains_key(real) {
            return None;
        }
        let source = self.tree.parse(file.text().ok()?.into()).ok()?;
        self.documents.insert(real.clone(), (file.clone(), source));
        let stream = self.tree.stream(source);
        self.index(stream);
        Some(stream)
    }

    /// Returns the documents in a string, such as an inline patch.
    pub fn open_string(&mut self, string: NodeId) -> Option<NodeId> {
        let top = self.tree.embedded(string).ok()?;
        self.index(top);
        Some(top)
    }

    /// Returns the root of the overlay's own kustomization.
    pub fn kustomization(&mut self) -> Option<NodeId> {
        if self.kustomization.is_none() {
            let stream = self.open(&self.overlay.kustomization_file()?)?;
            self.kustomization = self.tree.items(stream).find(|&root| self.tree.shape(root) == Shape::Map);
        }
        self.kustomization
    }

    /// Returns the items of one of the kustomization's lists.
    pub fn entries(&mut self, key: &str) -> Vec<NodeId> {
        let list = self.kustomization().and_then(|root| self.tree.get(root, key));
        list.map_or(Vec::new(), |list| self.tree.items(list).collect())
    }

    fn index(&mut self, top: NodeId) {
        let tree = &self.tree;
        self.nodes.entry(top).or_insert_with(|| {
            let mut nodes = FxHashMap::<_, SmallVec<_>>::default();
            let mut pending = vec![top];
            while let Some(node) = pending.pop() {
                if !tree.is_alias(node) {
                    nodes.entry(tree.span(node).start).or_default().push(node);
                    pending.extend(tree.items(node).chain(tree.written_entries(node).map(|(_, value)| value)));
                }
            }
            nodes
        });
    }

    /// Returns the node that a built value has come from, if its file may be edited.
    pub fn node_of(&mut self, value: &Value) -> Option<NodeId> {
        self.node_at(value.origin, value.shape())
    }

    pub fn node_at(&mut self, origin: Origin, shape: Shape) -> Option<NodeId> {
        let (file, offsets) = self.overlay.builder.sources().offsets(origin)?;
        let (&last, hosts) = offsets.split_last()?;
        let mut top = self.open(&file)?;
        for &offset in hosts {
            top = self.open_string(self.find(top, offset, Shape::Scalar)?)?;
        }
        self.find(top, last, shape)
    }

    fn find(&self, top: NodeId, offset: usize, shape: Shape) -> Option<NodeId> {
        // A list of documents starts where its first document does, and is indexed before it.
        self.nodes.get(&top)?.get(&offset)?.iter().copied().rfind(|&node| self.tree.shape(node) == shape)
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.tree.ancestors(node).nth(1)
    }

    /// Returns the key that a node is written under.
    pub fn key(&self, node: NodeId) -> Option<String> {
        self.tree.text(self.tree.key_of(node)?).map(String::from)
    }

    /// Removes a node from the mapping or the list that holds it.
    pub fn remove(&mut self, node: NodeId) -> Result<()> {
        let parent = self.parent(node).ok_or(Error::NoSuchPath)?;
        let index = || self.tree.items(parent).position(|item| item == node).map(Step::Index);
        let step = self.key(node).map(|key| Step::key(&key)).or_else(index).ok_or(Error::NoSuchPath)?;
        Ok(self.tree.remove_at(parent, &[step])?)
    }

    /// Appends an item to the list under `key`, which may be missing or null.
    pub fn append(&mut self, map: NodeId, key: &str, item: Value) -> Result<Place> {
        let path = [Step::key(key)];
        let Some(list) = self.tree.get(map, key).filter(|&list| self.tree.shape(list) == Shape::List) else {
            self.tree.set_at(map, &path, &in_block(Value::list([in_block(item)])))?;
            return Ok(self.place_of(map));
        };
        self.tree.insert_at(map, &path, self.tree.len(list), &[item])?;
        Ok(self.place_of(list))
    }

    /// Returns a file's text with the edits so far, if it may be edited as plain text.
    pub fn text(&self, file: &Source) -> Option<String> {
        let real = file.real.as_ref().filter(|real| self.overlay.may_edit(real))?;
        self.texts.get(real).cloned().or_else(|| file.text().ok().map(String::from))
    }

    pub fn set_text(&mut self, file: &Source, text: String, line: usize) -> Option<Place> {
        self.texts.insert(file.real.clone()?, text);
        Some(Place { file: file.name.clone(), line })
    }

    pub fn place_of(&mut self, node: NodeId) -> Place {
        let found = self.lines.of(&self.tree, node).and_then(|(source, line)| {
            let (file, _) = self.documents.values().find(|(_, own)| *own == source)?;
            Some(Place { file: file.name.clone(), line })
        });
        found.unwrap_or_default()
    }

    /// Returns the new text of each edited file.
    pub fn into_texts(mut self) -> Result<BTreeMap<PathBuf, String>> {
        for (real, (file, source)) in self.documents {
            if self.tree.is_edited(self.tree.stream(source)) {
                let message = || format!("the edits to {} would not read back as they were meant", file.name);
                let text = self.tree.write_checked(source);
                self.texts.insert(real, text.ok_or_else(|| Diagnostic::new(Code::ReadBackFailed, message()))?);
            }
        }
        Ok(self.texts)
    }
}

/// Gives a new collection block style. It would otherwise copy the style of a short `resources: [a]`.
fn in_block(mut value: Value) -> Value {
    if value.as_scalar().is_none() {
        value.style = Style::Block;
    }
    value
}
