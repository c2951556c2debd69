//! Derives documents' roles from how the loaded kustomizations use their files.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::Sources;
use super::{ResourceId, Resources};
use crate::krm::Use;
use crate::krm::kustomization::{Kustomization, Text, plugin_inputs, plugin_secret_inputs};
use crate::system::normalize;

type ByPath = FxHashMap<PathBuf, Vec<ResourceId>>;

/// Finds the loaded documents at a path that a kustomization gives.
struct DocumentsByPath<'f> {
    sources: &'f Sources,
    by_path: ByPath,
    /// The kustomizations by their folders.
    kustomizations: ByPath,
    /// The documents by canonical path, since a file with several names is loaded under just one.
    by_real_path: OnceCell<ByPath>,
}

/// How the kustomizations use each document.
#[derive(Default)]
struct Usages {
    uses: Vec<(ResourceId, Use)>,
    /// The documents whose files a `secretGenerator` reads.
    secrets: Vec<ResourceId>,
    /// The kustomizations whose resources are configs for another one.
    config_kustomizations: FxHashSet<ResourceId>,
}

impl Resources {
    /// Marks each document that a kustomization uses as a resource, a config or a fragment. It does nothing if no file
    /// is new.
    pub fn resolve_roles(&mut self) {
        if !std::mem::take(&mut self.has_new_files) || !self.ids().any(|id| self.resource(id).is_kustomization()) {
            return;
        }
        let files = DocumentsByPath::of(self);
        let mut usages = Usages::default();
        // Each pair is a kustomization and a document that it lists as a resource.
        let mut built = Vec::new();
        for (folder, &id) in
            files.kustomizations.iter().flat_map(|(folder, ids)| ids.iter().map(move |id| (folder, id)))
        {
            let named = |path: Text| files.at(&folder.join(&*path));
            let (kustomization, _) = Kustomization::in_tree(&self.tree, self.root(id));
            for (usage, path) in kustomization.paths() {
                match usage {
                    Use::Resource => built.extend(named(path).iter().map(|&resource| (id, resource))),
                    Use::Fragment => usages.uses.extend(named(path).iter().map(|&id| (id, usage))),
                    Use::Config => self.read_configs(&files, folder, &path, &mut usages),
                }
            }
            usages.secrets.extend(kustomization.secret_inputs().flat_map(named));
        }
        let built = built.into_iter().filter(|(by, _)| !usages.config_kustomizations.contains(by));
        for (id, usage) in built.map(|(_, id)| (id, Use::Resource)).chain(usages.uses) {
            let known = &mut self.resource_mut(id).used_as;
            *known = Some(known.map_or(usage, |known| known.min(usage)));
        }
        for id in usages.secrets {
            self.resource_mut(id).feeds_secret = true;
        }
    }

    /// Marks the plugin configs at `path`, and the files that they name. `path` is relative to `folder`, and is a file
    /// or another kustomization.
    fn read_configs(&self, files: &DocumentsByPath, folder: &Path, path: &str, usages: &mut Usages) {
        let mut pending = vec![normalize(&folder.join(path))];
        let mut seen = FxHashSet::default();
        while let Some(path) = pending.pop() {
            for &id in files.kustomizations.get(&path).into_iter().flatten().filter(|&&id| seen.insert(id)) {
                usages.config_kustomizations.insert(id);
                let (kustomization, _) = Kustomization::in_tree(&self.tree, self.root(id));
                let resources = kustomization.paths().into_iter().filter(|(usage, _)| *usage == Use::Resource);
                pending.extend(resources.map(|(_, inner)| normalize(&path.join(&*inner))));
            }
            for &id in files.at(&path) {
                // Under kustomize a path starts at the kustomization, and for `inlay apply -c` at the config.
                let starts = [Some(folder), path.parent()];
                let named = |path: Text| {
                    starts.iter().flatten().map(|start| files.at(&start.join(&*path))).find(|ids| !ids.is_empty())
                };
                let inputs = plugin_inputs(&self.tree, self.root(id)).into_iter().filter_map(named).flatten();
                usages.uses.extend(inputs.map(|&id| (id, Use::Fragment)).chain([(id, Use::Config)]));
                usages
                    .secrets
                    .extend(plugin_secret_inputs(&self.tree, self.root(id)).into_iter().filter_map(named).flatten());
            }
        }
    }
}

impl<'f> DocumentsByPath<'f> {
    fn of(resources: &'f Resources) -> Self {
        let sources = &resources.sources;
        let working_dir = sources.file_system.current_dir().unwrap_or_default();
        let mut files = Self {
            sources,
            by_path: ByPath::default(),
            kustomizations: ByPath::default(),
            by_real_path: OnceCell::new(),
        };
        for (id, file) in resources.ids().filter_map(|id| Some((id, resources.resource(id).file.as_ref()?))) {
            let path = normalize(&working_dir.join(&*file.package).join(&*file.path));
            if let Some(folder) = path.parent().filter(|_| resources.resource(id).is_kustomization()) {
                files.kustomizations.entry(folder.into()).or_default().push(id);
            }
            files.by_path.entry(path).or_default().push(id);
        }
        files
    }

    fn at(&self, path: &Path) -> &[ResourceId] {
        let fs = &self.sources.file_system;
        // Canonicalising takes a system call for each component, so folders and canonical paths skip it.
        let real =
            |path: &Path| if self.sources.has_file(path) { Some(path.into()) } else { fs.canonicalize(path).ok() };
        let all = || self.by_path.iter().filter_map(|(path, ids)| Some((real(path)?, ids.clone()))).collect();
        let by_real_path = || {
            let file = fs.is_file(path).then(|| real(path))??;
            self.by_real_path.get_or_init(all).get(&file)
        };
        self.by_path.get(&normalize(path)).or_else(by_real_path).map_or(&[], Vec::as_slice)
    }
}
