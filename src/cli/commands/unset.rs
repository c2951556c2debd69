//! `inlay unset`: removes a field.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::run_edit;
use crate::cli::args::{EditArgs, SelectArgs};
use crate::diagnostic::Result;
use crate::edit::Editor;

#[derive(Args)]
#[command(after_help = "Example:\n  inlay unset spec.replicas -l autoscaled=true deploy/")]
pub struct UnsetArgs {
    /// A path such as spec.replicas or 'spec.containers[name=app].args[0]'. It goes on into strings that hold YAML or JSON
    field: String,
    /// CRDs or OpenAPI that say which custom resources have no namespace
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    #[command(flatten)]
    edit: EditArgs,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(UnsetArgs { field, schema, edit, select }: &UnsetArgs, editor: &mut Editor) -> Result<ExitCode> {
    run_edit("unset", edit, schema, editor, |inputs, editor| inputs.impact(editor).unset(editor, select.fields(field)?))
}
