//! `inlay unset`: removes a field. Aliases follow their anchor.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::FieldSelection;
use crate::diagnostic::Result;
use crate::edit::{Cause, Editor, Exclusion, Field, IfMissing};

/// Removes each selected field.
///
/// ```yaml
/// spec: {replicas: 2, paused: true} # before
/// spec: {replicas: 2}               # after `inlay unset spec.paused`
/// ```
pub fn unset(editor: &mut Editor, selection: &FieldSelection) -> Result<()> {
    let _span = editor
        .enter_cause(&Rc::new(Cause::new("inlay unset", "removed field").with_exclusion(Exclusion::FieldSelectorFlag)));
    let ids = editor.select(&selection.selector)?;
    selection.edit_each(editor, &ids, IfMissing::Skip, "it may be gone already", |editor, fields| {
        // A node that aliases share is removed once, at its anchor, which comes first.
        let mut seen = FxHashSet::default();
        let fields: Vec<&Field> = fields.iter().filter(|field| seen.insert(editor.node(field))).collect();
        editor.with_aliases_following(|editor| {
            // From last to first, removing an item moves none of those still to come.
            for field in fields.into_iter().rev() {
                editor.remove(field).map_err(|error| editor.locate(error, field))?;
            }
            Ok(())
        })
    })
}
