//! Reads what a command's arguments name.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Parser;

use crate::cli::commands::args::Arguments;
use crate::cli::input::Inputs;
use crate::cli::input::paths::Paths;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::ResolvedPath;
use crate::schema::SchemaSources;
use crate::system::{self, STDIN};

/// With no paths and nothing piped in, this prints the command's help and exits.
pub(in crate::cli) fn load(command: &str, paths: &Paths, editor: &mut Editor) -> Result<Inputs> {
    if paths.given.is_empty() && std::io::stdin().is_terminal() {
        Arguments::parse_from(["inlay"].into_iter().chain(command.split(' ')).chain(["-h"]));
    }
    Inputs::load_quietly(paths, editor)
}

pub(in crate::cli) fn load_schemas(files: &[PathBuf], editor: &mut Editor) -> Result<SchemaSources> {
    files.iter().map(|file| named(file, editor).map(SchemaSources::of_file)).collect()
}

/// A file that the user named, which may be anywhere, a pipe such as `<(...)`, or `-` for stdin.
pub(in crate::cli) fn named(path: &Path, editor: &mut Editor) -> Result<ResolvedPath> {
    if path == Path::new("-") {
        let source = editor.workspace().parse(STDIN, system::read_stdin()?)?;
        return Ok(ResolvedPath::Items(editor.tree().documents(source).collect()));
    }
    let name = path.display().to_string();
    let fs = editor.file_system();
    fs.file_type(path).map_err(|error| system::cannot_read(&name, &error))?;
    Ok(ResolvedPath::Disk { name, real: fs.canonicalize(path).unwrap_or_else(|_| path.into()) })
}
