//! Holds the builds of Flux and Argo CD to the rule too. Their objects can use a file that no kustomization names.

use std::path::PathBuf;

use super::compare::are_equal;
use super::overlay::files_of;
use super::trial::{Effect, Objection, new_error, resources_of};
use crate::diagnostic::Result;
use crate::kustomize::{Builder, Built, Repository};

/// The effect on each build that includes an edited overlay, by its name, or else why the edit cannot be made.
pub type Verdict = std::result::Result<Vec<(String, Effect)>, Objection>;

/// Finds and runs the builds that a controller's objects describe, which this layer does not know.
pub trait Controllers {
    /// Returns each build that may read one of these canonical paths. `edited` reads the edited files.
    fn builds_reading(&self, paths: &[PathBuf], edited: &Builder) -> Result<Vec<ControllerBuild<'_>>>;
}

/// What one Flux Kustomization or Argo CD Application deploys, before and after an edit.
pub struct ControllerBuild<'c> {
    pub name: &'c str,
    /// The kustomizations that it builds, as indexes in the [`Repository`].
    pub kustomizations: &'c [usize],
    /// The manifests that it deploys with no kustomization file.
    pub manifests: &'c [PathBuf],
    pub before: Built,
    /// It is absent if the edit leaves no object of that name.
    pub after: Option<Built>,
}

/// Judges an edit by these builds. One that includes none of the `overlays` must keep its output.
pub fn check(repository: &Repository, builds: &[ControllerBuild], overlays: &[usize], edited: &[PathBuf]) -> Verdict {
    let mut effects = Vec::new();
    for build in builds {
        let included = repository.with_included(build.kustomizations.iter().copied());
        let (old, new) = (resources_of(&build.before), build.after.as_ref().and_then(resources_of));
        let is_unchanged = old.zip(new).is_some_and(|(old, new)| are_equal(old, new));
        if !overlays.iter().any(|overlay| included.contains(overlay)) {
            // With no build to compare, any file that it names counts as shared.
            let named = included.iter().flat_map(|&index| files_of(&repository.kustomizations[index]));
            let mut files = named.chain(build.manifests.iter().map(PathBuf::as_path));
            if is_unchanged || (old.is_none() && !files.any(|file| edited.iter().any(|it| it == file))) {
                continue;
            }
            return Err(Objection::Changes(build.name.into()));
        }
        let effect = match build.after.as_ref().and_then(|after| new_error(Some(&build.before), after)) {
            _ if old.is_none() => Effect::Unknown,
            Some(error) => return Err(Objection::Breaks(build.name.into(), error)),
            None if is_unchanged => Effect::Unchanged,
            None => Effect::Follows,
        };
        effects.push((build.name.into(), effect));
    }
    Ok(effects)
}
