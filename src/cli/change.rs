//! What is to become of one file.

use std::path::PathBuf;

pub(super) struct Change<'t> {
    /// As the user would write it.
    pub name: String,
    /// Absolute, with no link in it. A stream, which is never saved, has its name here.
    pub path: PathBuf,
    /// The text that the edits started from; none for a file to create.
    pub old: Option<&'t str>,
    /// None for a file to delete.
    pub new: Option<String>,
}

impl<'t> From<&super::edit::Change<'t>> for Change<'t> {
    fn from(change: &super::edit::Change<'t>) -> Self {
        let name = change.input.name.clone();
        let path = change.input.real.clone().unwrap_or_else(|| name.clone().into());
        Self { name, path, old: Some(change.old), new: change.new.clone() }
    }
}
