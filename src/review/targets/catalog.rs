//! The objects of Flux and Argo CD as they stand in the files, before any build has patched them.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::krm::kustomization::{Text, Use};
use crate::kustomize::model::scalar;
use crate::review::flux::{self, SourceRef};
use crate::review::gitops::{
    Controller, FileSet, Inputs, Object, Ownership, Scan, contains, metadata_text, nearest_to, path_in, text_at,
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
            let source = self.source_near(file, SourceRef::of(object));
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
            paths
                .map(|(path, _)| path_in(folder, &path))
                .filter(|path| path != folder && scan.files().is_dir(path))
                .count()
        };
        let folders = start.iter().flat_map(|start| start.ancestors()).take_while(|folder| folder.starts_with(root));
        folders.max_by_key(count_in).unwrap_or(root).into()
    }

    /// Weighs which URLs mean this repository: git's remotes, the bootstrap's source, and the paths that exist here.
    pub fn ownership(&self, scan: &Scan) -> Ownership {
        let mut ownership = Ownership::default();
        // A revision has no remotes of its own, and each side of a diff must get the same answer.
        let remotes = remote_urls(&Disk, &scan.root);
        for (file, objects) in &self.objects {
            for (path, url) in objects.iter().flat_map(|object| self.paths_of(file, object)) {
                let folder = path_in(&scan.root, &path);
                if remotes.iter().any(|remote| Ownership::is_same(remote, &url)) {
                    ownership.add_known(&url);
                } else if folder != scan.root && scan.files().is_dir(&folder) {
                    ownership.add_likely(&url);
                }
            }
        }
        for (_, root) in self.sources.iter().filter(|(_, root)| metadata_text(root, "name") == flux::BOOTSTRAP) {
            ownership.add_known(&text_at(root, "spec.url"));
        }
        ownership
    }

    /// Returns the objects that a build would give if it did not fail, unpatched but with their namespaces.
    pub fn listed_by(&self, scan: &Scan, inputs: &Inputs, namespace: Text) -> Vec<Object> {
        let mut files: Vec<(&Path, Text)> = inputs.manifests.iter().map(|file| (&**file, namespace.clone())).collect();
        let mut pending: Vec<_> = inputs.kustomizations.iter().map(|&index| (index, namespace.clone())).collect();
        let mut seen = FxHashSet::default();
        while let Some((index, outer)) = pending.pop() {
            let file = &scan.repository.kustomizations[index];
            let namespace = outer.or(&file.model.namespace);
            if seen.insert((index, namespace.text.clone())) {
                let listed = file.paths.iter().filter(|path| path.role == Use::Resource);
                files.extend(listed.filter_map(|path| Some((&*path.found.as_ref()?.0, namespace.clone()))));
                pending.extend(file.includes.iter().map(|&included| (included, namespace.clone())));
            }
        }
        let mut listed = Vec::new();
        for (file, namespace) in files {
            for mut object in self.objects.get(file).into_iter().flatten().filter(|it| it.is_complete()).cloned() {
                if let Some(metadata) = object.root.get_mut("metadata").filter(|_| !namespace.is_empty()) {
                    metadata.insert("namespace", scalar::string_of(&namespace));
                }
                listed.push(object);
            }
        }
        listed
    }
}
