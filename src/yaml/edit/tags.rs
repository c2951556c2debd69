//! Which tag a node keeps when it gets a new value.

use crate::yaml::node::flag;
use crate::yaml::read::core_tag;
use crate::yaml::{NodeId, Tree, Value};

impl Tree {
    /// Whether a tag, such as `!Ref` or `!!str`, makes a scalar a string whatever its text. The tag
    /// stays only over another string, so text that is written there should be one.
    pub fn is_string_by_tag(&self, id: NodeId) -> bool {
        self.tag(id).is_some() && self.is_string(id)
    }

    /// The tag that is written before a node.
    pub(in crate::yaml) fn tag(&self, id: NodeId) -> Option<&str> {
        if self.node(id).has(flag::REPLACED) { self.trivia.get(&id)?.tag.as_deref() } else { self.parsed_tag(id) }
    }

    /// A scalar's tag, if `value` has the type that the tag gives.
    pub(super) fn surviving_tag(&self, id: NodeId, value: &Value) -> Option<&str> {
        let (tag, old, new) = (self.tag(id)?, self.kind(id)?, value.as_scalar()?.kind);
        (old == new || (new.is_number() && core_tag(tag) == Some("float"))).then_some(tag)
    }
}
