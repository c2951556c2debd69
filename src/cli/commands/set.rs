//! `inlay set`: writes one value into a field.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::run_field_edit;
use crate::cli::args::{EditArgs, SelectArgs};
use crate::cli::input::Inputs;
use crate::cli::overlay::InArgs;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::fields::{self, SetMode, ValueArgument};
use crate::krm::{FileRef, ResourceId};

#[derive(Args)]
#[command(after_help = "Examples:
  inlay set spec.replicas 3 --name web deploy/
  inlay set spec.replicas 3 --name web --in overlays/prod
  inlay set 'metadata.labels.[example.com/team]' shop --create deploy/
  inlay set --name web -- 'spec.template.spec.containers[0].args[1]' --verbose deploy/")]
pub struct SetArgs {
    /// A path such as spec.replicas or 'spec.containers[name=app].image'. It goes on into strings that hold YAML or JSON
    field: String,
    /// Text, which gets the field's type; for a list or a mapping, [a, b] or {a: b}
    #[arg(allow_negative_numbers = true)]
    value: String,
    /// Makes the field where it is missing
    #[arg(long)]
    create: bool,
    /// Makes the field where it is missing, and leaves it where it is not
    #[arg(long)]
    if_absent: bool,
    /// Writes the value as a string, even if it reads as a number, a boolean, null or a list
    #[arg(long)]
    string: bool,
    /// CRDs, OpenAPI or hints that describe custom resources
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    #[command(flatten)]
    overlays: InArgs,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(args: &SetArgs, editor: &mut Editor) -> Result<ExitCode> {
    let mode = if args.if_absent {
        SetMode::IfAbsent
    } else if args.create {
        SetMode::Create
    } else {
        SetMode::WhereItExists
    };
    let value = ValueArgument::new(&args.value, args.string);
    let shared = (&args.edit, &args.overlays, &args.select);
    run_field_edit("set", shared, &args.schema, editor, |inputs, editor| match inputs {
        Some(inputs) => set_in_files(args, &value, mode, inputs, editor),
        None => fields::set(editor, &args.select.fields(&args.field)?, &value, mode),
    })
}

fn set_in_files(
    args: &SetArgs,
    value: &ValueArgument,
    mode: SetMode,
    inputs: &Inputs,
    editor: &mut Editor,
) -> Result<()> {
    if args.edit.paths.given.is_empty() && editor.resources().ids().next().is_none() {
        let message = "no path follows the field and its value, and stdin is empty";
        return Err(Diagnostic::new(Code::InvalidArgument, message).hint("write FIELD VALUE PATH, with no `=`"));
    }
    let fills_empty_files = mode != SetMode::WhereItExists && !args.select.is_given();
    let started = if fills_empty_files { start_documents(inputs, editor)? } else { Vec::new() };
    inputs.impact(editor).set(editor, args.select.fields(&args.field)?, value, mode)?;
    for (name, id) in started {
        if editor.tree().entries(editor.resources().root(id)).next().is_none() {
            let message = format!("cannot make {} in {name}, which is empty", args.field);
            return Err(
                Diagnostic::new(Code::CannotCreate, message).hint("name each item in the path, or leave that file out")
            );
        }
    }
    Ok(())
}

/// Starts an empty mapping in each named file that has no document. Returns those files' names and documents.
fn start_documents<'i>(inputs: &'i Inputs, editor: &mut Editor) -> Result<Vec<(&'i str, ResourceId)>> {
    let mut started = Vec::new();
    for input in inputs.files.iter().filter(|input| input.is_named && input.real.is_some()) {
        if editor.tree().documents(input.source).next().is_none() {
            let file = FileRef { path: input.name.as_str().into(), ..FileRef::default() };
            started.push((input.name.as_str(), editor.start_document(input.source, file)?));
        }
    }
    Ok(started)
}
