//! What a kustomization says of the files around it.

use std::path::Path;

use super::API_VERSION;
use crate::yaml::{NodeId, Shape, Tree};

pub const GROUP: &str = "kustomize.config.k8s.io";

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization_file(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

/// The keys that list what is built.
pub const LISTS: [&str; 3] = ["resources", "bases", "components"];

/// The keys that, with only each other and [`LISTS`], change no resource.
const HARMLESS: [&str; 9] = [
    "apiVersion",
    "kind",
    "metadata",
    "sortOptions",
    "generatorOptions",
    "helmGlobals",
    "configurations",
    "crds",
    "openapi",
];

/// The first key by which a kustomization may do more than list files, with its name. An unknown key counts.
pub fn first_active_key(tree: &Tree, root: NodeId) -> Option<(String, NodeId)> {
    let is_empty = |value| match tree.shape(value) {
        Shape::Scalar => tree.text_unless_null(value).is_none_or(|text| text.is_empty()),
        Shape::List => tree.len(value) == 0,
        Shape::Map => tree.entries(value).next().is_none(),
    };
    let keys = tree.entries(root).filter(|&(_, value)| !is_empty(value));
    let mut keys = keys.map(|(key, _)| (tree.text(key).unwrap_or_default().into_owned(), key));
    keys.find(|(name, _)| !LISTS.contains(&name.as_str()) && !HARMLESS.contains(&name.as_str()))
}

/// What a file or a folder is to the kustomization that names it, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// What it holds is built: a resource, a base or a component.
    Resource,
    /// The config of a generator, a transformer or a validator, or a schema.
    Config,
    /// A patch, a replacement, or a generator's input.
    Fragment,
}

/// The keys that lead to paths. Lists on the way are gone through.
const PLACES: &[(&str, Use)] = &[
    ("resources", Use::Resource),
    ("bases", Use::Resource),
    ("components", Use::Resource),
    ("generators", Use::Config),
    ("transformers", Use::Config),
    ("validators", Use::Config),
    ("configurations", Use::Config),
    ("patches", Use::Fragment),
    ("patches.path", Use::Fragment),
    ("patchesStrategicMerge", Use::Fragment),
    ("patchesJson6902.path", Use::Fragment),
    ("replacements.path", Use::Fragment),
    ("configMapGenerator.files", Use::Fragment),
    ("configMapGenerator.envs", Use::Fragment),
    ("secretGenerator.files", Use::Fragment),
    ("secretGenerator.envs", Use::Fragment),
    ("helmCharts.valuesFile", Use::Fragment),
    ("helmCharts.additionalValuesFiles", Use::Fragment),
];

/// Each path that a kustomization names, from its folder, with the node that holds it. Some may be URLs.
pub fn references(tree: &Tree, root: NodeId) -> Vec<(Use, String, NodeId)> {
    let of_place =
        |&(keys, usage): &(&'static str, Use)| paths_at(tree, root, keys).map(move |(path, node)| (usage, path, node));
    PLACES.iter().flat_map(of_place).collect()
}

/// The files that a kustomization or a plugin's config makes a Secret of.
pub fn secret_inputs(tree: &Tree, root: NodeId) -> impl Iterator<Item = String> {
    let is_plugin = tree.get_text(root, "kind").is_some_and(|kind| kind == "SecretGenerator");
    let keys = if is_plugin { ["files", "envs"] } else { ["secretGenerator.files", "secretGenerator.envs"] };
    keys.into_iter().flat_map(move |keys| paths_at(tree, root, keys)).map(|(path, _)| path)
}

/// The files that a plugin's config names: one of kustomize's own, or ours with its steps.
pub(super) fn plugin_inputs(tree: &Tree, root: NodeId) -> Vec<String> {
    let keys: &[&str] = match tree.get_text(root, "apiVersion").as_deref() {
        Some("builtin") => &["path", "paths", "files", "replacements.path", "valuesFile"],
        Some(API_VERSION) => &["path", "patches.path", "replacements.path"],
        _ => &[],
    };
    let (mut configs, mut paths) = (vec![root], Vec::new());
    while let Some(config) = configs.pop() {
        paths.extend(keys.iter().flat_map(|keys| paths_at(tree, config, keys)).map(|(path, _)| path));
        let steps = tree.get(config, "steps").filter(|&steps| !tree.is_alias(steps));
        configs.extend(steps.into_iter().flat_map(|steps| tree.items(steps)).filter(|&step| !tree.is_alias(step)));
    }
    paths
}

/// The same for the configs that are written in place, in a kustomization's strings.
pub(super) fn inline_plugin_inputs(tree: &Tree, root: NodeId) -> Vec<String> {
    let lists = PLACES.iter().filter(|(_, usage)| *usage == Use::Config).filter_map(|(key, _)| tree.get(root, key));
    let texts = lists.flat_map(|list| tree.items(list)).filter_map(|item| tree.text(item));
    let (mut inline, mut paths) = (Tree::default(), Vec::new());
    for text in texts.filter(|text| text.contains('\n')) {
        let source = inline.parse(text.into());
        let configs = source.into_iter().flat_map(|source| inline.documents(source));
        paths.extend(configs.flat_map(|config| plugin_inputs(&inline, config)));
    }
    paths
}

fn paths_at(tree: &Tree, root: NodeId, keys: &'static str) -> impl Iterator<Item = (String, NodeId)> {
    let nodes = keys.split('.').fold(vec![root], |maps, key| {
        let values = maps.into_iter().filter_map(|map| tree.get(map, key));
        values.flat_map(|value| tree.items(value).chain([value])).collect()
    });
    nodes.into_iter().filter_map(move |node| {
        // What has several lines is a document, written in place.
        let text = tree.text_unless_null(node).filter(|text| !text.contains('\n'))?;
        let path = text.split_once('=').filter(|_| keys.ends_with("files")).map_or(&*text, |(_, path)| path);
        Some((path.to_string(), node))
    })
}
