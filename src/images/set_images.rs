//! Inlay's own rules: an image is found by its whole name, wherever a repository spells one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::find::{Finder, Spot};
use super::form::Form;
use super::kustomization::{add_entry, follow_rename, follow_version, tell_of_stand_in};
use super::mention::tell_of_stale;
use super::nowhere::{lacks_tag, tell_of_spared, tell_of_unused, warn_of_slip};
use super::reference::Reference;
use super::update::{Outcome, Updates};
use super::write::write;
use crate::edit::{Editor, Function};
use crate::krm::{Resource, ResourceId, Result, Selector};
use crate::yaml::Step;

pub struct SetImages {
    pub updates: Updates,
    /// None for a config.
    pub command: Option<Command>,
}

/// What the command line adds. There, an image that is nowhere is an error, and a kustomization
/// whose file is named gets the entries that it lacks.
pub struct Command {
    /// None reaches every document.
    pub selector: Option<Selector>,
}

impl Function for SetImages {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        let ids = match self.command.as_ref().and_then(|command| command.selector.as_ref()) {
            Some(selector) => match editor.select_any(selector)? {
                ids if ids.is_empty() => return Err(selector.explain_miss(editor.package(), "the selection")),
                ids => ids,
            },
            None => editor.package().ids().collect(),
        };
        // All are read before any is set, since an alias shows what its anchor is set to.
        let is_wanted = |name: &str| self.updates.spelling_of(name).is_some();
        let mut finder = Finder::new(&is_wanted);
        finder.words = self.updates.words().into();
        finder.skips_configs = self.command.is_none();
        ids.iter().try_for_each(|&id| finder.search(editor, id))?;
        editor.tree().check_work(16 * finder.spots.len())?;
        let found: Vec<_> = finder.spots.iter().filter_map(|spot| Some((spot, self.outcome(editor, spot)?))).collect();

        let mut is_used = vec![false; self.updates.all.len()];
        found.iter().flat_map(|(_, outcome)| &outcome.applied).for_each(|&index| is_used[index] = true);
        self.set(editor, &found)?;
        self.add_entries(editor, &ids, &found, &mut is_used)?;
        finder.spots.iter().for_each(|spot| tell_of_spared(editor, &self.updates, spot));
        let parts = finder.spots.iter().filter(|_| !finder.mentions.is_empty()).flat_map(|spot| spot.form.parts());
        let parts: FxHashSet<_> = parts.map(|part| editor.tree().resolve(part.node)).collect();
        finder.mentions.retain(|field| editor.node(field).is_some_and(|node| !parts.contains(&node)));
        tell_of_stale(editor, &self.updates, &finder.mentions);
        tell_of_unused(editor, &self.updates, &is_used, &ids, self.command.is_some())
    }
}

impl SetImages {
    fn outcome(&self, editor: &Editor, spot: &Spot) -> Option<Outcome> {
        let mut outcome = self.updates.apply(&spot.image, spot.entry_name.as_deref());
        // Flux scans this image for its tags, and refuses one that has a tag.
        if editor.package().identity(spot.holder.resource).kind == "ImageRepository" {
            outcome.image = Reference { name: outcome.image.name, ..spot.image.clone() };
            return (outcome.image != spot.image).then_some(outcome);
        }
        (!outcome.applied.is_empty() && !spot.image.is_pattern()).then_some(outcome)
    }

    fn set(&self, editor: &mut Editor, found: &[(&Spot, Outcome)]) -> Result<()> {
        let is_renamed =
            |(spot, outcome): &&(&Spot, Outcome)| spot.image.name != outcome.image.name && is_container(spot);
        let renamed: FxHashSet<_> = found.iter().filter(is_renamed).map(|(spot, _)| &spot.image.name).collect();
        let has_entries = found.iter().any(|(spot, _)| spot.entry_name.is_some());
        let containers = found.iter().filter(|(spot, _)| has_entries && is_container(spot));
        let moved: FxHashMap<_, _> =
            containers.map(|(spot, outcome)| (spot.image.to_string(), &outcome.image)).collect();
        for (spot, Outcome { applied, image }) in found {
            let (_span, mut sets_version) = (editor.visit(spot.holder.resource), !image.has_version_of(&spot.image));
            for update in applied.iter().map(|&index| &self.updates.all[index]) {
                editor.resume(&update.cause);
                if let Some(doubt) = &update.doubt {
                    return Err(editor.locate(doubt.clone(), &spot.main_field()));
                }
                if update.change.lacks_tag(image) {
                    editor.warn_at(lacks_tag(), &spot.main_field());
                }
                tell_of_stand_in(editor, spot, update, image);
                sets_version |= update.change.new.has_version();
            }
            write(editor, spot, image, sets_version)?;
            if !follow_version(editor, spot, image, &moved)?
                && spot.entry_name.as_ref().is_some_and(|name| renamed.contains(name))
            {
                follow_rename(editor, spot, image, sets_version)?;
            }
        }
        Ok(())
    }

    fn add_entries(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        found: &[(&Spot, Outcome)],
        is_used: &mut [bool],
    ) -> Result<()> {
        let is_open = |it: &Resource| self.command.is_some() && it.is_named && it.is_kustomizes_own();
        let named: Vec<_> = ids.iter().copied().filter(|&id| is_open(editor.package().resource(id))).collect();
        let is_own_entry = |spot: &Spot| spot.entry_name.is_some() && spot.holder.path.len() == 2;
        let entries = found.iter().filter(|(spot, _)| is_own_entry(spot));
        let entries =
            entries.flat_map(|(spot, outcome)| outcome.applied.iter().map(|&index| (spot.holder.resource, index)));
        let entries: FxHashSet<_> = entries.collect();
        for id in named {
            for (index, update) in self.updates.all.iter().enumerate() {
                if update.may_add && !entries.contains(&(id, index)) {
                    update.doubt.clone().map_or(Ok(()), Err)?;
                    editor.resume(&update.cause);
                    if !is_used[index] && self.updates.source.is_none() {
                        warn_of_slip(editor, &update.wanted.name, ids);
                    }
                    add_entry(editor, id, &update.wanted.to_string(), &update.change.new)?;
                    is_used[index] = true;
                }
            }
        }
        Ok(())
    }
}

/// Whether a kustomization's entry would reach it.
fn is_container(spot: &Spot) -> bool {
    let is_listed = matches!(&spot.holder.path[..], [.., Step::Key(list), Step::Index(_)] if list == "containers" || list == "initContainers");
    is_listed && matches!(spot.form, Form::Whole(_)) && !spot.holder.path.contains(&Step::Inside)
}
