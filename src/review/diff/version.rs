//! One version of the repository, with its targets.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Repository;
use crate::review::{Deployments, Target};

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
}
