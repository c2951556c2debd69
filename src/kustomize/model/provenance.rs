//! A resource's provenance as the text of the two annotations that `buildMetadata` can ask for.

use std::sync::Arc;

use super::{Id, Resource, scalar};
use crate::krm::kustomization::Gvk;
use crate::yaml::{Origin, Tree, Value, canonical};

pub const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";
pub const TRANSFORMERS_ANNOTATION: &str = "alpha.config.kubernetes.io/transformations";

/// The file or the plugin that a resource or a change is due to, for `buildMetadata`.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The resource's file, or the plugin's config, from the folder of the kustomization that is being built.
    pub path: String,
    pub repo: String,
    pub reference: String,
    /// The plugin, if the path is that of its config.
    pub plugin: Option<Id>,
}

impl Resource {
    /// Runs an edit that may replace all the annotations, and with them what kustomize records there.
    pub fn with_records_exposed<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let has_provenance = self.provenance.is_some();
        self.expose_history();
        self.expose_provenance();
        let outcome = edit(self);
        self.absorb_history();
        if has_provenance {
            self.absorb_provenance();
        }
        outcome
    }

    /// Moves the provenance into the annotations. [`Self::absorb_provenance`] takes it back.
    pub fn expose_provenance(&mut self) {
        let origin = self.provenance.take().map(|origin| origin.to_yaml());
        let as_item = |it: &Arc<Provenance>| format!("- {}\n", it.to_yaml().trim_end().replace('\n', "\n  "));
        let transformers = std::mem::take(&mut self.transformers).iter().map(as_item).collect();
        for (key, text) in [(ORIGIN_ANNOTATION, origin.unwrap_or_default()), (TRANSFORMERS_ANNOTATION, transformers)] {
            if !text.is_empty() {
                self.set_annotation(key, scalar::string(&text, Origin::UNKNOWN));
            }
        }
    }

    /// Moves the provenance out of the annotations, as a plugin has left them.
    pub fn absorb_provenance(&mut self) {
        let mut take = |key| {
            let mut tree = Tree::default();
            let parsed = tree.parse(self.take_annotation(key)?.text.into()).ok()?;
            tree.bare_value(tree.documents(parsed).next()?).ok()
        };
        let origin = take(ORIGIN_ANNOTATION);
        let transformers = take(TRANSFORMERS_ANNOTATION);
        self.transformers = transformers.iter().flat_map(Value::items).map(Provenance::read).collect();
        self.provenance = origin.as_ref().map(Provenance::read);
    }
}

impl Provenance {
    fn read(value: &Value) -> Arc<Self> {
        let text = |key| value.get_text(key).unwrap_or_default().to_owned();
        let plugin = value.get("configuredBy").map(|plugin| {
            let part = |key| plugin.get_text(key).unwrap_or_default();
            let gvk = Gvk::from_api_version(part("apiVersion"), part("kind"));
            Id { gvk, name: part("name").into(), namespace: part("namespace").into(), ..Id::default() }
        });
        let path = text(if plugin.is_some() { "configuredIn" } else { "path" });
        Arc::new(Self { path, repo: text("repo"), reference: text("ref"), plugin })
    }

    /// Spells the provenance with its keys in kustomize's order, which is not the sorted one.
    fn to_yaml(&self) -> String {
        let lines = |indent: &str, entries: &[(&str, &str)]| {
            let mut text = String::new();
            for (key, value) in entries.iter().filter(|(_, value)| !value.is_empty()) {
                text.push_str(indent);
                canonical::write(&Value::map([(*key, Value::string(value))]), &mut text);
            }
            text
        };
        let Self { path, repo, reference, plugin } = self;
        let Some(Id { gvk, name, namespace, .. }) = plugin else {
            return lines("", &[("path", path), ("repo", repo), ("ref", reference)]);
        };
        let api_version = gvk.api_version();
        lines("", &[("repo", repo), ("ref", reference), ("configuredIn", path)])
            + "configuredBy:\n"
            + &lines(
                "  ",
                &[("apiVersion", &api_version), ("kind", &gvk.kind), ("name", name), ("namespace", namespace)],
            )
    }
}
