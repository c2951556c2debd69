//! `inlay set`: writes text from the command line into a field. Aliases follow their anchor.

use std::rc::Rc;

use super::create::{ensure_found_afterwards, ensure_kinds_have_field, ensure_no_typo_of_sibling};
use super::{FieldSelection, ValueArgument};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Exclusion, Field, IfMissing};
use crate::yaml::Value;

/// What `inlay set` does about a field that is missing, and one that exists.
#[derive(Clone, Copy, PartialEq)]
pub enum SetMode {
    /// Overwrites the field, and makes none.
    WhereItExists,
    /// Overwrites the field, or makes it.
    Create,
    /// Makes the field, and leaves a value that is there already.
    IfAbsent,
}

/// Writes `value` into each selected field.
///
/// ```yaml
/// replicas: 2 # before
/// replicas: 5 # after `inlay set replicas 5`
/// ```
pub fn set(editor: &mut Editor, selection: &FieldSelection, value: &ValueArgument, mode: SetMode) -> Result<()> {
    let _span = editor
        .enter_cause(&Rc::new(Cause::new("inlay set", "set field value").with_exclusion(Exclusion::FieldSelectorFlag)));
    let (if_missing, fallback_hint) = match mode {
        SetMode::WhereItExists => (IfMissing::Skip, "--create makes it"),
        _ => {
            (IfMissing::Create, "--create makes keys, and the item that [key=value] names, but nothing within a scalar")
        }
    };
    if mode != SetMode::WhereItExists && selection.query.segments().last().is_some_and(|last| last.text() == "-") {
        return Err(Diagnostic::new(Code::CannotCreate, "`-` is a list's last item, which is never made")
            .hint("to add an item once, name it, as in args[=--quiet] or env[name=A].value"));
    }
    let ids = editor.select(&selection.selector)?;
    // This check must see the unedited resources. Its error waits, since one about a typo in the path explains more.
    let kinds_have_field =
        if mode == SetMode::WhereItExists { Ok(()) } else { ensure_kinds_have_field(editor, selection, &ids) };
    let mut setter =
        FieldSetter { selection, value, mode, unknown_keys: Vec::new(), has_known_key: false, has_met_marker: false };
    selection.edit_each(editor, &ids, if_missing, fallback_hint, |editor, fields| {
        editor.with_aliases_following(|editor| fields.iter().try_for_each(|field| setter.set(editor, field)))
    })?;
    kinds_have_field?;
    for unknown in setter.unknown_keys {
        if !setter.has_known_key {
            return Err(unknown.prefixed(&format!("cannot make {}: ", selection.query)));
        }
        editor.note(unknown.prefixed("this resource is passed over: "));
    }
    Ok(())
}

/// The state of one `inlay set` across its fields.
struct FieldSetter<'r> {
    selection: &'r FieldSelection,
    value: &'r ValueArgument,
    mode: SetMode,
    /// One error for each field that its resource's type does not have.
    unknown_keys: Vec<Diagnostic>,
    /// Whether any field was one that its resource's type may have.
    has_known_key: bool,
    /// Whether the one note about markers has been given.
    has_met_marker: bool,
}

impl FieldSetter<'_> {
    fn set(&mut self, editor: &mut Editor, field: &Field) -> Result<()> {
        if let Some(unknown) = editor.unknown_key(field)? {
            if unknown.is_typo {
                return Err(unknown.error.prefixed(&format!("cannot make {}: ", self.selection.query)));
            }
            self.unknown_keys.push(unknown.error);
            return Ok(());
        }
        self.has_known_key = true;
        ensure_no_typo_of_sibling(editor, self.selection, field)?;
        let old = editor.node(field);
        let text = &self.value.text;
        if self.mode == SetMode::IfAbsent
            && (old.is_some_and(|node| !editor.tree().is_null(node))
                || editor.conflicts_with_sibling(field, &Value::string(text))?)
        {
            return Ok(());
        }
        let cannot_set = |editor: &Editor, error: Diagnostic| {
            editor.locate(error.prefixed(&format!("cannot set {}: ", editor.sensitivity(field).quote(text))), field)
        };
        let has_changed = self.value.write(editor, field).map_err(|error| cannot_set(editor, error))?;
        if old.is_none() {
            ensure_found_afterwards(editor, self.selection, field, self.value)
                .map_err(|error| cannot_set(editor, error))?;
        }
        if has_changed
            && !self.has_met_marker
            && let Some(hint) = editor.marker_hint(field)
        {
            self.has_met_marker = true;
            editor.note_at(
                Diagnostic::new(Code::MarkedField, "a marker governs this value too, and maybe later ones").hint(hint),
                field,
            );
        }
        Ok(())
    }
}
