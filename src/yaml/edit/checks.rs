//! Checks for the places where an edit would not mean what it seems to: in a template's action, under a
//! key that a later `<<` gives too, and where a tag's handle is not declared.

use crate::yaml::node::{Syntax, flag};
use crate::yaml::text::BOM;
use crate::yaml::{Error, NodeId, Tree, Value};

impl Tree {
    /// Returns whether the node is `{{ ... }}`, which only happens to parse as a mapping.
    pub fn is_template_action(&self, id: NodeId) -> bool {
        self.node(self.resolve(id)).has(flag::ACTION)
    }

    /// Returns false only if no source has a `<<`. Writing the value that a node already has is then
    /// never a change.
    pub fn may_have_merge_keys(&self) -> bool {
        self.needs_edit_checks
    }

    /// Fails if the node is inside a template's action, and moves its entry and its ancestors' below any
    /// `<<` that would override them. Call it before any change to the node's content.
    pub(super) fn check_editable(&mut self, id: NodeId) -> Result<(), Error> {
        if self.needs_edit_checks { self.check_each_ancestor(id) } else { Ok(()) }
    }

    #[cold]
    fn check_each_ancestor(&mut self, mut id: NodeId) -> Result<(), Error> {
        while self.node(id).parent != NodeId::NONE {
            self.put_after_merges(id)?;
            id = self.node(id).parent;
            if self.node(id).has(flag::ACTION) {
                return Err(Error::InTemplateAction);
            }
        }
        Ok(())
    }

    /// Fails if `value` has a tag such as `!e!x`, and the document of `id` has no `%TAG` that declares
    /// `!e!`.
    pub(super) fn check_tag_handle(&self, id: NodeId, value: &Value) -> Result<(), Error> {
        let named = value.tag().and_then(|tag| tag.strip_prefix('!')?.split_once('!'));
        let Some((name, _)) = named.filter(|(name, _)| !name.is_empty() && !name.starts_with('<')) else {
            return Ok(());
        };
        let handle = format!("!{name}!");
        let root =
            self.ancestors(id).find(|&id| self.is_root(id)).filter(|&root| self.node(root).syntax != Syntax::Inserted);
        let mut head =
            root.map_or("", |root| self.text_of_document(root)).lines().take_while(|line| !line.starts_with("---"));
        let is_declared =
            head.any(|line| line.trim_start_matches(BOM).split_ascii_whitespace().take(2).eq(["%TAG", &handle]));
        if is_declared { Ok(()) } else { Err(Error::UndeclaredHandle(handle)) }
    }

    /// Moves a value's entry below a `<<` that gives the same key, and returns whether it had to.
    /// kustomize lets a mapping's own key win over `<<`, but Kubernetes takes whichever comes later.
    /// Below the `<<`, both see the value.
    pub(super) fn put_after_merges(&mut self, value: NodeId) -> Result<bool, Error> {
        let Some((map, key, merge)) = self.overriding_merge(value) else { return Ok(false) };
        let has_anchor = |id| self.props(id).is_some_and(|props| !props.anchor.is_empty());
        let end = self.node(value).after(value.index());
        let mut moved = (key.index()..end).map(NodeId::at);
        let mut passed = (end..self.node(merge).after(merge.index())).map(NodeId::at);
        if moved.clone().any(has_anchor) || (moved.any(|id| self.is_alias(id)) && passed.any(has_anchor)) {
            return Err(Error::BeforeMergeKey(self.text(key).unwrap_or_default().into()));
        }
        self.terminate_node(map);
        let children = self.rearrange(map)?;
        let position = |wanted| children.iter().position(|&id| id == wanted);
        let (from, to) = position(key).zip(position(merge)).ok_or(Error::NoSuchPath)?;
        children.make_contiguous()[from..=to].rotate_left(2);
        self.set_flag(value, flag::MOVED);
        Ok(true)
    }

    /// Returns the value's mapping, its key, and the value of the mapping's last `<<`, if that `<<`
    /// comes later and gives the same key.
    fn overriding_merge(&self, value: NodeId) -> Option<(NodeId, NodeId, NodeId)> {
        let map = self.node(value).parent;
        if map == NodeId::NONE || !self.node(map).has(flag::MERGES) || self.node(value).has(flag::MOVED) {
            return None;
        }
        let (_, merge) = self.merge_entries(map).last().filter(|&(merge_key, _)| merge_key > value)?;
        let name = self.text(self.previous_sibling(value)?)?;
        let own = self.own_entry(map, &name).filter(|own| own.value == value)?;
        self.merged_entry(map, &name).map(|_| (map, own.key, merge))
    }
}
