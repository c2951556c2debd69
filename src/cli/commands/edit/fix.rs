//! `inlay edit fix`.

use std::process::ExitCode;
use std::rc::Rc;

use clap::Args;

use crate::cli::input::{InputFile, Inputs};
use crate::cli::output::{OutputArgs, finish};
use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor};
use crate::krm::{FileRef, Role};
use crate::kustomize::edit::{FixedFile, fix, kustomization_file};
use crate::system::progress;

#[derive(Args)]
#[command(
    mut_args = super::shared_args::like_kustomize,
    // The check builds no Flux target, and lifts the load restrictor by itself.
    mut_arg("variables", |flag| flag.hide(true)),
    mut_arg("variable_files", |flag| flag.hide(true)),
    mut_arg("load_restrictor", |flag| flag.hide(true))
)]
pub struct FixArgs {
    /// Warns of `vars`, which are never converted
    #[arg(long)]
    vars: bool,
    #[arg(hide = true)]
    folder: Option<String>,
    #[command(flatten)]
    repository: RepositoryArgs,
}

pub fn run(args: &FixArgs, output: &OutputArgs, editor: &mut Editor) -> Result<ExitCode> {
    if let Some(folder) = &args.folder {
        let error = Diagnostic::new(Code::InvalidArgument, "`edit fix` takes no path");
        return Err(error.hint(format!("it fixes the working directory's kustomization, so run it in {folder}")));
    }
    let name = kustomization_file(&*editor.file_system())?;
    let options = args.repository.options(editor.file_system())?;
    let (files, notes) = progress::during("building", || fix(&options, name, args.vars))?;
    editor.report_all(notes);
    editor.set_cause(&Rc::new(Cause::new("inlay edit fix", "fixed")));
    let files = files.into_iter().map(|file| load(file, editor)).collect::<Result<_>>()?;
    finish(&Inputs { files, ..Inputs::default() }, output, editor)
}

/// Gives the editor a file's old and new text, and enters its changes in the journal.
fn load(file: FixedFile, editor: &mut Editor) -> Result<InputFile> {
    let original = Some(editor.workspace().parse(&file.name, file.old.clone())?);
    let source = editor.workspace().parse(&file.name, file.new_text().into())?;
    let root = editor.tree().documents(source).next();
    if let Some(root) = root {
        let place = FileRef { path: file.name.as_str().into(), ..FileRef::default() };
        let id = editor.workspace().add_item(root, Role::Ordinary, Some(place));
        for (from, to) in file.changes {
            editor.record_move(id, from, to);
        }
    }
    Ok(InputFile { name: file.name, real: Some(file.real), source, original, is_named: true, is_gitignored: false })
}
