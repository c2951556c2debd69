//! Merges a Flux Kustomization's spec into the kustomization at its path. The spec is no overlay.

use crate::diagnostic::Result;
use crate::krm::kustomization::{Fields, ImageEntry, Kustomization, Patch, Reader, Strictness, Target, Text};
use crate::yaml::{Value, canonical};

/// The fields of the spec that go into the kustomization.
#[derive(Clone, Default)]
pub struct Amendments {
    /// The entries of a generated kustomization.
    pub resources: Vec<Text>,
    pub components: Vec<Text>,
    namespace: Text,
    name_prefix: Text,
    name_suffix: Text,
    build_metadata: Vec<Text>,
    patches: Vec<Patch>,
    /// The two lists that versions of the API before `v1` have.
    patches_strategic_merge: Vec<Text>,
    patches_json_6902: Vec<Patch>,
    images: Vec<ImageEntry>,
}

impl Amendments {
    pub fn read(spec: &Value) -> Result<Self> {
        Reader::read(Strictness::Plugin, spec, |fields| Self {
            resources: Vec::new(),
            components: fields.texts("components"),
            namespace: fields.text("targetNamespace"),
            name_prefix: fields.text("namePrefix"),
            name_suffix: fields.text("nameSuffix"),
            build_metadata: fields.texts("buildMetadata"),
            patches: fields.list("patches", |entry| patch(entry, entry.text("patch"))),
            patches_strategic_merge: fields.items("patchesStrategicMerge").iter().map(printed).collect(),
            patches_json_6902: fields
                .list("patchesJson6902", |entry| patch(entry, entry.raw("patch").map(printed).unwrap_or_default())),
            images: fields.list("images", ImageEntry::read),
        })
    }

    pub fn apply(&self, own: &mut Kustomization) {
        own.resources.extend_from_slice(&self.resources);
        own.components.extend_from_slice(&self.components);
        own.namespace = self.namespace.or(&own.namespace).clone();
        own.name_prefix = self.name_prefix.or(&own.name_prefix).clone();
        own.name_suffix = self.name_suffix.or(&own.name_suffix).clone();
        if !self.build_metadata.is_empty() {
            own.build_metadata = self.build_metadata.clone();
        }
        own.patches.extend_from_slice(&self.patches);
        own.patches_strategic_merge.extend_from_slice(&self.patches_strategic_merge);
        own.patches_json_6902.extend_from_slice(&self.patches_json_6902);
        for image in &self.images {
            let Some(old) = own.images.iter_mut().find(|old| old.name.text == image.name.text) else {
                own.images.push(image.clone());
                continue;
            };
            old.new_name = image.new_name.or(&old.new_name).clone();
            if !image.new_tag.is_empty() || !image.digest.is_empty() {
                (old.new_tag, old.digest) = (image.new_tag.clone(), image.digest.clone());
            }
        }
    }
}

fn patch(entry: &Fields, text: Text) -> Patch {
    Patch {
        patch: text,
        target: entry.nested("target", Target::read),
        entry: Some(entry.value().clone()),
        origin: entry.origin(),
        ..Patch::default()
    }
}

fn printed(value: &Value) -> Text {
    let mut text = String::new();
    canonical::write(value, &mut text);
    Text::new(text, value.origin)
}
