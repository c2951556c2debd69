//! Copies a node out of the tree, as an owned [`Value`].

use super::shared_vec::SharedVec;
use super::{Data, Key, Trivia, Value};
use crate::yaml::limits::{MAX_COPIED, NODE_COST};
use crate::yaml::node::{Syntax, flag};
use crate::yaml::{Error, MAX_DEPTH, NodeId, Shape, Tree, steps_in};

#[derive(Clone, Copy)]
struct CopyOptions {
    depth: usize,
    with_comments: bool,
    /// Whether the copy counts against the growth limit, as everything that an alias expands to does.
    is_counted: bool,
}

impl Tree {
    /// Copies a node with its styles and comments. Aliases and merge keys are expanded.
    pub fn value(&self, id: NodeId) -> Result<Value, Error> {
        self.copy(id, CopyOptions { depth: 0, with_comments: true, is_counted: false })
    }

    /// Copies each item of a list. The limit on the size of a copy applies to each item, not to the
    /// list.
    pub fn item_values(&self, list: NodeId) -> Result<Vec<Value>, Error> {
        let options = CopyOptions { depth: 0, with_comments: true, is_counted: false };
        let Data::List(items) = self.copy_any(list, options)?.data else { return Err(Error::NoSuchPath) };
        Ok(items.into_iter().collect())
    }

    /// Copies a node like [`Self::value`], with the comments above its entry too. Use it for a value
    /// that is being moved.
    pub fn entry_value(&self, id: NodeId) -> Result<Value, Error> {
        let mut value = self.value(id)?;
        // Finding the comments takes a pass over the siblings, so a cheap check comes first.
        if self.node(id).syntax != Syntax::Inserted
            && self.indicator_end(id).is_some_and(|at| self.is_below_comment(at))
            && let Some((_, above)) = self.comments_above(self.node(id).parent).into_iter().find(|(of, _)| *of == id)
        {
            value.trivia.get_or_insert_default().above = above;
        }
        Ok(value)
    }

    /// Copies a node without its comments, which is quicker. Use it for a value that will not be
    /// written.
    pub fn bare_value(&self, id: NodeId) -> Result<Value, Error> {
        self.copy(id, CopyOptions { depth: 0, with_comments: false, is_counted: false })
    }

    fn copy(&self, id: NodeId, options: CopyOptions) -> Result<Value, Error> {
        let first = self.resolve(id).index();
        if self.nodes[first].after(first) - first > MAX_COPIED {
            Err(Error::TooLargeToCopy)
        } else {
            self.copy_any(id, options)
        }
    }

    fn copy_any(&self, id: NodeId, options: CopyOptions) -> Result<Value, Error> {
        if options.depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let target = self.resolve(id);
        let is_counted = options.is_counted || target != id || self.node(target).has(flag::MERGES);
        let inner = CopyOptions { depth: options.depth + 1, is_counted, ..options };
        let mut above = if options.with_comments { self.comments_above(target) } else { Vec::new() };
        let mut child = |id: NodeId| {
            let mut value = self.copy(id, inner)?;
            if let Ok(found) = above.binary_search_by_key(&id, |(id, _)| *id) {
                value.trivia.get_or_insert_default().above.splice(..0, std::mem::take(&mut above[found].1));
            }
            Ok(value)
        };
        let data = match self.shape(target) {
            Shape::Scalar => Data::Scalar(self.scalar(target).ok_or(Error::NoSuchPath)?),
            Shape::List => Data::List(collect_exactly(self.items(target).map(child), self.items(target).count())?),
            Shape::Map if self.is_template_action(target) => return Err(Error::InTemplateAction),
            Shape::Map => {
                let entry = |(key, value)| {
                    let scalar = self.scalar(key).ok_or(Error::CollectionAsKey)?;
                    Ok((Key { scalar, origin: self.origin(key) }, child(value)?))
                };
                Data::Map(collect_exactly(self.entries(target).map(entry), self.entries(target).count())?)
            }
        };
        let trivia = options.with_comments.then(|| self.trivia_of(id)).filter(|trivia| *trivia != Trivia::default());
        let value =
            Value { data, style: self.style(target), origin: self.origin(target), trivia: trivia.map(Box::new) };
        self.budget.charge(12 + steps_in(value.text().map_or(0, str::len)))?;
        if is_counted {
            self.spend(own_cost(&value))?;
        }
        Ok(value)
    }

    fn trivia_of(&self, id: NodeId) -> Trivia {
        Trivia {
            above: self.trivia.get(&id).map(|trivia| trivia.above.clone()).unwrap_or_default(),
            beside: self.comment(id).map(String::from),
            tag: self.custom_tag(self.resolve(id)).map(String::from),
            is_merged: false,
        }
    }

    /// Returns the value of each parsed entry that has comment lines above it, with those lines.
    fn comments_above(&self, collection: NodeId) -> Vec<(NodeId, Vec<String>)> {
        let node = self.node(collection);
        if !node.syntax.is_block_collection() || node.has(flag::REPLACED) {
            return Vec::new();
        }
        let commented = self.block_entries(collection).into_iter().filter_map(|block| {
            let lines = self.text[block.lines.start..block.start].lines().map(str::trim);
            let comments: Vec<String> = lines.filter(|line| !line.is_empty()).map(String::from).collect();
            (!comments.is_empty()).then_some((block.entry.value, comments))
        });
        commented.collect()
    }
}

/// Collects `count` results with no spare capacity, which could double the memory of a large copy.
fn collect_exactly<T>(all: impl Iterator<Item = Result<T, Error>>, count: usize) -> Result<SharedVec<T>, Error> {
    let mut collected = Vec::with_capacity(count);
    for one in all {
        collected.push(one?);
    }
    Ok(collected.into())
}

/// Returns the memory that a value takes, apart from its children.
pub fn own_cost(value: &Value) -> usize {
    let keys: usize = value.entries().map(|(key, _)| NODE_COST + key.len()).sum();
    let comments = value.trivia.iter().flat_map(|trivia| trivia.above.iter().chain(&trivia.beside));
    NODE_COST + keys + value.text().map_or(0, str::len) + comments.map(|line| line.len() + 32).sum::<usize>()
}

#[cfg(test)]
impl Value {
    /// Parses the first document of a YAML text.
    pub fn from_yaml(text: &str) -> Self {
        let mut tree = Tree::default();
        let source = tree.parse(text.to_owned()).unwrap();
        let root = tree.documents(source).next().unwrap();
        tree.value(root).unwrap()
    }
}
