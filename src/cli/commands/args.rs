//! The command line's grammar and help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::cluster_args::ClusterCommand;
use super::fields::{Get, Set, Unset};
use super::render_args::{Eval, Render};
use super::set_image_args::SetImage;
use crate::cli::input::paths::Paths;
use crate::cli::options::{Options, setter};

/// Edits Kubernetes YAML with setters, patches and replacements, and changes nothing else.
#[derive(Parser)]
#[command(name = "inlay", version, after_help = include_str!("../../../functions/inlay/help.txt"))]
pub(in crate::cli) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub(in crate::cli) enum Command {
    /// Runs setters and configs on files in place, or from stdin to stdout
    #[command(after_help = "Examples:
  inlay apply --set tag=1.5 deploy/
  inlay apply -c patches.yaml --diff deploy/
  helm template shop ./chart | inlay apply -c patches.yaml

Nothing is written unless every edit succeeds. Exit status: 0, 1 for a failure, 2 for bad usage.")]
    Apply(Apply),
    /// Runs a kpt package's pipelines, and changes only what they change
    Render(Render),
    /// Runs any one KRM function on files, and changes only what it changes
    Eval(Eval),
    /// Gives container images a new name, tag or digest, wherever they are spelt
    SetImage(SetImage),
    /// Prints a field's value in each resource that has it
    #[command(after_help = "Example:\n  inlay get 'spec.template.spec.containers[*].image' --kind Deployment deploy/")]
    Get(Get),
    /// Writes a value into a field, in each resource that has it
    #[command(after_help = "Examples:
  inlay set spec.replicas 3 --name web deploy/
  inlay set 'metadata.labels.[example.com/team]' shop --create deploy/
  inlay set --name web -- 'spec.template.spec.containers[0].args[1]' --verbose deploy/")]
    Set(Set),
    /// Removes a field from each resource that has it
    #[command(after_help = "Example:\n  inlay unset spec.replicas -l autoscaled=true deploy/")]
    Unset(Unset),
    /// Marks the fields that hold given values with `# kpt-set:` comments
    #[command(after_help = "Example:\n  inlay create-setters --set tag=1.4 --set 'zones=[a, b]' deploy/")]
    CreateSetters(Create),
    /// Lists the setters in files, with their values
    ListSetters(List),
    /// Renders a Cluster API ClusterClass for a Cluster, or expands its list appends
    #[command(subcommand)]
    Cluster(ClusterCommand),
    /// Prints schemas for other tools
    #[command(subcommand)]
    Schema(SchemaCommand),
    /// Prints a completion script for a shell
    #[command(after_help = "Example:\n  source <(inlay completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(in crate::cli) struct Apply {
    /// A config: ApplySetters, ApplyPatches, ApplyReplacements, Pipeline, or their kpt and kustomize forms. Several run in order; `-` is stdin
    #[arg(short, long, value_name = "CONFIG")]
    pub config: Vec<PathBuf>,
    /// A setter's value. Setters run before the configs
    #[arg(long, value_name = "NAME=VALUE", value_parser = setter)]
    pub set: Vec<(String, String)>,
    /// CRDs, OpenAPI or hints that describe custom resources
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub(in crate::cli) struct Create {
    /// A setter's name, and the value that its fields hold now
    #[arg(long, value_name = "NAME=VALUE", value_parser = setter, required = true)]
    pub set: Vec<(String, String)>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub(in crate::cli) struct List {
    /// The form of the list
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    pub output: Format,
    #[command(flatten)]
    pub paths: Paths,
}

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum Format {
    Table,
    Json,
}

#[derive(Subcommand)]
pub(in crate::cli) enum SchemaCommand {
    /// Prints one OpenAPI file, built-in types included, for kustomize's `openapi.path`
    #[command(after_help = "Example:\n  inlay schema merge crds/*.yaml > openapi.json")]
    Merge {
        /// CRDs, OpenAPI v2 or v3, or hints; `-` is stdin
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Prints the JSON Schema of the config kinds, for editors and validators
    Config {
        /// Just this kind
        #[arg(value_parser = crate::functions::registry::config_kinds())]
        kind: Option<String>,
    },
}
