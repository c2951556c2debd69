//! `patches`, and the deprecated `patchesStrategicMerge` and `patchesJson6902`.

mod hazards;
mod json;
mod merge;
mod merge_list;

use std::sync::Arc;

use super::usage;
use crate::diagnostic::{Code, Diagnostic, Result, nearest};
use crate::krm::kustomization::{Patch, Target, Text};
use crate::kustomize::additions;
use crate::kustomize::context::Context;
use crate::kustomize::load::{Folder, Source, documents, resource_documents};
use crate::kustomize::model::{Resource, ResourceSet, Selector, scalar};
use crate::yaml::{Data, Origin, Value};
use json::JsonPatch;
use merge::Renames;

pub use merge::merge_values;

/// Applies an entry of `patches`, which is a JSON patch or one or more merge patches.
pub fn apply(context: &Context, folder: &Folder, resources: &mut ResourceSet, entry: &Patch) -> Result<()> {
    if entry.has_additions {
        return apply_with_additions(context, folder, resources, entry);
    }
    // kustomize trims the text, so a `|` block at its end loses its last line break.
    let source = source_of(context, folder, entry, entry.patch.trim_end())?;
    if documents(context, &source)?.first().is_some_and(|first| !first.items().is_empty()) {
        return apply_json(context, folder, resources, entry, &source, true);
    }
    let renames = Renames { name: entry.may_change_name, kind: entry.may_change_kind };
    let patches = merge_patches(context, &source)?;
    let Some(target) = &entry.target else {
        context.mark_used(entry.origin);
        return patches.iter().try_for_each(|patch| apply_by_identity(context, resources, patch, &patch.root, renames));
    };
    let patch = match &patches[..] {
        [] => return Ok(()),
        [patch] => with_string_metadata(context, patch),
        [_, second, ..] => {
            return Err(Diagnostic::new(Code::InvalidPatch, "a patch with a `target` must be one document")
                .at_origin(second.root.origin)
                .hint("give each document an entry of its own"));
        }
    };
    let positions = select(context, resources, target)?;
    record_use(context, resources, entry, !positions.is_empty());
    for position in positions {
        resources.update(context, position, |resource| {
            let mut patch = patch.clone();
            if let Some(api_version) = resource.root.get("apiVersion") {
                patch.insert("apiVersion", api_version.clone());
            } else {
                patch.remove("apiVersion");
            }
            merge::apply(context, resource, &patch, renames)
        })?;
    }
    // kustomize checks all identities here, and so also notices what an earlier JSON patch has renamed.
    if resources.take_renamed() {
        resources.ensure_unique(context, |_, _| entry.origin)?;
    }
    Ok(())
}

/// Applies the entries of `patchesStrategicMerge`, each of which is a path or a patch.
pub fn apply_strategic(
    context: &Context,
    folder: &Folder,
    resources: &mut ResourceSet,
    entries: &[Text],
) -> Result<()> {
    let mut patches = Vec::new();
    for entry in entries {
        let source = if entry.is_document() {
            context.sources.inline("the patch", entry)?
        } else {
            folder.read(context, entry)?
        };
        patches.extend(merge_patches(context, &source)?);
    }
    if let ([first, ..], []) = (entries, &patches[..]) {
        return Err(Diagnostic::new(Code::InvalidPatch, "the patch is empty")
            .at_origin(first.origin)
            .hint("remove the entry"));
    }
    for patch in &patches {
        apply_by_identity(context, resources, patch, &with_string_metadata(context, patch), Renames::default())?;
    }
    Ok(())
}

/// Applies an entry of `patchesJson6902`. A resource does not remember its name from before such a patch.
pub fn apply_6902(context: &Context, folder: &Folder, resources: &mut ResourceSet, entry: &Patch) -> Result<()> {
    if entry.has_additions {
        return apply_with_additions(context, folder, resources, entry);
    }
    if entry.target.as_ref().is_none_or(|target| target.name.is_empty()) {
        let error =
            Diagnostic::new(Code::InvalidPatch, "this patch needs a `target` with a `name`").at_origin(entry.origin);
        return Err(error.hint("add one, or move the entry to `patches`"));
    }
    apply_json(context, folder, resources, entry, &*source_of(context, folder, entry, &entry.patch)?, false)
}

fn source_of(context: &Context, folder: &Folder, entry: &Patch, text: &str) -> Result<Arc<Source>> {
    match (entry.patch.trim().is_empty(), entry.path.is_empty()) {
        (false, true) => context.sources.inline("the patch", &Text { text: text.into(), ..entry.patch.clone() }),
        (true, false) => folder.read(context, &entry.path),
        _ => {
            Err(Diagnostic::new(Code::InvalidPatch, "a patch needs just one of `patch` and `path`")
                .at_origin(entry.origin))
        }
    }
}

fn select(context: &Context, resources: &mut ResourceSet, target: &Target) -> Result<Vec<usize>> {
    let selector = Selector::new(context, target)?;
    resources.find(context, selector.literal_name(), |resource| selector.is_patch_target(resource))
}

fn apply_with_additions(context: &Context, folder: &Folder, resources: &mut ResourceSet, entry: &Patch) -> Result<()> {
    let has_matched = additions::run_patch(context, folder, resources, entry)?;
    record_use(context, resources, entry, has_matched);
    Ok(())
}

fn record_use(context: &Context, resources: &ResourceSet, entry: &Patch, has_matched: bool) {
    usage::record(context, entry.origin, has_matched, || usage::unused_patch(resources, entry.target.as_ref()));
}

fn apply_json(
    context: &Context,
    folder: &Folder,
    resources: &mut ResourceSet,
    entry: &Patch,
    source: &Source,
    remembers_id: bool,
) -> Result<()> {
    let patch = JsonPatch::read(context, source)?;
    let Some(target) = &entry.target else {
        let error = Diagnostic::new(Code::InvalidPatch, "a JSON patch needs a `target`").at_origin(entry.origin);
        return Err(error.hint("add one, such as target: {kind: Deployment}"));
    };
    let positions = select(context, resources, target)?;
    for resource in positions.iter().filter_map(|&position| resources.get(position)) {
        if patch.needs_inlay(context, resource)? {
            return apply_with_additions(context, folder, resources, entry);
        }
    }
    record_use(context, resources, entry, !positions.is_empty());
    if source.bytes.starts_with(b"[") && serde_json::from_slice::<serde::de::IgnoredAny>(&source.bytes).is_err() {
        return Err(Diagnostic::new(
            Code::InvalidPatch,
            "kustomize reads a patch that starts with `[` as JSON, and this is none",
        )
        .at_origin(source.origin_at(0))
        .hint("put every key and string in double quotes, or start each operation with `- `"));
    }
    if !positions.is_empty() {
        patch.ensure_nothing_ignored()?;
    }
    for position in positions {
        resources.update(context, position, |resource| {
            if remembers_id {
                resource.remember_id();
            }
            patch.apply(context, resource)
        })?;
    }
    Ok(())
}

fn merge_patches(context: &Context, source: &Source) -> Result<Vec<Resource>> {
    let documents = resource_documents(context, source)?;
    for document in &documents {
        hazards::check_document(context, document);
    }
    documents.into_iter().map(|document| Resource::new(context, document)).collect()
}

/// Merges a patch into the one resource that has or had the patch's identity.
fn apply_by_identity(
    context: &Context,
    resources: &mut ResourceSet,
    patch: &Resource,
    body: &Value,
    renames: Renames,
) -> Result<()> {
    match resources.find_id(context, &patch.id)?[..] {
        [position] => resources.update(context, position, |resource| merge::apply(context, resource, body, renames)),
        [] => Err(not_found(resources, patch)),
        _ => Err(Diagnostic::new(
            Code::AmbiguousResource,
            format!("several resources are or were called {}", patch.id.identity()),
        )
        .at_origin(patch.origin())
        .hint("write the present name and namespace of one, or give the patch a `target`")),
    }
}

fn not_found(resources: &ResourceSet, patch: &Resource) -> Diagnostic {
    let of_kind = || resources.iter().filter(|resource| resource.id.gvk.kind == patch.id.gvk.kind);
    let hint = if let Some(namesake) = of_kind().find(|resource| resource.ids().any(|id| id.name == patch.id.name)) {
        format!("the apiVersion and the namespace must match too; there is {}", namesake.id.identity())
    } else if let Some(near) = nearest(&patch.id.name, of_kind().map(|resource| &resource.id.name)) {
        format!("did you mean {near:?}?")
    } else {
        "add the resource, or remove the patch".into()
    };
    let message = format!("the patch is for {}, which is not among the resources", patch.id.identity());
    Diagnostic::new(Code::NoResource, message).at_origin(patch.origin()).hint(hint)
}

/// Returns the patch with its labels and annotations as strings, as kustomize copies it for each target.
fn with_string_metadata(context: &Context, patch: &Resource) -> Value {
    hazards::check_null_metadata(context, &patch.root);
    let mut patch = patch.clone();
    patch.normalize_annotations(context);
    if let Some(metadata) = patch.root.get_mut("metadata")
        && let Some(labels) = metadata.remove("labels")
        && let Some(entries @ [_, ..]) = labels.as_map()
    {
        let string = |value: &Value| scalar::string(value.text().unwrap_or_default(), value.origin);
        let entries = entries.iter().map(|(key, value)| (key.clone(), string(value)));
        metadata.insert("labels", scalar::at_origin(Data::Map(entries.collect()).into(), Origin::UNKNOWN));
    }
    patch.root
}
