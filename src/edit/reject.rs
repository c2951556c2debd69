//! `reject`: the selected resources that a patch or a replacement leaves alone.

use super::Editor;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{Located, Matching, Purpose, ResourceId, Selector, SelectorConfig};
use crate::yaml::Tree;

/// The entries of one `reject` list. A resource is rejected if all the fields of any one entry hold for it.
#[derive(Default)]
pub struct Rejects {
    entries: Box<[RejectEntry]>,
    /// Whether kustomize has `reject` in this place too. It rejects by an entry's identity or by its labels alone.
    exists_in_kustomize: bool,
}

struct RejectEntry {
    location: ConfigLocation,
    selector: Selector,
}

impl Rejects {
    /// Compiles the entries. `location` is the patch or the target that has the key `reject`.
    pub fn compile(
        tree: &Tree,
        configs: &[Located<SelectorConfig>],
        matching: Matching,
        location: &ConfigLocation,
    ) -> Result<Self> {
        let mut entries = Vec::with_capacity(configs.len());
        for (index, Located { node, value }) in configs.iter().enumerate() {
            let location = location.part(format_args!("reject[{index}]"), *node);
            entries.push(RejectEntry { selector: Selector::compile(tree, value, matching, &location)?, location });
        }
        Ok(Self { entries: entries.into(), exists_in_kustomize: matching == Matching::ReplacementTarget })
    }

    /// Returns the resources that `target` selects and no entry rejects, and warns if there are none.
    pub fn select(&self, editor: &mut Editor, target: &Selector) -> Result<Vec<ResourceId>> {
        let mut ids = editor.select_ignoring_roles(target)?;
        let selected_count = ids.len();
        if !self.entries.is_empty() {
            ids = self.remove_rejected(editor, target, ids)?;
        }
        let has_rejected = ids.len() < selected_count;
        let ids = editor.keep_editable(target, ids)?;
        if ids.is_empty() && has_rejected {
            let message = format!("the target ({target}) selects no resource that `reject` lets through");
            editor.warn(Diagnostic::new(Code::NoResource, message));
        } else if ids.is_empty() {
            editor.warn(target.explain_miss(editor.resources(), "the target"));
        }
        Ok(ids)
    }

    /// Fails where kustomize would reject a resource that Inlay would edit.
    fn remove_rejected(&self, editor: &mut Editor, target: &Selector, ids: Vec<ResourceId>) -> Result<Vec<ResourceId>> {
        let mut is_rejected = vec![false; ids.len()];
        // These are the positions in `ids` that only kustomize would reject, each with its entry.
        let mut disputed = Vec::new();
        for RejectEntry { location, selector } in &self.entries {
            selector.validate(editor.resources()).map_err(|error| error.caused_by(location))?;
            let mut full_matches = 0;
            let mut partial_matches = Vec::new();
            for (position, &id) in ids.iter().enumerate() {
                editor.tree().budget.charge(1)?;
                let fields =
                    if selector.field_tests().is_empty() { None } else { Some(editor.has_fields(id, selector)?) };
                let resources = editor.resources();
                let parts =
                    [selector.matches_identity(resources, id)?, selector.matches_metadata(resources, id)?, fields];
                if !parts.contains(&Some(true)) {
                    continue;
                }
                if !parts.contains(&Some(false)) {
                    is_rejected[position] = true;
                    full_matches += 1;
                } else if fields.is_none() && self.exists_in_kustomize {
                    partial_matches.push(position);
                }
            }
            editor.ensure_no_typo(selector, &ids, Purpose::Reject).map_err(|error| error.caused_by(location))?;
            // Nobody means kustomize's reading of an entry if that would reject all that is selected.
            let kustomize_rejects_all = selector.has_a_part_implied_by(target)
                || (ids.len() > 1 && full_matches + partial_matches.len() == ids.len());
            if !kustomize_rejects_all {
                disputed.extend(partial_matches.into_iter().map(|position| (location, position)));
            }
        }
        for (location, position) in disputed {
            if !is_rejected[position] && target.may_edit(editor.resources().resource(ids[position])) {
                let message = "only some fields of this `reject` entry hold for the resource, so kustomize would spare it and Inlay would not";
                let hint = "to reject by either, give the labels or annotations an entry of their own; to reject by both, write the name or kind as a `fieldSelector`, such as metadata.name=db";
                let error = location.diagnostic(Code::PartialReject, message).hint(hint);
                return Err(error.about(editor.resources(), ids[position]));
            }
        }
        Ok(ids.into_iter().zip(is_rejected).filter(|(_, is_rejected)| !is_rejected).map(|(id, _)| id).collect())
    }
}
