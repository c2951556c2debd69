//! The bases and the components that each target uses. It builds nothing.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Deployments, Target};
use crate::diagnostic::Result;
use crate::krm::kustomization::{Text, Use};
use crate::kustomize::{Builder, Repository, is_remote, redact};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Base,
    Component,
}

/// One use of a base or a component. Each end is a target's name, a folder or a URL.
pub struct Edge {
    pub from: String,
    pub to: String,
    pub role: Role,
}

pub struct Graph<'d> {
    builder: &'d Builder,
    repository: &'d Repository,
}

impl<'d> Graph<'d> {
    pub fn new(deployments: &'d Deployments) -> Result<Self> {
        Ok(Self { builder: &deployments.builder, repository: deployments.repository()? })
    }

    /// Returns the uses at any depth. The kustomization at a controller's path counts as that target's base.
    pub fn all_edges(&self, target: &Target) -> Vec<Edge> {
        let mut reached = target.inputs.kustomizations.clone();
        let mut edges = Vec::new();
        if target.controller().is_some() {
            edges.extend(reached.iter().map(|&index| self.edge(&target.name, index)));
        }
        let (mut next, mut seen) = (0, FxHashSet::default());
        while let Some(&index) = reached.get(next) {
            next += 1;
            if !seen.insert(index) {
                continue;
            }
            let file = &self.repository.kustomizations[index];
            let name = self.builder.name_of(&file.folder);
            let listed = file.paths.iter().filter(|path| path.role == Use::Resource);
            for included in listed.filter_map(|path| self.repository.index_of(&path.found.as_ref()?.0)) {
                edges.push(self.edge(&name, included));
                reached.push(included);
            }
            let is_remote = |text: &&Text| {
                is_remote(Path::new(&*text.text)) && !file.paths.iter().any(|path| path.text.text == text.text)
            };
            for (list, role) in [(&file.model.resources, Role::Base), (&file.model.components, Role::Component)] {
                edges.extend(list.iter().filter(is_remote).map(|url| Edge {
                    from: name.clone(),
                    to: redact(url),
                    role,
                }));
            }
        }
        edges
    }

    fn edge(&self, from: &str, index: usize) -> Edge {
        let file = &self.repository.kustomizations[index];
        let role = if file.model.is_component() { Role::Component } else { Role::Base };
        Edge { from: from.into(), to: self.builder.name_of(&file.folder), role }
    }
}
