//! The fields that a command is about.

use crate::diagnostic::{Diagnostic, Result, plural};
use crate::edit::{Editor, Field, IfMissing, Miss, MissReason, Query};
use crate::krm::{ResourceId, Role, Selector};

/// How a command is kept from an encrypted document.
pub(super) const EXCLUDE_HINT: &str = "--field-selector '!sops' or --exclude";
/// Nobody reads more, and each takes a pass over its text.
const MAX_OBSTACLES: usize = 1000;

pub struct FieldSelection {
    pub selector: Selector,
    pub query: Query,
}

impl FieldSelection {
    /// What an edit would pass over counts only if nothing else has the field.
    pub fn read(&self, editor: &mut Editor) -> Result<Vec<Field>> {
        let (mut ids, mut all) = (editor.select_to_read(&self.selector)?, Vec::new());
        if self.first_with_field(editor, &ids)?.is_none() {
            let others = self.kustomize_documents(editor)?;
            ids = if self.first_with_field(editor, &others)?.is_some() { others } else { ids };
        }
        let obstacles = self.visit(editor, &ids, IfMissing::Skip, "check the path", |editor, fields| {
            // The list doubles as it grows.
            let cost = |field: &Field| 2 * size_of::<Field>() + size_of_val(&*field.path.0);
            editor.tree().spend(fields.iter().map(cost).sum())?;
            all.extend_from_slice(fields);
            Ok(())
        })?;
        for (obstacle, _) in obstacles {
            editor.warn(obstacle.prefixed("this is passed over: "));
        }
        Ok(all)
    }

    /// The first of them that has the field.
    fn first_with_field(&self, editor: &mut Editor, ids: &[ResourceId]) -> Result<Option<ResourceId>> {
        for &id in ids {
            if !editor.find(id, &self.query, IfMissing::Skip)?.fields.is_empty() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// The kustomizations and their patch files that match the selector.
    fn kustomize_documents(&self, editor: &mut Editor) -> Result<Vec<ResourceId>> {
        let mut ids = editor.select_ignoring_roles(&self.selector)?;
        ids.retain(|&id| matches!(editor.resources().resource(id).role(), Role::Fragment | Role::Kustomize));
        Ok(ids)
    }

    /// Lets `work` edit the fields of each resource that has any. It is an error if none has.
    pub(super) fn edit_each(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        fallback_hint: &str,
        work: impl FnMut(&mut Editor, &[Field]) -> Result<()>,
    ) -> Result<()> {
        for (obstacle, is_loss) in self.visit(editor, ids, if_missing, fallback_hint, work)? {
            if is_loss {
                return Err(
                    obstacle.prefixed("this string seems to have the field too, and would keep its old value: ")
                );
            }
            editor.note(obstacle.prefixed("this is passed over: "));
        }
        Ok(())
    }

    /// As [`Self::edit_each`], but gives what [`Self::obstacle`] found.
    fn visit(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        fallback_hint: &str,
        mut work: impl FnMut(&mut Editor, &[Field]) -> Result<()>,
    ) -> Result<Vec<(Diagnostic, bool)>> {
        let (mut has_hit, mut obstacles) = (false, Vec::new());
        for &id in ids {
            let _span = editor.enter_resource(id);
            let found = editor.find(id, &self.query, if_missing)?;
            has_hit |= !found.fields.is_empty();
            let room = MAX_OBSTACLES - obstacles.len();
            obstacles.extend(found.misses.iter().filter_map(|miss| self.obstacle(editor, miss, if_missing)).take(room));
            work(editor, &found.fields)?;
        }
        if !has_hit {
            return Err(self.explain(editor, ids, if_missing, fallback_hint)?);
        }
        Ok(obstacles)
    }

    /// A miss that is more than the field's absence, with whether the field seems to be there all the same.
    fn obstacle(&self, editor: &Editor, miss: &Miss, if_missing: IfMissing) -> Option<(Diagnostic, bool)> {
        let has_key = || {
            let (text, key) = (editor.tree().text(miss.node)?, self.query.segments().get(miss.depth)?.text());
            Some(text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\":")))
        };
        let is_loss = matches!(miss.reason, MissReason::BrokenDocument(_)) && has_key() == Some(true);
        let stops_making =
            if_missing != IfMissing::Skip && matches!(miss.reason, MissReason::Scalar | MissReason::BrokenDocument(_));
        let explain = || miss.explain(editor, &self.query, "nothing is made within a scalar");
        (is_loss || stops_making).then(|| (explain(), is_loss))
    }

    /// By the resource in which the path comes furthest, or most looks like a slip.
    fn explain(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        fallback_hint: &str,
    ) -> Result<Diagnostic> {
        let mut best = None;
        for &id in ids {
            let found = editor.find(id, &self.query, if_missing)?;
            let rank =
                found.misses.iter().map(|miss| (miss.depth, miss.likely_key(editor, &self.query).is_some())).max();
            if best.as_ref().is_none_or(|(known, _)| rank > *known) {
                best = Some((rank, found));
            }
        }
        let Some((_, found)) = best else { return Ok(self.selector.explain_miss(editor.resources(), "the selection")) };
        let others = self.kustomize_documents(editor)?;
        let file = self.first_with_field(editor, &others)?.and_then(|id| editor.resources().resource(id).file.clone());
        let advice = file.map(|file| format!("{} has it, but is kustomize's, so name that file to edit it", file.path));
        let mut explained = found.explain(editor, &self.query, advice.as_deref().unwrap_or(fallback_hint));
        if ids.len() > 1 {
            explained.message =
                format!("{}; nor is it in {}", explained.message, plural(ids.len() - 1, "other document")).into();
        }
        Ok(explained)
    }
}
