//! Finds the markers of a resource, also in the documents in its strings.

use super::pattern::{holds_marker, lone_comments};
use super::{Pattern, flux};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::{Cursor, Editor, WalkAction};
use crate::krm::ResourceId;
use crate::yaml::{NodeId, NotEmbedded, Shape, Tree};

/// The way in which a function turns comments into markers.
pub trait MarkerReader {
    type Marker;

    /// Reads a marker. Returns `None` for any other comment, and the reason for a malformed marker.
    fn read(&mut self, comment: &str) -> Option<std::result::Result<Self::Marker, &'static str>>;

    /// Returns whether a marker that cannot work names a setter of this run, and so deserves a warning.
    fn is_relevant(&mut self, comment: &str) -> bool;
}

/// Returns false only if a file's text has no marker. It costs two searches for a word.
pub fn may_hold_marker(text: &str) -> bool {
    ["kpt-set", flux::WORD].iter().any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

/// Calls `visit_marker` for each marker of a resource, and warns of the markers that cannot work.
///
/// `visit_marker` returns true if it sets the whole value, and the markers within that value are then skipped.
pub fn for_each_marker<R: MarkerReader>(
    editor: &mut Editor,
    id: ResourceId,
    reader: &mut R,
    mut visit_marker: impl FnMut(&mut Editor, &Cursor, R::Marker) -> Result<bool>,
) -> Result<()> {
    let resource = editor.resources().resource(id);
    // Every marker has a `$`, and so has every malformed one that is reported on a line of its own.
    let cannot_be_marker = |comment: &str| !comment.contains('$');
    let scalars =
        if resource.is_list { None } else { editor.tree().commented_scalars(resource.root, cannot_be_marker) };
    let checks_line_above = scalars.is_none() && check_lone_comments(editor, id, reader);
    let visit = |editor: &mut Editor, cursor: &Cursor| {
        let above = || checks_line_above.then(|| flux_marker_above(editor.tree(), cursor.node))?;
        let comment = editor.tree().comment(cursor.node).or_else(above);
        let is_handled = match comment.and_then(|comment| reader.read(comment)) {
            Some(Ok(marker)) => visit_marker(editor, cursor, marker)?,
            Some(Err(reason)) => {
                // No correct file has such a marker, so it is reported whichever setter it names. The call marks that
                // setter as used.
                reader.is_relevant(comment.unwrap_or_default());
                let warning = Diagnostic::new(
                    Code::InvalidMarker,
                    format!("this marker is malformed and changes nothing: {reason}"),
                );
                editor.warn_at(warning.hint("write it as `# kpt-set: ${name}`"), &cursor.field(editor.tree()));
                false
            }
            None if comment.is_some_and(|comment| flux::looks_like_marker(comment) && reader.is_relevant(comment)) => {
                editor.warn_at(flux::malformed("this marker of an image policy"), &cursor.field(editor.tree()));
                false
            }
            None => false,
        };
        let tree = editor.tree();
        if !is_handled && tree.shape(cursor.node) != Shape::Scalar {
            return Ok(WalkAction::Children);
        }
        let text = (!is_handled && !tree.is_alias(cursor.node)).then(|| tree.text(cursor.node)).flatten();
        let Some(text) = text.filter(|text| text.contains('#')) else { return Ok(WalkAction::Skip) };
        if !holds_marker(&text) {
            // A string that is not YAML may quote Flux's comment, so that gets no warning.
            let root = text.contains(flux::WORD).then(|| editor.embedded(cursor.node).ok()).flatten();
            return Ok(root.map_or(WalkAction::Skip, WalkAction::Inside));
        }
        let text = text.into_owned();
        let reason = match editor.embedded(cursor.node) {
            Ok(root) => return Ok(WalkAction::Inside(root)),
            Err(NotEmbedded::Limit(error)) => return Err(error.into()),
            Err(NotEmbedded::Syntax(error)) => format!("does not parse as YAML (in the string, {error})"),
            Err(NotEmbedded::NotACollection) => "is not a YAML mapping or list".into(),
        };
        let comments = text.lines().filter(|line| holds_marker(line)).filter_map(|line| line.split_once('#'));
        if comments.filter(|(_, comment)| reader.is_relevant(comment)).count() == 0 {
            return Ok(WalkAction::Skip);
        }
        let warning = Diagnostic::new(
            Code::NotEmbedded,
            format!("a marker in this string is ignored, because the string {reason}"),
        );
        editor.warn_at(
            warning.hint("mend the string, or mark it as a whole on its `|` line"),
            &cursor.field(editor.tree()),
        );
        Ok(WalkAction::Skip)
    };
    match scalars {
        Some(scalars) => editor.visit_scalars(id, &scalars, visit),
        None => editor.walk(id, |tree, node| checks_line_above || tree.may_have_comments(node), visit),
    }
}

/// Warns of the markers that have a line to themselves. Returns whether any is Flux's, which may work there.
fn check_lone_comments(editor: &mut Editor, id: ResourceId, reader: &mut impl MarkerReader) -> bool {
    let resource = editor.resources().resource(id);
    let lines = if resource.is_list { "" } else { editor.tree().parsed_lines(resource.root) };
    let mut has_flux = false;
    let mut has_malformed_flux = false;
    let mut misplaced = Vec::new();
    for comment in lone_comments(lines) {
        match Pattern::in_comment(comment) {
            Some(Ok(pattern)) if pattern.image_part.is_some() => has_flux = true,
            Some(Ok(pattern)) if reader.is_relevant(comment) => misplaced.push(pattern),
            Some(Ok(_)) => {}
            _ => {
                // A line that is commented out may have a sound marker of its own.
                let first = comment.split(" # ").next().unwrap_or(comment);
                has_malformed_flux |= flux::looks_like_marker(first) && reader.is_relevant(first);
            }
        }
    }
    for pattern in misplaced {
        let message = format!("a marker of {} has a line to itself, and changes nothing", listing(pattern.setters()));
        editor.warn(
            Diagnostic::new(Code::InvalidMarker, message)
                .hint("put it after the value, or after a list's key")
                .about(editor.resources(), id),
        );
    }
    if has_malformed_flux {
        editor.warn(flux::malformed("a marker of an image policy on a line of its own").about(editor.resources(), id));
    }
    has_flux
}

/// Returns Flux's marker from the line above a scalar. Flux reads it there if the scalar has a line of its own.
fn flux_marker_above(tree: &Tree, node: NodeId) -> Option<&str> {
    let comment = (tree.shape(node) == Shape::Scalar).then(|| tree.comment_above_value(node))??;
    flux::read(comment).map(|_| comment)
}
