//! `reject`: the selected resources that a patch or a replacement leaves alone.

use super::Editor;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::krm::{Located, Matching, ResourceId, Selector, SelectorConfig};
use crate::yaml::Tree;

#[derive(Default)]
pub struct Rejects {
    entries: Box<[Entry]>,
    /// kustomize has `reject` in this place too, and reads an entry otherwise.
    has_twin: bool,
}

struct Entry {
    location: ConfigLocation,
    selector: Selector,
}

impl Rejects {
    /// `location` is what has the key `reject`.
    pub fn compile(
        tree: &Tree,
        entries: &[Located<SelectorConfig>],
        matching: Matching,
        location: &ConfigLocation,
    ) -> Result<Self> {
        let entries = entries.iter().enumerate().map(|(index, Located { node, value })| {
            let location = location.part(format_args!("reject[{index}]"), *node);
            Ok(Entry { selector: Selector::compile(tree, value, matching, &location)?, location })
        });
        Ok(Self { entries: entries.collect::<Result<_>>()?, has_twin: matching == Matching::ReplacementTarget })
    }

    /// The resources to edit. If there are none, that is a warning.
    pub fn select(&self, editor: &mut Editor, target: &Selector) -> Result<Vec<ResourceId>> {
        let mut ids = editor.select_ignoring_roles(target)?;
        let selected = ids.len();
        if !self.entries.is_empty() {
            ids = self.narrow(editor, target, ids)?;
        }
        let has_rejected = ids.len() < selected;
        let ids = editor.offered(target, ids)?;
        if ids.is_empty() {
            editor.warn(match has_rejected {
                true => Diagnostic::new(
                    Code::NoResource,
                    format!("the target ({target}) selects no resource that `reject` lets through"),
                ),
                false => target.explain_miss(editor.resources(), "the target"),
            });
        }
        Ok(ids)
    }

    fn narrow(&self, editor: &mut Editor, target: &Selector, ids: Vec<ResourceId>) -> Result<Vec<ResourceId>> {
        let mut is_rejected = vec![false; ids.len()];
        let mut half_matches = Vec::new();
        for Entry { location, selector } in &self.entries {
            selector.validate(editor.resources()).map_err(|error| error.caused_by(location))?;
            let (mut whole, mut half) = (0, Vec::new());
            for (position, &id) in ids.iter().enumerate() {
                let fields =
                    if selector.field_tests().is_empty() { None } else { Some(editor.has_fields(id, selector)?) };
                let resources = editor.resources();
                let parts =
                    [selector.matches_identity(resources, id)?, selector.matches_metadata(resources, id)?, fields];
                resources.tree.budget.charge(1)?;
                match (parts.contains(&Some(true)), parts.contains(&Some(false))) {
                    (true, false) => (is_rejected[position], whole) = (true, whole + 1),
                    (true, true) if fields.is_none() && self.has_twin => half.push(position),
                    _ => {}
                }
            }
            // A typo here edits the very resource that was to be spared.
            editor.ensure_no_typo(selector, &ids, true).map_err(|error| error.caused_by(location))?;
            // Nobody means kustomize's reading of an entry if that would reject all that is selected.
            let rejects_all =
                selector.has_a_part_implied_by(target) || (ids.len() > 1 && whole + half.len() == ids.len());
            if !rejects_all {
                half_matches.extend(half.into_iter().map(|position| (location, position)));
            }
        }
        let is_edited =
            |position: usize| !is_rejected[position] && target.may_edit(editor.resources().resource(ids[position]));
        if let Some((location, position)) = half_matches.into_iter().find(|&(_, position)| is_edited(position)) {
            let message = "only some fields of this `reject` entry hold for the resource, so kustomize would spare it and Inlay would not";
            let hint = "to reject by either, give the labels or annotations an entry of their own; to reject by both, write the name or kind as a `fieldSelector`, such as metadata.name=db";
            return Err(location
                .diagnostic(Code::PartialReject, message)
                .hint(hint)
                .about(editor.resources(), ids[position]));
        }
        Ok(ids.into_iter().zip(is_rejected).filter(|(_, is_rejected)| !is_rejected).map(|(id, _)| id).collect())
    }
}
