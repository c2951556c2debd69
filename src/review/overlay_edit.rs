//! Plans an edit with `--in`, with the targets of Flux and Argo CD among the builds that it must spare.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::gitops::FileSet;
use super::{Deployments, Target};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::write_back::{self, ControllerBuild, Controllers, Outcome, Request};
use crate::kustomize::{Builder, Repository};

/// Finds the edits for all requests, which must have been built with `builder`.
pub fn plan_edits(builder: &Builder, requests: &[Request]) -> Result<Outcome> {
    let folders: Vec<&Path> = requests.iter().map(|request| request.overlay.folder.as_path()).collect();
    let Some(start) = folders.first().filter(|_| requests.iter().any(Request::has_changes)) else {
        return Ok(Outcome::default());
    };
    let repository = Repository::around_all(builder, &folders)?;
    let deployments = Deployments::of(builder.duplicate(), repository).starting_at(start);
    let mut outcome = write_back::plan(builder, deployments.repository()?, &deployments, requests)?;
    let unread = deployments.discovery_findings()?.iter().filter(|finding| finding.code == Code::InvalidYaml);
    let note = |it: &Diagnostic| {
        it.clone().prefixed("the edit is not checked against what this file deploys: ").with_severity(Severity::Note)
    };
    outcome.notes.extend(deployments.builder.sources().locate_all(unread.map(note).collect()));
    Ok(outcome)
}

impl Controllers for Deployments {
    fn builds_reading(&self, paths: &[PathBuf], edited: &Builder) -> Result<Vec<ControllerBuild<'_>>> {
        let changed = FileSet::new(self.repository()?, paths);
        let is_reader = |target: &&Target| target.controller().is_some() && target.inputs.may_read(&changed);
        let readers: Vec<&Target> = self.targets()?.iter().filter(is_reader).collect();
        if readers.is_empty() {
            return Ok(Vec::new());
        }
        let after = self.with_builder(edited.duplicate());
        let new_targets: FxHashMap<&str, &Target> = after.targets()?.iter().map(|it| (&*it.name, it)).collect();
        Ok(self.builder.map_in_parallel(readers, |target| ControllerBuild {
            name: &target.name,
            kustomizations: &target.inputs.kustomizations,
            manifests: &target.inputs.manifests,
            before: self.build(target),
            after: new_targets.get(&*target.name).map(|new| after.build(new)),
        }))
    }
}
