//! The objects that a build would give, read from the files. They stand in for the output of a build that fails.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::catalog::Catalog;
use crate::krm::kustomization::{Kustomization, Patch, Text, Use};
use crate::kustomize::model::scalar;
use crate::review::gitops::{Inputs, Object, Scan, text_at, value_at};
use crate::yaml::Value;

/// The keys of a Flux Kustomization's spec by which it may change the objects that it deploys.
const EDITING_KEYS: [&str; 6] =
    ["patches", "patchesJson6902", "patchesStrategicMerge", "components", "namePrefix", "nameSuffix"];

pub struct Listed {
    /// The object with the namespace that it would get, and with no other change.
    pub object: Object,
    /// A patch, a new name or a variable may have changed it.
    pub is_unpatched: bool,
}

/// What the kustomizations above a file do to its objects.
#[derive(Clone, Default)]
struct Inherited {
    namespace: Text,
    may_edit: bool,
}

/// Returns the objects among the inputs of a build. `parent` is the object that asks for the build, if any does.
pub fn objects_in(scan: &Scan, catalog: &Catalog, inputs: &Inputs, parent: Option<&Object>) -> Vec<Listed> {
    let empty = Value::map([]);
    let spec = parent.and_then(|parent| parent.root.get("spec")).unwrap_or(&empty);
    let sources = parent.map_or(&[][..], Object::application_sources);
    let top = Inherited {
        namespace: text_at(spec, "targetNamespace"),
        may_edit: EDITING_KEYS.iter().any(|key| spec.get(key).is_some())
            || sources.iter().any(|it| it.get("kustomize").is_some()),
    };
    let mut listed = Vec::new();
    for (file, Inherited { namespace, may_edit }) in files_in(scan, inputs, &top) {
        for mut object in catalog.objects.get(file).into_iter().flatten().filter(|it| it.stands_alone()).cloned() {
            let (own, destination) =
                (text_at(&object.root, "metadata.namespace"), text_at(spec, "destination.namespace"));
            let namespace = namespace.or(&own).or(&destination);
            if let Some(metadata) = object.root.get_mut("metadata").filter(|_| !namespace.is_empty()) {
                metadata.insert("namespace", scalar::string_of(namespace));
            }
            let is_unpatched = may_edit || (value_at(spec, "postBuild").is_some() && has_dollar(&object.root));
            listed.push(Listed { object, is_unpatched });
        }
    }
    listed
}

fn files_in<'f>(scan: &Scan<'f>, inputs: &'f Inputs, top: &Inherited) -> Vec<(&'f Path, Inherited)> {
    let mut files: Vec<_> = inputs.manifests.iter().map(|file| (&**file, top.clone())).collect();
    let mut pending: Vec<_> = inputs.kustomizations.iter().map(|&index| (index, top.clone())).collect();
    let mut seen = FxHashSet::default();
    while let Some((index, outer)) = pending.pop() {
        let file = &scan.repository.kustomizations[index];
        let own = Inherited {
            namespace: outer.namespace.or(&file.model.namespace).clone(),
            may_edit: outer.may_edit || may_edit_objects(&file.model),
        };
        if seen.insert((index, own.namespace.text.clone())) {
            let listed = file.paths.iter().filter(|path| path.role == Use::Resource);
            files.extend(listed.filter_map(|path| Some((&*path.found.as_ref()?.0, own.clone()))));
            pending.extend(file.includes.iter().map(|&included| (included, own.clone())));
        }
    }
    files
}

fn may_edit_objects(model: &Kustomization) -> bool {
    let may_match = |patch: &Patch| {
        let kind = patch.target.as_ref().map_or("", |target| &target.gvk.kind);
        matches!(kind, "" | "Kustomization" | "Application") || !kind.chars().all(char::is_alphanumeric)
    };
    let lists = [&model.patches_strategic_merge, &model.components, &model.transformers, &model.configurations];
    model.patches.iter().chain(&model.patches_json_6902).any(may_match)
        || lists.iter().any(|list| !list.is_empty())
        || !model.replacements.is_empty()
        || !model.name_prefix.or(&model.name_suffix).is_empty()
}

fn has_dollar(value: &Value) -> bool {
    value.any_text(&|text| text.contains('$'))
}
