//! The notes on an accepted edit.

use super::change::Change;
use super::overlay::Overlay;
use super::strategy::Strategy;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::marker_hint;

/// Returns a note at the line that has decided the value so far, if the edit may surprise.
pub fn about(overlay: &Overlay, change: &Change, strategy: Strategy) -> Option<Diagnostic> {
    let origin = change.old_value(overlay.resource(change))?.origin;
    let note = if strategy.is_deprecated() {
        let message =
            "this runs after `patches`, so the new patch is under `patchesJson6902`, which kustomize has deprecated";
        Diagnostic::new(Code::OverriddenField, message).hint("to do without it, move this value into a base or a patch")
    } else {
        let location = overlay.builder.sources().locate(origin)?;
        let line = location.file.rest_of_line(location.offset)?;
        let hint = marker_hint(line.split_once(" #")?.1)?;
        if strategy.edits_line() {
            Diagnostic::new(Code::MarkedField, "a marker governs this value too").hint(hint)
        } else {
            let message = format!("a marker governs this value, and will no longer reach {}", overlay.name());
            Diagnostic::new(Code::MarkedField, message)
        }
    };
    Some(note.at_origin(origin).with_severity(Severity::Note))
}
