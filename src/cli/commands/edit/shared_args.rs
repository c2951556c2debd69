//! The arguments that several subcommands of `inlay edit` take.

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgAction, Args};

use crate::cli::switch::with_optional_value;
use crate::kustomize::edit::PatchEntry;

/// Parses a flag as kustomize does: a switch may take `=BOOL`, and a value may start with `-`, as a JSON patch does.
pub fn like_kustomize(argument: Arg) -> Arg {
    match argument.get_action() {
        ArgAction::SetTrue => with_optional_value(argument),
        _ if argument.is_positional() => argument,
        _ => argument.allow_hyphen_values(true),
    }
}

#[derive(Args)]
pub struct Patterns {
    /// Paths, or patterns such as 'apps/*.yaml'
    #[arg(value_name = "PATH", required = true)]
    pub patterns: Vec<String>,
}

#[derive(Args)]
pub struct Pairs {
    /// Keys with their values
    #[arg(value_name = "KEY:VALUE", required = true)]
    pub pairs: Vec<String>,
}

#[derive(Args)]
pub struct BuildMetadata {
    /// Options, joined by commas
    #[arg(value_name = "OPTION", required = true, value_delimiter = ',')]
    #[arg(value_parser = ["originAnnotations", "transformerAnnotations", "managedByLabel"])]
    pub options: Vec<String>,
}

#[derive(Args)]
#[command(mut_args = like_kustomize)]
pub struct PatchArgs {
    /// The patch's file
    #[arg(long, required_unless_present = "patch", conflicts_with = "patch")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    path: Option<String>,
    /// The patch itself
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    patch: Option<String>,
    /// The target's API group
    #[arg(long)]
    group: Option<String>,
    /// The target's API version
    #[arg(long)]
    version: Option<String>,
    /// The target's kind
    #[arg(long)]
    kind: Option<String>,
    /// The target's name
    #[arg(long)]
    name: Option<String>,
    /// The target's namespace
    #[arg(long)]
    namespace: Option<String>,
    /// The target's labels
    #[arg(long, value_name = "SELECTOR")]
    label_selector: Option<String>,
    /// The target's annotations
    #[arg(long, value_name = "SELECTOR")]
    annotation_selector: Option<String>,
}

impl PatchArgs {
    pub fn entry(&self) -> PatchEntry<'_> {
        let Self { path, patch, group, version, kind, name, namespace, label_selector, annotation_selector } = self;
        let target = [group, version, kind, name, namespace, label_selector, annotation_selector].map(or_empty);
        PatchEntry { path: or_empty(path), patch: or_empty(patch), target }
    }
}

/// kustomize takes a flag that is not given for an empty one.
pub fn or_empty(flag: &Option<String>) -> &str {
    flag.as_deref().unwrap_or_default()
}
