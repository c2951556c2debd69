//! Loads the configs and schemas that flags name. Each may be a file anywhere, a pipe such as `<(...)`,
//! or `-` for stdin.

use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::ResolvedPath;
use crate::schema::SchemaSources;
use crate::system::{self, STDIN};
use crate::yaml::NodeId;

/// Whether the path is `-`, which stands for stdin.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Resolves the files of `--schema`. They are parsed only once a schema is needed.
pub fn load_schemas(paths: &[PathBuf], editor: &mut Editor) -> Result<SchemaSources> {
    paths.iter().map(|path| resolve(path, editor).map(SchemaSources::of_file)).collect()
}

/// Parses the file of a `--config`. Returns its name for messages, and its documents.
pub fn load_config_documents(path: &Path, editor: &mut Editor) -> Result<(String, Vec<NodeId>)> {
    let name = if is_stdin(path) { STDIN.into() } else { path.display().to_string() };
    let resolved = resolve(path, editor)?;
    Ok((name, editor.workspace().documents(&resolved)?))
}

fn resolve(path: &Path, editor: &mut Editor) -> Result<ResolvedPath> {
    if is_stdin(path) {
        let source = editor.workspace().parse(STDIN, system::read_stdin()?)?;
        return Ok(ResolvedPath::Items(editor.tree().documents(source).collect()));
    }
    let name = path.display().to_string();
    let fs = editor.file_system();
    fs.file_type(path).map_err(|error| system::cannot_read(&name, &error))?;
    // A pipe has no canonical path.
    Ok(ResolvedPath::Disk { name, real: fs.canonicalize(path).unwrap_or_else(|_| path.into()) })
}
