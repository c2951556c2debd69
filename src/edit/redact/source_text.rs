//! Finds the parts of a file's text that a log must not show, for the diff of `--check`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::edit::Editor;
use crate::krm::{Role, mentions_secrets};
use crate::yaml::{NodeId, Shape, SourceId, Tree};

/// Why a document is secret although its own text does not show it.
#[derive(Clone, Copy)]
enum Secrecy {
    /// A Secret's value was copied into it.
    Tainted,
    /// A `secretGenerator` takes its file, so its keys are secret too.
    Whole,
}

/// Finds the byte ranges of secret values in the files of a run, before and after their edits.
pub struct Redactor<'e> {
    editor: &'e Editor,
    /// The secret documents, by the source that each was parsed from and its offset there.
    documents: FxHashMap<(SourceId, usize), Secrecy>,
}

impl<'e> Redactor<'e> {
    pub fn new(editor: &'e Editor) -> Self {
        let resources = editor.resources();
        let tree = editor.tree();
        let mut documents = FxHashMap::default();
        for resource in resources.ids().map(|id| resources.resource(id)).chain(resources.removed()) {
            let secrecy = if resource.feeds_secret { Secrecy::Whole } else { Secrecy::Tainted };
            if resource.feeds_secret || resource.is_tainted {
                documents.insert(origin(tree, tree.document_of(resource.root).unwrap_or(resource.root)), secrecy);
            }
        }
        Self { editor, documents }
    }

    /// Returns the secret ranges of a source as it was read.
    pub fn in_old_text(&self, source: SourceId) -> Vec<Range<usize>> {
        self.secret_ranges(self.editor.tree().source_text(source), |_, offset| Some((source, offset)))
    }

    /// Returns the secret ranges of `text`, which is the source with its edits.
    pub fn in_new_text(&self, source: SourceId, text: &str) -> Vec<Range<usize>> {
        let tree = self.editor.tree();
        let origins: Vec<_> = tree.documents(source).map(|root| origin(tree, root)).collect();
        self.secret_ranges(text, |index, _| origins.get(index).copied())
    }

    /// Returns the secret ranges of `text`, ordered by their starts.
    ///
    /// `origin_of` maps a document's index and its offset in `text` to its key in `self.documents`.
    fn secret_ranges(
        &self,
        text: &str,
        origin_of: impl Fn(usize, usize) -> Option<(SourceId, usize)>,
    ) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        if !self.editor.may_hold_secrets() {
            return ranges;
        }
        // Edited nodes have no place in any text, so the text is parsed again.
        let mut scratch = Editor::default();
        scratch.secret_setters.names.clone_from(&self.editor.secret_setters.names);
        let Ok(source) = scratch.workspace.parse_unnamed("", text.into()) else {
            ranges.push(0..text.len());
            return ranges;
        };
        let roots = scratch.tree().all_items(scratch.tree().stream(source));
        let mut index = 0;
        if roots.is_empty() && mentions_secrets(text) {
            add_comments(text, 0..text.len(), &mut ranges);
        }
        for root in roots {
            let span = scratch.tree().document_span(root).1;
            let before = ranges.len();
            if !scratch.tree().is_blank(root) {
                match origin_of(index, span.start).and_then(|origin| self.documents.get(&origin)) {
                    Some(Secrecy::Whole) => ranges.push(span.clone()),
                    Some(Secrecy::Tainted) => {
                        let id = scratch.workspace.add_item(root, Role::Ordinary, None);
                        scratch.workspace.resources.taint(id);
                    }
                    None => {}
                }
                add_secret_values(&scratch, root, &mut ranges);
                index += 1;
            }
            if ranges.len() > before || mentions_secrets(&text[span.clone()]) {
                add_comments(text, span, &mut ranges);
            }
        }
        ranges.sort_by_key(|range| range.start);
        ranges
    }
}

/// Returns the source that a document was parsed from, and its offset there.
fn origin(tree: &Tree, root: NodeId) -> (SourceId, usize) {
    let (source, span) = tree.document_span(root);
    (source, span.start)
}

/// Adds the ranges of a document's secret scalars.
fn add_secret_values(editor: &Editor, root: NodeId, ranges: &mut Vec<Range<usize>>) {
    let tree = editor.tree();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        match tree.shape(node) {
            // An alias spells no value, and its anchor is judged by all the places that show it.
            _ if tree.is_alias(node) || tree.is_blank(node) => {}
            Shape::Map => pending.extend(tree.written_entries(node).map(|(_, value)| value)),
            Shape::List => pending.extend(tree.items(node)),
            Shape::Scalar => {
                if editor.holds_secret_setter(node) || (editor.is_secret(node) && !is_public(tree, node)) {
                    ranges.push(tree.span(node));
                }
            }
        }
    }
}

/// Returns whether a scalar only says which resource this is, or is a Secret's label or type.
fn is_public(tree: &Tree, node: NodeId) -> bool {
    let keys: Vec<_> = tree.ancestors(node).map(|node| tree.key_of(node).and_then(|key| tree.text(key))).collect();
    let keys: Vec<&str> = keys.iter().map(|key| key.as_deref().unwrap_or_default()).collect();
    let (depth, only_in_secret) = match keys[..] {
        ["apiVersion" | "kind", ..] => (1, false),
        ["name" | "namespace", "metadata", ..] => (2, false),
        ["type", ..] => (1, true),
        [_, "labels", "metadata", ..] => (3, true),
        _ => return false,
    };
    let kind = tree.ancestors(node).nth(depth).and_then(|resource| tree.get_text(resource, "kind"));
    kind.is_some_and(|kind| kind == "Secret" || !only_in_secret)
        && keys[depth..].iter().all(|key| ["", "items"].contains(key))
        && tree.aliases_showing(node).is_empty()
}

/// Adds the ranges of the comments in `span`, since one near a Secret may be an old value. Setters' markers are left
/// out.
fn add_comments(text: &str, span: Range<usize>, ranges: &mut Vec<Range<usize>>) {
    let mut start = span.start;
    for line in text[span].split_inclusive('\n') {
        if let Some((code, comment)) = line.split_once('#') {
            let is_marker = comment.trim_start().starts_with("kpt-set:") && !code.trim().is_empty();
            if !is_marker && !comment.trim().is_empty() {
                ranges.push(start + code.len() + 1..start + line.len());
            }
        }
        start += line.len();
    }
}
