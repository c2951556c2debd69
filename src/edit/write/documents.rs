//! Edits to whole documents: adding, copying and moving them, and limiting which of them a step sees.
//!
//! A file is a source of the tree. So a new file is an empty source, and a source with no documents left is a file to
//! delete.

use crate::diagnostic::Result;
use crate::edit::journal::{Change, ChangeKind, Snapshot};
use crate::edit::{Editor, Field};
use crate::krm::{Disposition, FileRef, ResourceId, Role};
use crate::yaml::{Error, NodeId, Origin, SourceId, Tree, Value};

impl Editor {
    /// Parses one document as a new resource, which [`Self::arrange_documents`] must then put into a file.
    pub fn add_document(&mut self, name: &str, text: String) -> Result<ResourceId> {
        let source = self.workspace.parse(name, text)?;
        let root = self.tree().documents(source).next().ok_or(Error::NoSuchPath)?;
        let id = self.workspace.add_item(root, Role::Ordinary, None);
        self.keep_document(id).map(|()| id)
    }

    /// Gives a file that has no document an empty mapping, in which fields can then be created.
    pub fn start_document(&mut self, source: SourceId, file: FileRef) -> Result<ResourceId> {
        let is_json = file.path.ends_with(".json");
        let blank = self.workspace.parse_unnamed(&file.path, if is_json { "{}\n" } else { "blank\n" }.into())?;
        let root = self.tree().documents(blank).next().ok_or(Error::NoSuchPath)?;
        self.workspace.resources.tree.set(root, &Value::map([]))?;
        self.workspace.resources.tree.arrange_documents(source, &[root])?;
        let id = self.workspace.add_item(root, Role::Ordinary, Some(file));
        self.workspace.set_named(id);
        Ok(id)
    }

    /// Turns a generated resource into one that is saved, and records its addition.
    pub fn keep_document(&mut self, id: ResourceId) -> Result<()> {
        self.workspace.resources.set_disposition(id, Disposition::Item);
        let field = Field::root(id);
        let old_state = self.old_state(&field, None)?;
        self.record(&field, ChangeKind::Add, old_state)
    }

    /// Makes a file hold just these documents, each with its text. `file` returns the reference for a position in the
    /// file.
    ///
    /// To move a document, call this for the file that it leaves too.
    pub fn arrange_documents(
        &mut self,
        source: SourceId,
        roots: &[NodeId],
        file: impl Fn(usize) -> FileRef,
    ) -> Result<()> {
        self.workspace.resources.tree.arrange_documents(source, roots)?;
        for (index, &root) in roots.iter().enumerate() {
            if let Some(id) = self.resources().id_of(root) {
                self.workspace.resources.set_file(id, Some(file(index).into()));
            }
        }
        Ok(())
    }

    /// Adds a document's move to the journal. `from` and `to` name the places as a person would.
    pub fn record_move(&mut self, id: ResourceId, from: &str, to: &str) {
        let change = Change {
            origin: Origin::UNKNOWN,
            resource: id,
            node: self.resources().root(id),
            field: self.journal.printed(&self.root_path),
            kind: ChangeKind::Move,
            is_secret: false,
            cause: self.cause.clone(),
            values: Some(Box::new([from, to].map(|place| Some(Snapshot::of_text(place))))),
        };
        self.journal.add_change(change);
    }

    /// Adds a copy of a resource after all others, and returns it with its own source, which messages call `name`.
    ///
    /// `file` is where the copy belongs if it is to be saved.
    pub fn duplicate(&mut self, id: ResourceId, name: &str, file: Option<FileRef>) -> Result<(ResourceId, SourceId)> {
        let text = text_of(self.tree(), self.resources().root(id))?;
        // The text will be in memory twice: as it is now, and with its edits.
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

/// Returns a resource as a document of its own. An item of a list may hold aliases into other items, so it is
/// formatted anew.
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
