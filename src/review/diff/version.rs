//! One version of the repository, with its targets.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Repository;
use crate::review::gitops::metadata_text;
use crate::review::{Deployments, Target};
use crate::yaml::Value;

/// The fields by which a Flux Kustomization and an Application name their folders.
pub const PATH_FIELDS: [&str; 2] = ["spec.path", "spec.source.path"];

pub struct Version<'d> {
    /// What builds the targets from this version's files.
    pub deployments: &'d Deployments,
    pub repository: &'d Repository,
    pub targets: FxHashMap<&'d str, &'d Target>,
    /// The faults that keep objects of Flux and Argo CD from being targets.
    pub findings: &'d [Diagnostic],
}

impl<'d> Version<'d> {
    /// `index` finds the targets. It may be that of another version which has the same ones.
    pub fn new(deployments: &'d Deployments, index: &'d Deployments) -> Result<Self> {
        let targets = index.targets()?.iter().map(|target| (&*target.name, target)).collect();
        Ok(Self { deployments, repository: index.repository()?, targets, findings: index.discovery_findings()? })
    }

    /// Iterates over a target, the one that deploys its object, and so on.
    pub fn lineage(&self, target: &'d Target) -> impl Iterator<Item = &'d Target> {
        let parent = |child: &&'d Target| self.targets.get(child.parent.as_deref()?).copied();
        // Objects may deploy each other.
        std::iter::successors(Some(target), parent).take(self.targets.len())
    }

    /// Returns the canonical path of the file that holds a target's Flux Kustomization or Application.
    pub fn file_of_object(&self, target: &Target) -> Option<PathBuf> {
        self.deployments.builder.sources().locate(target.origin())?.file.real.clone()
    }

    /// Returns this version of a target's Flux Kustomization or Application: from its parent's output, or else from `file`.
    pub fn object(&self, target: &Target, file: &Path) -> Option<Value> {
        let (builder, group) = (&self.deployments.builder, target.controller()?.group());
        let objects: Vec<Value> = match target.parent.as_deref() {
            Some(parent) => {
                let resources = self.deployments.build(self.targets.get(parent)?).resources.ok()?;
                resources.into_iter().map(|resource| resource.root).collect()
            }
            None => builder.documents(&*builder.read(file).ok()?).ok()?.into(),
        };
        let (namespace, name) = object_name(target)?.split_once('/')?;
        objects.into_iter().find(|object| {
            object.get_text("apiVersion").is_some_and(|it| it.starts_with(group))
                && matches!(object.get_text("kind"), Some("Kustomization" | "Application"))
                && metadata_text(object, "name") == name
                && [namespace, ""].contains(&metadata_text(object, "namespace"))
        })
    }
}

/// Returns `NAMESPACE/NAME` for a target of Flux or Argo CD.
pub fn object_name(target: &Target) -> Option<&str> {
    target.controller().and(target.name.rsplit(':').next())
}
