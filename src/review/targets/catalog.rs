//! The objects of Flux and Argo CD as they stand in the files, before any build has patched them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::krm::kustomization::Text;
use crate::review::flux::{self, SourceRef};
use crate::review::gitops::{
    Controller, FileSet, Object, Ownership, Scan, contains, items_at, metadata_text, nearest_to, path_in, text_at,
};
use crate::system::{Disk, FileSystem, remote_urls};
use crate::yaml::Value;

pub struct Catalog {
    /// The objects of each file that has any.
    pub objects: FxHashMap<PathBuf, Vec<Object>>,
    /// The GitRepositories and the ArtifactGenerators, each with its file.
    sources: Vec<(PathBuf, Value)>,
    /// The files that define an object or an artifact. A build that reads none of them has no children.
    pub parent_files: FileSet,
    /// An error for each file that seems to hold an object, and cannot be read.
    pub errors: Vec<Diagnostic>,
}

fn mentions_object(text: &[u8]) -> bool {
    contains(text, "kustomize.toolkit.fluxcd.io/v")
        || (contains(text, "argoproj.io/v") && contains(text, "Application"))
}

fn mentions_source(text: &[u8]) -> bool {
    (contains(text, flux::SOURCE_GROUP) && contains(text, "GitRepository")) || contains(text, flux::GENERATOR_GROUP)
}

impl Catalog {
    pub fn load(scan: &Scan) -> Self {
        let (mut objects, mut sources, mut errors) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut parent_files = Vec::new();
        let files = scan.manifests_where(|text| mentions_object(text) || mentions_source(text));
        let parsed = scan.builder.context().map_in_parallel(files, |file| (scan.documents(&file), file));
        for (documents, file) in parsed {
            let documents = documents.unwrap_or_else(|error| {
                // A template for another tool is no YAML, and no fault.
                let text = scan.files().read(&file).unwrap_or_default();
                errors.extend((mentions_object(&text) && !contains(&text, "{{")).then_some(error));
                Vec::new()
            });
            let found: Vec<Object> = documents.iter().filter_map(Object::of).collect();
            if !found.is_empty() || documents.iter().any(flux::is_artifact_generator) {
                parent_files.push(file.clone());
            }
            let is_source = |root: &Value| flux::is_git_repository(root) || flux::is_artifact_generator(root);
            sources.extend(documents.into_iter().filter(is_source).map(|root| (file.clone(), root)));
            if !found.is_empty() {
                objects.insert(file, found);
            }
        }
        Self { objects, sources, parent_files: FileSet::new(scan.repository, &parent_files), errors }
    }

    /// Returns the definition of a source that lies nearest to a folder, with its file.
    pub fn source_near(&self, folder: &Path, reference: SourceRef) -> Option<&(PathBuf, Value)> {
        nearest_to(folder, self.sources.iter().filter(|(_, root)| reference.is_defined_by(root)), |(file, _)| file)
    }

    /// Returns each path that an object deploys, with the URL of its source, which is empty if that is not known.
    pub fn paths_of(&self, file: &Path, object: &Object) -> Vec<(Text, Text)> {
        if object.controller == Controller::Flux {
            let reference = SourceRef::of(object);
            // An artifact's paths are not the repository's.
            if reference.kind == "ExternalArtifact" {
                return Vec::new();
            }
            let source = self.source_near(file, reference);
            let url = source.map(|(_, root)| text_at(root, "spec.url")).unwrap_or_default();
            return vec![(text_at(&object.root, "spec.path"), url)];
        }
        let sources = object.application_sources().iter().map(|it| (text_at(it, "path"), text_at(it, "repoURL")));
        sources.filter(|(path, _)| !path.is_empty()).collect()
    }

    /// Returns the folder from which the objects' paths start.
    ///
    /// Without git, that may be any folder from the working directory down to `start`: the one in which most exist.
    pub fn likely_root(&self, scan: &Scan, start: &Path) -> PathBuf {
        let root = &scan.repository.root;
        let start = scan.files().canonicalize(start).ok().filter(|_| !Disk.exists(&root.join(".git")));
        let count_in = |folder: &&Path| {
            let files = self.objects.iter().filter(|(file, _)| file.starts_with(folder));
            let paths = files.flat_map(|(file, objects)| objects.iter().flat_map(|object| self.paths_of(file, object)));
            let generators = self.sources.iter().filter(|(file, _)| file.starts_with(folder));
            let artifacts = generators.flat_map(|(_, root)| items_at(root, "spec.artifacts"));
            // An artifact's `from` is `@ALIAS/PATH`, and may end in a glob.
            let copies =
                artifacts.flat_map(|it| items_at(it, "copy")).filter_map(|it| it.get_text("from")?.split('/').nth(1));
            let paths = paths.map(|(path, _)| path_in(folder, &path)).chain(copies.map(|name| path_in(folder, name)));
            paths.filter(|path| path != folder && scan.files().is_dir(path)).count()
        };
        let folders = start.iter().flat_map(|start| start.ancestors()).take_while(|folder| folder.starts_with(root));
        folders.max_by_key(count_in).unwrap_or(root).into()
    }

    /// Weighs which URLs mean this repository: git's remotes, the bootstrap's source, and the paths that exist here.
    pub fn ownership(&self, scan: &Scan) -> Ownership {
        let mut ownership = Ownership::default();
        // A revision has no remotes of its own, and each side of a diff must get the same answer.
        let remotes = remote_urls(&Disk, &scan.root);
        let objects = self.objects.iter().flat_map(|(file, objects)| objects.iter().map(move |object| (file, object)));
        let paths: Vec<(Text, Text)> = objects.flat_map(|(file, object)| self.paths_of(file, object)).collect();
        for (path, url) in &paths {
            let folder = path_in(&scan.root, path);
            if remotes.iter().any(|remote| Ownership::is_same(remote, url)) {
                ownership.add_known(url);
            } else if folder != scan.root && scan.files().is_dir(&folder) {
                ownership.add_likely(url);
            }
        }
        for (_, root) in self.sources.iter().filter(|(_, root)| metadata_text(root, "name") == flux::BOOTSTRAP) {
            ownership.add_known(&text_at(root, "spec.url"));
        }
        // In a fork, the objects name the repository that it was made from.
        let forks: Vec<_> = remotes.iter().filter(|remote| !ownership.knows_name_of(remote)).collect();
        for (_, url) in paths.iter().filter(|(_, url)| forks.iter().any(|fork| Ownership::has_same_name(fork, url))) {
            ownership.add_known(url);
        }
        ownership
    }
}
