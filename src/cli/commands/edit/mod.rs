//! `inlay edit`: edits the kustomization of the working directory, with the grammar of `kustomize edit`.

mod add;
mod fix;
mod remove;
mod set;
mod shared_args;

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::print_result;
use crate::cli::input::{Inputs, PathArgs};
use crate::cli::output::{OutputArgs, finish};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::FileRef;
use crate::kustomize::edit::{KustomizationEditor, builtin_kinds, kustomization_file};
use crate::schema::SchemaSources;

#[derive(Args)]
#[command(
    after_help = "Examples:
  inlay edit add resource service.yaml
  inlay edit set image shop/web:1.5 --diff
  inlay edit fix",
    args_override_self = true,
    // The flags may follow the subcommand, as kustomize's do.
    mut_args = |flag| flag.global(true).help_heading("Output"),
    mut_arg("stdout", |flag| flag.hide(true))
)]
pub struct EditArgs {
    #[command(subcommand)]
    command: EditCommand,
    #[command(flatten)]
    output: OutputArgs,
    #[arg(long, hide = true)]
    stack_trace: bool,
}

#[derive(Subcommand)]
enum EditCommand {
    /// Adds an entry
    #[command(subcommand)]
    Add(add::AddCommand),
    /// Sets a field or an entry
    #[command(subcommand)]
    Set(set::SetCommand),
    /// Removes entries
    #[command(subcommand)]
    Remove(remove::RemoveCommand),
    /// Moves deprecated fields to their successors, wherever no build changes by it
    Fix(fix::FixArgs),
    /// Lists the kinds of kustomize's builtin plugins
    AlphaListBuiltinPlugin,
}

pub fn run(EditArgs { command, output, .. }: &EditArgs, editor: &mut Editor) -> Result<ExitCode> {
    output.run(editor, |editor| match command {
        EditCommand::Add(command) => edit_file(output, editor, |file| command.apply(file)),
        EditCommand::Set(command) => edit_file(output, editor, |file| command.apply(file)),
        EditCommand::Remove(command) => edit_file(output, editor, |file| command.apply(file)),
        EditCommand::Fix(args) => fix::run(args, output, editor),
        EditCommand::AlphaListBuiltinPlugin => {
            let kinds: String = builtin_kinds().map(|kind| format!(" * {kind}\n")).collect();
            print_result(&format!("Builtin plugins:\n\n{kinds}"))
        }
    })
}

/// Loads the kustomization, calls `edit`, and writes the result.
fn edit_file(
    output: &OutputArgs,
    editor: &mut Editor,
    edit: impl FnOnce(&mut KustomizationEditor) -> Result<()>,
) -> Result<ExitCode> {
    let name = kustomization_file(&*editor.file_system())?;
    let inputs = Inputs::load_to_write(&PathArgs { exclude: Vec::new(), given: vec![name.into()] }, editor)?;
    editor.step(false, &SchemaSources::default(), |editor| {
        let first = editor.resources().ids().next();
        let start =
            || editor.start_document(inputs.files[0].source, FileRef { path: name.into(), ..FileRef::default() });
        let id = first.map_or_else(start, Ok)?;
        edit(&mut KustomizationEditor::open(editor, id, name)?)
    })?;
    finish(&inputs, output, editor)
}
