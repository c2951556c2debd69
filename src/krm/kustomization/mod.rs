//! The one typed model of a kustomization file.
//!
//! Reading never fails: it gives all that could be read, with a list of problems. A build stops at
//! those, while the commands that only edit files still learn which files a kustomization names.

mod entries;
mod paths;
mod reader;

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::yaml::{Data, Key, NodeId, Tree, Value};

pub use entries::{
    FieldOptions, FieldSpecConfig, Generator, GeneratorOptions, Gvk, HelmChart, ImageEntry, Labels, Patch, Replacement,
    ReplacementSource, ReplacementTarget, Replicas, SortOptions, Target, Var,
};
pub use paths::{Use, inputs_of_plugin, plugin_inputs, plugin_secret_inputs};
pub use reader::{Fields, Pair, Reader, Strictness, Text};

/// The API group of a kustomization and of a component.
pub const GROUP: &str = "kustomize.config.k8s.io";

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization_file(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

/// A kustomization or a component. Each deprecated list is joined to its successor, where the two mean the same.
#[derive(Clone, Debug, Default)]
pub struct Kustomization {
    pub api_version: Text,
    pub kind: Text,
    pub resources: Vec<Text>,
    pub components: Vec<Text>,
    pub crds: Vec<Text>,
    pub configurations: Vec<Text>,
    pub openapi: Vec<Pair>,
    /// The entries of `configMapGenerator`, and then those of `secretGenerator`.
    pub data_generators: Vec<Generator>,
    pub generator_options: GeneratorOptions,
    pub helm_charts: Vec<HelmChart>,
    /// Each of the three plugin lists holds paths, and configs that are written in place.
    pub generators: Vec<Text>,
    pub transformers: Vec<Text>,
    pub validators: Vec<Text>,
    pub patches_strategic_merge: Vec<Text>,
    pub patches: Vec<Patch>,
    pub patches_json_6902: Vec<Patch>,
    pub namespace: Text,
    pub name_prefix: Text,
    pub name_suffix: Text,
    pub labels: Vec<Labels>,
    pub common_labels: Vec<Pair>,
    pub common_annotations: Vec<Pair>,
    pub replicas: Vec<Replicas>,
    pub images: Vec<ImageEntry>,
    pub replacements: Vec<Replacement>,
    pub vars: Vec<Var>,
    pub build_metadata: Vec<Text>,
    pub sort_options: Option<SortOptions>,
    /// The keys that are set, but for `apiVersion` and `kind`.
    pub keys: Vec<SetKey>,
}

/// A top-level key that is neither null nor an empty string.
#[derive(Clone, Debug)]
pub struct SetKey {
    pub name: Text,
    /// Its value is an empty list or mapping.
    pub is_empty: bool,
}

impl Kustomization {
    pub fn read(document: &Value) -> (Self, Vec<Diagnostic>) {
        let reader = Reader::new(Strictness::Kustomization);
        let kustomization = reader.map(document, Self::read_fields);
        (kustomization, reader.into_problems())
    }

    /// Does the same as [`Self::read`] for a document in a tree.
    pub fn in_tree(tree: &Tree, root: NodeId) -> (Self, Vec<Diagnostic>) {
        Self::read(&lenient_value(tree, root))
    }

    pub fn is_component(&self) -> bool {
        &*self.kind == "Component"
    }

    fn read_fields(fields: &Fields) -> Self {
        fields.nested("metadata", |metadata| {
            metadata.text("name");
            metadata.text("namespace");
            metadata.pairs("labels");
            metadata.pairs("annotations");
        });
        let entries = fields.value().as_map().unwrap_or_default().iter();
        let is_set = |key: &str, value: &Value| {
            !["apiVersion", "kind"].iter().any(|header| header.eq_ignore_ascii_case(key))
                && !value.is_null()
                && value.text() != Some("")
        };
        Self {
            api_version: fields.text("apiVersion"),
            kind: fields.text("kind"),
            resources: [fields.texts("resources"), fields.texts("bases")].concat(),
            components: fields.texts("components"),
            crds: fields.texts("crds"),
            configurations: fields.texts("configurations"),
            openapi: fields.pairs("openapi"),
            data_generators: joined(
                fields.list("configMapGenerator", Generator::read_config_map),
                fields.list("secretGenerator", Generator::read_secret),
            ),
            generator_options: fields.nested("generatorOptions", GeneratorOptions::read).unwrap_or_default(),
            helm_charts: read_charts(fields),
            generators: fields.texts("generators"),
            transformers: fields.texts("transformers"),
            validators: fields.texts("validators"),
            patches_strategic_merge: fields.texts("patchesStrategicMerge"),
            patches: fields.list("patches", Patch::read),
            patches_json_6902: fields.list("patchesJson6902", Patch::read),
            namespace: fields.text("namespace"),
            name_prefix: fields.text("namePrefix"),
            name_suffix: fields.text("nameSuffix"),
            labels: fields.list("labels", Labels::read),
            common_labels: fields.pairs("commonLabels"),
            common_annotations: fields.pairs("commonAnnotations"),
            replicas: fields.list("replicas", Replicas::read),
            images: joined(fields.list("images", ImageEntry::read), fields.list("imageTags", ImageEntry::read)),
            replacements: fields.list("replacements", Replacement::read),
            vars: fields.list("vars", Var::read),
            build_metadata: fields.texts("buildMetadata"),
            sort_options: fields.nested("sortOptions", SortOptions::read),
            keys: entries
                .filter(|(key, value)| is_set(&key.text, value))
                .map(|(key, value)| SetKey {
                    name: Text::new(&*key.text, key.origin),
                    is_empty: value.as_scalar().is_none() && value.children().next().is_none(),
                })
                .collect(),
        }
    }
}

/// Copies a document. A field that is no data, such as one with a template's action, becomes `true`.
fn lenient_value(tree: &Tree, root: NodeId) -> Value {
    let entry = |(key, value)| {
        let key = Key { scalar: tree.scalar(key)?, origin: tree.origin(key) };
        Some((key, tree.bare_value(value).unwrap_or_else(|_| Value::plain("true"))))
    };
    Data::Map(tree.entries(root).filter_map(entry).collect()).into()
}

fn joined<T>(mut first: Vec<T>, second: Vec<T>) -> Vec<T> {
    first.extend(second);
    first
}

/// Reads the charts of both lists, and gives each the global folders.
fn read_charts(fields: &Fields) -> Vec<HelmChart> {
    let mut charts = fields.list("helmCharts", HelmChart::read);
    let deprecated = fields.list("helmChartInflationGenerator", HelmChart::read_deprecated);
    let globals = fields.nested("helmGlobals", |globals| (globals.text("chartHome"), globals.text("configHome")));
    let (mut chart_home, mut config_home) = globals.unwrap_or_default();
    for chart in &deprecated {
        chart_home = chart.chart_home.or(&chart_home).clone();
        config_home = chart.config_home.or(&config_home).clone();
    }
    charts.extend(deprecated);
    for chart in &mut charts {
        chart.chart_home = chart_home.clone();
        chart.config_home = config_home.clone();
    }
    charts
}
