//! The primitive changes that all edits are made of. Each is recorded in the overlay.

use std::collections::VecDeque;

use super::ArrangedItem;
use crate::yaml::node::{Node, Syntax, flag};
use crate::yaml::overlay::Edit;
use crate::yaml::read::{MapEntry, core_tag};
use crate::yaml::value::{Trivia, own_cost};
use crate::yaml::{Data, Error, Key, MAX_DEPTH, NodeId, Origin, Scalar, Shape, Style, Tree, Value};

/// What new content must know about its surroundings.
#[derive(Clone, Copy)]
struct Surroundings {
    depth: usize,
    in_flow: bool,
}

impl Tree {
    /// Flags a node and its ancestors as dirty. The writer descends only into dirty nodes.
    pub(super) fn mark_dirty(&mut self, mut id: NodeId) {
        self.reindex(id);
        while id != NodeId::NONE && !self.is_edited(id) {
            self.set_flag(id, flag::DIRTY);
            id = self.node(id).parent;
        }
    }

    fn surroundings_in(&self, parent: NodeId) -> Surroundings {
        let depth = self.ancestors(parent).take_while(|&id| self.node(id).syntax != Syntax::Stream).count();
        Surroundings { depth, in_flow: self.style(parent) == Style::Flow }
    }

    /// Replaces a node's whole content. Its anchor and its comment stay.
    pub(super) fn replace(&mut self, id: NodeId, value: &Value, style: Style) -> Result<(), Error> {
        if self.node(id).syntax == Syntax::Stream {
            return Err(Error::NotAListOfDocuments);
        }
        if !self.json_comments.is_empty() && self.is_top_of_json_with_comments(id) {
            return Err(Error::AmongJsonComments);
        }
        self.check_editable(id)?;
        self.check_tag_handle(id, value)?;
        self.expand_aliases_into(id)?;
        if value.trivia.is_some() || self.node(id).has(flag::PROPS | flag::HAS_TRIVIA) {
            self.carry_trivia(id, value);
        }
        if self.node(id).is_blank() {
            self.terminate_node(id);
        }
        if self.shape(id) == Shape::Map {
            self.indexes.get_mut().keys.remove(&id);
        }
        match &value.data {
            Data::Scalar(scalar) => self.fill_scalar(id, scalar, value, style)?,
            _ => self.fill(id, value, style, self.surroundings_of(id))?,
        }
        self.mark_dirty(id);
        Ok(())
    }

    fn surroundings_of(&self, id: NodeId) -> Surroundings {
        let mut surroundings = self.surroundings_in(self.node(id).parent);
        // A flow root may be JSON, which must stay JSON.
        surroundings.in_flow |= self.is_root(id) && self.node(id).syntax.is_flow_collection();
        surroundings
    }

    /// Decides the tag and the comment of a node that is about to hold `value`.
    fn carry_trivia(&mut self, id: NodeId, value: &Value) {
        let given = value.trivia.as_deref();
        let tag = given.and_then(|trivia| trivia.tag.as_deref()).or(self.surviving_tag(id, value)).map(String::from);
        let has_room = || !self.surroundings_of(id).in_flow && self.comment(id).is_none();
        let beside = given.and_then(|trivia| trivia.beside.clone()).filter(|_| has_room());
        if tag.is_some() || beside.is_some() || self.node(id).has(flag::HAS_TRIVIA) {
            let trivia = self.trivia_mut(id);
            trivia.tag = tag;
            trivia.beside = beside.or(trivia.beside.take());
        }
    }

    /// Returns a scalar's tag if it still fits when `value` replaces the scalar.
    fn surviving_tag(&self, id: NodeId, value: &Value) -> Option<&str> {
        let tag = self.tag(id)?;
        let old = self.kind(id)?;
        let new = value.as_scalar()?.kind;
        (old == new || (new.is_number() && core_tag(tag) == Some("float"))).then_some(tag)
    }

    pub(super) fn trivia_mut(&mut self, id: NodeId) -> &mut Trivia {
        self.set_flag(id, flag::HAS_TRIVIA);
        self.trivia.entry(id).or_default()
    }

    /// Stores `value` as the content of a node, and makes nodes for its children.
    fn fill(&mut self, id: NodeId, value: &Value, style: Style, surroundings: Surroundings) -> Result<(), Error> {
        if let Data::Scalar(scalar) = &value.data {
            return self.fill_scalar(id, scalar, value, style);
        }
        self.spend(own_cost(value))?;
        if surroundings.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let inner =
            Surroundings { depth: surroundings.depth + 1, in_flow: surroundings.in_flow || style == Style::Flow };
        let mut children = VecDeque::new();
        for item in value.items() {
            children.push_back(self.build(id, item, item.style, inner)?);
        }
        for (key, value) in value.as_map().unwrap_or_default() {
            let is_merged = value.trivia.as_ref().is_some_and(|trivia| trivia.is_merged);
            children.push_back(self.build_key(id, key, if is_merged { Style::Verbatim } else { Style::Auto }));
            children.push_back(self.build(id, value, value.style, inner)?);
        }
        self.replace_content(
            id,
            Edit::Collection { children, map: value.shape() == Shape::Map, flow: inner.in_flow },
            value.origin,
        );
        Ok(())
    }

    fn fill_scalar(&mut self, id: NodeId, scalar: &Scalar, value: &Value, style: Style) -> Result<(), Error> {
        self.spend(own_cost(value))?;
        self.replace_content(id, Edit::Scalar(scalar.clone(), style), value.origin);
        Ok(())
    }

    fn replace_content(&mut self, id: NodeId, edit: Edit, origin: Origin) {
        self.clear_flag(id, flag::REARRANGED | flag::HOST | flag::MERGES | flag::ACTION);
        self.set_flag(id, flag::REPLACED);
        self.store_edit(id, edit, origin);
    }

    fn new_node(&mut self, parent: NodeId) -> NodeId {
        self.nodes.push(Node::new(Syntax::Inserted, 0..0, parent));
        NodeId::at(self.nodes.len() - 1)
    }

    /// Makes a new node under `parent` that holds `value`. The caller must add it to the parent's
    /// children.
    fn build(
        &mut self,
        parent: NodeId,
        value: &Value,
        style: Style,
        surroundings: Surroundings,
    ) -> Result<NodeId, Error> {
        let id = self.new_node(parent);
        self.reindex(id);
        if let Some(trivia) = &value.trivia {
            self.check_tag_handle(id, value)?;
            *self.trivia_mut(id) = Trivia::clone(trivia);
        }
        self.fill(id, value, style, surroundings).map(|()| id)
    }

    fn build_key(&mut self, map: NodeId, key: &Key, style: Style) -> NodeId {
        let id = self.new_node(map);
        self.replace_content(id, Edit::Scalar(key.scalar.clone(), style), key.origin);
        id
    }

    /// Returns the children of a collection for changing, after checking that it may be edited.
    pub(super) fn children_mut(&mut self, id: NodeId) -> Result<&mut VecDeque<NodeId>, Error> {
        if self.node(id).has(flag::ACTION) {
            return Err(Error::InTemplateAction);
        }
        self.check_editable(id)?;
        self.rearrange(id)
    }

    /// Copies a collection's parsed children into the overlay, once, and returns them for changing.
    pub(super) fn rearrange(&mut self, id: NodeId) -> Result<&mut VecDeque<NodeId>, Error> {
        if !self.node(id).has(flag::EDITED) {
            if !self.can_move_comments(id) {
                return Err(Error::AmongJsonComments);
            }
            let syntax = self.node(id).syntax;
            let mut children = VecDeque::with_capacity(self.parsed_children(id).count() + 2);
            children.extend(self.parsed_children(id));
            self.store_edit(
                id,
                Edit::Collection { children, map: syntax.is_map(), flow: syntax.is_flow_collection() },
                Origin::UNKNOWN,
            );
            self.set_flag(id, flag::REARRANGED);
        }
        self.mark_dirty(id);
        match self.edit_mut(id) {
            Some(Edit::Collection { children, .. }) => Ok(children),
            _ => Err(Error::NoSuchPath),
        }
    }

    /// Adds an entry whose key is not yet written in the mapping. It goes before the key `next`, or else
    /// at the end.
    pub(super) fn add_entry(
        &mut self,
        map: NodeId,
        name: &Scalar,
        value: &Value,
        next: Option<NodeId>,
    ) -> Result<NodeId, Error> {
        self.prepare_to_grow(map, std::slice::from_ref(value))?;
        self.spend(name.text.len())?;
        let key = self.build_key(map, &Key { scalar: name.clone(), origin: value.origin }, self.key_style(map));
        let value = self.build(map, value, self.style_in(map, value), self.surroundings_in(map))?;
        let children = self.children_mut(map)?;
        let at = next.and_then(|next| children.iter().position(|&id| id == next)).unwrap_or(children.len());
        children.insert(at, value);
        children.insert(at, key);
        if let Some(index) = self.indexes.get_mut().keys.get_mut(&map) {
            index.insert(name.text.clone(), MapEntry { key, value, repeated: false });
        }
        self.terminate_node(map);
        Ok(value)
    }

    pub(super) fn remove_entry(&mut self, map: NodeId, name: &str) -> Result<(), Error> {
        if self.merged_entry(map, name).is_some() {
            self.inline_merges(map)?;
        }
        let found = self.own_entry(map, name).ok_or(Error::NoSuchPath)?;
        if found.repeated {
            return Err(Error::RepeatedKey(name.into()));
        }
        self.remove_key(found.key, found.value)
    }

    pub(super) fn rename_key(&mut self, map: NodeId, old: &str, new: &str) -> Result<(), Error> {
        let key = self.own_entry(map, old).ok_or(Error::NoSuchPath)?.key;
        let style = if self.style(key).is_quoted() { self.style(key) } else { Style::Auto };
        self.check_editable(map)?;
        self.spend(new.len())?;
        self.replace_content(key, Edit::Scalar(Scalar::string(new), style), Origin::UNKNOWN);
        self.clear_flag(map, flag::SIMPLE_KEYS);
        self.indexes.get_mut().keys.remove(&map);
        self.mark_dirty(key);
        Ok(())
    }

    /// Removes a written entry, even a hidden one.
    ///
    /// ```text
    /// {a: 1, b: 2}   ->   {a: 1}
    /// ```
    pub fn remove_key(&mut self, key: NodeId, value: NodeId) -> Result<(), Error> {
        self.expand_aliases_before_removal(key)?;
        self.expand_aliases_before_removal(value)?;
        let map = self.node(key).parent;
        self.children_mut(map)?;
        self.set_flag(key, flag::REMOVED);
        if let (Some(index), Some(name)) = (self.indexes.borrow_mut().keys.get_mut(&map), self.text(key))
            && index.get(name.as_ref()).is_some_and(|found| found.key == key)
        {
            index.remove(name.as_ref());
        }
        Ok(())
    }

    pub(super) fn insert_items(&mut self, list: NodeId, index: usize, items: &[Value]) -> Result<(), Error> {
        let old_length = self.len(list);
        if index > old_length {
            return Err(Error::NoSuchPath);
        }
        self.prepare_to_grow(list, items)?;
        let built = self.build_items(list, items.iter())?;
        let children = self.children_mut(list)?;
        if let [only] = built[..] {
            children.insert(index, only);
        } else {
            let tail = children.split_off(index);
            children.extend(built.into_iter().chain(tail));
        }
        if index == old_length {
            self.terminate_node(list);
        }
        Ok(())
    }

    fn build_items<'v>(&mut self, list: NodeId, items: impl Iterator<Item = &'v Value>) -> Result<Vec<NodeId>, Error> {
        let surroundings = self.surroundings_in(list);
        items.map(|item| self.build(list, item, self.style_in(list, item), surroundings)).collect()
    }

    pub(super) fn remove_item(&mut self, list: NodeId, index: usize) -> Result<(), Error> {
        self.expand_aliases_before_removal(self.item(list, index).ok_or(Error::NoSuchPath)?)?;
        self.children_mut(list)?.remove(index);
        Ok(())
    }

    pub(super) fn arrange(&mut self, list: NodeId, items: &[ArrangedItem]) -> Result<(), Error> {
        let old: Vec<NodeId> = self.items(list).collect();
        self.budget.charge(old.len())?;
        let kept: Vec<usize> =
            items.iter().filter_map(|item| if let ArrangedItem::Keep(at) = item { Some(*at) } else { None }).collect();
        let mut dropped: Vec<Option<NodeId>> = old.iter().copied().map(Some).collect();
        for &index in &kept {
            dropped.get_mut(index).and_then(Option::take).ok_or(Error::NoSuchPath)?;
        }
        for id in dropped.into_iter().flatten() {
            self.expand_aliases_before_removal(id)?;
        }
        if !kept.is_sorted() {
            self.expand_aliases_before_reorder(list, &kept.iter().map(|&index| old[index]).collect::<Vec<_>>())?;
        }
        let new =
            || items.iter().filter_map(|item| if let ArrangedItem::New(value) = item { Some(value) } else { None });
        self.prepare_to_grow(list, new())?;
        let mut built = self.build_items(list, new())?.into_iter();
        let ids = items
            .iter()
            .filter_map(|item| if let ArrangedItem::Keep(at) = item { Some(old[*at]) } else { built.next() });
        let ids: VecDeque<NodeId> = ids.collect();
        if ids.back() != old.last() {
            self.terminate_node(list);
        }
        *self.children_mut(list)? = ids;
        Ok(())
    }

    /// Prepares a node for text to be written after it. If the node ends in a `|` block that ends its
    /// source with no line break, that block must become `|-`, or its value would gain a line break.
    pub(in crate::yaml) fn terminate_node(&mut self, id: NodeId) {
        let last = self.last_written(id);
        if self.node(last).has(flag::UNTERMINATED) {
            self.set_flag(last, flag::FOLLOWED);
            self.mark_dirty(last);
        }
    }
}
