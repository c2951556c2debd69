//! Edits as data, for a caller that wants to try them on a text and keep its tree as it is.

use crate::yaml::{Error, Path, SourceId, Step, Tree, Value};

/// An edit at a path from the root of a source's first document.
pub enum TextEdit {
    Set(Path, Value),
    /// Does the same as `Set`, but the value's aliases follow.
    SetShared(Path, Value),
    /// Inserts items into a list, before an index.
    Insert(Path, usize, Vec<Value>),
    /// Removes an entry with its comments.
    Remove(Path),
    /// Removes an entry, and leaves the comment lines around it.
    RemoveLine(Path),
    /// Gives an entry another key, where [`Tree::rename_at`] can.
    Rename(Path, &'static str),
}

impl Tree {
    /// Returns the text that a source would have after the edits, or `None` if that would not read back as meant.
    pub fn text_after(&self, source: SourceId, edits: &[TextEdit]) -> Result<Option<String>, Error> {
        let mut copy = Self::default();
        let Ok(source) = copy.parse(self.source_text(source).into()) else { return Ok(None) };
        let root = copy.documents(source).next().ok_or(Error::NoSuchPath)?;
        for edit in edits {
            copy.edits_reach_aliases = matches!(edit, TextEdit::SetShared(..));
            match edit {
                TextEdit::Set(path, value) | TextEdit::SetShared(path, value) => drop(copy.set_at(root, path, value)?),
                TextEdit::Insert(path, index, items) => copy.insert_at(root, path, *index, items)?,
                TextEdit::Remove(path) => copy.remove_at(root, path)?,
                TextEdit::RemoveLine(path) => {
                    copy.detach_comments(copy.find(root, path).ok_or(Error::NoSuchPath)?);
                    copy.remove_at(root, path)?;
                }
                TextEdit::Rename(path, new) => {
                    let Some((Step::Key(old), map)) = path.split_last() else { return Err(Error::NoSuchPath) };
                    copy.rename_at(root, map, old, new)?;
                }
            }
        }
        Ok(copy.write_checked(source))
    }
}
