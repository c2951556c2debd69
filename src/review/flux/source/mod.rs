//! Finds the files behind a Kustomization's `sourceRef`.

mod artifact;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::review::gitops::{
    Object, Ownership, Scan, SourceFiles, SourceIgnore, has_type, is_default_branch, items_at, metadata_text, path_in,
    skipped, text_at, value_at,
};
use crate::system::FileSystem;
use crate::yaml::Value;
use artifact::Artifact;

pub const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";
pub const GENERATOR_GROUP: &str = "source.extensions.fluxcd.io";
/// The name of the source that Flux's bootstrap makes for the repository itself.
pub const BOOTSTRAP: &str = "flux-system";

pub fn is_git_repository(root: &Value) -> bool {
    has_type(root, SOURCE_GROUP, "GitRepository")
}

pub fn is_artifact_generator(root: &Value) -> bool {
    has_type(root, GENERATOR_GROUP, "ArtifactGenerator")
}

#[derive(Clone, Copy)]
pub struct SourceRef<'v> {
    pub kind: &'v str,
    pub name: &'v str,
    pub namespace: &'v str,
}

impl<'v> SourceRef<'v> {
    pub fn of(object: &'v Object) -> Self {
        Self::read(value_at(&object.root, "spec.sourceRef").unwrap_or(&object.root), object.own_namespace())
    }

    fn read(reference: &'v Value, namespace: &'v str) -> Self {
        let text = |key| reference.get_text(key).unwrap_or_default();
        Self { kind: text("kind"), name: text("name"), namespace: reference.get_text("namespace").unwrap_or(namespace) }
    }

    /// Whether a GitRepository is this source, or an ArtifactGenerator makes it. A missing namespace matches any.
    pub fn is_defined_by(&self, root: &Value) -> bool {
        let namespace = metadata_text(root, "namespace");
        (namespace == self.namespace || namespace.is_empty() || self.namespace.is_empty())
            && match self.kind {
                "GitRepository" => is_git_repository(root) && metadata_text(root, "name") == self.name,
                "ExternalArtifact" => self.artifact_in(root).is_some(),
                _ => false,
            }
    }

    fn artifact_in<'g>(&self, generator: &'g Value) -> Option<&'g Value> {
        items_at(generator, "spec.artifacts").iter().find(|artifact| artifact.get_text("name") == Some(self.name))
    }
}

/// The files of a source that is, or may be, this repository.
pub struct Source {
    pub files: Arc<dyn FileSystem>,
    pub root: PathBuf,
    artifact: Option<Arc<Artifact>>,
    /// The paths in the repository that an artifact is copied from.
    pub copied: Vec<PathBuf>,
    /// It is this repository for certain, and not just because a path exists here.
    pub is_certain: bool,
    /// It names no tag, commit or branch other than the one that people work on.
    pub follows_default_branch: bool,
    /// It also holds the files of other repositories, under `spec.include`.
    pub includes_others: bool,
    /// Why it cannot be put together here.
    pub obstacle: Option<Diagnostic>,
}

impl Source {
    /// Returns the canonical path in the repository of one of the source's folders.
    pub fn real_folder(&self, folder: &Path) -> Option<PathBuf> {
        self.artifact.as_ref().map_or(Some(folder.into()), |artifact| artifact.real_folder(folder))
    }
}

/// The views of the repository for each `spec.ignore`. Builds share their bases only within one view.
#[derive(Default)]
pub struct Views(FxHashMap<Option<String>, Arc<dyn FileSystem>>);

pub struct Resolver<'r> {
    pub scan: &'r Scan<'r>,
    pub ownership: &'r Ownership,
    pub views: &'r mut Views,
    /// The folder of the cluster, in which its artifacts seem to lie.
    pub cluster: &'r Path,
    /// Returns the GitRepository or the ArtifactGenerator behind a reference.
    pub definition: &'r mut dyn FnMut(SourceRef) -> Option<Value>,
}

impl Resolver<'_> {
    /// Returns the source, unless it is known to be another repository.
    pub fn resolve(&mut self, reference: SourceRef, path: &str) -> Option<Source> {
        if reference.kind != "ExternalArtifact" {
            return self.repository(reference, path);
        }
        let generator = (self.definition)(reference)?;
        self.artifact(reference, &generator)
    }

    fn repository(&mut self, reference: SourceRef, path: &str) -> Option<Source> {
        let root = self.scan.root.as_path();
        let is_root = path_in(root, path) == root;
        let definition = (self.definition)(reference).unwrap_or(Value::map([]));
        let url = text_at(&definition, "spec.url");
        let is_git = reference.kind == "GitRepository";
        let is_certain = is_git && (reference.name == BOOTSTRAP || self.ownership.is_known(&url));
        // An OCI artifact or a bucket is often filled from this repository, but its URL cannot tell.
        let may_be_own = if is_git { self.ownership.is_own(&url, is_root) } else { !is_root };
        // The bootstrap's branch is the main one, whatever its name.
        let is_default = |(key, revision): (&str, &Value)| {
            (key == "branch" && reference.name == BOOTSTRAP) || is_default_branch(revision.text().unwrap_or_default())
        };
        let follows_default_branch = value_at(&definition, "spec.ref").is_none_or(|it| it.entries().all(is_default));
        let ignore = value_at(&definition, "spec.ignore").and_then(Value::text);
        let view = || -> Arc<dyn FileSystem> {
            let files = self.scan.builder.options().file_system.clone();
            Arc::new(SourceFiles::new(files, root, Some(SourceIgnore::new(ignore))))
        };
        let files = self.views.0.entry(ignore.map(String::from)).or_insert_with(view).clone();
        (is_certain || may_be_own).then(|| Source {
            files,
            root: root.into(),
            artifact: None,
            copied: Vec::new(),
            is_certain,
            follows_default_branch,
            includes_others: !items_at(&definition, "spec.include").is_empty(),
            obstacle: None,
        })
    }

    fn artifact(&mut self, reference: SourceRef, generator: &Value) -> Option<Source> {
        let root = self.cluster.join(format!("@{}", reference.name.replace('/', "-")));
        let mut artifact = Artifact::new(self.scan.builder.options().file_system.clone(), root.clone());
        let (mut copied, mut obstacle) = (Vec::new(), None);
        for entry in items_at(reference.artifact_in(generator)?, "copy") {
            let from = text_at(entry, "from");
            let (alias, pattern) = from.trim_start_matches('@').split_once('/').unwrap_or_default();
            let declared = items_at(generator, "spec.sources").iter().find(|it| it.get_text("alias") == Some(alias));
            let declared = declared.map(|it| SourceRef::read(it, metadata_text(generator, "namespace")));
            let source = declared.filter(|it| it.kind == "GitRepository").and_then(|it| self.repository(it, pattern));
            let cannot = |why: &str| skipped(format!("the artifact {} {why}", reference.name), from.origin);
            let outcome = match source {
                None => Err(cannot("takes files from a source that is not this repository")),
                Some(_) if pattern.contains("${") => Err(cannot("takes files from a path with an unknown variable")),
                Some(_) if entry.get_text("strategy").is_some_and(|strategy| strategy != "Overwrite") => {
                    Err(cannot("merges or extracts files, which Inlay does not do"))
                }
                Some(source) => artifact.copy(&*source.files, &source.root, pattern, entry),
            };
            match outcome {
                Ok(path) => copied.push(path),
                Err(error) => drop(obstacle.get_or_insert(error)),
            }
        }
        let artifact = Arc::new(artifact);
        let files = artifact.clone();
        Some(Source {
            files,
            root,
            artifact: Some(artifact),
            copied,
            is_certain: false,
            follows_default_branch: true,
            includes_others: false,
            obstacle,
        })
    }
}
