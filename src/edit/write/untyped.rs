//! Writes that an external function has decided on. Their values keep the types that they came with, but the guards
//! still apply.

use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::yaml::{Error, NodeId, Value};

impl Editor {
    /// Does the same as [`Self::set`], without giving the value the schema's types.
    pub fn set_as_given(&mut self, field: &Field, value: &Value) -> Result<()> {
        self.set_unchecked(field, value).map(drop)
    }

    /// Does the same as [`Self::insert`] for one item, without giving it the schema's types.
    pub fn insert_as_given(&mut self, field: &Field, item: &Value) -> Result<()> {
        self.add(field, std::slice::from_ref(item)).map(drop)
    }

    /// Writes to `node`, which the field shows directly or through an alias, so that all its aliases change too.
    ///
    /// Setting `b` to `2`:
    ///
    /// ```diff
    /// -a: &n 1
    /// +a: &n 2
    ///  b: *n
    /// ```
    pub fn set_with_aliases(&mut self, field: &Field, node: NodeId, value: &Value) -> Result<()> {
        self.set_as_given(&field.clone().pinned_to(node), value)
    }

    /// Adds comment lines above the field's entry. The inner error says why there is no room for them.
    ///
    /// ```diff
    /// +# A new comment.
    ///  replicas: 1
    /// ```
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
