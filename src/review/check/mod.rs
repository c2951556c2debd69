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

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::gitops::FileSet;
use super::{Deployments, Target};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::{HAZARDS, KustomizationFile, Repository};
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
pub fn run(deployments: &Deployments, paths: &[PathBuf], catalog: &Catalog, ignored: &[Code]) -> Result<Report> {
    let (builder, repository) = (&deployments.builder, deployments.repository()?);
    let paths = &with_neighbouring_kustomizations(repository, paths);
    let targets = select(deployments, paths)?;
    let findings = Findings::new(builder, ignored);
    let fields = FieldCheck::new(builder, catalog, &findings);
    let outcomes = builder.map_in_parallel(targets.iter().enumerate().collect(), |(index, target)| {
        let built = deployments.build(target);
        if let Some(reason) = built.skip_reason() {
            return Outcome::Skipped(findings.describe(reason));
        }
        let undefined = built.findings.iter().filter(|finding| finding.code == Code::UndefinedVariable);
        fields.pass_over(index, undefined.map(Diagnostic::origin));
        for finding in built.findings.into_iter().filter_map(with_own_code) {
            findings.add(finding, &[index]);
        }
        match built.resources.map_err(as_failure) {
            Ok(resources) => {
                fields.check(index, resources);
                Outcome::Built
            }
            // The target's output has not been checked, which the report must not hide.
            Err(error) if findings.is_ignored(&error) => Outcome::Skipped(findings.describe(&error)),
            Err(error) => {
                findings.add(error, &[index]);
                Outcome::Failed
            }
        }
    });
    fields.finish(repository);

    for finding in deployments.discovery_findings()?.iter().cloned().filter_map(with_own_code) {
        let file = builder.sources().locate(finding.origin()).and_then(|location| location.file.real.clone());
        if file.is_none_or(|file| is_under(paths, &file)) {
            findings.add(finding, &[]);
        }
    }

    let users = users_of_kustomizations(repository, &targets);
    let is_asked_for = |index: &usize| {
        let kustomization = &repository.kustomizations[*index];
        let mut places = file_of(kustomization).into_iter().chain([&*kustomization.folder]);
        !users[*index].is_empty() || places.any(|place| is_under(paths, place))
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

/// Adds the kustomization that lies beside each file, since it may be at fault for not naming that file.
fn with_neighbouring_kustomizations(repository: &Repository, paths: &[PathBuf]) -> Vec<PathBuf> {
    let files = repository.manifests.iter().map(|manifest| &manifest.real).filter(|real| paths.contains(real));
    let neighbours = files.filter_map(|file| file_of(&repository.kustomizations[repository.index_of(file.parent()?)?]));
    neighbours.map(PathBuf::from).chain(paths.iter().cloned()).collect()
}

fn file_of(kustomization: &KustomizationFile) -> Option<&Path> {
    kustomization.source.as_ref()?.real.as_deref()
}

fn select<'d>(deployments: &'d Deployments, paths: &[PathBuf]) -> Result<Vec<&'d Target>> {
    let (all, repository) = (deployments.targets()?, deployments.repository()?);
    if paths.contains(&repository.root) {
        return Ok(all.iter().collect());
    }
    let manifests = repository.manifests.iter().map(|manifest| &manifest.real);
    let files: Vec<PathBuf> = manifests.filter(|real| is_under(paths, real)).chain(paths).cloned().collect();
    let files = FileSet::new(repository, &files);
    // A file may hold the variables of other targets. A folder stands only for what it deploys, since most objects
    // lie in the files of a parent that they all share.
    let file_system = &deployments.builder.options().file_system;
    let named_files: Vec<PathBuf> = paths.iter().filter(|path| file_system.is_file(path)).cloned().collect();
    let chosen = deployments.under(paths)?.into_iter().chain(deployments.readers_of(&named_files)?);
    let chosen: FxHashSet<&str> = chosen.map(|target| &*target.name).collect();
    Ok(all.iter().filter(|target| chosen.contains(&*target.name) || target.inputs.may_read(&files)).collect())
}

fn is_under(folders: &[PathBuf], path: &Path) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Returns a finding of a build under one of the check's codes. Other warnings and notes are `inlay build`'s own.
fn with_own_code(finding: Diagnostic) -> Option<Diagnostic> {
    match (finding.severity, finding.code) {
        (Severity::Error, _) => Some(as_failure(finding)),
        // A build can go on past a missing source folder or a Secret that is not decrypted, but a controller cannot.
        (Severity::Warning, Code::MissingFile | Code::Encrypted) => {
            Some(as_failure(finding.with_severity(Severity::Error)))
        }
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
        for index in repository.with_included(target.inputs.kustomizations.iter().copied()) {
            users[index].push(position);
        }
    }
    users
}
