//! The counts in the line that ends a run.

use rustc_hash::FxHashSet;

use crate::diagnostic::plural;
use crate::edit::Editor;
use crate::krm::{Disposition, ResourceId, Role};

const SKIP_REASONS: [(Role, &str); 4] = [
    (Role::Kustomize, "of kustomize's own"),
    (Role::Fragment, "that kustomize takes as a patch or an input"),
    (Role::Encrypted, "encrypted with SOPS"),
    (Role::Kindless, "with no kind"),
];

/// Counts the documents that were changed, added, moved or deleted. A `List` counts by its items.
pub fn changed_count(editor: &Editor) -> usize {
    let resources = editor.resources();
    let whole_changes = editor.journal().changes().filter(|change| change.field.path.is_empty());
    let added_or_moved: FxHashSet<ResourceId> = whole_changes.map(|change| change.resource).collect();
    let is_changed = |id: &ResourceId| {
        let resource = resources.resource(*id);
        resource.disposition != Disposition::Support
            && !resource.is_list
            && (resources.tree.is_edited(resource.root) || added_or_moved.contains(id))
    };
    resources.ids().filter(is_changed).count() + resources.deleted_count()
}

/// Says how many selected documents were not edited and why, as in `passed over 2 documents with no kind`.
pub fn skipped_summary(editor: &Editor) -> Option<String> {
    let role = |id| {
        let resource = editor.resources().resource(id);
        if resource.sops_mode.is_some() { Role::Encrypted } else { resource.role() }
    };
    // A patch that the selector has skipped may still have followed a rename.
    let is_unchanged = |id: &ResourceId| !editor.tree().is_edited(editor.resources().root(*id));
    let roles: Vec<Role> = editor.skipped().filter(is_unchanged).map(role).collect();
    let counts = SKIP_REASONS.map(|(role, reason)| (roles.iter().filter(|&&other| other == role).count(), reason));
    let counts: Vec<_> = counts.into_iter().filter(|(count, _)| *count > 0).collect();
    let documents = plural(roles.len(), "document");
    match counts[..] {
        [] => None,
        [(_, reason)] => Some(format!("passed over {documents} {reason}")),
        _ => {
            let parts: Vec<_> = counts.iter().map(|(count, reason)| format!("{count} {reason}")).collect();
            Some(format!("passed over {documents}: {}", parts.join(", ")))
        }
    }
}
