//! Records whether a patch or an `images` entry has matched anything, which kustomize never says.

use std::collections::BTreeSet;

use crate::diagnostic::{Code, Diagnostic, did_you_mean, nearest};
use crate::krm::kustomization::{ImageEntry, Target};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Resource, ResourceSet};
use crate::yaml::Origin;

/// Marks an entry as used, or else warns of it if the build has lints. Another build may yet use the entry.
pub fn record(context: &Context, entry: Origin, has_matched: bool, miss: impl FnOnce() -> Diagnostic) {
    // A config that is written in place has new origins in each build, but its place in the file stays.
    let entry = context.sources.locate(entry).map_or(entry, |place| place.file.origin_at(place.offset));
    if has_matched {
        context.mark_used(entry);
    } else if context.options.lints {
        context.warn(miss().at_origin(entry));
    }
}

pub fn unused_patch(resources: &ResourceSet, target: Option<&Target>) -> Diagnostic {
    let hint = match resources.iter().next() {
        Some(_) => target.and_then(|target| target_hint(resources, target)),
        None => Some("there are no resources here; only a Component can patch those of its includer".into()),
    };
    Diagnostic::new(Code::UnusedPatch, "this patch matches no resource")
        .hint(hint.unwrap_or_else(|| "correct its `target`, or remove the entry".into()))
}

/// Says which part of a target is the first to match nothing, unless that part is a pattern.
fn target_hint(resources: &ResourceSet, target: &Target) -> Option<String> {
    type Part = fn(&Resource) -> &str;
    let parts: [(&str, &str, Part); 5] = [
        (&target.gvk.kind, "kinds here", |resource| &resource.id.gvk.kind),
        (&target.name, "names that it could match", |resource| &resource.id.name),
        (&target.gvk.group, "groups that it could match", |resource| &resource.id.gvk.group),
        (&target.gvk.version, "versions that it could match", |resource| &resource.id.gvk.version),
        (&target.namespace, "namespaces that it could match", |resource| resource.id.effective_namespace()),
    ];
    let mut left: Vec<&Resource> = resources.iter().collect();
    for (wanted, what, part) in parts.into_iter().filter(|(wanted, ..)| !wanted.is_empty()) {
        if wanted.contains(['*', '|', '(', '[', '+', '?', '^', '\\']) {
            return None;
        }
        if left.iter().all(|resource| part(resource) != wanted) {
            let known: BTreeSet<String> = left.iter().map(|resource| resource.hide_secrets(part(resource))).collect();
            return Some(did_you_mean(wanted, &Vec::from_iter(known), what));
        }
        left.retain(|resource| part(resource) == wanted);
    }
    None
}

/// `names` are those of the images that the entry has been tried on.
pub fn unused_image(entry: &ImageEntry, names: &BTreeSet<String>) -> Diagnostic {
    let last_part = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let elsewhere = || names.iter().find(|name| last_part(name) == last_part(&entry.name));
    let hint = match elsewhere().or_else(|| nearest(&entry.name, names)) {
        Some(near) => format!("did you mean {near:?}?"),
        None => "give the name that a container has before this kustomization, or remove the entry".into(),
    };
    Diagnostic::new(Code::UnusedImage, "no container has this image").hint(hint)
}
