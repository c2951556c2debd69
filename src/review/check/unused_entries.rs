//! `unused-patch` and `unused-image`. A build reports each miss, and this decides which hold for every target.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, Outcome};
use crate::diagnostic::{Code, Result};
use crate::krm::{Use, is_kustomization_file};
use crate::kustomize::{Builder, KustomizationFile};
use crate::review::{Deployments, Target};
use crate::system::FileType;

/// Drops each finding of an unused entry that some target uses, or may use.
///
/// A base's entries see the same resources in every target. Those of a component or a plugin's config do not, so
/// each target that reads them must have been built.
pub fn keep_certain(
    deployments: &Deployments,
    checked: &[&Target],
    outcomes: &[Outcome],
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let (builder, repository) = (&deployments.builder, deployments.repository()?);
    let is_miss = |finding: &Finding| matches!(finding.diagnostic.code, Code::UnusedPatch | Code::UnusedImage);
    let is_used = |finding: &Finding| is_miss(finding) && builder.was_used(finding.diagnostic.origin());
    let kustomization_at = |file: &PathBuf| {
        let index = repository.index_of(file.parent().filter(|_| is_kustomization_file(file))?)?;
        Some(&repository.kustomizations[index])
    };
    let awaits_resources = |finding: &Finding| {
        let own = finding.real.as_ref().and_then(kustomization_at);
        is_miss(finding) && own.is_some_and(|file| lists_empty_file(builder, file))
    };
    findings.retain(|finding| !is_used(finding) && !awaits_resources(finding));

    let is_base = |file: &PathBuf| kustomization_at(file).is_some_and(|it| !it.model.is_component());
    let files = findings.iter().filter(|finding| is_miss(finding)).filter_map(|finding| finding.real.clone());
    let files: FxHashSet<PathBuf> = files.filter(|file| !is_base(file)).collect();
    if files.is_empty() {
        return Ok(());
    }
    let was_built = outcomes.iter().map(|outcome| matches!(outcome, Outcome::Built));
    let mut is_built: FxHashMap<&str, bool> = checked.iter().map(|target| &*target.name).zip(was_built).collect();
    let others = deployments.targets()?.iter().filter(|target| !is_built.contains_key(&*target.name)).collect();
    is_built.extend(builder.map_in_parallel(others, |target: &Target| {
        let built = deployments.build(target);
        (&*target.name, built.resources.is_ok() && built.skip_reason().is_none())
    }));
    let mut uncertain = FxHashSet::default();
    if is_built.values().any(|is_built| !is_built) {
        for file in files {
            if deployments.readers_of(std::slice::from_ref(&file))?.iter().any(|target| !is_built[&*target.name]) {
                uncertain.insert(file);
            }
        }
    }
    let is_uncertain = |it: &Finding| is_miss(it) && it.real.as_ref().is_some_and(|file| uncertain.contains(file));
    findings.retain(|finding| !is_used(finding) && !is_uncertain(finding));
    Ok(())
}

/// Whether a file under `resources` has no document. A tool such as `flux bootstrap` is yet to write such a file.
fn lists_empty_file(builder: &Builder, file: &KustomizationFile) -> bool {
    file.paths.iter().filter(|path| path.role == Use::Resource).any(|path| match &path.found {
        Some((real, FileType::File)) => {
            builder.read(real).is_ok_and(|source| builder.documents(&source).is_ok_and(<[_]>::is_empty))
        }
        _ => false,
    })
}
