//! The flags of `inlay build` that run Inlay's own edits: `--set` and `-c`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::args::parse_assignment;
use crate::cli::input::is_stdin;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::ConfigFolder;
use crate::kustomize::{ConfigFile, Editing};
use crate::system::{STDIN, read_stdin};

#[derive(Args)]
pub struct EditingArgs {
    /// A setter's value, for the markers in every file that the build reads. No file is changed
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
    /// A config, as for `inlay apply`. Setters act on the sources, and the others on the result in order; `-` is stdin
    #[arg(short, long, value_name = "CONFIG")]
    config: Vec<PathBuf>,
    /// Makes every warning an error
    #[arg(long)]
    strict: bool,
}

impl EditingArgs {
    /// Reads the configs' files, and applies `--strict` to the editor that reports the build's diagnostics.
    pub fn read(&self, editor: &mut Editor) -> Result<Editing> {
        editor.enable_strict(self.strict);
        let file_system = editor.file_system();
        let mut configs = Vec::new();
        for path in &self.config {
            let name = if is_stdin(path) { STDIN.into() } else { path.display().to_string() };
            let text = if is_stdin(path) { read_stdin()? } else { file_system.read_text(&name, path)? };
            // A pipe has no canonical path.
            let real = file_system.canonicalize(path).unwrap_or_else(|_| path.clone());
            configs.push(ConfigFile { name, real, text, folder: ConfigFolder::of_file(path) });
        }
        Ok(Editing { setters: self.set.clone(), configs, work_limit: editor.tree().budget.limit, file_system })
    }
}
