//! `invalid-field`: checks built resources against their schemas.
//!
//! A custom resource is checked against the CRD in its own target. Without one it waits until all targets are built,
//! and is then checked against the CRDs of other targets, or else against those in the repository's other files.

use std::sync::{Mutex, MutexGuard, PoisonError};

use kube::core::GroupVersionKind;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::Findings;
use crate::diagnostic::Diagnostic;
use crate::krm::CRD;
use crate::kustomize::model::Resource;
use crate::kustomize::{Builder, Repository};
use crate::schema::validation::{Catalog, Definition, FieldError, FieldErrorKind};
use crate::yaml::{Origin, Value};

const MUTATING_WEBHOOKS: &str = "MutatingWebhookConfiguration";

pub struct FieldCheck<'f> {
    builder: &'f Builder,
    catalog: &'f Catalog,
    findings: &'f Findings<'f>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The custom resources whose targets have no CRD for them, each with its target's position.
    waiting: FxHashMap<GroupVersionKind, Vec<(usize, Resource)>>,
    /// The required fields that are missing, each with its resource's API group and its target's position.
    omissions: Vec<(String, usize, Diagnostic)>,
    /// The API groups in which a webhook may fill in fields.
    mutated_groups: FxHashSet<String>,
    /// The values that are wrong only because a variable is undefined, each with its target's position.
    passed_over: FxHashSet<(usize, Origin)>,
}

impl<'f> FieldCheck<'f> {
    pub fn new(builder: &'f Builder, catalog: &'f Catalog, findings: &'f Findings<'f>) -> Self {
        Self { builder, catalog, findings, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leaves out the values at these origins when the target at a position is checked.
    pub fn pass_over(&self, target: usize, origins: impl Iterator<Item = Origin>) {
        self.state().passed_over.extend(origins.map(|origin| (target, origin)));
    }

    /// Checks the output of the target at a position.
    pub fn check(&self, target: usize, resources: Vec<Resource>) {
        let own: FxHashMap<_, _> = resources.iter().flat_map(|resource| self.learn_from(&resource.root)).collect();
        for resource in resources {
            let gvk = &resource.id.gvk;
            let of = GroupVersionKind::gvk(&gvk.group, &gvk.version, &gvk.kind);
            match self.catalog.definition(&of).or_else(|| own.get(&of).cloned()) {
                Some(definition) => self.report(target, &resource, self.catalog.validate(&resource.root, &definition)),
                None => {
                    self.report(target, &resource, self.catalog.validate_header(&resource.root, &of));
                    if of.group.contains('.') {
                        self.state().waiting.entry(of).or_default().push((target, resource));
                    }
                }
            }
        }
    }

    /// Checks the resources that have waited.
    pub fn finish(self, repository: &Repository) {
        let waiting = std::mem::take(&mut self.state().waiting);
        let undefined = waiting.keys().filter(|of| self.catalog.crd_definitions(of).is_empty());
        self.learn_from_files(repository, CRD, undefined.map(|of| of.group.clone()).collect());
        self.builder.map_in_parallel(waiting.into_iter().collect(), |(of, resources)| {
            let definitions = self.catalog.crd_definitions(&of);
            for (target, resource) in resources {
                self.report(target, &resource, self.common_errors(&resource.root, &definitions));
            }
        });
        let omissions = std::mem::take(&mut self.state().omissions);
        let groups = omissions.iter().map(|(group, ..)| group.clone()).collect();
        self.learn_from_files(repository, MUTATING_WEBHOOKS, groups);
        let mutated = std::mem::take(&mut self.state().mutated_groups);
        for (_, target, diagnostic) in omissions.into_iter().filter(|(group, ..)| !mutated.contains(group)) {
            self.findings.add(diagnostic, &[target]);
        }
    }

    /// Takes note of a CRD or of webhooks, and returns the kinds that the document defines.
    fn learn_from(&self, document: &Value) -> Vec<(GroupVersionKind, Definition)> {
        fn items<'v>(map: &'v Value, key: &str) -> &'v [Value] {
            map.get(key).map_or(&[], Value::items)
        }
        match document.get_text("kind") {
            Some(CRD) => return self.catalog.add_crd(document),
            Some(MUTATING_WEBHOOKS) => {
                let rules = items(document, "webhooks").iter().flat_map(|webhook| items(webhook, "rules"));
                let groups = rules.flat_map(|rule| items(rule, "apiGroups")).filter_map(Value::text);
                self.state().mutated_groups.extend(groups.map(String::from));
            }
            _ => {}
        }
        Vec::new()
    }

    /// Takes note of the documents in each file that mentions a kind and one of these API groups.
    fn learn_from_files(&self, repository: &Repository, kind: &str, groups: FxHashSet<String>) {
        if groups.is_empty() {
            return;
        }
        let builder = self.builder;
        builder.map_in_parallel(repository.manifests.iter().collect(), |manifest| {
            let Ok(source) = builder.read(&manifest.real) else { return };
            let mentions = |word: &str| memmem::find(&source.bytes, word.as_bytes()).is_some();
            if mentions(kind) && groups.iter().any(|group| mentions(group)) {
                let documents = builder.documents(&source).unwrap_or_default().iter();
                for document in documents.flat_map(|it| it.get("items").map_or(std::slice::from_ref(it), Value::items))
                {
                    let group = document.get("spec").and_then(|spec| spec.get_text("group"));
                    if document.get_text("kind") == Some(kind) && group.is_none_or(|group| groups.contains(group)) {
                        self.learn_from(document);
                    }
                }
            }
        });
    }

    /// Returns the errors that hold under each schema, since it is not known which of them the cluster has.
    fn common_errors(&self, root: &Value, definitions: &[Definition]) -> Vec<FieldError> {
        let mut all = definitions.iter().map(|definition| self.catalog.validate(root, definition));
        let mut common = all.next().unwrap_or_default();
        for errors in all {
            let keep_least = |mine: FieldError| {
                let other = errors.iter().find(|other| other.diagnostic.field == mine.diagnostic.field)?;
                // The schemas are in the order in which threads found them, which must not show.
                let text = |error: &FieldError| error.diagnostic.one_line();
                Some(if text(other) < text(&mine) { other.clone() } else { mine })
            };
            common = common.into_iter().filter_map(keep_least).collect();
        }
        common
    }

    fn report(&self, target: usize, resource: &Resource, errors: Vec<FieldError>) {
        for FieldError { diagnostic, kind } in errors {
            let diagnostic = resource.without_secrets(diagnostic.at_origin(resource.origin()));
            if self.state().passed_over.contains(&(target, diagnostic.origin())) {
                continue;
            }
            match kind {
                FieldErrorKind::Omission => {
                    self.state().omissions.push((resource.id.gvk.group.to_string(), target, diagnostic));
                }
                FieldErrorKind::Unquoted => {
                    let hint = self.quoting_hint(diagnostic.origin());
                    self.findings.add(diagnostic.hint(hint), &[target]);
                }
                FieldErrorKind::Other => self.findings.add(diagnostic, &[target]),
            }
        }
    }

    /// Says how to make a value a string. One that is written as a string has lost its type in a substitution.
    fn quoting_hint(&self, origin: Origin) -> &'static str {
        let first_byte = self.builder.sources().locate(origin).and_then(|it| it.file.bytes.get(it.offset).copied());
        match first_byte {
            Some(b'"' | b'\'' | b'$') => {
                "a variable loses the quotes around it, so put quotes within its value or its default, as in '\"80\"'"
            }
            _ => "put it in quotes",
        }
    }
}
