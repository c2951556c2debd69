//! Finds the resource that a merge patch with no `target` names.

use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::Editor;
use crate::krm::{Identity, ResourceId, Selector};

/// Returns the one resource that has the identity, or had it before a rename.
pub fn find_named(editor: &mut Editor, wanted: &Identity) -> Result<ResourceId> {
    let selector = Selector::from_identity(&Identity {
        kind: wanted.kind.clone(),
        name: wanted.name.clone(),
        ..Identity::default()
    });
    let mut found =
        editor.select(&Selector::from_identity(&Identity { api_version: Default::default(), ..wanted.clone() }))?;
    if editor.resources().is_cluster_scoped(wanted) {
        found = editor.select(&selector)?;
    }
    let resources = editor.resources();
    let is_wanted = |known: &Identity| {
        let is_near =
            resources.namespace_of(known) == resources.namespace_of(wanted) || resources.is_cluster_scoped(known);
        (&known.kind, &known.name) == (&wanted.kind, &wanted.name)
            && (wanted.api_version.is_empty() || known.api_version == wanted.api_version)
            && is_near
    };
    found.retain(|&id| {
        resources.resource(id).previous_identities.iter().chain([resources.identity(id)]).any(|known| is_wanted(known))
    });
    let names = |ids: &[ResourceId]| listing(ids.iter().map(|&id| resources.identity(id).to_string()));
    if let [only] = found[..] {
        return Ok(only);
    }
    match (&found[..], resources.select(&selector)?) {
        ([], alike) if alike.is_empty() => Err(selector.explain_miss(resources, "the patch's own name")),
        ([], alike) => {
            let hint =
                format!("there is {}; give the patch the same apiVersion and namespace, or a target", names(&alike));
            Err(Diagnostic::new(
                Code::NoResource,
                format!("the patch is for {wanted}, which is not among the resources"),
            )
            .hint(hint))
        }
        _ => Err(Diagnostic::new(
            Code::AmbiguousResource,
            format!("the patch is for one resource, but {} fit it: {}", found.len(), names(&found)),
        )
        .hint("give it a target to patch them all")),
    }
}
