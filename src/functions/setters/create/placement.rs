//! Decides which fields and strings may get a marker.

use crate::diagnostic::Result;
use crate::edit::{Cursor, Editor};
use crate::functions::setters::Pattern;
use crate::krm::LOCAL_CONFIG;
use crate::yaml::{NodeId, NotEmbedded, Style, Tree, is_directive};

/// Returns whether the field gives the type of a resource or of a reference to one, or is `local-config`. A lone `kind`
/// further down, as among a chart's values, is an ordinary field.
pub(super) fn is_type_field(tree: &Tree, cursor: &Cursor) -> bool {
    match cursor.key().and_then(|key| tree.text(key)).as_deref() {
        Some("apiVersion" | LOCAL_CONFIG) => true,
        Some("kind") => {
            let has = |key| tree.ancestors(cursor.node).nth(1).and_then(|map| tree.get(map, key)).is_some();
            cursor.field(tree).path.len() == 1 || ["apiVersion", "apiGroup", "metadata"].into_iter().any(has)
        }
        _ => false,
    }
}

/// Returns whether a marker on the node would replace a comment that another tool reads.
pub(super) fn has_tool_comment(tree: &Tree, node: NodeId) -> bool {
    let is_for_flux = |comment| matches!(Pattern::in_comment(comment), Some(Ok(it)) if it.image_part.is_some());
    match tree.comment(node) {
        Some(comment) if matches!(Pattern::in_comment(comment), Some(Ok(_))) => is_for_flux(comment),
        Some(comment) => is_directive(comment) && !comment.trim_start_matches(['#', ' ']).starts_with("kpt-set"),
        // Flux reads the comment above a value only while there is none beside it.
        None => tree.comment_above_value(node).is_some_and(is_for_flux),
    }
}

/// Returns the root of the document in a string, if the string is surely YAML. A script or a properties file may parse
/// as YAML by chance, and a comment could break it.
pub(super) fn embedded_yaml(editor: &mut Editor, cursor: &Cursor) -> Result<Option<NodeId>> {
    let root = match editor.embedded(cursor.node) {
        Ok(root) => root,
        Err(NotEmbedded::Limit(error)) => return Err(error.into()),
        Err(_) => return Ok(None),
    };
    let tree = editor.tree();
    let has = |map, keys: [&str; 2]| keys.iter().all(|key| tree.get(map, key).is_some());
    let is_known = |map| has(map, ["apiVersion", "kind"]) || has(map, ["op", "path"]);
    let key = cursor.key().and_then(|key| tree.text(key)).unwrap_or_default();
    let is_named = key == "patch" || key == "values" || key.ends_with(".yaml") || key.ends_with(".yml");
    let is_yaml =
        is_named || has(root, ["apiVersion", "kind"]) || (tree.len(root) > 0 && tree.items(root).all(is_known));
    Ok((is_yaml && tree.style(root) != Style::Flow).then_some(root))
}
