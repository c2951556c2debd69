//! `inlay set-image` and the `SetImages` config, which find an image by its whole name in any field that holds one.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Updates;
use super::entry_reach::{EntryProbe, Reach, note_unchecked, useless_entry, warn_if_unused};
use super::not_found::{MissReporter, ensure_no_typo, missing_tag};
use super::plan::{ImagePlan, SkipReason, ensure_no_inherited_version, ensure_same_image};
use super::search::{ImageFinder, Mention, Syntax, add_overrides, ensure_no_unknown_override};
use super::write::{ChangedContainers, add_entry, write};
use crate::diagnostic::Result;
use crate::edit::{Editor, Function};
use crate::krm::{Resource, ResourceId, Selector};

/// The function that applies a list of updates to every image in the documents.
pub struct SetImages {
    pub updates: Updates,
    /// The options of `inlay set-image`, or `None` if the updates come from a config.
    pub command: Option<CommandOptions>,
}

/// The options of `inlay set-image`.
///
/// Unlike a config, the command fails on an image that it finds nowhere, and adds the missing entries to a
/// kustomization whose file is named.
#[derive(Default)]
pub struct CommandOptions {
    /// The documents to edit, or `None` for all of them.
    pub selector: Option<Selector>,
    /// What tells whether a new entry would change anything. Without one, each entry is written.
    pub probe: Option<Rc<dyn EntryProbe>>,
}

impl Function for SetImages {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        let ids = match self.command.as_ref().and_then(|command| command.selector.as_ref()) {
            Some(selector) => match editor.select_ignoring_roles(selector)? {
                ids if ids.is_empty() => return Err(selector.explain_miss(editor.resources(), "the selection")),
                ids => ids,
            },
            None => editor.resources().ids().collect(),
        };
        // All images are read before any is set, since an alias shows what its anchor is set to.
        let is_wanted =
            |name: &str| self.updates.has_name(name) || self.updates.name_behind_placeholder(name).is_some();
        let mut finder = ImageFinder::new(&is_wanted);
        finder.words = self.updates.words().into();
        finder.skips_configs = self.command.is_none();
        for &id in &ids {
            finder.search(editor, id)?;
        }
        add_overrides(editor, &ids, &mut finder.found)?;
        editor.tree().budget.charge(16 * finder.found.len())?;
        let plans: Vec<_> =
            finder.found.iter().filter_map(|occurrence| ImagePlan::new(editor, &self.updates, occurrence)).collect();
        let with_new_tag = plans.iter().filter(|plan| plan.new.tag != plan.occurrence.image.tag);
        let with_new_tag: Vec<_> = with_new_tag.map(|plan| plan.occurrence).collect();
        ensure_no_unknown_override(editor, &ids, &with_new_tag)?;
        ensure_no_inherited_version(editor, &plans)?;
        let mentions = self.mentions(editor, &finder);

        let mut is_used = vec![false; self.updates.all.len()];
        for &index in plans.iter().filter(|plan| plan.is_complete()).flat_map(|plan| &plan.applied) {
            is_used[index] = true;
        }
        self.warn_of_unused_entries(editor, &plans)?;
        self.set(editor, &plans)?;
        self.add_entries(editor, &ids, &plans, &mut is_used)?;
        let is_command = self.command.is_some();
        let search = MissReporter { updates: &self.updates, ids: &ids, plans: &plans, mentions: &mentions, is_command };
        let is_missed = search.report_unused(editor, &is_used)?;
        self.report_unchanged(editor, &plans, mentions, &is_missed);
        Ok(())
    }
}

impl SetImages {
    /// Returns the strings that name a wanted image, except those that are a field of an image already found.
    fn mentions(&self, editor: &Editor, finder: &ImageFinder) -> Vec<Mention> {
        if finder.mentions.is_empty() {
            return Vec::new();
        }
        let parts = finder.found.iter().flat_map(|occurrence| &occurrence.fields.parts);
        let parts: FxHashSet<_> = parts.map(|(_, part)| editor.tree().resolve(part.node)).collect();
        let others = finder.mentions.iter().filter(|field| editor.node(field).is_some_and(|it| !parts.contains(&it)));
        others.map(|field| Mention::read(editor, &self.updates, field.clone())).collect()
    }

    fn probe(&self) -> Option<&dyn EntryProbe> {
        self.command.as_ref()?.probe.as_deref()
    }

    fn warn_of_unused_entries(&self, editor: &mut Editor, plans: &[ImagePlan]) -> Result<()> {
        let Some(probe) = self.probe() else { return Ok(()) };
        let mut found = vec![Vec::new(); self.updates.all.len()];
        for plan in plans {
            plan.applied.iter().for_each(|&index| found[index].push(plan.occurrence));
        }
        for (update, found) in self.updates.all.iter().zip(found) {
            editor.set_cause(&update.cause);
            warn_if_unused(editor, probe, &found)?;
        }
        Ok(())
    }

    /// Checks and writes each planned change.
    fn set(&self, editor: &mut Editor, plans: &[ImagePlan]) -> Result<()> {
        let containers = ChangedContainers::new(plans);
        let with_tags = plans.iter().filter(|plan| !plan.new.tag.is_empty());
        let with_tags: FxHashSet<usize> = with_tags.flat_map(|plan| plan.applied.iter().copied()).collect();
        for plan in plans {
            let occurrence = plan.occurrence;
            let _span = editor.enter_resource(plan.occurrence.parent.resource);
            for (index, update) in plan.applied.iter().map(|index| (index, &self.updates.all[*index])) {
                editor.set_cause(&update.cause);
                if let Some(conflict) = update.conflict.as_ref().filter(|_| plan.skip.is_none()) {
                    return Err(editor.locate(conflict.clone(), &occurrence.main_field()));
                }
                // An entry with no tag passes on that of its containers, which get the suffix themselves.
                let needs_no_tag = (occurrence.selector.is_some() || occurrence.syntax() == Syntax::ImageRepository)
                    && with_tags.contains(index);
                if update.change.lacks_tag(&plan.new) && !needs_no_tag {
                    missing_tag(editor, &update.change, &occurrence.main_field())?;
                }
                ensure_same_image(editor, plan, update)?;
            }
            write(editor, plan).map_err(|error| editor.locate(error, &occurrence.main_field()))?;
            containers
                .keep_entry_effective(editor, plan)
                .map_err(|error| editor.locate(error, &occurrence.main_field()))?;
        }
        Ok(())
    }

    /// Adds an `images` entry to each named kustomization for each update that it has none for, and marks that update
    /// in `is_used`.
    fn add_entries(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        plans: &[ImagePlan],
        is_used: &mut [bool],
    ) -> Result<()> {
        let takes_entries = |it: &Resource| self.command.is_some() && it.is_named && it.is_kustomization();
        let named: Vec<_> = ids.iter().copied().filter(|&id| takes_entries(editor.resources().resource(id))).collect();
        if named.is_empty() {
            return Ok(());
        }
        let mut entries = FxHashSet::default();
        let mut artifacts = FxHashSet::default();
        for ImagePlan { occurrence, applied, .. } in
            plans.iter().filter(|plan| plan.skip != Some(SkipReason::PlaceholderName))
        {
            if occurrence.is_top_level_entry() {
                entries.extend(applied.iter().map(|&index| (occurrence.parent.resource, index)));
            } else if occurrence.syntax() == Syntax::OciRepository {
                artifacts.extend(applied.iter().copied());
            }
        }
        for id in named {
            for (index, update) in self.updates.all.iter().enumerate() {
                // No container runs an OCIRepository's artifact, so an entry for it would do nothing.
                if !update.may_add || entries.contains(&(id, index)) || artifacts.contains(&index) {
                    continue;
                }
                let name = update.wanted.to_string();
                let reach = self.probe().map(|probe| probe.reach(editor, id, &name)).transpose()?;
                // A promotion offers every image of its source, and reports those that nothing takes.
                if self.updates.source.is_some() && matches!(reach, Some(Reach::Nothing(_))) {
                    continue;
                }
                if let Some(conflict) = &update.conflict {
                    return Err(conflict.clone());
                }
                editor.set_cause(&update.cause);
                if !is_used[index] && self.updates.source.is_none() && !matches!(reach, Some(Reach::Containers)) {
                    ensure_no_typo(editor, &self.updates, update, ids)?;
                }
                match reach {
                    Some(Reach::Nothing(files)) => return Err(useless_entry(editor, id, &update.wanted, &files)),
                    Some(Reach::Superseded) => continue,
                    Some(Reach::Unknown(reason)) => note_unchecked(editor, id, &reason),
                    Some(Reach::Containers) | None => {}
                }
                add_entry(editor, id, &name, &update.change.new)?;
                is_used[index] = true;
            }
        }
        Ok(())
    }

    /// Adds a note for each place that keeps an old version. An update that `is_missed` has its own diagnostic already.
    fn report_unchanged(&self, editor: &mut Editor, plans: &[ImagePlan], mentions: Vec<Mention>, is_missed: &[bool]) {
        let mut notes = Vec::new();
        for ImagePlan { occurrence, applied, skip, .. } in plans {
            if let Some(skip) = skip.filter(|&skip| skip != SkipReason::ImageRepository) {
                let lead = if matches!(skip, SkipReason::Pattern | SkipReason::PlaceholderName) {
                    "this image is left as it is"
                } else {
                    "this image keeps its version"
                };
                let field = occurrence.main_field();
                let note = skip.explain(editor, lead, &field, &occurrence.image, self.command.is_some());
                notes.push((applied.clone(), note, field));
            }
        }
        notes.extend(mentions.into_iter().filter_map(|it| Some((it.applied, it.note?, it.field))));
        for (applied, note, field) in notes {
            if let Some(&index) = applied.iter().find(|&&index| !is_missed[index]) {
                editor.set_cause(&self.updates.all[index].cause);
                editor.note_at(note, &field);
            }
        }
    }
}
