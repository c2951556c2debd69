//! Searches a repository's manifests by their text, so that only those that matter are parsed.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::diagnostic::Result;
use crate::kustomize::{Builder, Repository};
use crate::system::FileSystem;
use crate::yaml::Value;

pub struct Scan<'r> {
    pub builder: &'r Builder,
    pub repository: &'r Repository,
    /// The folder from which the paths of sources start.
    pub root: PathBuf,
    walked: OnceLock<FxHashSet<PathBuf>>,
}

pub fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

impl<'r> Scan<'r> {
    pub fn new(builder: &'r Builder, repository: &'r Repository) -> Self {
        Self { builder, repository, root: repository.root.clone(), walked: OnceLock::new() }
    }

    pub fn files(&self) -> &'r dyn FileSystem {
        &*self.builder.options().file_system
    }

    /// Returns the canonical path of each manifest whose text passes a test.
    pub fn manifests_where(&self, test: impl Fn(&[u8]) -> bool + Sync) -> Vec<PathBuf> {
        self.map_manifests(|text| test(&text).then_some(())).into_iter().map(|(real, ())| real).collect()
    }

    /// Reads the manifests on all cores. Returns the canonical path of each for which `keep` gives something, with that.
    pub fn map_manifests<T: Send>(&self, keep: impl Fn(Vec<u8>) -> Option<T> + Sync) -> Vec<(PathBuf, T)> {
        let read = |real: &PathBuf| keep(self.files().read(real).ok()?).map(|kept| (real.clone(), kept));
        let manifests = self.repository.manifests.iter().filter(|file| !file.is_link).map(|file| &file.real);
        self.builder.context().map_in_parallel(manifests.collect(), read).into_iter().flatten().collect()
    }

    /// Returns a file's documents, with the items of each list in its place.
    pub fn documents(&self, real: &Path) -> Result<Vec<Value>> {
        let source = self.builder.read(real)?;
        Ok(self.builder.documents(&source)?.iter().flat_map(flattened).cloned().collect())
    }

    /// Whether git ignores a manifest, so that no controller will see it.
    ///
    /// The walk also passes over hidden folders, charts' templates and what a `.krmignore` names, and those are kept.
    pub fn is_untracked(&self, path: &Path) -> bool {
        let walked =
            self.walked.get_or_init(|| self.repository.manifests.iter().map(|file| file.path.clone()).collect());
        let has_other_rule = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default();
            (folder != self.root && (name.as_encoded_bytes().starts_with(b".") || name == "templates"))
                || self.files().exists(&folder.join(".krmignore"))
        };
        !walked.contains(path)
            && self.files().exists(path)
            && !self.files().is_symlink(path)
            && !path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root)).any(has_other_rule)
    }
}

/// Returns the items of a list, or else the document itself.
pub fn flattened(document: &Value) -> &[Value] {
    let is_list = document.get_text("kind").is_some_and(|kind| kind.ends_with("List"));
    document.get("items").filter(|_| is_list).map_or(std::slice::from_ref(document), Value::items)
}
