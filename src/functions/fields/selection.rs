//! Finds the fields that a command's selector and path name, and explains why there are none.

use crate::diagnostic::{Diagnostic, Result, plural};
use crate::edit::{Editor, Field, IfMissing, Miss, MissReason, Query};
use crate::krm::{ResourceId, Role, Selector};

/// The most obstacles that are reported, since each takes a pass over its text.
const MAX_OBSTACLES: usize = 1000;

/// A path, and the resources in which to look for it.
pub struct FieldSelection {
    pub selector: Selector,
    pub query: Query,
}

/// Something on a path that keeps a command from the field, such as a string that does not parse.
struct Obstacle {
    diagnostic: Diagnostic,
    /// Whether the field seems to be there all the same, so that an edit would leave its old value.
    hides_field: bool,
}

impl FieldSelection {
    /// Returns the fields for `inlay get`. Kustomizations and their patch files count only if no resource has the
    /// field.
    pub fn read(&self, editor: &mut Editor) -> Result<Vec<Field>> {
        let mut ids = editor.select_to_read(&self.selector)?;
        let mut all = Vec::new();
        if self.first_with_field(editor, &ids)?.is_none() {
            let others = self.kustomize_documents(editor)?;
            ids = if self.first_with_field(editor, &others)?.is_some() { others } else { ids };
        }
        let obstacles = self.visit(editor, &ids, IfMissing::Skip, "check the path", |editor, fields| {
            // Each field counts twice, since the list doubles its capacity as it grows.
            let cost = |field: &Field| 2 * size_of::<Field>() + size_of_val(&*field.path.0);
            editor.tree().spend(fields.iter().map(cost).sum())?;
            all.extend_from_slice(fields);
            Ok(())
        })?;
        for obstacle in obstacles {
            editor.warn(obstacle.diagnostic.prefixed("this is passed over: "));
        }
        Ok(all)
    }

    /// Returns the first of the resources that has the field.
    fn first_with_field(&self, editor: &mut Editor, ids: &[ResourceId]) -> Result<Option<ResourceId>> {
        for &id in ids {
            if !editor.find(id, &self.query, IfMissing::Skip)?.fields.is_empty() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Returns the kustomizations and patch files that match the selector. An edit skips them unless their file is
    /// named.
    fn kustomize_documents(&self, editor: &mut Editor) -> Result<Vec<ResourceId>> {
        let mut ids = editor.select_ignoring_roles(&self.selector)?;
        ids.retain(|&id| matches!(editor.resources().resource(id).role(), Role::Fragment | Role::Kustomize));
        Ok(ids)
    }

    /// Calls `work` with the fields of each resource. It is an error if no resource has the field, with `fallback_hint`
    /// as the hint where no better one is known.
    pub(super) fn edit_each(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        fallback_hint: &str,
        work: impl FnMut(&mut Editor, &[Field]) -> Result<()>,
    ) -> Result<()> {
        for id in editor.skipped().filter(|_| if_missing == IfMissing::Skip).collect::<Vec<_>>() {
            if self.first_with_field(editor, &[id])?.is_none() {
                editor.forget_skipped(id);
            }
        }
        for obstacle in self.visit(editor, ids, if_missing, fallback_hint, work)? {
            if obstacle.hides_field {
                return Err(obstacle
                    .diagnostic
                    .prefixed("this string seems to have the field too, and would keep its old value: "));
            }
            editor.note(obstacle.diagnostic.prefixed("this is passed over: "));
        }
        Ok(())
    }

    /// Calls `work` as [`Self::edit_each`] does, and returns the obstacles on the way without reporting them.
    fn visit(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        fallback_hint: &str,
        mut work: impl FnMut(&mut Editor, &[Field]) -> Result<()>,
    ) -> Result<Vec<Obstacle>> {
        let mut has_hit = false;
        let mut obstacles = Vec::new();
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

    /// Returns the obstacle behind a miss, unless the field is simply absent.
    fn obstacle(&self, editor: &Editor, miss: &Miss, if_missing: IfMissing) -> Option<Obstacle> {
        let has_key = || {
            let text = editor.tree().text(miss.node)?;
            let key = self.query.segments().get(miss.depth)?.text();
            Some(text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\":")))
        };
        let hides_field = matches!(miss.reason, MissReason::BrokenDocument(_)) && has_key() == Some(true);
        let stops_making =
            if_missing != IfMissing::Skip && matches!(miss.reason, MissReason::Scalar | MissReason::BrokenDocument(_));
        let explain = || miss.explain(editor, &self.query, "nothing is made within a scalar");
        (hides_field || stops_making).then(|| Obstacle { diagnostic: explain(), hides_field })
    }

    /// Returns the error for a path that no resource has. It describes the resource in which the path gets furthest, or
    /// most looks like a typo.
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
