//! `inlay why`: prints the lines that gave a field its deployed value.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use clap::Args;

use super::print_result;
use crate::cli::args::SelectArgs;
use crate::cli::output::{ReportFormat, writes};
use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::kustomize::Options;
use crate::kustomize::model::Resource;
use crate::kustomize::query::Search;
use crate::review::Deployments;
use crate::system::progress;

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
    select: SelectArgs,
    #[command(flatten)]
    repository: RepositoryArgs,
}

pub fn run(WhyArgs { field, target, output, select, repository }: &WhyArgs, editor: &mut Editor) -> Result<ExitCode> {
    let selection = select.fields(field)?;
    let options = Options { keeps_history: true, ..repository.options(editor.file_system())? };
    // Exiting frees a build far sooner than dropping it would.
    let deployments = ManuallyDrop::new(repository.deployments(options, Path::new("."))?);
    let resources = ManuallyDrop::new(deployed_by(&deployments, target)?);
    let sources = deployments.builder.sources();
    let fields = Search::new(sources, &resources).trace(&selection)?;
    print_result(&match output {
        Some(ReportFormat::Json) => writes::as_json(sources, &resources, &fields),
        None => writes::as_text(sources, &resources, &fields),
    })
}

/// Returns what a target deploys. A hazard is no error here, since kustomize builds past it.
pub(super) fn deployed_by(deployments: &Deployments, target: &str) -> Result<Vec<Resource>> {
    let build = || deployments.find(target).map(|target| deployments.build(&target));
    let outcome = progress::during("building", build).and_then(|built| match built.skip_reason().cloned() {
        Some(reason) => Err(reason),
        None => built.resources,
    });
    outcome.map_err(|error| deployments.builder.sources().locate_all(vec![error.clone()]).pop().unwrap_or(error))
}
