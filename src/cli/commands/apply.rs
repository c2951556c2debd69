//! `inlay apply`: runs the setters of `--set`, and then each config in order.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::load_inputs_to_edit;
use crate::cli::args::{EditArgs, parse_assignment};
use crate::cli::input::{is_stdin, load_config_documents, load_schemas};
use crate::cli::output::finish;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::registry::{Step, specs};
use crate::kpt::keep_set_values;
use crate::krm::{Config, ConfigFolder, Role};
use crate::system::progress;

#[derive(Args)]
#[command(after_help = "Examples:
  inlay apply --set tag=1.5 deploy/
  inlay apply -c patches.yaml --diff deploy/
  helm template shop ./chart | inlay apply -c patches.yaml

Nothing is written unless every edit succeeds. Exit status: 0, 1 for a failure, 2 for bad usage.")]
pub struct ApplyArgs {
    /// A config: ApplySetters, ApplyPatches, ApplyReplacements, Pipeline, or their kpt and kustomize forms. Several run in order; `-` is stdin
    #[arg(short, long, value_name = "CONFIG")]
    config: Vec<PathBuf>,
    /// A setter's value. Setters run before the configs
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
    /// CRDs, OpenAPI or hints that describe custom resources
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    #[command(flatten)]
    edit: EditArgs,
}

pub fn run(args: &ApplyArgs, editor: &mut Editor) -> Result<ExitCode> {
    args.edit.output.run(editor, |editor| apply(args, editor))
}

fn apply(ApplyArgs { config, set, schema, edit }: &ApplyArgs, editor: &mut Editor) -> Result<ExitCode> {
    let inputs = load_inputs_to_edit("apply", &edit.paths, &edit.output, editor)?;
    let from_stdin = config.iter().chain(schema).filter(|path| is_stdin(path)).count();
    if from_stdin + usize::from(inputs.stream().is_some()) > 1 {
        let message = "stdin cannot hold both the manifests and a schema or a config, nor two of those";
        return Err(Diagnostic::new(Code::InvalidArgument, message).hint("name files for the others"));
    }
    let schemas = load_schemas(schema, editor)?;
    let mut steps = Vec::new();
    for path in config {
        steps.extend(read_steps(path, editor)?);
    }
    let steps = Step::with_given_setters(steps, set, editor);
    let files: Vec<_> = inputs.files.iter().filter_map(|file| Some((file.real.as_deref()?, file.source))).collect();
    let run_steps = |editor: &mut Editor| {
        for step in &steps {
            step.apply(editor)?;
        }
        keep_set_values(editor, &files, set, !edit.output.stdout)
    };
    progress::during("editing", || editor.step(false, &schemas, run_steps))?;
    finish(&inputs, &edit.output, editor)
}

/// Reads a file of configs, and returns one step for each of its documents.
fn read_steps(path: &Path, editor: &mut Editor) -> Result<Vec<Step>> {
    let (name, roots) = load_config_documents(path, editor)?;
    if roots.is_empty() {
        return Err(Diagnostic::new(Code::InvalidConfig, format!("{name} holds no config")));
    }
    let specs = specs();
    let mut steps = Vec::new();
    for root in roots {
        editor.workspace().add_support(root, Role::Tooling);
        let config = Config::new(editor.tree(), ConfigLocation::new(&name, root), ConfigFolder::of_file(path))?;
        steps.push(Step::new(&specs, Some(&config), editor)?);
    }
    Ok(steps)
}
