//! `reject`: the selected resources that a patch or a replacement leaves alone.

use super::editor::Editor;
use crate::krm::{
    Diagnostic, Located, MAX_NAME, Matching, ResourceId, Result, Selector, SelectorConfig, Site, nearest,
};

#[derive(Default)]
pub struct Rejects {
    entries: Box<[Entry]>,
    /// kustomize has `reject` in this place too, and reads an entry otherwise.
    has_twin: bool,
}

struct Entry {
    site: Site,
    selector: Selector,
    name: String,
}

impl Rejects {
    /// `site` is what has the key `reject`.
    pub fn compile(entries: &[Located<SelectorConfig>], matching: Matching, site: &Site) -> Result<Self> {
        let entries = entries.iter().enumerate().map(|(index, Located { node, value })| {
            let site = site.part(format_args!("reject[{index}]"), *node);
            Ok(Entry { selector: Selector::compile(value, matching, &site)?, site, name: value.name.clone() })
        });
        Ok(Self { entries: entries.collect::<Result<_>>()?, has_twin: matching == Matching::ReplacementTarget })
    }

    /// The resources to edit. If there are none, that is a warning.
    pub fn select(&self, editor: &mut Editor, target: &Selector) -> Result<Vec<ResourceId>> {
        let mut ids = editor.select_any(target)?;
        let selected = ids.len();
        if !self.entries.is_empty() {
            ids = self.narrow(editor, target, ids)?;
        }
        let has_rejected = ids.len() < selected;
        let ids = editor.offered(target, ids)?;
        if ids.is_empty() {
            editor.warn(match has_rejected {
                true => {
                    Diagnostic::new(format!("the target ({target}) selects no resource that `reject` lets through"))
                }
                false => target.explain_miss(editor.package(), "the target"),
            });
        }
        Ok(ids)
    }

    fn narrow(&self, editor: &mut Editor, target: &Selector, ids: Vec<ResourceId>) -> Result<Vec<ResourceId>> {
        for Entry { site, selector, .. } in &self.entries {
            selector.vet(editor.package()).map_err(|error| error.caused_by(site))?;
        }
        let (mut kept, mut is_idle) = (Vec::with_capacity(ids.len()), vec![true; self.entries.len()]);
        for id in ids {
            let warns = self.has_twin && target.is_offered(editor.package().resource(id));
            if !self.rejects(editor, id, warns, &mut is_idle)? {
                kept.push(id);
            }
        }
        // A slip here edits the very resource that was to be spared.
        for (Entry { site, name, .. }, _) in self.entries.iter().zip(is_idle).filter(|(_, is_idle)| *is_idle) {
            editor.tree().check_work(kept.len().saturating_mul(name.len().min(MAX_NAME)))?;
            let names = kept.iter().map(|&id| &editor.package().identity(id).name);
            if let Some(near) = nearest(name, names).filter(|near| *near != name) {
                editor.note(site.error("this entry rejects nothing").hint(format!("did you mean {near:?}?")));
            }
        }
        Ok(kept)
    }

    fn rejects(&self, editor: &mut Editor, id: ResourceId, warns: bool, is_idle: &mut [bool]) -> Result<bool> {
        let (mut half_matched, mut is_rejected) = (None, false);
        for (Entry { site, selector, .. }, is_idle) in self.entries.iter().zip(is_idle) {
            let fields = if selector.field_tests().is_empty() { None } else { Some(editor.has_fields(id, selector)?) };
            let package = editor.package();
            let parts = [selector.matches_identity(package, id), selector.matches_metadata(package, id), fields];
            package.tree.check_work(1)?;
            match (parts.contains(&Some(true)), parts.contains(&Some(false))) {
                (true, false) => (is_rejected, *is_idle) = (true, false),
                (true, true) if fields.is_none() => half_matched = Some(site),
                _ => {}
            }
        }
        if let Some(site) = half_matched.filter(|_| warns && !is_rejected) {
            let message = "this resource is not rejected, since only some of the entry's fields hold; kustomize would have rejected it";
            let hint = "to reject by either, give the labels or annotations an entry of their own";
            editor.warn(site.error(message).hint(hint).about(editor.package(), id));
        }
        Ok(is_rejected)
    }
}
