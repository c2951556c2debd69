//! A second resource with the text of a first.

use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::{FileRef, ResourceId};
use crate::yaml::{Error, NodeId, SourceId, Tree};

impl Editor {
    /// Adds a copy that goes after all other resources. It has a text of its own, which messages call `name`.
    /// `file` is where it belongs, if it is to be saved.
    pub fn duplicate(&mut self, id: ResourceId, name: &str, file: Option<FileRef>) -> Result<(ResourceId, SourceId)> {
        let text = text_of(self.tree(), self.resources().root(id))?;
        // Once as it is, and once with its edits.
        self.tree().spend(2 * text.len())?;
        let source = self.workspace.parse(name, text)?;
        let root = self.tree().documents(source).next().ok_or(Error::NoSuchPath)?;
        let copy = self.workspace.add_generated(root);
        if self.resources().resource(id).is_tainted {
            self.workspace.resources.taint(copy);
        }
        if let Some(file) = file {
            self.workspace.resources.set_file(copy, Some(file.into()));
        }
        Ok((copy, source))
    }
}

/// An item of a list is no document, and may hold aliases into other items, so it is written anew.
fn text_of(tree: &Tree, root: NodeId) -> Result<String> {
    let mut text = tree.write_document(root);
    if text.is_empty() {
        let mut scratch = Tree::default();
        let source = scratch.parse("blank: x\n".into()).map_err(|_| Error::NoSuchPath)?;
        let blank = scratch.documents(source).next().ok_or(Error::NoSuchPath)?;
        scratch.set(blank, &tree.value(root)?)?;
        text = scratch.write(source);
    }
    if !text.ends_with('\n') {
        text += if text.contains("\r\n") { "\r\n" } else { "\n" };
    }
    Ok(text)
}
