//! Finds the faults of every target, each at the source line that must change.
//!
//! Targets are built side by side, and each output is dropped once it has been checked. What several targets have
//! in common is reported once.

mod fields;
mod findings;
mod kustomizations;
pub mod output;
mod unused_entries;
mod unused_files;

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::{Deployments, Target};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::{HAZARDS, Repository};
use crate::schema::validation::Catalog;
use fields::FieldCheck;
use findings::Findings;

pub use findings::Finding;

const ERRORS: [Code; 4] = [Code::MissingFile, Code::BuildFailed, Code::InvalidField, Code::UndefinedVariable];
const WARNINGS: [Code; 5] =
    [Code::UnusedPatch, Code::UnusedImage, Code::UnusedFile, Code::StaleReference, Code::DeprecatedField];

/// Returns each code that a finding may have.
pub fn codes() -> impl Iterator<Item = Code> {
    ERRORS.into_iter().chain(HAZARDS).chain(WARNINGS)
}

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// The number of targets, with those that were skipped.
    pub targets: usize,
}

/// A target that cannot be built here.
#[derive(serde::Serialize)]
pub struct Skipped {
    pub target: String,
    pub reason: String,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }

    pub fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.skipped.extend(other.skipped);
        self.targets += other.targets;
    }
}

/// What is left of a target once its output has been checked.
enum Outcome {
    Built,
    Failed,
    Skipped(String),
}

/// Checks the targets that lie under these canonical paths or read from them. The builder must have `lints` on.
pub fn run(deployments: &Deployments, paths: &[PathBuf], catalog: &Catalog) -> Result<Report> {
    let (builder, repository) = (&deployments.builder, deployments.repository()?);
    let targets = select(deployments, paths)?;
    let findings = Findings::new(builder);
    let fields = FieldCheck::new(catalog, &findings);
    let outcomes = builder.map_in_parallel(targets.iter().enumerate().collect(), |(index, target)| {
        let built = deployments.build(target);
        if let Some(reason) = built.skip_reason() {
            return Outcome::Skipped(findings.describe(reason));
        }
        for finding in built.findings.into_iter().filter_map(with_own_code) {
            findings.add(finding, &[index]);
        }
        match built.resources {
            Ok(resources) => {
                fields.check(index, resources);
                Outcome::Built
            }
            Err(error) => {
                findings.add(as_failure(error), &[index]);
                Outcome::Failed
            }
        }
    });
    fields.finish(builder, repository);

    let users = users_of_kustomizations(repository, &targets);
    let is_asked_for = |index: &usize| {
        !users[*index].is_empty() || paths.iter().any(|path| repository.kustomizations[*index].folder.starts_with(path))
    };
    let in_scope: Vec<usize> = (0..users.len()).filter(is_asked_for).collect();
    for &index in &in_scope {
        for finding in kustomizations::faults(builder, repository, &repository.kustomizations[index]) {
            findings.add(finding, &users[index]);
        }
    }
    for error in kustomizations::cycles(builder, repository, in_scope.iter().filter(|&&it| users[it].is_empty())) {
        findings.add(as_failure(error), &[]);
    }
    for (index, finding) in unused_files::find(deployments, &in_scope)? {
        findings.add(finding, &users[index]);
    }

    let mut findings = findings.finish(&targets, repository);
    unused_entries::keep_certain(deployments, &targets, &outcomes, &mut findings)?;
    let skipped = targets.iter().zip(outcomes).filter_map(|(target, outcome)| match outcome {
        Outcome::Skipped(reason) => Some(Skipped { target: target.name.clone(), reason }),
        _ => None,
    });
    Ok(Report { findings, skipped: skipped.collect(), targets: targets.len() })
}

fn select<'d>(deployments: &'d Deployments, paths: &[PathBuf]) -> Result<Vec<&'d Target>> {
    let (all, repository) = (deployments.targets()?, deployments.repository()?);
    if paths.contains(&repository.root) {
        return Ok(all.iter().collect());
    }
    let is_under = |real: &PathBuf| paths.iter().any(|path| real.starts_with(path));
    let files = repository.manifests.iter().map(|manifest| &manifest.real).filter(|real| is_under(real));
    let readers = deployments.readers_of(&files.chain(paths).cloned().collect::<Vec<_>>())?;
    let readers: FxHashSet<&str> = readers.into_iter().map(|target| &*target.name).collect();
    Ok(all.iter().filter(|target| is_under(&target.folder) || readers.contains(&*target.name)).collect())
}

/// Returns a finding of a build under one of the check's codes. Other warnings and notes are `inlay build`'s own.
fn with_own_code(finding: Diagnostic) -> Option<Diagnostic> {
    match finding.severity {
        Severity::Error => Some(as_failure(finding)),
        _ => WARNINGS.contains(&finding.code).then_some(finding),
    }
}

fn as_failure(mut error: Diagnostic) -> Diagnostic {
    if !ERRORS.contains(&error.code) && !HAZARDS.contains(&error.code) {
        error.code = Code::BuildFailed;
    }
    error
}

/// Returns the positions of the targets that include each kustomization.
fn users_of_kustomizations(repository: &Repository, targets: &[&Target]) -> Vec<Vec<usize>> {
    let mut users = vec![Vec::new(); repository.kustomizations.len()];
    for (position, target) in targets.iter().enumerate() {
        for index in repository.with_included(repository.index_of(&target.folder)) {
            users[index].push(position);
        }
    }
    users
}
