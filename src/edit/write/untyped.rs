//! Edits that another program has decided on. They are made as they are given: no schema types
//! them or refuses them.

use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::yaml::{Error, NodeId, Value};

impl Editor {
    pub fn set_as_given(&mut self, field: &Field, value: &Value) -> Result<()> {
        self.set_unchecked(field, value).map(drop)
    }

    /// Inserts an item into a list, before the position that the field names.
    pub fn insert_as_given(&mut self, field: &Field, item: &Value) -> Result<()> {
        self.add(field, std::slice::from_ref(item)).map(drop)
    }

    /// Writes at the `node` that the field shows, and so at all its aliases.
    pub fn set_with_aliases(&mut self, field: &Field, node: NodeId, value: &Value) -> Result<()> {
        let mut field = field.clone();
        field.lookups.pinned = Some(node);
        self.set_as_given(&field, value)
    }

    /// Adds comment lines above the field's entry. The inner error says why there is no place for them.
    pub fn comment_above(&mut self, field: &Field, lines: &[String]) -> Result<std::result::Result<(), Error>> {
        if !self.allows_edit(field, self.node(field), &[])? {
            return Ok(Ok(()));
        }
        match self.workspace.resources.tree.add_comments_above(
            self.resources().root(field.resource),
            &field.path,
            lines,
        ) {
            Err(reason @ Error::NoRoomForComment) => return Ok(Err(reason)),
            outcome => outcome?,
        }
        self.record_comment(field, None, &lines.join("\n")).map(Ok)
    }
}
