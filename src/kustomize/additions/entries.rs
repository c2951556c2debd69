//! Runs an entry of `patches` or `replacements` that uses Inlay's additions.
//!
//! An entry runs on its candidates alone. Messages depend on the other resources too, as "did you mean" does, so an
//! entry that fails or selects nothing runs again on all of them.

use super::candidates::{Filter, candidates};
use super::session::{Edit, Outcome, Session, annotated, edited_resource};
use super::values::with_words_as_strings;
use crate::diagnostic::{Code, Diagnostic, FileRef, Result};
use crate::krm::kustomization::Patch;
use crate::krm::{API_VERSION, Role};
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::{By, KnownSecrets, Resource, ResourceSet, scalar};
use crate::yaml::Value;

/// The most entries of one build that run again just to explain why they select nothing.
const MAX_EXPLAINED_MISSES: usize = 20;

/// Returns whether the entry has selected any resource.
pub fn run_patch(context: &Context, folder: &Folder, resources: &mut ResourceSet, patch: &Patch) -> Result<bool> {
    let Some(entry) = &patch.entry else { return Ok(false) };
    let may_change_kind = entry.get("options").is_some_and(|options| options.get("allowKindChange").is_some());
    let filters = Filter::of_patch(context, entry).filter(|_| !may_change_kind);
    Entry::new(context, folder, By::Patch, "ApplyPatches", "patches", entry).apply(resources, filters)
}

pub fn run_replacement(context: &Context, folder: &Folder, resources: &mut ResourceSet, entry: &Value) -> Result<()> {
    let filters = Filter::of_replacement(context, entry);
    Entry::new(context, folder, By::Replacement, "ApplyReplacements", "replacements", entry)
        .apply(resources, filters)
        .map(drop)
}

struct Entry<'e> {
    context: &'e Context<'e>,
    folder: &'e Folder,
    by: By,
    /// A config that holds just the entry.
    config: Value,
}

/// The result of a run on the resources at some positions.
struct Edits {
    outcomes: Vec<(usize, Outcome)>,
    diagnostics: Vec<Diagnostic>,
}

impl<'e> Entry<'e> {
    fn new(context: &'e Context<'e>, folder: &'e Folder, by: By, kind: &str, key: &str, entry: &Value) -> Self {
        let config = Value::map([
            ("apiVersion", Value::string(API_VERSION)),
            ("kind", Value::string(kind)),
            (key, Value::list([entry.clone()])),
        ]);
        Self { context, folder, by, config: scalar::at_origin(config, entry.origin) }
    }

    fn apply(&self, resources: &mut ResourceSet, filters: Option<Vec<Filter>>) -> Result<bool> {
        let context = self.context;
        context.options.dialect.ensure_inlay(self.config.origin)?;
        let mut edits = None;
        if let Some(filters) = filters {
            let positions = candidates(context, resources, &filters)?;
            edits = self.run(resources, positions).ok().and_then(|edits| self.unless_worth_explaining(edits));
        }
        let Edits { outcomes, diagnostics } = match edits {
            Some(edits) => edits,
            None => {
                let all = resources.find(context, None, |_| true)?;
                self.run(resources, all)?
            }
        };
        let has_selected = diagnostics.iter().all(|diagnostic| diagnostic.code != Code::NoResource);
        context.report_all(diagnostics);
        let secrets = KnownSecrets::of(outcomes.iter().filter_map(|(position, _)| resources.get(*position)));
        let mut has_renamed = false;
        for (position, outcome) in outcomes {
            resources.update(context, position, |resource| {
                match outcome {
                    Outcome::Unchanged => {}
                    Outcome::Edited(edit) => has_renamed |= self.store(resource, edit, &secrets)?,
                    Outcome::Deleted => resource.root = Value::plain("null"),
                }
                Ok(())
            })?;
        }
        if has_renamed {
            resources.ensure_unique(context, |_, _| self.config.origin)?;
        }
        Ok(has_selected)
    }

    /// Returns none if the entry has missed and is to run again. Otherwise a miss loses its hint, which may mislead.
    fn unless_worth_explaining(&self, mut edits: Edits) -> Option<Edits> {
        for miss in edits.diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == Code::NoResource) {
            if self.context.explained_misses.add(1) <= MAX_EXPLAINED_MISSES {
                return None;
            }
            *miss =
                Diagnostic::new(miss.code, miss.message.clone()).with_severity(miss.severity).at_origin(miss.origin());
        }
        Some(edits)
    }

    fn run(&self, resources: &ResourceSet, positions: Vec<usize>) -> Result<Edits> {
        let loaded: Vec<&Resource> = positions.iter().filter_map(|&position| resources.get(position)).collect();
        let roots: Vec<Value> = loaded.iter().copied().map(annotated).collect();
        let mut session = Session::in_folder(self.context, self.folder, self.config.origin);
        let outcome = session.load(&roots, roots.iter().map(with_words_as_strings).collect()).and_then(|()| {
            if has_file_selector(&self.config) {
                self.name_files(&mut session, &loaded);
            }
            session.run_config(&self.config, self.config.to_yaml()?)
        });
        let diagnostics = session.finish(outcome)?;
        Ok(Edits { outcomes: positions.into_iter().zip(session.outcomes()?).collect(), diagnostics })
    }

    /// Tells the editor which file each resource is from.
    fn name_files(&self, session: &mut Session, loaded: &[&Resource]) {
        for (&id, resource) in session.items.iter().zip(loaded) {
            let path = self.context.sources.file_name(resource.root.origin);
            let root = session.editor.resources().root(id);
            let file = path.map(|path| FileRef { path: path.into(), ..FileRef::default() });
            session.editor.workspace().add_item(root, Role::Ordinary, file);
        }
    }

    /// Takes an edited resource back, and returns whether it was renamed. References follow such a rename.
    fn store(&self, resource: &mut Resource, edit: Edit, secrets: &KnownSecrets) -> Result<bool> {
        let mut new = edited_resource(self.context, resource, edit, self.by, secrets)
            .map_err(|error| error.at_origin(self.config.origin))?;
        let is_renamed = new.id != resource.id;
        if is_renamed {
            resource.remember_id();
        }
        new.history = std::mem::take(&mut resource.history);
        new.provenance = resource.provenance.take();
        new.transformers = std::mem::take(&mut resource.transformers);
        new.normalize_annotations(self.context);
        *resource = new;
        Ok(is_renamed)
    }
}

fn has_file_selector(value: &Value) -> bool {
    value.get("file").is_some() || value.children().any(has_file_selector)
}
