//! Finds the places at which a cluster's chain of objects may start, as if someone had applied them by hand.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::Catalog;
use super::listed::objects_in;
use crate::krm::kustomization::Use;
use crate::review::gitops::{Inputs, Object, Ownership, Scan, path_in};

/// A kustomization that nothing includes, or else the files in one folder that no kustomization names.
pub struct EntryPoint {
    pub folder: PathBuf,
    pub inputs: Inputs,
    /// The folders that its objects deploy, as the files spell them, up to the first variable in each.
    deployed: Vec<PathBuf>,
}

impl EntryPoint {
    /// Returns them all. Those that another one is likely to deploy come last.
    pub fn all(scan: &Scan, catalog: &Catalog, ownership: &Ownership) -> Vec<Self> {
        let kustomizations = &scan.repository.kustomizations;
        let (mut named, mut listers) = (FxHashSet::default(), Vec::new());
        for (index, file) in kustomizations.iter().enumerate() {
            for path in &file.paths {
                let Some((real, _)) = path.found.as_ref().filter(|(real, _)| catalog.objects.contains_key(real)) else {
                    continue;
                };
                named.insert(real);
                listers.extend((path.role == Use::Resource).then_some(index));
            }
        }
        let mut loose: BTreeMap<&Path, Vec<PathBuf>> = BTreeMap::new();
        for (file, objects) in &catalog.objects {
            if !named.contains(file) && objects.iter().any(Object::stands_alone) {
                loose.entry(file.parent().unwrap_or(file)).or_default().push(file.clone());
            }
        }
        let tops = scan.repository.with_includers(listers).into_iter().filter(|&it| super::is_top(&kustomizations[it]));
        let tops = tops.map(|index| (&*kustomizations[index].folder, Inputs::of_kustomization(index)));
        let loose = loose.into_iter().map(|(folder, mut manifests)| {
            manifests.sort();
            (folder, Inputs { manifests, ..Inputs::default() })
        });
        let entry_point = |(folder, inputs): (&Path, Inputs)| {
            let objects = objects_in(scan, catalog, &inputs, None);
            let paths = objects.iter().flat_map(|listed| catalog.paths_of(folder, &listed.object));
            let deployed = paths.map(|(path, url)| (path_in(&scan.root, &path), url));
            let deployed =
                deployed.filter(|(path, url)| ownership.is_own(url, *path == scan.root)).map(|(path, _)| path);
            let deployed =
                deployed.map(|path| path.iter().take_while(|name| !name.to_string_lossy().contains("${")).collect());
            Self { folder: folder.into(), deployed: deployed.collect(), inputs }
        };
        let all: Vec<Self> = tops.chain(loose).map(entry_point).collect();
        let mut deployers: FxHashMap<&Path, Vec<&Self>> = FxHashMap::default();
        for (path, deployer) in all.iter().flat_map(|it| it.deployed.iter().map(move |path| (path, it))) {
            deployers.entry(path).or_default().push(deployer);
        }
        let rank = |one: &Self| {
            let above = || one.folder.ancestors().filter_map(|folder| deployers.get(folder)).flatten();
            let is_own = |deployer: &&Self| std::ptr::eq(one, *deployer);
            (!above().all(is_own), !above().any(is_own), one.folder.components().count())
        };
        let mut ranked: Vec<_> = all.iter().map(rank).collect::<Vec<_>>().into_iter().zip(all).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, entry_point)| entry_point).collect()
    }
}

/// The entry points that some targets deploy.
#[derive(Default)]
pub struct Coverage {
    kustomizations: FxHashSet<usize>,
    manifests: FxHashSet<PathBuf>,
    folders: FxHashSet<PathBuf>,
}

impl Coverage {
    /// Adds a target's folder, and what it reads.
    pub fn add(&mut self, folder: &Path, inputs: &Inputs) {
        self.folders.insert(folder.into());
        self.kustomizations.extend(&inputs.kustomizations);
        self.manifests.extend(inputs.manifests.iter().cloned());
    }

    pub fn has_folder_above(&self, folder: &Path) -> bool {
        folder.ancestors().any(|above| self.folders.contains(above))
    }

    pub fn has_any_of(&self, inputs: &Inputs) -> bool {
        inputs.kustomizations.iter().any(|index| self.kustomizations.contains(index))
            || inputs.manifests.iter().any(|file| self.manifests.contains(file))
    }

    /// Returns what these targets leave undeployed of an entry point, if anything.
    pub fn rest_of(&self, inputs: &Inputs) -> Option<Inputs> {
        let mut rest = inputs.clone();
        rest.kustomizations.retain(|index| !self.kustomizations.contains(index));
        rest.manifests.retain(|file| !self.manifests.contains(file));
        (!rest.kustomizations.is_empty() || !rest.manifests.is_empty()).then_some(rest)
    }
}
