//! Which tag a node keeps when it gets a new value.

use crate::yaml::node::flag;
use crate::yaml::read::core_tag;
use crate::yaml::{NodeId, Tree, Value};

impl Tree {
    /// Returns whether a tag, such as `!Ref` or `!!str`, makes a scalar a string whatever its text. The
    /// tag survives only if another string replaces the scalar.
    pub fn is_string_by_tag(&self, id: NodeId) -> bool {
        self.tag(id).is_some() && self.is_string(id)
    }

    /// Returns the tag that is written before a node.
    pub(in crate::yaml) fn tag(&self, id: NodeId) -> Option<&str> {
        if self.node(id).has(flag::REPLACED) { self.trivia.get(&id)?.tag.as_deref() } else { self.parsed_tag(id) }
    }

    /// Returns a scalar's tag if it still fits when `value` replaces the scalar.
    pub(super) fn surviving_tag(&self, id: NodeId, value: &Value) -> Option<&str> {
        let tag = self.tag(id)?;
        let old = self.kind(id)?;
        let new = value.as_scalar()?.kind;
        (old == new || (new.is_number() && core_tag(tag) == Some("float"))).then_some(tag)
    }
}
