//! The fields that a command is about.

use crate::edit::{Editor, Field, IfMissing, Query};
use crate::krm::{Diagnostic, ResourceId, Result, Selector, plural};

pub struct Reach {
    pub selector: Selector,
    pub query: Query,
}

impl Reach {
    pub fn read(&self, editor: &mut Editor) -> Result<Vec<Field>> {
        let (ids, mut all) = (editor.select_to_read(&self.selector)?, Vec::new());
        self.each(editor, &ids, IfMissing::Skip, "check the path", |_, fields| {
            all.extend_from_slice(fields);
            Ok(())
        })?;
        Ok(all)
    }

    /// Gives `work` the fields of each resource that has any. It is an error if none has.
    pub(super) fn each(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        otherwise: &str,
        mut work: impl FnMut(&mut Editor, &[Field]) -> Result<()>,
    ) -> Result<()> {
        let mut has_hit = false;
        for &id in ids {
            let _span = editor.visit(id);
            let fields = editor.find(id, &self.query, if_missing)?.fields;
            has_hit |= !fields.is_empty();
            work(editor, &fields)?;
        }
        if has_hit { Ok(()) } else { Err(self.explain(editor, ids, if_missing, otherwise)?) }
    }

    /// By the resource in which the path comes furthest, or most looks like a slip.
    fn explain(
        &self,
        editor: &mut Editor,
        ids: &[ResourceId],
        if_missing: IfMissing,
        otherwise: &str,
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
        let Some((_, found)) = best else { return Ok(self.selector.explain_miss(editor.package(), "the selection")) };
        let mut explained = found.explain(editor, &self.query, otherwise);
        if ids.len() > 1 {
            explained.message =
                format!("{}; nor is it in {}", explained.message, plural(ids.len() - 1, "other document")).into();
        }
        Ok(explained)
    }
}
