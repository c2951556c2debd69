//! Finds the repositories that a command's paths lie in.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::outline::deploys_folder;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::FILE_NAMES;
use crate::kustomize::{Builder, Options, Repository};
use crate::review::Deployments;
use crate::system::{FileSystem, relative_to};

/// Returns the options for a build that only answers a question. Whoever deploys it may lift the load restrictor.
pub fn options(file_system: Arc<dyn FileSystem>) -> Options {
    Options { restricts_loading: false, keeps_order: true, ..Options::new(file_system) }
}

pub struct Repositories {
    pub file_system: Arc<dyn FileSystem>,
    /// The canonical paths on the command line.
    paths: Vec<PathBuf>,
    /// The roots, once [`Self::look_for_includers`] has widened them.
    wider_roots: OnceCell<Vec<PathBuf>>,
    loaded: OnceCell<Result<Vec<Deployments>>>,
}

impl Repositories {
    pub fn new(file_system: Arc<dyn FileSystem>, paths: Vec<PathBuf>) -> Self {
        Self { file_system, paths, wider_roots: OnceCell::new(), loaded: OnceCell::new() }
    }

    /// Takes in the kustomizations nearby that include the paths from outside the roots, as `../prod` does for a base.
    /// Only a root outside git can have any. This must run before [`Self::around`].
    pub fn look_for_includers(&self, editor: &Editor) {
        let widen = |root: PathBuf| {
            let outer = Repository::search_root(&*self.file_system, &root);
            if outer != root && self.has_includer(&root, outer) { outer.into() } else { root }
        };
        self.wider_roots.get_or_init(|| {
            let roots: BTreeSet<PathBuf> = self.roots(editor).into_iter().map(widen).collect();
            roots.into_iter().collect()
        });
    }

    /// Whether a kustomization below `outer`, but outside `root`, names anything within `root`.
    fn has_includer(&self, root: &Path, outer: &Path) -> bool {
        let repository = Repository::load(&Builder::new(options(self.file_system.clone())), outer);
        let outside = repository.iter().flat_map(|it| &it.kustomizations).filter(|it| !it.folder.starts_with(root));
        outside.flat_map(|file| &file.paths).flat_map(|path| &path.found).any(|(real, _)| real.starts_with(root))
    }

    /// Returns the repositories in which a kustomization may use the editor's files.
    pub fn around(&self, editor: &Editor) -> Result<&[Deployments]> {
        let load = |root: PathBuf| {
            let builder = Builder::new(Options { keeps_history: true, ..options(self.file_system.clone()) });
            let repository = Repository::load(&builder, &root)?;
            Ok(Deployments::of(builder, repository))
        };
        let loaded = self.loaded.get_or_init(|| self.roots(editor).into_iter().map(load).collect());
        loaded.as_deref().map_err(Diagnostic::clone)
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Spells a canonical path from the working directory.
    pub fn name_of(&self, real: &Path) -> String {
        let here = self.file_system.canonicalize(Path::new(".")).unwrap_or_default();
        relative_to(real, &here).to_string_lossy().into_owned()
    }

    /// Returns the git work tree of each path, and one folder for all that are in none.
    pub fn roots(&self, editor: &Editor) -> Vec<PathBuf> {
        if let Some(roots) = self.wider_roots.get() {
            return roots.clone();
        }
        let files = &*self.file_system;
        let resources = editor.resources();
        let mut loaded = resources.ids().map(|id| resources.resource(id));
        let has_kustomization =
            loaded.any(|resource| resource.is_kustomization() || deploys_folder(&resource.identity));
        let folders =
            self.paths.iter().filter_map(|path| if files.is_dir(path) { Some(&**path) } else { path.parent() });
        let mut by_work_tree = BTreeMap::<Option<&Path>, Vec<&Path>>::new();
        for folder in folders.collect::<BTreeSet<_>>() {
            let work_tree = folder.ancestors().find(|above| files.exists(&above.join(".git")));
            by_work_tree.entry(work_tree).or_default().push(folder);
        }
        let outside = by_work_tree.remove(&None).unwrap_or_default();
        // A work tree that the command has read whole, and found no kustomization in, need not be read again.
        let work_trees = by_work_tree.into_keys().flatten();
        let mut roots: Vec<PathBuf> = work_trees
            .filter(|root| has_kustomization || !self.paths.iter().any(|path| path == root))
            .map(PathBuf::from)
            .collect();
        // Outside git nothing bounds a search, so it takes a kustomization in sight to start one.
        let is_kustomized = |folder: &Path| FILE_NAMES.iter().any(|name| files.is_file(&folder.join(name)));
        let above: BTreeSet<&Path> = outside.iter().flat_map(|folder| folder.ancestors()).collect();
        let outermost = above.into_iter().find(|folder| is_kustomized(folder));
        if has_kustomization || outermost.is_some() {
            let holds_all = |root: &&Path| root.parent().is_some() && outside.iter().all(|it| it.starts_with(root));
            let here = files.canonicalize(Path::new(".")).ok();
            let common = outside.first().and_then(|first| first.ancestors().find(holds_all));
            let candidates = [here.as_deref(), outermost, common].into_iter().flatten().filter(holds_all);
            match candidates.min_by_key(|root| root.iter().count()).filter(|_| !outside.is_empty()) {
                Some(root) => roots.push(root.into()),
                None => roots.extend(outside.iter().map(PathBuf::from)),
            }
        }
        roots
    }
}
