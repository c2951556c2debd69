//! Finds the files that a `secretGenerator` reads, where its kustomization is not among a command's inputs.
//!
//! kustomize reads such a file only from within the kustomization's folder, so it is enough to look at the
//! kustomizations above the inputs.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::krm::kustomization::{FILE_NAMES, Kustomization, Text, Use, plugin_secret_inputs};
use crate::system::FileSystem;
use crate::yaml::{NodeId, Tree};

/// Returns the canonical paths of the files that become Secrets through a kustomization in or above one of
/// the `folders`, which are absolute. A kustomization that cannot be read names none.
pub fn find<'p>(fs: &dyn FileSystem, folders: impl IntoIterator<Item = &'p Path>) -> FxHashSet<PathBuf> {
    let mut visited = FxHashSet::default();
    let mut secret_files = FxHashSet::default();
    for folder in folders {
        for folder in folder.ancestors().take_while(|folder| visited.insert(*folder)) {
            for name in FILE_NAMES {
                let paths = named_by_kustomization(fs, folder, name);
                secret_files.extend(paths.iter().filter_map(|path| fs.canonicalize(&folder.join(&**path)).ok()));
            }
        }
    }
    secret_files
}

/// Returns the paths in a kustomization's `secretGenerator`, and in the `SecretGenerator` configs that it lists.
fn named_by_kustomization(fs: &dyn FileSystem, folder: &Path, name: &str) -> Vec<Text> {
    let (tree, roots) = parse(fs, &folder.join(name)).unwrap_or_default();
    let mut paths = Vec::new();
    for root in roots {
        let (kustomization, _) = Kustomization::in_tree(&tree, root);
        paths.extend(kustomization.secret_inputs());
        for (_, config) in kustomization.paths().into_iter().filter(|it| it.0 == Use::Config) {
            let (tree, configs) = parse(fs, &folder.join(&*config)).unwrap_or_default();
            for config in configs {
                paths.extend(plugin_secret_inputs(&tree, config));
            }
        }
    }
    paths
}

/// Parses a file into a tree of its own, and returns that with the file's documents.
fn parse(fs: &dyn FileSystem, path: &Path) -> Option<(Tree, Vec<NodeId>)> {
    let text = String::from_utf8(fs.read_if_present(path).ok()??).ok()?;
    let mut tree = Tree::default();
    let source = tree.parse(text).ok()?;
    let documents = tree.documents(source).collect();
    Some((tree, documents))
}
