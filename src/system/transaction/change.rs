//! What is to become of one file.

use std::path::PathBuf;

pub struct FileChange<'t> {
    /// As the user would write it.
    pub name: String,
    /// Absolute, with no link in it. A stream, which is never saved, has its name here.
    pub path: PathBuf,
    /// The text that the edits started from; none for a file to create.
    pub old: Option<&'t str>,
    /// None for a file to delete.
    pub new: Option<String>,
}
