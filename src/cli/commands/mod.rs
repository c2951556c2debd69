//! The commands of `inlay`, one in each file with its arguments.
//!
//! To add a command, write a file with an `Args` type and a `run` function, and list it in [`Command`]
//! and in [`Cli::run`], and give it a group in `cli/help.rs`.
//! Doc comments on arguments and on the variants of [`Command`] are the `--help` text.

mod apply;
mod argocd;
mod build;
mod check;
mod cluster;
mod completions;
mod create_setters;
mod deployed;
mod diff;
mod edit;
mod eval;
mod get;
mod list;
mod list_setters;
mod render;
mod schema;
mod set;
mod set_image;
mod unset;
mod why;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::args::{EditArgs, SelectArgs};
use super::help::with_groups;
use super::input::{Inputs, PathArgs, load_schemas};
use super::output::OutputArgs;
use super::overlay::{Edit, InArgs};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::kustomize::Builder;
use crate::kustomize::write_back::BuiltOverlay;
use crate::system::{print_text, progress};

/// Edits Kubernetes YAML without noise, and knows which line decides each deployed value.
#[derive(Parser)]
#[command(name = "inlay", version, after_help = include_str!("../../../functions/inlay/help.txt"))]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Runs setters and configs on files in place, or from stdin to stdout
    Apply(apply::ApplyArgs),
    /// Builds a kustomization to the same bytes as kustomize, and refuses what it would damage in silence
    Build(build::BuildArgs),
    /// Shows the lines that decide a deployed value, newest first
    Why(why::WhyArgs),
    /// Lists the targets that a repository deploys
    List(list::ListArgs),
    /// Shows what a change does to every target
    Diff(diff::DiffArgs),
    /// Builds every target, and reports each fault at its source line
    Check(check::CheckArgs),
    /// Changes a kustomization as `kustomize edit` does, and keeps its comments
    Edit(edit::EditArgs),
    /// Runs a kpt package's pipelines, and changes only what they change
    Render(render::RenderArgs),
    /// Runs any one KRM function on files, and changes only what it changes
    Eval(eval::EvalArgs),
    /// Gives container images a new name, tag or digest, wherever they are spelt
    SetImage(set_image::SetImageArgs),
    /// Prints a field's value in each resource that has it
    Get(get::GetArgs),
    /// Writes a value into a field, in each resource that has it
    Set(set::SetArgs),
    /// Removes a field from each resource that has it
    Unset(unset::UnsetArgs),
    /// Marks the fields that hold given values with `# kpt-set:` comments
    CreateSetters(create_setters::CreateSettersArgs),
    /// Lists the setters in files, with their values
    ListSetters(list_setters::ListSettersArgs),
    /// Renders a Cluster API ClusterClass for a Cluster, or expands its list appends
    #[command(subcommand)]
    Cluster(cluster::ClusterCommand),
    /// Prints schemas for other tools
    #[command(subcommand)]
    Schema(schema::SchemaCommand),
    /// Prints the manifests of the working directory, as the Argo CD plugin
    Argocd,
    /// Prints a completion script for a shell
    Completions(completions::CompletionsArgs),
}

impl Cli {
    /// Runs the command and returns its exit status. With no command, it prints the help.
    pub fn run(&self, editor: &mut Editor) -> Result<ExitCode> {
        let Some(command) = &self.command else {
            return print_result(&with_groups(Self::command()).render_help().to_string());
        };
        match command {
            Command::Apply(args) => apply::run(args, editor),
            Command::Build(args) => build::run(args, editor),
            Command::Why(args) => why::run(args, editor),
            Command::List(args) => list::run(args, editor),
            Command::Diff(args) => diff::run(args, editor),
            Command::Check(args) => check::run(args, editor),
            Command::Edit(args) => edit::run(args, editor),
            Command::Render(args) => render::run(args, editor),
            Command::Eval(args) => eval::run(args, editor),
            Command::SetImage(args) => set_image::run(args, editor),
            Command::Get(args) => get::run(args, editor),
            Command::Set(args) => set::run(args, editor),
            Command::Unset(args) => unset::run(args, editor),
            Command::CreateSetters(args) => create_setters::run(args, editor),
            Command::ListSetters(args) => list_setters::run(args, editor),
            Command::Cluster(command) => cluster::run(command, editor),
            Command::Schema(command) => schema::run(command, editor),
            Command::Argocd => argocd::run(editor),
            Command::Completions(args) => completions::run(args),
        }
    }
}

/// Loads the files or the stream of a command that only reads them. `command` is named as in `cluster render`.
fn load_inputs(command: &str, paths: &PathArgs, editor: &mut Editor) -> Result<Inputs> {
    exit_with_help_if_no_input(command, paths);
    Inputs::load(paths, editor)
}

/// Loads the files or the stream of a command that edits them, and ends with [`finish`](super::output::finish).
fn load_inputs_to_edit(command: &str, paths: &PathArgs, output: &OutputArgs, editor: &mut Editor) -> Result<Inputs> {
    exit_with_help_if_no_input(command, paths);
    if output.stdout { Inputs::load(paths, editor) } else { Inputs::load_to_write(paths, editor) }
}

/// With no paths and a terminal on stdin, prints the command's help and exits instead of waiting for input.
fn exit_with_help_if_no_input(command: &str, paths: &PathArgs) {
    if paths.given.is_empty() && std::io::stdin().is_terminal() {
        Cli::parse_from(["inlay"].into_iter().chain(command.split(' ')).chain(["-h"]));
    }
}

/// Runs `set` or `unset`. `edit` gets the loaded files, or none if the editor holds what an overlay builds.
fn run_field_edit(
    command: &str,
    (EditArgs { output, paths }, overlays, select): (&EditArgs, &InArgs, &SelectArgs),
    schemas: &[PathBuf],
    editor: &mut Editor,
    edit: impl Fn(Option<&Inputs>, &mut Editor) -> Result<()>,
) -> Result<ExitCode> {
    let step = |inputs: Option<&Inputs>, editor: &mut Editor| {
        let schemas = load_schemas(schemas, editor)?;
        progress::during("editing", || editor.step(false, &schemas, |editor| edit(inputs, editor)))
    };
    let on_files = &|paths: &PathArgs, editor: &mut Editor| {
        let inputs = load_inputs_to_edit(command, paths, output, editor)?;
        step(Some(&inputs), editor).map(|()| inputs)
    };
    let on_build = &|editor: &mut Editor, _: &Builder, _: &BuiltOverlay| step(None, editor);
    let edit = Edit { overlays, paths, select, output, on_files, on_build, prefers_builds: false };
    output.run(editor, |editor| edit.run(editor))
}

/// Ends a command whose whole result is one text on stdout.
fn print_result(text: &str) -> Result<ExitCode> {
    print_text(text)?;
    Ok(ExitCode::SUCCESS)
}
