//! Handles the markers on the items of a list that has a marker of its own.

use std::rc::Rc;

use super::marker_cache::{Marker, MarkerCache};
use super::write::{MarkedField, write};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::setters::find_markers::MarkerReader;
use crate::functions::setters::split::fitting_pattern;
use crate::functions::setters::{Pattern, SetterValues};
use crate::yaml::Step;

/// Sets each marked item whose new text is in the list's new value.
///
/// The list's setter decides what the list holds. An item that is set first matches the new list, and so stays in it
/// with its marker.
pub(super) fn set_agreeing(
    editor: &mut Editor,
    list: &MarkedField,
    markers: &mut MarkerCache,
    values: &SetterValues,
) -> Result<()> {
    let tree = editor.tree();
    let items = editor.node(&list.field).into_iter().flat_map(|node| tree.items(node)).enumerate();
    let commented: Vec<_> =
        items.filter_map(|(index, item)| Some((index, tree.comment(item)?, tree.text(item)?))).collect();
    let given = list.marker.pattern.whole().filter(|_| !commented.is_empty()).and_then(|name| values.get(name));
    let Some(new) = given.and_then(|given| given.parsed().ok().flatten()) else { return Ok(()) };
    let holds = |text: &str| new.items().iter().any(|item| item.text() == Some(text));
    let mut agreeing = Vec::new();
    for (index, comment, old) in commented {
        let Some(Ok(mut pattern)) = Pattern::in_comment(comment) else { continue };
        if pattern.has_yaml_syntax() {
            let Some(reading) = fitting_pattern(&pattern, Some(&old)) else { continue };
            pattern = reading;
        }
        let text = pattern.fill(|_, name| values.get(name).map(|it| it.text.as_str()).ok_or(()));
        if text.is_ok_and(|text| holds(&text) && (text == old || !holds(&old))) {
            // Reading the marker counts its setters as used.
            markers.read(comment);
            let marker = Rc::new(Marker::new(pattern, values));
            agreeing.push(MarkedField { field: list.field.child(Step::Index(index)), marker, old: Some(old.into()) });
        }
    }
    editor.with_aliases_following(|editor| agreeing.iter().try_for_each(|item| write(editor, item, values, None)))
}
