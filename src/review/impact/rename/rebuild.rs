//! Builds the renamed files in memory, and compares each build with what it was.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::edit::Editor;
use crate::kustomize::model::Resource;
use crate::kustomize::{Builder, Built, Repository, SourceMap};
use crate::review::Deployments;
use crate::review::impact::repositories::options;
use crate::system::EditedFiles;
use crate::yaml::{Path, Step, Value};

/// Fails if, with these new texts, a build fails that did not, or loses what a patch wrote.
pub fn ensure_builds_are_kept(
    editor: &mut Editor,
    old: &Deployments,
    edited: &[(PathBuf, Vec<u8>)],
    new_name: &str,
) -> Result<()> {
    let paths: Vec<PathBuf> = edited.iter().map(|(path, _)| path.clone()).collect();
    let repository = old.repository()?;
    let file_system = Arc::new(EditedFiles::new(editor.file_system(), edited.to_vec()));
    let builder = Builder::new(options(file_system));
    let new_repository = Repository::load(&builder, &repository.root)?;
    let new = Deployments::of(builder, new_repository);
    let new_targets: FxHashMap<&str, _> = new.targets()?.iter().map(|target| (&*target.name, target)).collect();
    // A target that is named after a renamed object has no counterpart, but its folder is among those below.
    let targets = old.readers_of(&paths)?.into_iter().filter_map(|it| Some((it, *new_targets.get(&*it.name)?)));
    let (old_targets, same_targets): (Vec<_>, Vec<_>) = targets.unzip();
    let readers = repository.readers_of(&paths).into_iter().map(|index| &repository.kustomizations[index]);
    let mut folders: Vec<_> = readers.filter(|file| !file.model.is_component()).map(|file| &file.folder).collect();
    folders.retain(|folder| !new_targets.contains_key(&*old.builder.name_of(folder)));
    let names = old_targets.iter().map(|it| it.name.clone()).chain(folders.iter().map(|it| old.builder.name_of(it)));
    let names: Vec<String> = names.collect();
    // Each builder runs on its own threads, since one that waited within the other's could wait for itself.
    let [before, after] = [(old, old_targets), (&new, same_targets)].map(|(deployments, targets)| {
        let builder = &deployments.builder;
        let mut builds = builder.map_in_parallel(targets, |target| deployments.build(target));
        builds.extend(builder.map_in_parallel(folders.clone(), |folder| builder.build(folder)));
        builds
    });
    let mut comparison =
        Comparison { old: old.builder.sources(), new: new.builder.sources(), new_name, gains: Vec::new() };
    for (name, (before, after)) in names.iter().zip(before.iter().zip(&after)) {
        comparison.builds(name, before, after)?;
    }
    for warning in comparison.new.locate_all(comparison.gains) {
        editor.warn(warning);
    }
    Ok(())
}

struct Comparison<'c> {
    old: &'c SourceMap,
    new: &'c SourceMap,
    new_name: &'c str,
    /// A warning for each value that a build has only with the new name.
    gains: Vec<Diagnostic>,
}

/// The resource that is being compared.
struct Subject<'s> {
    target: &'s str,
    resource: &'s Resource,
    file: Option<String>,
}

impl Comparison<'_> {
    fn builds(&mut self, target: &str, before: &Built, after: &Built) -> Result<()> {
        let Ok(old) = &before.resources else { return Ok(()) };
        let is_new_hazard = |it: &&Diagnostic| {
            it.severity == Severity::Error && before.findings.iter().all(|known| known.code != it.code)
        };
        let new = match (&after.resources, after.findings.iter().find(is_new_hazard)) {
            (Ok(new), None) => new,
            (Err(error), _) | (_, Some(error)) => {
                let mut error = error.clone().prefixed(&format!("after the rename, {target} would no longer build: "));
                error.code = Code::RenameBreaksBuild;
                return Err(located(self.new, error));
            }
        };
        if old.len() != new.len() {
            let message = format!("after the rename, {target} would have {} resources, not {}", new.len(), old.len());
            return Err(Diagnostic::new(Code::RenameBreaksBuild, message).hint("look for a patch that deletes by name"));
        }
        for (old, new) in in_source_order(self.old, old).into_iter().zip(in_source_order(self.new, new)) {
            let subject = Subject { target, resource: old, file: self.old.file_name(old.root.origin) };
            self.values(&subject, &mut Path::default(), Some(&old.root), Some(&new.root))?;
        }
        Ok(())
    }

    /// Compares by the lines that values come from, since a name may be copied into any field.
    fn values(&mut self, subject: &Subject, path: &mut Path, old: Option<&Value>, new: Option<&Value>) -> Result<()> {
        // An alias that has followed the rename has left the line of its anchor.
        let has_followed = |(old, new): (&Value, &Value)| {
            new.text().is_some_and(|text| text.contains(self.new_name))
                && self.old.file_name(old.origin) == self.new.file_name(new.origin)
        };
        if old == new || old.zip(new).is_some_and(has_followed) {
            return Ok(());
        }
        let children: Vec<_> = match old.zip(new) {
            Some((old, new)) if old.as_map().is_some() && new.as_map().is_some() => {
                let keys = old.entries().chain(new.entries().filter(|(key, _)| old.get(key).is_none()));
                keys.map(|(key, _)| (Step::key(key), old.get(key), new.get(key))).collect()
            }
            Some((old, new)) if !old.items().is_empty() && old.items().len() == new.items().len() => {
                (0..old.items().len()).map(|at| (Step::Index(at), old.child(at), new.child(at))).collect()
            }
            _ => return self.sources(subject, path, old, new),
        };
        for (step, old, new) in children {
            path.push(step);
            self.values(subject, path, old, new)?;
            path.pop();
        }
        Ok(())
    }

    fn sources(&mut self, subject: &Subject, path: &Path, old: Option<&Value>, new: Option<&Value>) -> Result<()> {
        let about = |message: String, value: &Value| {
            let diagnostic = Diagnostic::new(Code::RenameBreaksBuild, message).at_origin(value.origin);
            diagnostic.about_built(&subject.resource.id).in_field(path.to_string())
        };
        let is_from_patch = |value: &&Value| self.old.file_name(value.origin) != subject.file;
        if let Some(lost) = only_in((self.old, old), (self.new, new)).into_iter().find(is_from_patch) {
            let error = about(format!("after the rename, {} would lose what this line writes", subject.target), lost);
            return Err(located(self.old, error.hint("first make its selector match the new name too")));
        }
        if let Some(gained) = only_in((self.new, new), (self.old, old)).first() {
            let mut warning =
                about(format!("after the rename, this line decides a field in {}", subject.target), gained);
            warning.code = Code::OverriddenField;
            self.gains.push(warning.hint("check that its selector is meant to match the new name"));
        }
        Ok(())
    }
}

/// Returns the scalars of the first value whose lines give none to the second.
fn only_in<'v>(
    (sources, value): (&SourceMap, Option<&'v Value>),
    other: (&SourceMap, Option<&Value>),
) -> Vec<&'v Value> {
    let lines: FxHashSet<_> = scalars(other.1).into_iter().map(|scalar| other.0.file_and_line(scalar.origin)).collect();
    scalars(value).into_iter().filter(|scalar| !lines.contains(&sources.file_and_line(scalar.origin))).collect()
}

fn scalars(value: Option<&Value>) -> Vec<&Value> {
    match value {
        Some(value) if value.as_scalar().is_none() => value.children().flat_map(|child| scalars(Some(child))).collect(),
        _ => Vec::from_iter(value),
    }
}

/// Sorts the resources by their documents, since a kustomization may sort them by their names.
fn in_source_order<'r>(sources: &SourceMap, resources: &'r [Resource]) -> Vec<&'r Resource> {
    let mut sorted: Vec<&Resource> = resources.iter().collect();
    sorted.sort_by_cached_key(|resource| {
        sources.locate(resource.root.origin).map(|at| (at.file.name.clone(), at.offset))
    });
    sorted
}

fn located(sources: &SourceMap, error: Diagnostic) -> Diagnostic {
    sources.locate_all(vec![error.clone()]).pop().unwrap_or(error)
}
