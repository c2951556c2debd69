//! Search for a list's items by their content. A long list gets an index. The index may offer items that
//! have since changed or been removed, so each candidate is checked again.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::SCAN_LIMIT;
use crate::yaml::node::Syntax;
use crate::yaml::{Error, NodeId, Tree};

/// An item, with the position that it had when it was indexed.
type Candidate = (NodeId, usize);

/// An index of one list's items by their text under one key.
#[derive(Default)]
pub(in crate::yaml) struct TextIndex {
    by_text: FxHashMap<SmolStr, Vec<Candidate>>,
    /// The texts of each length, joined by line breaks so that one substring search covers them all.
    by_length: BTreeMap<usize, (String, Vec<Candidate>)>,
    /// The items that are new or have changed since the index was last used.
    pending: Vec<Candidate>,
}

impl Tree {
    /// Returns the value under `key`. If there is no such key, `a.b` is tried as the key `b` within the
    /// key `a`.
    pub fn get_dotted(&self, map: NodeId, key: &str) -> Option<NodeId> {
        self.get(map, key).or_else(|| {
            let (inner, at) = key.rmatch_indices('.').find_map(|(at, _)| Some((self.get(map, &key[..at])?, at)))?;
            self.get_dotted(inner, &key[at + 1..])
        })
    }

    /// Returns the text of [`Self::get_dotted`]. With an empty key, it returns the text of the item
    /// itself.
    pub fn get_dotted_text(&self, item: NodeId, key: &str) -> Option<Cow<'_, str>> {
        self.text(if key.is_empty() { item } else { self.get_dotted(item, key)? })
    }

    /// Returns the positions of the items whose [`Self::get_dotted_text`] is `text`.
    pub fn items_with(&self, list: NodeId, key: &str, text: &str) -> Result<Vec<usize>, Error> {
        self.search(list, key, |found| found == text, |index| index.by_text.get(text).cloned().unwrap_or_default())
    }

    /// Returns the positions of the items whose [`Self::get_dotted_text`] contains `word` and has at
    /// least `length` bytes.
    pub fn items_containing(&self, list: NodeId, key: &str, word: &str, length: usize) -> Result<Vec<usize>, Error> {
        let candidates = |index: &TextIndex| {
            let found = index.by_length.range(length..).flat_map(|(length, (texts, items))| {
                memchr::memmem::find_iter(texts.as_bytes(), word)
                    .filter_map(move |at| items.get(at / (length + 1)).copied())
            });
            found.collect()
        };
        if word.is_empty() || word.contains('\n') {
            self.scan(list, key, |text| text.len() >= length && text.contains(word))
        } else {
            self.search(list, key, |text| text.len() >= length && text.contains(word), candidates)
        }
    }

    fn scan(&self, list: NodeId, key: &str, fits: impl Fn(&str) -> bool) -> Result<Vec<usize>, Error> {
        self.budget.charge(self.len(list))?;
        let fitting = self
            .items(list)
            .enumerate()
            .filter(|&(_, item)| self.get_dotted_text(item, key).is_some_and(|text| fits(&text)));
        Ok(fitting.map(|(index, _)| index).collect())
    }

    fn search(
        &self,
        list: NodeId,
        key: &str,
        fits: impl Fn(&str) -> bool,
        candidates: impl Fn(&TextIndex) -> Vec<Candidate>,
    ) -> Result<Vec<usize>, Error> {
        // An item with an alias in it can change without being edited, which the index would miss.
        if self.len(list) <= SCAN_LIMIT || self.has_aliases_in(list) {
            return self.scan(list, key, fits);
        }
        let known = self.indexes.borrow_mut().texts.get_mut(&list).and_then(|indexes| indexes.remove(key));
        let mut index =
            known.unwrap_or_else(|| TextIndex { pending: self.items(list).zip(0..).collect(), ..TextIndex::default() });
        self.index_pending(&mut index, key);
        let mut found = Vec::new();
        for candidate in candidates(&index) {
            self.budget.charge(1)?;
            if self.get_dotted_text(candidate.0, key).is_some_and(|text| fits(&text)) {
                found.extend(self.index_of(list, candidate)?);
            }
        }
        found.sort_unstable();
        found.dedup();
        self.indexes.borrow_mut().texts.entry(list).or_default().insert(key.into(), index);
        Ok(found)
    }

    fn index_pending(&self, index: &mut TextIndex, key: &str) {
        for candidate in std::mem::take(&mut index.pending) {
            let Some(text) = self.get_dotted_text(candidate.0, key) else { continue };
            let same = index.by_text.entry(text.as_ref().into()).or_default();
            if same.iter().rev().take(SCAN_LIMIT).all(|known| known.0 != candidate.0) {
                same.push(candidate);
                let (texts, items) = index.by_length.entry(text.len()).or_default();
                texts.extend([&text, "\n"]);
                items.push(candidate);
            }
        }
    }

    /// Returns an item's current position. The search starts at the old position, since edits seldom
    /// move an item far.
    fn index_of(&self, list: NodeId, (item, was): Candidate) -> Result<Option<usize>, Error> {
        let is_at = |index: &usize| self.item(list, *index) == Some(item);
        let near =
            (0..SCAN_LIMIT).flat_map(|distance| [was.wrapping_add(distance), was.wrapping_sub(distance)]).find(is_at);
        if near.is_some() {
            return Ok(near);
        }
        let position = self.items(list).position(|id| id == item);
        // Moving from one item to the next is a small part of a step.
        self.budget.charge(position.unwrap_or(0) / 32)?;
        Ok(position)
    }

    fn has_aliases_in(&self, list: NodeId) -> bool {
        let span = list.index()..self.node(list).after(list.index());
        let check = || self.nodes[span].iter().any(|node| node.syntax == Syntax::Alias);
        *self.indexes.borrow_mut().with_aliases.entry(list).or_insert_with(check)
    }

    /// Records in the indexes of the enclosing lists that a node is new or has changed.
    pub(in crate::yaml) fn reindex(&self, id: NodeId) {
        if self.indexes.borrow().texts.is_empty() {
            return;
        }
        for (item, list) in self.ancestors(id).zip(self.ancestors(id).skip(1)) {
            let was = if self.indexes.borrow().texts.contains_key(&list) { self.len(list) } else { continue };
            for index in self.indexes.borrow_mut().texts.get_mut(&list).into_iter().flat_map(FxHashMap::values_mut) {
                if index.pending.last().is_none_or(|last| last.0 != item) {
                    index.pending.push((item, was));
                }
            }
        }
    }

    /// Returns whether a list node is the list of a source's documents.
    pub fn is_stream(&self, list: NodeId) -> bool {
        self.node(list).syntax == Syntax::Stream
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Step, Value};

    #[test]
    fn the_index_finds_what_a_scan_finds_after_any_edits() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut tree = Tree::default();
        let source = tree.parse((0..200).map(|number| format!("- name: n{}\n", number % 150)).collect()).unwrap();
        let list = tree.documents(source).next().unwrap();
        for _ in 0..2000 {
            let at = random.usize(..tree.len(list));
            let name = format!("n{}", random.usize(..150));
            assert_eq!(tree.items_with(list, "name", &name), tree.scan(list, "name", |text| text == name));
            assert_eq!(
                tree.items_containing(list, "name", &name, 3),
                tree.scan(list, "name", |text| text.len() >= 3 && text.contains(&name))
            );
            let item = Value::map([("name", Value::string(&name))]);
            match random.u8(..4) {
                0 => tree.remove_at(list, &[Step::Index(at)]),
                1 => tree.insert_at(list, &[], at, &[item]),
                2 => tree.set_at(list, &[Step::Index(at)], &item).map(drop),
                _ => tree.set_at(list, &[Step::Index(at), Step::key("name")], &Value::string(&name)).map(drop),
            }
            .unwrap();
        }
    }
}
