//! `inlay why`: prints the lines that gave a field its deployed value.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::Args;

use super::build::EditingArgs;
use super::deployed::{Deployed, deployments_around};
use super::print_result;
use crate::cli::args::SelectArgs;
use crate::cli::output::{ReportFormat, writes};
use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::kustomize::Options;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  inlay why spec.replicas overlays/prod --name web\n  inlay why data.LEVEL :apps -o json"
)]
pub struct WhyArgs {
    /// A path such as spec.replicas or 'spec.containers[name=app].image'. It goes on into strings that hold YAML or JSON
    field: String,
    /// A kustomization's folder, or a target that `inlay list` prints
    #[arg(default_value = ".")]
    target: String,
    /// Prints each value with its writes, for a program to read
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<ReportFormat>,
    #[command(flatten)]
    editing: EditingArgs,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

pub fn run(args: &WhyArgs, editor: &mut Editor) -> Result<ExitCode> {
    let WhyArgs { field, target, output, editing, select, repository } = args;
    let selection = select.fields(field)?;
    let editing = editing.read(editor)?;
    let options = Options { keeps_history: true, editing, ..repository.options(editor.file_system())? };
    // Exiting frees a build far sooner than dropping it would.
    let deployments = ManuallyDrop::new(deployments_around(target, repository, options)?);
    let deployed = ManuallyDrop::new(Deployed::build(&deployments, target)?);
    let fields = deployed.search().trace(&selection)?;
    deployed.note_unresolved(fields.iter().flat_map(|(_, writes)| writes).map(|write| write.origin), editor);
    print_result(&match output {
        Some(ReportFormat::Json) => writes::as_json(deployed.sources, &deployed.resources, &fields),
        None => writes::as_text(deployed.sources, &deployed.resources, &fields),
    })
}
