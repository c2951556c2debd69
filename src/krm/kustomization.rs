//! What a kustomization says of the files around it.

use std::path::Path;

use crate::yaml::{NodeId, Tree};

pub const GROUP: &str = "kustomize.config.k8s.io";

pub fn is_kustomization_file(path: &Path) -> bool {
    ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter().any(|name| path.ends_with(name))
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

/// The files that the config of one of kustomize's own plugins names, from the kustomization's folder.
pub(super) fn plugin_inputs(tree: &Tree, root: NodeId) -> impl Iterator<Item = String> {
    let is_builtin = tree.get_text(root, "apiVersion").is_some_and(|version| version == "builtin");
    let keys = ["path", "paths", "files", "replacements.path", "valuesFile"].into_iter().filter(move |_| is_builtin);
    keys.flat_map(move |keys| paths_at(tree, root, keys)).map(|(path, _)| path)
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
