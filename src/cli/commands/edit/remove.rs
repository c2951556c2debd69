//! `inlay edit remove`.

use clap::{Args, Subcommand};

use super::shared_args::{BuildMetadata, PatchArgs, Patterns, like_kustomize, or_empty};
use crate::diagnostic::Result;
use crate::kustomize::edit::{GeneratorKind, KustomizationEditor, PairList, PathList};

#[derive(Subcommand)]
#[command(rename_all = "lower")]
pub enum RemoveCommand {
    /// Removes the entries of `resources` that match
    Resource(Patterns),
    /// Removes the entries of `transformers` that match
    Transformer(Patterns),
    /// Removes the entry of `patches` that has just this patch and target
    Patch(PatchArgs),
    /// Removes labels from `commonLabels`
    Label(KeyArgs),
    /// Removes annotations from `commonAnnotations`
    Annotation(KeyArgs),
    /// Removes entries of `configMapGenerator`
    ConfigMap(NameArgs),
    /// Removes entries of `secretGenerator`
    Secret(NameArgs),
    /// Removes options from `buildMetadata`
    BuildMetadata(BuildMetadata),
}

#[derive(Args)]
#[command(mut_args = like_kustomize)]
pub struct KeyArgs {
    /// Keys, joined by commas
    #[arg(value_name = "KEY", required = true, value_delimiter = ',')]
    keys: Vec<String>,
    /// Passes over a key that is not there
    #[arg(short, long)]
    ignore_non_existence: bool,
}

#[derive(Args)]
pub struct NameArgs {
    /// Names, joined by commas
    #[arg(value_name = "NAME", required = true, value_delimiter = ',')]
    names: Vec<String>,
    /// The entries' namespace
    #[arg(long)]
    namespace: Option<String>,
}

impl RemoveCommand {
    pub fn apply(&self, file: &mut KustomizationEditor) -> Result<()> {
        match self {
            Self::Resource(args) => file.remove_matches(PathList::Resources, &args.patterns),
            Self::Transformer(args) => file.remove_matches(PathList::Transformers, &args.patterns),
            Self::Patch(args) => file.remove_patch(&args.entry()),
            Self::Label(args) => file.remove_pairs(PairList::CommonLabels, &args.keys, args.ignore_non_existence),
            Self::Annotation(args) => {
                file.remove_pairs(PairList::CommonAnnotations, &args.keys, args.ignore_non_existence)
            }
            Self::ConfigMap(args) => {
                file.remove_generators(GeneratorKind::ConfigMap, &args.names, or_empty(&args.namespace))
            }
            Self::Secret(args) => file.remove_generators(GeneratorKind::Secret, &args.names, or_empty(&args.namespace)),
            Self::BuildMetadata(args) => file.remove_build_metadata(&args.options),
        }
    }
}
