//! Gives a target its status, from how its two builds have ended.

use super::{Status, TargetDiff};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::kustomize::model::Resource;
use crate::kustomize::{Built, SourceMap};

/// How the build of one version has ended. A hazard does not count, since kustomize deploys the result all the same.
#[derive(Default)]
pub enum Outcome {
    /// The version has no such target.
    #[default]
    Absent,
    /// The resources, with the first variable that has no value. Flux refuses that, unless it is told not to be strict.
    Built(Vec<Resource>, Option<Diagnostic>),
    Failed(Diagnostic),
    Skipped(Diagnostic),
}

impl Outcome {
    pub fn of(built: Built, sources: &SourceMap) -> Self {
        let locate = |problem: Diagnostic| sources.locate_all(vec![problem.clone()]).pop().unwrap_or(problem);
        let is_refusal = |it: &&Diagnostic| it.code == Code::UndefinedVariable && it.severity == Severity::Error;
        let refusal = built.findings.iter().find(is_refusal).cloned().map(locate);
        match (built.skip_reason().cloned(), built.resources) {
            (Some(reason), _) => Self::Skipped(locate(reason)),
            (None, Err(error)) => Self::Failed(locate(error)),
            (None, Ok(resources)) => Self::Built(resources, refusal),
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
        (Built(..), Failed(error)) | (Built(_, None), Built(_, Some(error))) => (Status::Failed, Some(error), None),
        (Absent, Failed(error) | Built(_, Some(error))) => (Status::Failed, Some(error), Some("it is new")),
        (Failed(_), Failed(error)) => (Status::Failed, Some(error), Some("it failed before too")),
        (Skipped(_), Failed(error)) => (Status::Failed, Some(error), Some("it was skipped before")),
        (_, Skipped(reason)) | (Skipped(reason), Built(..)) => (Status::Skipped, Some(reason), None),
        (Failed(_) | Skipped(_), Absent) => (Status::Removed, None, Some("it did not build before")),
        (_, Absent) => (Status::Removed, None, None),
        (Absent, Built(..)) => (Status::Added, None, None),
        (Failed(_), Built(..)) => (Status::Changed, None, Some("it failed before, so all that it builds is shown")),
        (Built(..), Built(..)) => (Status::Changed, None, None),
    };
    let [before, after] = [&old, &new].map(|outcome| outcome.problem().map(|it| (it.code, it.message.clone())));
    let (problem, is_broken) = (problem.cloned(), status == Status::Failed && matches!(old, Built(..)));
    let builds = [old, new].map(|outcome| if let Built(resources, _) = outcome { resources } else { Vec::new() });
    (
        TargetDiff {
            name: name.into(),
            status,
            is_broken,
            problem,
            note,
            stays_in_place: false,
            resources: Vec::new(),
            builds,
        },
        is_broken || before != after,
    )
}
