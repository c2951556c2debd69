//! Finds the `replace` operations of JSON patches, and turns some of them into `add`.

use super::draft::Draft;
use crate::diagnostic::Result;
use crate::yaml::{LineIndex, NodeId, Path, Step, Style, TextEdit, Tree, Value};

/// A `replace` operation in a file.
#[derive(Clone)]
pub struct Replace {
    /// The path from the file's root, perhaps through a string.
    path: Path,
    /// The line that a build reports for it. For a string that is no `|` block, this is the string's first line.
    pub line: usize,
    /// Its pointer ends in a number. In a list, `add` would insert an item there.
    pub may_be_item: bool,
}

/// Returns the operations of a file that is a patch.
pub fn in_patch_file(draft: &Draft) -> Vec<Replace> {
    replaces(&draft.tree, draft.root, &Path::default(), None)
}

/// Returns the operations of a kustomization's inline patches.
pub fn in_kustomization(draft: &mut Draft) -> Vec<Replace> {
    let mut found = Vec::new();
    for entry in [draft.items("patches"), draft.items("patchesJson6902")].concat() {
        let Some((path, string)) = draft.entry(&entry, "patch") else { continue };
        let Ok(patch) = draft.tree.embedded(string) else { continue };
        let host = Some(draft.tree.resolve(string)).filter(|&host| draft.tree.style(host) != Style::Literal);
        found.extend(replaces(&draft.tree, patch, &path.join(Step::Inside), host));
    }
    found
}

fn replaces(tree: &Tree, patch: NodeId, path: &Path, host: Option<NodeId>) -> Vec<Replace> {
    let mut lines = LineIndex::default();
    let replace = |(index, operation)| {
        tree.get_text(operation, "op").filter(|name| name == "replace")?;
        let may_be_item = tree.get_text(operation, "path")?.rsplit('/').next()?.parse::<i64>().is_ok();
        let (_, line) = lines.of(tree, host.unwrap_or(tree.resolve(operation)))?;
        Some(Replace { path: path.join(Step::Index(index)), line, may_be_item })
    };
    tree.items(patch).enumerate().filter_map(replace).collect()
}

/// Returns the draft with `add` in place of these operations. Their aliases follow.
pub fn with_adds<'r>(draft: &Draft, operations: impl IntoIterator<Item = &'r Replace>) -> Result<Draft> {
    let add = |operation: &Replace| TextEdit::SetShared(operation.path.join(Step::key("op")), Value::string("add"));
    draft.edited(&operations.into_iter().map(add).collect::<Vec<_>>())
}
