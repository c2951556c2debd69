//! Builds a target for the commands that ask what it deploys: `why` and `get --in`.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::kustomize::model::Resource;
use crate::kustomize::query::Search;
use crate::kustomize::{Options, SourceMap};
use crate::review::{Deployments, folder_in_name};
use crate::system::progress;
use crate::yaml::Origin;

/// Returns the targets of the repository that a target's name points into, or else of the working directory's.
pub fn deployments_around(target: &str, args: &RepositoryArgs, options: Options) -> Result<Deployments> {
    let folder = folder_in_name(target).filter(|folder| options.file_system.is_dir(folder));
    args.deployments(options, folder.unwrap_or(Path::new(".")))
}

/// What one target deploys.
pub struct Deployed<'d> {
    pub sources: &'d SourceMap,
    pub resources: Vec<Resource>,
    /// The references to Flux variables that have no value here.
    unresolved: Vec<Diagnostic>,
}

impl<'d> Deployed<'d> {
    /// Builds a target. A hazard is no error here, since kustomize builds past it.
    pub fn build(deployments: &'d Deployments, target: &str) -> Result<Self> {
        let sources = deployments.builder.sources();
        let located = |error: Diagnostic| sources.locate_all(vec![error.clone()]).pop().unwrap_or(error);
        let build = || Ok(deployments.build(&deployments.find(target)?));
        let mut built = progress::during("building", build).map_err(located)?;
        if let Some(reason) = built.skip_reason() {
            return Err(located(reason.clone()));
        }
        built.findings.retain(|finding| matches!(finding.code, Code::UnknownVariable | Code::UndefinedVariable));
        Ok(Self { sources, resources: built.resources.map_err(located)?, unresolved: built.findings })
    }

    pub fn search(&self) -> Search<'_> {
        Search::new(self.sources, &self.resources)
    }

    /// Notes each variable without a value that stands on one of these lines, since the cluster's value will differ.
    pub fn note_unresolved(&self, shown: impl Iterator<Item = Origin>, editor: &mut Editor) {
        if self.unresolved.is_empty() {
            return;
        }
        let lines: FxHashSet<_> = shown.map(|origin| self.sources.file_and_line(origin)).collect();
        let is_shown = |finding: &&Diagnostic| lines.contains(&self.sources.file_and_line(finding.origin()));
        for finding in self.sources.locate_all(self.unresolved.iter().filter(is_shown).cloned().collect()) {
            editor.note(finding);
        }
    }
}
