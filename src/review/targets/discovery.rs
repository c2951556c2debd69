//! Finds the targets of Flux and Argo CD, by following the chain of objects from each entry point.
//!
//! Only what may give further objects, or their variables, is built. With no object in any file, nothing is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::catalog::Catalog;
use super::cluster::Cluster;
use super::entry_points::{Coverage, EntryPoint};
use super::{Supplied, Target};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Builder;
use crate::kustomize::model::Resource;
use crate::review::argocd::{self, SettingsFiles};
use crate::review::flux::{VariableSource, Views};
use crate::review::gitops::{FileSet, Inputs, Ownership, Scan, SourceFiles, contains};
use crate::system::FileSystem;

/// What all clusters of a repository share while they are explored.
pub struct Discovery<'d> {
    pub scan: &'d Scan<'d>,
    pub catalog: &'d Catalog,
    pub ownership: Ownership,
    pub variables: &'d [(String, String)],
    /// The ConfigMaps and Secrets from the command line.
    pub supplied: Vec<Resource>,
    pub views: Views,
    /// The repository's files, with all others hidden.
    pub confined: Arc<dyn FileSystem>,
    settings: Option<SettingsFiles>,
    /// The text of each manifest, once a source of variables has been looked for.
    texts: Option<Vec<(PathBuf, Vec<u8>)>>,
    mentions: FxHashMap<(SmolStr, SmolStr), Arc<FileSet>>,
}

/// The targets that one entry point leads to.
pub struct Explored {
    pub targets: Vec<Target>,
    pub findings: Vec<Diagnostic>,
}

impl<'d> Discovery<'d> {
    pub fn run(mut scan: Scan<'d>, start: &Path, supplied: &'d Supplied) -> Result<Explored> {
        let resources = supplied.resources(scan.builder).map_err(|error| located(scan.builder, error))?;
        let mut catalog = Catalog::load(&scan);
        let mut all = Explored { targets: Vec::new(), findings: catalog.errors.clone() };
        if catalog.objects.is_empty() {
            return Ok(all);
        }
        scan.root = catalog.likely_root(&scan, start);
        catalog.objects.retain(|file, _| file.starts_with(&scan.root));
        let scan = &scan;
        let mut discovery = Discovery {
            scan,
            catalog: &catalog,
            ownership: catalog.ownership(scan),
            variables: &supplied.variables,
            supplied: resources,
            views: Views::default(),
            confined: Arc::new(SourceFiles::new(scan.builder.options().file_system.clone(), &scan.root, None)),
            settings: None,
            texts: None,
            mentions: FxHashMap::default(),
        };
        for mut explored in discovery.explore_all() {
            all.targets.append(&mut explored.targets);
            all.findings.append(&mut explored.findings);
        }
        Ok(all)
    }

    /// Explores each entry point that no other deploys. A variable in a path may hide that until the other is explored.
    fn explore_all(&mut self) -> Vec<Explored> {
        let mut untried = EntryPoint::all(self.scan, self.catalog, &self.ownership);
        let mut clusters: Vec<(Inputs, Explored)> = Vec::new();
        let (mut coverage, mut tried) = (Coverage::default(), Coverage::default());
        while let Some((at, rest)) =
            untried.iter().enumerate().find_map(|(at, it)| Some((at, coverage.rest_of(&it.inputs)?)))
        {
            let folder = untried.remove(at).folder;
            // An object below a deployed folder that is not deployed itself has been taken out of its parent.
            let is_orphan = coverage.has_folder_above(&folder);
            let explored = Cluster::explore(self, folder.clone(), rest.clone(), is_orphan);
            if explored.targets.iter().any(|target| tried.has_any_of(&target.inputs)) {
                let own = coverage_of([&explored]);
                clusters.retain(|(inputs, _)| own.rest_of(inputs).is_some());
                coverage = coverage_of(clusters.iter().map(|(_, explored)| explored));
            }
            for target in &explored.targets {
                coverage.add(&target.folder, &target.inputs);
            }
            tried.add(&folder, &rest);
            clusters.push((rest, explored));
        }
        clusters.into_iter().map(|(_, explored)| explored).collect()
    }

    pub fn argocd_settings(&mut self, cluster: &Path) -> argocd::Settings {
        self.settings.get_or_insert_with(|| SettingsFiles::find(self.scan)).for_cluster(cluster)
    }

    /// Returns the manifests that may define a source of variables: by its name, or by a name with a variable in it.
    pub fn mentions_of(&mut self, source: &VariableSource) -> Arc<FileSet> {
        let find = || {
            let kind = format!("\nkind: {}", source.kind);
            let has_open_name = |text: &[u8]| {
                let mut lines = text.split(|&byte| byte == b'\n');
                contains(text, &kind) && lines.any(|line| line.starts_with(b"  name:") && contains(line, "${"))
            };
            let texts = self.texts.get_or_insert_with(|| self.scan.map_manifests(Some)).iter();
            let mentioning = texts.filter(|(_, text)| contains(text, &source.name) || has_open_name(text));
            let files: Vec<PathBuf> = mentioning.map(|(file, _)| file.clone()).collect();
            Arc::new(FileSet::new(self.scan.repository, &files))
        };
        self.mentions.entry((source.kind.clone(), source.name.text.clone())).or_insert_with(find).clone()
    }
}

fn located(builder: &Builder, error: Diagnostic) -> Diagnostic {
    builder.sources().locate_all(vec![error.clone()]).pop().unwrap_or(error)
}

fn coverage_of<'e>(clusters: impl IntoIterator<Item = &'e Explored>) -> Coverage {
    let mut coverage = Coverage::default();
    for target in clusters.into_iter().flat_map(|explored| &explored.targets) {
        coverage.add(&target.folder, &target.inputs);
    }
    coverage
}
