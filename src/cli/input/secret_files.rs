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
    let mut tree = Tree::default();
    let mut paths = Vec::new();
    for root in documents(fs, &mut tree, &folder.join(name)) {
        let (kustomization, _) = Kustomization::in_tree(&tree, root);
        paths.extend(kustomization.secret_inputs());
        for (_, config) in kustomization.paths().into_iter().filter(|it| it.0 == Use::Config) {
            for config in documents(fs, &mut tree, &folder.join(&*config)) {
                paths.extend(plugin_secret_inputs(&tree, config));
            }
        }
    }
    paths
}

fn documents(fs: &dyn FileSystem, tree: &mut Tree, path: &Path) -> Vec<NodeId> {
    let text = fs.read_if_present(path).ok().flatten().and_then(|bytes| String::from_utf8(bytes).ok());
    let source = text.and_then(|text| tree.parse(text).ok());
    source.map(|source| tree.documents(source).collect()).unwrap_or_default()
}
