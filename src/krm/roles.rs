//! The roles that documents have by what kustomizations say of their files.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::files::tidy;
use super::kustomization::{Use, plugin_inputs, references};
use super::{Package, ResourceId};

impl Package {
    /// Reads the kustomizations among the documents, unless no file has come since the last call.
    pub fn settle_roles(&mut self) {
        if !std::mem::take(&mut self.has_new_files) {
            return;
        }
        let kustomizations: Vec<_> = self.ids().filter(|&id| self.resource(id).is_kustomizes_own()).collect();
        if kustomizations.is_empty() {
            return;
        }
        let here = std::env::current_dir().unwrap_or_default();
        let file_of =
            |id| self.resource(id).file.as_ref().map(|file| tidy(&here.join(&*file.package).join(&*file.path)));
        let mut by_file = FxHashMap::<PathBuf, Vec<ResourceId>>::default();
        for (id, file) in self.ids().filter_map(|id| Some((id, file_of(id)?))) {
            by_file.entry(file).or_default().push(id);
        }
        let mut uses = Vec::new();
        for (id, file) in kustomizations.into_iter().filter_map(|id| Some((id, file_of(id)?))) {
            let named = |path: &str| {
                by_file.get(&tidy(&file.parent().unwrap_or(Path::new("")).join(path))).into_iter().flatten()
            };
            for (usage, path, _) in references(&self.tree, self.root(id)) {
                uses.extend(named(&path).map(|&id| (id, usage)));
                let inputs = named(&path)
                    .filter(|_| usage == Use::Config)
                    .flat_map(|&id| plugin_inputs(&self.tree, self.root(id)));
                uses.extend(inputs.flat_map(|path| named(&path)).map(|&id| (id, Use::Fragment)));
            }
        }
        for (id, usage) in uses {
            let known = &mut self.resource_mut(id).used_as;
            *known = Some(known.map_or(usage, |known| known.min(usage)));
        }
    }
}
