//! `inlay unset`: removes a field.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::run_field_edit;
use crate::cli::args::{EditArgs, SelectArgs};
use crate::cli::overlay::InArgs;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::fields;

#[derive(Args)]
#[command(after_help = "Examples:
  inlay unset spec.replicas -l autoscaled=true deploy/
  inlay unset spec.replicas --name web --in overlays/prod")]
pub struct UnsetArgs {
    /// A path such as spec.replicas or 'spec.containers[name=app].args[0]'. It goes on into strings that hold YAML or JSON
    field: String,
    /// CRDs or OpenAPI that say which custom resources have no namespace
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    #[command(flatten)]
    overlays: InArgs,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(UnsetArgs { field, schema, overlays, edit, select }: &UnsetArgs, editor: &mut Editor) -> Result<ExitCode> {
    run_field_edit("unset", (edit, overlays, select), schema, editor, |inputs, editor| match inputs {
        Some(inputs) => inputs.impact(editor).unset(editor, select.fields(field)?),
        None => fields::unset(editor, &select.fields(field)?),
    })
}
