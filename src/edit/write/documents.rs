//! Whole documents: which of them a step sees, and adding and moving them. A file is a source, so a
//! new file is an empty one, and a file whose documents have all gone is to be deleted.

use crate::diagnostic::Result;
use crate::edit::journal::{Change, ChangeKind, Snapshot};
use crate::edit::{Editor, Field};
use crate::krm::{Disposition, FileRef, ResourceId, Role};
use crate::yaml::{Error, NodeId, Origin, SourceId, Tree, Value};

impl Editor {
    /// Runs a step to which these resources are all that there is, CRDs included.
    pub fn with_scope<T>(&mut self, ids: &[ResourceId], run: impl FnOnce(&mut Self) -> T) -> T {
        self.workspace.resources.resolve_roles();
        self.workspace.resources.enter_scope(ids);
        ids.iter().for_each(|&id| self.workspace.invalidate_schema(id));
        let outcome = run(self);
        self.resources().ids().collect::<Vec<_>>().into_iter().for_each(|id| self.workspace.invalidate_schema(id));
        self.workspace.resources.leave_scope();
        outcome
    }

    /// Takes a text of one document as a new resource, which [`Self::arrange_documents`] must then
    /// put into a file.
    pub fn add_document(&mut self, name: &str, text: String) -> Result<ResourceId> {
        let source = self.workspace.parse(name, text)?;
        let root = self.tree().documents(source).next().ok_or(Error::NoSuchPath)?;
        let id = self.workspace.add_item(root, Role::Ordinary, None);
        self.keep_document(id).map(|()| id)
    }

    /// Gives a file that has no document an empty mapping, in which fields can be made.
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

    /// As [`Self::add_document`], for a resource that a config has brought in.
    pub fn keep_document(&mut self, id: ResourceId) -> Result<()> {
        self.workspace.resources.set_disposition(id, Disposition::Item);
        let field = Field::root(id);
        let old_state = self.old_state(&field, None)?;
        self.record(&field, ChangeKind::Add, old_state)
    }

    /// Makes a file hold just these documents, each with its text. Call it for each file that one
    /// comes from too. `file` gives the reference for an index.
    pub fn arrange_documents(
        &mut self,
        source: SourceId,
        roots: &[NodeId],
        file: impl Fn(usize) -> FileRef,
    ) -> Result<()> {
        self.workspace.resources.tree.arrange_documents(source, roots)?;
        for (index, &root) in roots.iter().enumerate() {
            self.resources()
                .id_of(root)
                .into_iter()
                .for_each(|id| self.workspace.resources.set_file(id, Some(file(index).into())));
        }
        Ok(())
    }

    /// Enters a move in the journal. The places are as a person would name them.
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
