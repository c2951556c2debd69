//! Finds the places at which a cluster's chain of objects may start, as if someone had applied them by hand.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::catalog::Catalog;
use crate::krm::kustomization::Use;
use crate::review::gitops::{Inputs, Object, Ownership, Scan, path_in};

/// A kustomization that nothing includes, or else the files in one folder that no kustomization names.
pub struct EntryPoint {
    pub folder: PathBuf,
    pub inputs: Inputs,
    /// The folders that its objects deploy, as the files spell them.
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
            if !named.contains(file) && objects.iter().any(Object::is_complete) {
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
            let objects = catalog.listed_by(scan, &inputs, Default::default());
            let paths = objects.iter().flat_map(|object| catalog.paths_of(folder, object));
            let deployed = paths.map(|(path, url)| (path_in(&scan.root, &path), url));
            let deployed =
                deployed.filter(|(path, url)| ownership.is_own(url, *path == scan.root)).map(|(path, _)| path);
            Self { folder: folder.into(), deployed: deployed.collect(), inputs }
        };
        let all: Vec<Self> = tops.chain(loose).map(entry_point).collect();
        let rank = |one: &Self| {
            let is_deployed = all.iter().any(|other| !std::ptr::eq(one, other) && other.deploys(&one.folder));
            (is_deployed, !one.deploys(&one.folder), one.folder.components().count())
        };
        let mut ranked: Vec<_> = all.iter().map(rank).collect::<Vec<_>>().into_iter().zip(all).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, entry_point)| entry_point).collect()
    }

    /// Whether one of its objects seems to deploy a folder. A variable in a path stands for any one name.
    fn deploys(&self, folder: &Path) -> bool {
        self.deployed.iter().any(|path| {
            let mut names = folder.iter();
            path.iter()
                .all(|part| names.next().is_some_and(|name| name == part || part.to_string_lossy().contains("${")))
        })
    }
}

/// The entry points that some targets deploy.
#[derive(Default)]
pub struct Coverage {
    kustomizations: FxHashSet<usize>,
    manifests: FxHashSet<PathBuf>,
}

impl Coverage {
    pub fn add(&mut self, inputs: &Inputs) {
        self.kustomizations.extend(&inputs.kustomizations);
        self.manifests.extend(inputs.manifests.iter().cloned());
    }

    /// Returns what these targets leave undeployed of an entry point, if anything.
    pub fn rest_of(&self, inputs: &Inputs) -> Option<Inputs> {
        let mut rest = inputs.clone();
        rest.kustomizations.retain(|index| !self.kustomizations.contains(index));
        rest.manifests.retain(|file| !self.manifests.contains(file));
        (!rest.kustomizations.is_empty() || !rest.manifests.is_empty()).then_some(rest)
    }
}
