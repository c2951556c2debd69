//! Gives a target its status, from how its two builds have ended.

use super::{Status, TargetDiff};
use crate::diagnostic::Diagnostic;
use crate::kustomize::model::Resource;
use crate::kustomize::{Built, SourceMap};

/// How the build of one version has ended. A hazard does not count, since kustomize deploys the result all the same.
pub enum Outcome {
    /// The version has no such target.
    Absent,
    Built(Vec<Resource>),
    Failed(Diagnostic),
    Skipped(Diagnostic),
}

impl Outcome {
    pub fn of(built: Option<Built>, sources: &SourceMap) -> Self {
        let Some(built) = built else { return Self::Absent };
        let locate = |problem: Diagnostic| sources.locate_all(vec![problem.clone()]).pop().unwrap_or(problem);
        match (built.skip_reason().cloned(), built.resources) {
            (Some(reason), _) => Self::Skipped(locate(reason)),
            (None, Err(error)) => Self::Failed(locate(error)),
            (None, Ok(resources)) => Self::Built(resources),
        }
    }

    fn problem(&self) -> Option<&Diagnostic> {
        if let Self::Failed(problem) | Self::Skipped(problem) = self { Some(problem) } else { None }
    }
}

/// Returns a target's diff, as yet with no resources, and whether the two builds differ in what has stopped them.
pub fn classify(name: &str, [old, new]: [Outcome; 2]) -> (TargetDiff, bool) {
    use Outcome::{Absent, Built, Failed, Skipped};
    let (status, problem, note) = match (&old, &new) {
        (Built(_), Failed(error)) => (Status::Failed, Some(error), None),
        (Absent, Failed(error)) => (Status::Failed, Some(error), Some("it is new")),
        (Failed(_), Failed(error)) => (Status::Failed, Some(error), Some("it failed before too")),
        (Skipped(_), Failed(error)) => (Status::Failed, Some(error), Some("it was skipped before")),
        (_, Skipped(reason)) | (Skipped(reason), Built(_)) => (Status::Skipped, Some(reason), None),
        (Failed(_) | Skipped(_), Absent) => (Status::Removed, None, Some("it did not build before")),
        (_, Absent) => (Status::Removed, None, None),
        (Absent, Built(_)) => (Status::Added, None, None),
        (Failed(_), Built(_)) => (Status::Changed, None, Some("it failed before, so all that it builds is shown")),
        (Built(_), Built(_)) => (Status::Changed, None, None),
    };
    let [before, after] = [&old, &new].map(|outcome| outcome.problem().map(|it| (it.code, it.message.clone())));
    let (problem, is_broken) = (problem.cloned(), matches!((&old, &new), (Built(_), Failed(_))));
    let builds = [old, new].map(|outcome| if let Built(resources) = outcome { resources } else { Vec::new() });
    (TargetDiff { name: name.into(), status, is_broken, problem, note, resources: Vec::new(), builds }, before != after)
}
