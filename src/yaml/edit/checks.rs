//! Places where an edit would not mean what it seems to: in a template's action, under a key
//! that a later `<<` gives too, and where a tag's handle is not declared.

use crate::yaml::node::{Syntax, flag};
use crate::yaml::text::BOM;
use crate::yaml::{Error, NodeId, Tree, Value};

impl Tree {
    /// Whether the node is `{{ ... }}`, which only happens to parse as a mapping.
    pub fn is_template_action(&self, id: NodeId) -> bool {
        self.node(self.resolve(id)).has(flag::ACTION)
    }

    /// If not, writing the value that is there already is never a change.
    pub fn may_have_merge_keys(&self) -> bool {
        self.has_pitfalls
    }

    /// Comes before any change to what `id` holds.
    #[inline]
    pub(super) fn check_editable(&mut self, id: NodeId) -> Result<(), Error> {
        if self.has_pitfalls { self.check_each_ancestor(id) } else { Ok(()) }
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

    /// A tag such as `!e!x` parses only in a document whose `%TAG` declares `!e!`.
    #[inline]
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

    /// kustomize lets a mapping's own key win over `<<`, but Kubernetes whichever comes later. So
    /// a value that is written goes after the `<<`, where both see it. Tells whether it had to move.
    pub(super) fn put_after_merges(&mut self, value: NodeId) -> Result<bool, Error> {
        let Some((map, key, merge)) = self.overriding_merge(value) else { return Ok(false) };
        let has_anchor = |id| self.props(id).is_some_and(|props| !props.anchor.is_empty());
        let end = self.node(value).after(value.index());
        let mut moved = (key.index()..end).map(NodeId::at);
        let mut passed = (end..self.node(merge).after(merge.index())).map(NodeId::at);
        if moved.clone().any(has_anchor) || (moved.any(|id| self.is_alias(id)) && passed.any(has_anchor)) {
            return Err(Error::BeforeMergeKey(self.text(key).unwrap_or_default().into()));
        }
        self.about_to_follow(map);
        let children = self.rearrange(map)?;
        let position = |wanted| children.iter().position(|&id| id == wanted);
        let (from, to) = position(key).zip(position(merge)).ok_or(Error::NoSuchPath)?;
        children.make_contiguous()[from..=to].rotate_left(2);
        self.set_flag(value, flag::MOVED);
        Ok(true)
    }

    /// The value's mapping, its key, and the value of the last `<<`, if that is later and has the key.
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
