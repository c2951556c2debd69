//! Finds each field of a resource that the API server would refuse or drop.
//!
//! Only what is certain is reported. A placeholder or an encrypted value fits any type, and an API version with no
//! schema is not checked against that of another. Messages quote keys and schemas, but never a value.

mod choices;
mod constraints;
mod crd;
mod node;
mod walk;

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use kube::core::GroupVersionKind;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Identity, is_typo};
use crate::krm::CRD;
use crate::schema::builtin;
use crate::yaml::{SharedId, Value};
use node::{Dialect, Node};
use walk::Walk;

/// A field that breaks its schema.
#[derive(Clone)]
pub struct FieldError {
    pub diagnostic: Diagnostic,
    pub kind: FieldErrorKind,
}

#[derive(Clone, Copy)]
pub enum FieldErrorKind {
    /// The field is required and missing, which a mutating webhook may mend before the API server looks.
    Omission,
    /// A number or a boolean stands in place of a string. The error has no hint, as that depends on the source text.
    Unquoted,
    Other,
}

/// The schema of one version of a kind.
#[derive(Clone)]
pub struct Definition(Arc<Node>);

/// The schemas that resources are checked against. It may be used on several threads.
#[derive(Default)]
pub struct Catalog {
    /// The kinds that the user's own schemas describe. These win over any other.
    given: FxHashMap<GroupVersionKind, Definition>,
    /// The definitions of the user's OpenAPI documents, for resolving a `$ref`.
    named: FxHashMap<SmolStr, Definition>,
    /// The different schemas that CRDs have given each kind.
    from_crds: Mutex<FxHashMap<GroupVersionKind, Vec<Definition>>>,
    /// The shared collections that have passed, each with the address of its schema.
    valid: RwLock<FxHashSet<(SharedId, usize)>>,
}

impl Catalog {
    /// Adds a CRD, an OpenAPI document or a list of those from the user, and returns whether it was any of these.
    pub fn add_given(&mut self, document: &Value) -> bool {
        let definitions = document.get("definitions").or_else(|| document.get("components")?.get("schemas"));
        if document.get_text("kind") == Some(CRD) {
            self.given.extend(crd::versions(document).into_iter().map(|(of, node)| (of, Definition(node.into()))));
        } else if let Some(definitions) = definitions {
            for (name, schema) in definitions.entries() {
                self.add_named(name, schema);
            }
        } else {
            let list = document.get("items").or_else(|| document.get("schemas")).unwrap_or(document);
            let added = list.items().iter().filter(|item| self.add_given(item)).count();
            return added > 0 || list.as_list().is_some_and(<[_]>::is_empty);
        }
        true
    }

    fn add_named(&mut self, name: &str, schema: &Value) {
        let dialect = if builtin::definition(name).is_some() { Dialect::Builtin } else { Dialect::Pruned };
        let definition = Definition(Node::new(schema, dialect).named(name).into());
        let kinds = schema.get("x-kubernetes-group-version-kind");
        for listed in kinds.into_iter().flat_map(|kinds| kinds.as_list().unwrap_or(std::slice::from_ref(kinds))) {
            let [group, version, kind] = ["group", "version", "kind"].map(|key| listed.get_text(key).unwrap_or(""));
            self.given.insert(GroupVersionKind::gvk(group, version, kind), definition.clone());
        }
        self.named.insert(name.into(), definition);
    }

    /// Adds the schemas of a CRD, and returns each with its kind.
    pub fn add_crd(&self, crd: &Value) -> Vec<(GroupVersionKind, Definition)> {
        let mut from_crds = self.from_crds.lock().unwrap_or_else(PoisonError::into_inner);
        let add = |(of, node): (GroupVersionKind, Node)| {
            let known = from_crds.entry(of.clone()).or_default();
            let position = known.iter().position(|known| known.0.is_copy_of(&node)).unwrap_or_else(|| {
                known.push(Definition(node.into()));
                known.len() - 1
            });
            (of, known[position].clone())
        };
        crd::versions(crd).into_iter().map(add).collect()
    }

    /// Returns the schema that the user or Kubernetes itself gives a kind.
    pub fn definition(&self, of: &GroupVersionKind) -> Option<Definition> {
        self.given.get(of).or_else(|| node::builtin_kind(of)).cloned()
    }

    /// Returns each schema that a CRD has given a kind.
    pub fn crd_definitions(&self, of: &GroupVersionKind) -> Vec<Definition> {
        self.from_crds.lock().unwrap_or_else(PoisonError::into_inner).get(of).cloned().unwrap_or_default()
    }

    /// Checks a resource against the schema of its kind.
    pub fn validate(&self, resource: &Value, definition: &Definition) -> Vec<FieldError> {
        about(resource, Walk::new(self, resource).resource(resource, &definition.0))
    }

    /// Checks what holds for a resource of any kind: its metadata, and that its kind may exist.
    pub fn validate_header(&self, resource: &Value, of: &GroupVersionKind) -> Vec<FieldError> {
        let mut errors = Walk::new(self, resource).metadata(resource);
        errors.extend(
            misnamed_kind(resource, of).map(|diagnostic| FieldError { diagnostic, kind: FieldErrorKind::Other }),
        );
        about(resource, errors)
    }

    /// Returns the definition that a `$ref` names.
    fn resolve(&self, name: &str) -> Option<&Node> {
        self.named.get(name).or_else(|| node::builtin_definition(name)).map(|definition| &*definition.0)
    }
}

fn about(resource: &Value, mut errors: Vec<FieldError>) -> Vec<FieldError> {
    let text = |map: Option<&Value>, key| map.and_then(|map| map.get_text(key)).unwrap_or_default().into();
    for error in &mut errors {
        error.diagnostic.resource = Some(Arc::new(Identity {
            api_version: text(Some(resource), "apiVersion"),
            kind: text(Some(resource), "kind"),
            name: text(resource.get("metadata"), "name"),
            namespace: text(resource.get("metadata"), "namespace"),
        }));
    }
    errors
}

/// Returns an error if a kind that has no schema is a built-in one with a slip in its `kind` or its group.
fn misnamed_kind(resource: &Value, of: &GroupVersionKind) -> Option<Diagnostic> {
    let error = |key: &'static str, message: &str, meant: String| {
        let diagnostic = Diagnostic::new(Code::InvalidField, message).at_origin(resource.get(key)?.origin);
        Some(diagnostic.in_field(key).hint(format!("did you mean {meant:?}?")))
    };
    let is_sibling = |known: &GroupVersionKind| known.group == of.group && known.version == of.version;
    if let Some(near) = node::builtin_kinds().find(|known| is_sibling(known) && is_typo(&of.kind, &known.kind)) {
        return error("kind", "this API version has no such kind", near.kind.clone());
    }
    // The group of a custom resource has a dot, and `extensions` once held the kinds of several other groups.
    if of.group.contains('.') || of.group == "extensions" || walk::is_placeholder(&of.api_version()) {
        return None;
    }
    let namesakes = || node::builtin_kinds().filter(|known| known.kind == of.kind);
    if namesakes().any(|known| known.group == of.group) {
        return None;
    }
    let meant =
        namesakes().max_by_key(|known| (kube::core::Version::parse(&known.version).priority(), &known.group))?;
    error("apiVersion", &format!("this API group has no kind {}", of.kind), meant.api_version())
}
