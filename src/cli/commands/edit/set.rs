//! `inlay edit set`.

use clap::{ArgGroup, Args, Subcommand};

use super::shared_args::{BuildMetadata, Pairs, like_kustomize, or_empty};
use crate::diagnostic::Result;
use crate::kustomize::edit::{GeneratorKind, GeneratorRef, IfPresent, KustomizationEditor, PairList};

#[derive(Subcommand)]
#[command(rename_all = "lower")]
pub enum SetCommand {
    /// Replaces the entries of `images` that have these names, or adds them
    Image {
        /// A `*` in place of the new name, the tag or the digest keeps what the entry has
        #[arg(value_name = "[OLD=]NAME[:TAG][@DIGEST]", required = true)]
        images: Vec<String>,
    },
    /// Sets entries of `replicas`
    Replicas {
        /// Workloads with their counts
        #[arg(value_name = "NAME=COUNT", required = true)]
        counts: Vec<String>,
    },
    /// Sets `namespace`
    Namespace(TextArgs),
    /// Sets `namePrefix`
    NamePrefix(TextArgs),
    /// Sets `nameSuffix`
    NameSuffix(TextArgs),
    /// Sets labels in `commonLabels`
    Label(Pairs),
    /// Sets annotations in `commonAnnotations`
    Annotation(Pairs),
    /// Changes the literals or the namespace of an entry of `configMapGenerator`
    ConfigMap(GeneratorArgs),
    /// Changes the literals or the namespace of an entry of `secretGenerator`
    Secret(GeneratorArgs),
    /// Makes `buildMetadata` hold just these options
    BuildMetadata(BuildMetadata),
}

#[derive(Args)]
pub struct TextArgs {
    /// The new value. An empty one removes the field. Put `--` before one that starts with `-`
    value: String,
}

#[derive(Args)]
#[command(mut_args = like_kustomize, group = ArgGroup::new("change").required(true).multiple(true))]
pub struct GeneratorArgs {
    /// The entry's name
    name: String,
    /// The entry's present namespace
    #[arg(long)]
    namespace: Option<String>,
    /// An existing key with its new value; may be repeated
    #[arg(long, value_name = "KEY=VALUE", group = "change")]
    from_literal: Vec<String>,
    /// The entry's new namespace
    #[arg(long, value_name = "NAMESPACE", group = "change")]
    new_namespace: Option<String>,
}

impl SetCommand {
    pub fn apply(&self, file: &mut KustomizationEditor) -> Result<()> {
        match self {
            Self::Image { images } => file.set_images(images),
            Self::Replicas { counts } => file.set_replicas(counts),
            Self::Namespace(args) => file.set_string("namespace", &args.value),
            Self::NamePrefix(args) => file.set_string("namePrefix", &args.value),
            Self::NameSuffix(args) => file.set_string("nameSuffix", &args.value),
            Self::Label(args) => file.set_pairs(PairList::CommonLabels, &args.pairs, IfPresent::Overwrite),
            Self::Annotation(args) => file.set_annotations(&args.pairs),
            Self::ConfigMap(args) => args.set(GeneratorKind::ConfigMap, file),
            Self::Secret(args) => args.set(GeneratorKind::Secret, file),
            Self::BuildMetadata(args) => file.set_build_metadata(&args.options),
        }
    }
}

impl GeneratorArgs {
    fn set(&self, kind: GeneratorKind, file: &mut KustomizationEditor) -> Result<()> {
        let entry = GeneratorRef { kind, name: &self.name, namespace: or_empty(&self.namespace) };
        file.set_generator(entry, &self.from_literal, or_empty(&self.new_namespace))
    }
}
