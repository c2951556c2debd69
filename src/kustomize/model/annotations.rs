//! The effects of kustomize keeping a resource's history in its annotations.
//!
//! The history is a typed value here. It becomes annotations only while something may read or
//! replace them: a function, or an edit of the whole `annotations` mapping.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::resource::{Chain, History, PreviousId};
use super::{Behavior, Provenance, Resource, scalar};
use crate::diagnostic::{Code, Diagnostic};
use crate::kustomize::context::Context;
use crate::yaml::{Data, Key, Origin, Scalar, ScalarKind, Shape, Style, Value};

const INTERNAL: &str = "internal.config.kubernetes.io/";

/// The internal annotations that no output keeps, apart from those of the history.
const BOOKKEEPING: [&str; 11] = [
    "config.kubernetes.io/path",
    "config.kubernetes.io/index",
    "config.k8s.io/id",
    "internal.config.kubernetes.io/path",
    "internal.config.kubernetes.io/index",
    "internal.config.kubernetes.io/id",
    "internal.config.kubernetes.io/seqindent",
    "internal.config.kubernetes.io/annotations-migration-resource-id",
    "internal.config.kubernetes.io/refBy",
    "internal.config.kubernetes.io/allowNameChange",
    "internal.config.kubernetes.io/allowKindChange",
];

impl History {
    fn is_empty(&self) -> bool {
        self.previous_ids.is_empty() && self.behavior.is_none() && !self.needs_hash && !self.is_from_helm
    }
}

impl Resource {
    /// Turns each annotation into a string, as kustomize does after a JSON patch and at the end of a build.
    ///
    /// A resource with a history keeps an `annotations` mapping even if that is empty, so a patch can add to it.
    pub fn normalize_annotations(&mut self, context: &Context) {
        let has_hidden_ones = !self.history.is_empty() || self.provenance.is_some() || !self.transformers.is_empty();
        let origin = self.root.origin;
        let old = self.metadata("annotations");
        let entries = old.and_then(Value::as_map).unwrap_or_default();
        let is_normal = |(key, value): &(Key, Value)| {
            // kustomize writes each annotation anew, in quotes only if its text needs them.
            let has_spare_quotes = value.style.is_quoted()
                && value.text().is_some_and(|text| ScalarKind::of_plain(text) == ScalarKind::String);
            scalar::is_string(value)
                && !has_spare_quotes
                && value.style != Style::Folded
                && !self.shared_keys.contains(&key.origin)
        };
        let is_wanted = has_hidden_ones || !entries.is_empty();
        if old.map(Value::shape) == is_wanted.then_some(Shape::Map)
            && entries.iter().all(is_normal)
            && old.and_then(Value::repeated_key).is_none()
        {
            return;
        }
        let normal = |(key, value): &(Key, Value)| {
            if value.children().next().is_some() {
                let message =
                    format!("kustomize empties the annotation {:?}, because it is {}", key.text, value.describe());
                let hazard = Diagnostic::new(Code::ValueChanged, message).hint("write it as a string, in quotes");
                context.hazard(hazard.at_origin(key.origin).about_built(&self.id));
            }
            // The key of a shared value is known by its origin, so a key that is shared no longer must lose it.
            let key_origin = if self.shared_keys.contains(&key.origin) { Origin::UNKNOWN } else { key.origin };
            let value = scalar::string(value.text().unwrap_or_default(), value.origin);
            (Key { scalar: key.scalar.clone(), origin: key_origin }, value)
        };
        // Of two equal keys, the last one counts.
        let mut keys = FxHashSet::default();
        let distinct = entries.iter().rev().filter(|(key, _)| keys.insert(&key.text));
        let new = scalar::at_origin(Data::Map(distinct.map(normal).collect()).into(), origin);
        let Some(metadata) = self.root.get_mut("metadata") else { return };
        if is_wanted {
            metadata.insert("annotations", new);
        } else {
            metadata.remove("annotations");
        }
    }

    /// Records where the resource is from, if `buildMetadata` asks for that.
    pub fn set_provenance(&mut self, provenance: Option<Arc<Provenance>>) {
        if provenance.is_some() {
            self.provenance = provenance;
            self.ensure_annotations();
        }
    }

    pub fn set_annotation(&mut self, key: &str, value: Value) {
        let metadata = self.root.get_mut("metadata");
        if let Some(annotations) =
            metadata.and_then(|metadata| scalar::map_under(metadata, "annotations", value.origin))
        {
            annotations.insert(key, value);
        }
    }

    pub fn take_annotation(&mut self, key: &str) -> Option<Scalar> {
        self.annotation(key)?;
        self.root.get_mut("metadata")?.get_mut("annotations")?.remove(key)?.as_scalar().cloned()
    }

    /// Writes the history into the annotations. [`Self::absorb_history`] takes it back.
    pub fn expose_history(&mut self) {
        fn joined<'t>(newest_first: impl Iterator<Item = &'t SmolStr>) -> String {
            let mut parts: Vec<&str> = newest_first.map(SmolStr::as_str).collect();
            parts.reverse();
            parts.join(",")
        }
        let history = std::mem::take(&mut self.history);
        let ids = || history.previous_ids.iter();
        let word = |is_set: bool, word: &str| if is_set { word.to_owned() } else { String::new() };
        let behavior = match history.behavior {
            Some(Behavior::Merge) => "merge",
            Some(Behavior::Replace) => "replace",
            _ => "unspecified",
        };
        for (name, text) in [
            ("generatorBehavior", word(history.behavior.is_some(), behavior)),
            ("helm-generated", word(history.is_from_helm, "true")),
            ("needsHashSuffix", word(history.needs_hash, "enabled")),
            ("prefixes", joined(history.prefixes.iter())),
            ("previousKinds", joined(ids().map(|id| &id.kind))),
            ("previousNames", joined(ids().map(|id| &id.name))),
            ("previousNamespaces", joined(ids().map(|id| &id.namespace))),
            ("suffixes", joined(history.suffixes.iter())),
        ] {
            if !text.is_empty() {
                self.set_annotation(&format!("{INTERNAL}{name}"), scalar::string(&text, Origin::UNKNOWN));
            }
        }
    }

    /// Moves kustomize's internal annotations into the history, if the resource has any.
    pub fn absorb_history(&mut self) {
        if !self.metadata("annotations").is_some_and(|all| all.entries().any(|(key, _)| key.starts_with(INTERNAL))) {
            return;
        }
        let mut take = |name: &str| self.take_annotation(&format!("{INTERNAL}{name}")).map(|scalar| scalar.text);
        let mut list = |name: &str| -> Vec<SmolStr> {
            take(name).map(|text| text.split(',').map(SmolStr::new).collect()).unwrap_or_default()
        };
        fn chain<T>(oldest_first: impl IntoIterator<Item = T>) -> Chain<T> {
            let mut chain = Chain::default();
            for item in oldest_first {
                chain.push(item);
            }
            chain
        }
        let ids = list("previousKinds").into_iter().zip(list("previousNames")).zip(list("previousNamespaces"));
        let history = History {
            previous_ids: chain(ids.map(|((kind, name), namespace)| PreviousId { kind, name, namespace })),
            prefixes: chain(list("prefixes")),
            suffixes: chain(list("suffixes")),
            needs_hash: list("needsHashSuffix") == ["enabled"],
            behavior: list("generatorBehavior").first().map(|word| Behavior::named(word)),
            is_from_helm: list("helm-generated") == ["true"],
        };
        if !history.is_empty() {
            self.history = history;
        }
    }

    /// Removes all that kustomize keeps for itself, at the end of a build.
    pub fn clean_annotations(&mut self, context: &Context) {
        self.provenance = None;
        self.absorb_history();
        self.lineage.final_history = std::mem::take(&mut self.history);
        if self.metadata("annotations").is_some_and(|all| all.entries().any(|(key, _)| key.contains("config.k"))) {
            for key in BOOKKEEPING {
                self.take_annotation(key);
            }
        }
        self.normalize_annotations(context);
    }
}
