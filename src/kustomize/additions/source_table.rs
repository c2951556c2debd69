//! Pairs the nodes that an editor has parsed with the build's values that they were printed from.

use rustc_hash::FxHashMap;

use crate::yaml::{Data, NodeId, Origin, Tree, Value};

/// A parsed key or value, and what it was printed from.
pub struct Row<'v> {
    pub node: NodeId,
    /// The node's origin in the editor's tree.
    position: Origin,
    /// The origin in the build.
    pub origin: Origin,
    /// The build's value, or none for a key.
    pub value: Option<&'v Value>,
}

/// The rows are in the order of their nodes, which is also the order of their positions.
#[derive(Default)]
pub struct SourceTable<'v>(Vec<Row<'v>>);

impl<'v> SourceTable<'v> {
    /// Adds a document that is not edited yet, and that was parsed after all those in the table.
    pub fn add(&mut self, tree: &Tree, node: NodeId, value: &'v Value) {
        self.0.push(Row { node, position: tree.origin(node), origin: value.origin, value: Some(value) });
        match &value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                for (node, item) in tree.items(node).zip(items.iter()) {
                    self.add(tree, node, item);
                }
            }
            Data::Map(entries) => {
                // The printer sorts the keys.
                let by_key: FxHashMap<&str, _> = entries.iter().map(|entry| (entry.0.text.as_str(), entry)).collect();
                for (key_node, node) in tree.written_entries(node) {
                    if let Some((key, child)) = tree.text(key_node).and_then(|text| by_key.get(&*text).copied()) {
                        let position = tree.origin(key_node);
                        self.0.push(Row { node: key_node, position, origin: key.origin, value: None });
                        self.add(tree, node, child);
                    }
                }
            }
        }
    }

    pub fn of_node(&self, node: NodeId) -> Option<&Row<'v>> {
        self.0.binary_search_by_key(&node, |row| row.node).ok().map(|index| &self.0[index])
    }

    /// Returns the origin of the last scalar whose text passes a test.
    pub fn last_text_where(&self, test: impl Fn(&str) -> bool) -> Option<Origin> {
        self.0.iter().rfind(|row| row.value.and_then(Value::text).is_some_and(&test)).map(|row| row.origin)
    }

    /// Returns the key or the value that was parsed at a position. A mapping starts where its first key does.
    pub fn at(&self, position: Origin, is_key: bool) -> Option<&Row<'v>> {
        let rows = &self.0[self.0.partition_point(|row| row.position < position)..];
        rows.iter().take_while(|row| row.position == position).find(|row| row.value.is_none() == is_key)
    }
}
