//! `inlay edit add`.

use clap::{ArgGroup, Args, Subcommand};

use super::shared_args::{BuildMetadata, Pairs, PatchArgs, Patterns, like_kustomize, or_empty};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::edit::{
    GeneratorKind, GeneratorRef, IfPresent, KustomizationEditor, NewData, PairList, PathList,
};

#[derive(Subcommand)]
#[command(rename_all = "lower")]
pub enum AddCommand {
    /// Adds files, folders or URLs to `resources`. A sorted list stays sorted
    Resource(ResourceArgs),
    /// Adds folders to `resources`
    Base {
        /// Folders, joined by commas
        #[arg(value_name = "DIR", required = true, value_delimiter = ',')]
        folders: Vec<String>,
    },
    /// Adds folders to `components`
    Component(Patterns),
    /// Adds configs to `generators`
    Generator(Patterns),
    /// Adds configs to `transformers`
    Transformer(Patterns),
    /// Adds an entry to `patches`
    Patch(PatchArgs),
    /// Adds labels to `commonLabels`, or to `labels`
    Label(LabelArgs),
    /// Adds annotations to `commonAnnotations`
    Annotation(NewPairs),
    /// Adds data to an entry of `configMapGenerator`, which it makes if need be
    ConfigMap {
        #[command(flatten)]
        data: DataArgs,
        /// What to do about a ConfigMap of this name from a base
        #[arg(long, value_parser = ["create", "merge", "replace"])]
        behavior: Option<String>,
    },
    /// Adds data to an entry of `secretGenerator`, which it makes if need be
    Secret {
        #[command(flatten)]
        data: DataArgs,
        /// The Secret's type, such as kubernetes.io/tls. Without one it is Opaque
        #[arg(long = "type", value_name = "TYPE")]
        secret_type: Option<String>,
    },
    /// Adds options to `buildMetadata`
    BuildMetadata(BuildMetadata),
}

#[derive(Args)]
#[command(mut_args = like_kustomize)]
pub struct ResourceArgs {
    #[command(flatten)]
    paths: Patterns,
    /// Adds the paths as they are, even if there is nothing at them
    #[arg(long)]
    no_verify: bool,
}

#[derive(Args)]
#[command(mut_args = like_kustomize)]
pub struct NewPairs {
    #[command(flatten)]
    pairs: Pairs,
    /// Overwrites a key that is there already
    #[arg(short, long)]
    force: bool,
}

#[derive(Args)]
#[command(mut_args = like_kustomize)]
pub struct LabelArgs {
    #[command(flatten)]
    new: NewPairs,
    /// Writes to `labels`, which leaves selectors and pod templates alone
    #[arg(long)]
    without_selector: bool,
    /// With --without-selector, labels pod templates too
    #[arg(long)]
    include_templates: bool,
}

#[derive(Args)]
#[command(mut_args = like_kustomize, group = ArgGroup::new("source").required(true).multiple(true))]
pub struct DataArgs {
    /// The entry's name
    name: String,
    /// The entry's namespace
    #[arg(long)]
    namespace: Option<String>,
    /// A key with its value; may be repeated
    #[arg(long, value_name = "KEY=VALUE", group = "source")]
    from_literal: Vec<String>,
    /// Files or patterns, joined by commas. Without a key, the file's name is the key
    #[arg(long, value_name = "[KEY=]PATH", value_delimiter = ',', group = "source")]
    from_file: Vec<String>,
    /// A file of KEY=VALUE lines
    #[arg(long, value_name = "PATH", group = "source", conflicts_with_all = ["from_literal", "from_file"])]
    from_env_file: Option<String>,
    /// Gives the name no hash
    #[arg(long = "disableNameSuffixHash")]
    disable_name_suffix_hash: bool,
}

impl AddCommand {
    pub fn apply(&self, file: &mut KustomizationEditor) -> Result<()> {
        match self {
            Self::Resource(args) if args.no_verify => file.add_paths(PathList::Resources, &args.paths.patterns),
            Self::Resource(args) => file.add_matches(PathList::Resources, &args.paths.patterns),
            Self::Base { folders } => file.add_bases(folders),
            Self::Component(args) => file.add_matches(PathList::Components, &args.patterns),
            Self::Generator(args) => file.add_matches(PathList::Generators, &args.patterns),
            Self::Transformer(args) => file.add_matches(PathList::Transformers, &args.patterns),
            Self::Patch(args) => file.add_patch(&args.entry()),
            Self::Label(args) => args.new.add_to(args.list()?, file),
            Self::Annotation(args) => args.add_to(PairList::CommonAnnotations, file),
            Self::ConfigMap { data, behavior } => data.add(GeneratorKind::ConfigMap, or_empty(behavior), "", file),
            Self::Secret { data, secret_type } => data.add(GeneratorKind::Secret, "", or_empty(secret_type), file),
            Self::BuildMetadata(args) => file.add_build_metadata(&args.options),
        }
    }
}

impl NewPairs {
    fn add_to(&self, list: PairList, file: &mut KustomizationEditor) -> Result<()> {
        file.set_pairs(list, &self.pairs.pairs, if self.force { IfPresent::Overwrite } else { IfPresent::Fail })
    }
}

impl LabelArgs {
    fn list(&self) -> Result<PairList> {
        match (self.without_selector, self.include_templates) {
            (true, includes_templates) => Ok(PairList::Labels { includes_templates }),
            (false, false) => Ok(PairList::CommonLabels),
            (false, true) => {
                Err(Diagnostic::new(Code::InvalidArgument, "--include-templates needs --without-selector")
                    .hint("without either flag, the label goes to templates and selectors"))
            }
        }
    }
}

impl DataArgs {
    fn add(
        &self,
        kind: GeneratorKind,
        behavior: &str,
        secret_type: &str,
        file: &mut KustomizationEditor,
    ) -> Result<()> {
        let data = NewData {
            literals: &self.from_literal,
            files: &self.from_file,
            envs: self.from_env_file.as_slice(),
            behavior,
            secret_type,
            disables_hash: self.disable_name_suffix_hash,
        };
        file.add_generator(GeneratorRef { kind, name: &self.name, namespace: or_empty(&self.namespace) }, &data)
    }
}
