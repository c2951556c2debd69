//! Decides which values stay out of messages and reports.
//!
//! A value is secret if it is in a Secret at any depth, is meant for one, was copied from one, or belongs to a setter
//! that fills one.

mod sensitivity;
mod setters;
mod source_text;

use super::journal::Snapshot;
use super::{Editor, Field};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{Role, is_encrypted, mentions_secrets};
use crate::yaml::{Data, NodeId, Position, Shape, Step, Tree, Value};

pub use sensitivity::{HIDDEN, Sensitivity};
pub(super) use setters::SecretSetters;
pub use source_text::Redactor;

/// The keys of `metadata` that are not secret even in a Secret.
pub const PUBLIC_METADATA: [&str; 3] = ["name", "namespace", "labels"];

impl Editor {
    /// Returns whether the field's value, or a value that is written there, may be shown.
    pub fn sensitivity(&self, field: &Field) -> Sensitivity {
        let is_secret = self.cause.sensitivity.is_secret
            || self.resources().identity(field.resource).kind == "Secret"
            || field.path.iter().any(|step| matches!(step, Step::Key(key) if is_secret_key(key)))
            || (self.may_hold_secrets() && self.is_secret_field(field));
        Sensitivity { is_secret }
    }

    /// Returns whether the field is secret, or would be once it is created.
    fn is_secret_field(&self, field: &Field) -> bool {
        let nearest = self.nearest_node(field);
        let is_meant_for_secret = |step: &Step| matches!(step, Step::Key(key) if self.is_secret_under(nearest, key));
        self.is_secret(nearest) || (self.node(field).is_none() && field.path.iter().any(is_meant_for_secret))
    }

    /// Returns the sensitivity of a node that was found at or under the field.
    pub(super) fn sensitivity_of(&self, field: &Field, node: NodeId) -> Sensitivity {
        self.sensitivity(field).and(Sensitivity { is_secret: self.may_hold_secrets() && self.is_secret(node) })
    }

    /// Does the same as [`Self::sensitivity`], but treats even a Secret's name, namespace and labels as public.
    pub(super) fn sensitivity_except_metadata(&self, field: &Field) -> Sensitivity {
        let is = |step: &Step, keys: &[&str]| matches!(step, Step::Key(key) if keys.contains(&key.as_str()));
        let outside = field.path.split(|step| is(step, &["data", "stringData", "secretGenerator"])).next();
        let mut pairs = outside.unwrap_or_default().windows(2);
        let is_public = pairs.any(|pair| is(&pair[0], &["metadata"]) && is(&pair[1], &PUBLIC_METADATA));
        if is_public { Sensitivity::default() } else { self.sensitivity(field) }
    }

    /// Returns a copy of a field's value, and the sensitivity to give to the [`Cause`](super::Cause) that writes it
    /// elsewhere.
    pub fn copy(&self, field: &Field) -> Result<(Value, Sensitivity)> {
        let node = self.node(field).ok_or(crate::yaml::Error::NoSuchPath)?;
        let value = self.tree().value(node)?;
        if self.resources().resource(field.resource).sops_mode.is_some() && is_encrypted(&value) {
            let message = "this value is encrypted with SOPS, and a copy would be ciphertext that nothing decrypts";
            return Err(Diagnostic::new(Code::Encrypted, message)
                .hint("decrypt the file first, as in `sops decrypt FILE | inlay apply`"));
        }
        self.journal.copied.borrow_mut().push(node);
        if self.is_public_metadata(field, node) {
            return Ok((value, Sensitivity::default()));
        }
        let holds_secret = self.may_hold_secrets() && self.redact(node, &mut value.clone());
        Ok((value, self.sensitivity(field).and(Sensitivity { is_secret: holds_secret })))
    }

    /// Returns whether the node is a Secret's name, its namespace or one of its labels, and holds nothing secret.
    ///
    /// Workloads are often given a Secret's name, which must not hide all of their values.
    fn is_public_metadata(&self, field: &Field, node: NodeId) -> bool {
        let [Step::Key(top), Step::Key(key), ..] = &field.path[..] else { return false };
        let tree = self.tree();
        let resource = self.resources().resource(field.resource);
        top == "metadata"
            && PUBLIC_METADATA.contains(&key.as_str())
            && resource.identity.kind == "Secret"
            && !resource.is_tainted
            && !resource.feeds_secret
            && tree.shape(node) == Shape::Scalar
            && !self.holds_secret_setter(node)
            && !tree.is_shared(node)
            && tree.aliases_showing(node).is_empty()
    }

    /// Copies a node for a report, with `<hidden>` in the place of each secret part.
    pub(super) fn snapshot(&self, node: NodeId, sensitivity: Sensitivity) -> Result<Snapshot> {
        if sensitivity.is_secret {
            return Ok(Snapshot::of_text(HIDDEN));
        }
        let mut value = self.tree().bare_value(node)?;
        self.redact(node, &mut value);
        let snapshot = Snapshot::of(&value);
        self.tree().spend(snapshot.size())?;
        Ok(snapshot)
    }

    /// Replaces the secret parts of `value`, which is a copy of `node`, and returns whether there were any.
    fn redact(&self, node: NodeId, value: &mut Value) -> bool {
        let tree = self.tree();
        let mut has_hidden = false;
        let mut child = |node: Option<NodeId>, key: &str, value: &mut Value| {
            let is_secret =
                is_secret_key(key) || node.is_none_or(|node| self.may_hold_secrets() && self.is_secret(node));
            if is_secret {
                *value = Value::string(HIDDEN);
            }
            has_hidden |= is_secret || node.is_some_and(|node| self.redact(node, value));
        };
        match &mut value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                for (node, item) in tree.items(node).zip(items) {
                    child(Some(node), "", item);
                }
            }
            Data::Map(entries) => {
                for (key, value) in entries.iter_mut() {
                    child(tree.get(node, &key.text), &key.text, value);
                }
            }
        }
        has_hidden
    }

    /// Hides the source line of a syntax error if the run has met a Secret, since text that did not parse may hold
    /// anything.
    pub fn redact_syntax_error(&self, error: Diagnostic) -> Diagnostic {
        error.hide_source_line(self.may_hold_secrets())
    }

    /// Returns whether any value of the run can be secret. Most runs never meet a Secret, and skip all further checks.
    pub(super) fn may_hold_secrets(&self) -> bool {
        self.workspace.resources.sources.may_hold_secrets || !self.secret_setters.names.is_empty()
    }

    /// Returns whether the node is secret where it stands, or in any place where an alias shows it.
    pub(super) fn is_secret(&self, node: NodeId) -> bool {
        let tree = self.tree();
        let is_under_secret = |node| {
            tree.ancestors(node).zip(tree.ancestors(node).skip(1)).any(|(child, parent)| {
                let key = || tree.key_of(child).and_then(|key| tree.text(key));
                self.is_secret_resource(child) || key().is_some_and(|key| self.is_secret_under(parent, &key))
            })
        };
        tree.text(node).is_some_and(|text| may_embed_secret(&text))
            || self.holds_secret_setter(node)
            || is_under_secret(node)
            || tree.aliases_showing(node).into_iter().any(is_under_secret)
    }

    /// Returns whether the mapping is a resource whose values are all secret. A reference to a Secret, which has
    /// `name` beside `kind`, is not.
    fn is_secret_resource(&self, map: NodeId) -> bool {
        let has = |key| self.tree().get(map, key).is_some();
        let resource = self.resources().id_of(map).map(|id| self.resources().resource(id));
        resource.is_some_and(|resource| resource.feeds_secret || resource.is_tainted)
            || (names_secret(self.tree(), map) && (has("metadata") || !has("name")))
    }

    /// Returns whether the value under `key` in the mapping `parent` is meant for a Secret.
    fn is_secret_under(&self, parent: NodeId, key: &str) -> bool {
        let tree = self.tree();
        let targets_secret = |map, key| tree.get(map, key).is_some_and(|target| names_secret(tree, target));
        match key {
            // A patch in a file of its own does not say what it is aimed at.
            "data" => names_secret(tree, parent) || tree.get(parent, "kind").is_none(),
            "value" => tree
                .get_text(parent, "path")
                .is_some_and(|path| path.starts_with("/stringData") || path.starts_with("/data")),
            "patch" | "jsonPatches" => targets_secret(parent, "target") || targets_secret(parent, "selector"),
            "sourceValue" => {
                tree.get(parent, "targets").is_some_and(|all| tree.items(all).any(|one| targets_secret(one, "select")))
            }
            _ => is_secret_key(key),
        }
    }

    /// Returns the file and the position of a node. The excerpt is empty if its line may hold a secret.
    pub fn redacted_position(&self, node: NodeId) -> Option<(String, Position)> {
        let resources = self.resources();
        let tree = self.tree();
        let (source, mut position) = tree.position(resources.sources.any_has_name().then_some(node)?)?;
        let name = resources.sources.name(source)?.to_string();
        let is_plain = || {
            let resource =
                tree.document_of(node).and_then(|root| resources.id_of(root)).map(|id| resources.resource(id));
            resource.is_some_and(|resource| resource.role() == Role::Ordinary && !resource.identity.kind.is_empty())
        };
        if self.may_hold_secrets()
            && (!is_plain() || self.is_secret(node) || mentions_secrets(tree.document_text(node)))
        {
            position.excerpt = Default::default();
        }
        Some((name, position))
    }
}

/// Returns whether all that stands under this key is secret, in any document.
pub fn is_secret_key(key: &str) -> bool {
    key == "stringData" || key == "secretGenerator"
}

/// Returns whether the mapping's `kind` is Secret. In a selector, that may be one alternative of a regex.
fn names_secret(tree: &Tree, map: NodeId) -> bool {
    tree.get_text(map, "kind").is_some_and(|kind| kind.contains("Secret") && mentions_secrets(&kind))
}

/// Returns whether a string may be a document with a Secret in it.
pub fn may_embed_secret(text: &str) -> bool {
    text.contains(':')
        && ["kind", "secretGenerator", "stringData"].iter().any(|key| text.contains(key))
        && mentions_secrets(text)
}
