//! Decides which built values are secret.
//!
//! A value is secret if it stands in a Secret, or if it holds a text that a step has copied from one. The texts are
//! kept with the resource that got them, so they stay hidden wherever later steps move or extend them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashSet;

use super::Resource;
use crate::diagnostic::{Diagnostic, Identity};
use crate::edit::{HIDDEN, PUBLIC_METADATA, is_secret_key, may_embed_secret};
use crate::yaml::{Data, Origin, Path, Scalar, Step, Value};

/// The keys of a Secret, besides `metadata`, whose values are not secret.
const PUBLIC_KEYS: [&str; 4] = ["apiVersion", "kind", "type", "immutable"];
/// A text that has this many bytes in a row in common with a secret is taken for a copy of it.
const MIN_COMMON_BYTES: usize = 6;

/// Where a value stands in relation to a Secret.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Public,
    SecretRoot,
    SecretMetadata,
    Secret,
}

impl Place {
    /// Returns the place of a child of `parent`, which is at this place. A list's item has no key.
    fn of_child(self, parent: Option<&Value>, key: Option<&str>) -> Self {
        let place = if self == Self::Public && parent.is_some_and(is_nested_secret) { Self::SecretRoot } else { self };
        match (place, key.unwrap_or_default()) {
            (Self::Public, key) if !is_secret_key(key) => Self::Public,
            (Self::SecretRoot, "metadata") => Self::SecretMetadata,
            (Self::SecretRoot, key) if PUBLIC_KEYS.contains(&key) => Self::Public,
            (Self::SecretMetadata, key) if PUBLIC_METADATA.contains(&key) => Self::Public,
            _ => Self::Secret,
        }
    }
}

/// Whether a mapping is a Secret within another resource. A reference to one has `name` beside `kind`.
fn is_nested_secret(map: &Value) -> bool {
    map.get_text("kind") == Some("Secret") && (map.get("metadata").is_some() || map.get("data").is_some())
}

impl Resource {
    /// Records that a text from a Secret has been written into the resource, so that each value that holds it is hidden.
    pub fn taint(&mut self, text: &str) {
        // A number may be printed in another spelling than it was copied in.
        for text in [text.trim(), &Scalar::plain(text).canonical()] {
            if !text.is_empty() && !self.lineage.secret_texts.iter().any(|known| known == text) {
                self.lineage.secret_texts.push(text.into());
            }
        }
    }

    /// Whether any text has been copied into the resource from a Secret.
    pub fn is_tainted(&self) -> bool {
        !self.lineage.secret_texts.is_empty()
    }

    /// Taints the values that a step has written since `old`: those that pass the test, or all if it rewrote a secret.
    pub fn taint_writes(&mut self, old: &Value, is_secret: impl Fn(&str) -> bool) {
        let new = self.root.clone();
        let (before, after) = (scalars(old), scalars(&new));
        let has_rewritten_secret = before.difference(&after).any(|(_, text)| self.holds_copied_secret(text));
        for (_, text) in after.difference(&before).filter(|(_, text)| has_rewritten_secret || is_secret(text)) {
            self.taint(text);
        }
    }

    /// Whether any part of the value at a path is secret.
    pub fn is_secret(&self, path: &[Step], value: &Value) -> bool {
        self.hide(self.place_at(&self.root, path), value).is_some()
    }

    /// Returns the value at a path with `<hidden>` in the place of each secret scalar.
    pub fn redacted(&self, path: &[Step], value: &Value) -> Value {
        self.redacted_in(&self.root, path, value)
    }

    /// Does the same as [`Self::redacted`] for a path in `root`, which is an earlier revision.
    pub fn redacted_in(&self, root: &Value, path: &[Step], value: &Value) -> Value {
        self.hide(self.place_at(root, path), value).unwrap_or_else(|| value.clone())
    }

    /// Returns a path with `<hidden>` in the place of each key that holds a secret, as a Flux variable can put one there.
    pub fn redacted_path(&self, path: &[Step]) -> Path {
        let redact = |step: &Step| match step {
            Step::Key(key) if self.is_secret_name(key) => Step::key(HIDDEN),
            _ => step.clone(),
        };
        Path(path.iter().map(redact).collect())
    }

    /// Returns the identity, with `<hidden>` in the place of each part that holds a secret.
    pub fn redacted_identity(&self) -> Identity {
        self.id.identity().map_parts(|part| if self.is_secret_name(part) { HIDDEN } else { part }.into())
    }

    /// Returns a message about the resource with `<hidden>` in the place of each text that came from a Secret.
    pub fn hide_secrets(&self, message: &str) -> String {
        let mut secrets: Vec<_> = self.lineage.secret_texts.iter().collect();
        // A secret that holds a shorter one must go whole.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.into_iter().fold(message.into(), |message, secret| message.replace(secret.as_str(), HIDDEN))
    }

    /// Does the same as [`Self::hide_secrets`] for each part of a diagnostic that has no line yet.
    pub fn without_secrets(&self, diagnostic: Diagnostic) -> Diagnostic {
        if !self.is_tainted() {
            return diagnostic;
        }
        let hide = |text: &str| self.hide_secrets(text);
        let mut hidden = Diagnostic::new(diagnostic.code, hide(&diagnostic.message))
            .with_severity(diagnostic.severity)
            .at_origin(diagnostic.origin())
            .optional_hint(diagnostic.hint_text().map(hide));
        hidden.field = diagnostic.field.as_deref().map(|field| hide(field).into());
        hidden.resource = diagnostic.resource.as_deref().map(|id| id.map_parts(|part| hide(part).into()).into());
        hidden
    }

    fn is_or_was_secret(&self) -> bool {
        self.id.gvk.kind == "Secret" || self.lineage.was_secret
    }

    fn holds_copied_secret(&self, text: &str) -> bool {
        self.lineage.secret_texts.iter().any(|secret| text.contains(secret.as_str()))
    }

    /// Whether a key or a name holds a copied secret. A short one must be all of it, or ordinary names would be hidden.
    fn is_secret_name(&self, name: &str) -> bool {
        let mut secrets = self.lineage.secret_texts.iter();
        secrets.any(|secret| name == secret || (secret.len() >= MIN_COMMON_BYTES && name.contains(secret.as_str())))
    }

    fn is_secret_text(&self, text: &str) -> bool {
        self.holds_copied_secret(text) || may_embed_secret(text)
    }

    fn place_at(&self, root: &Value, path: &[Step]) -> Place {
        let mut place = if self.is_or_was_secret() { Place::SecretRoot } else { Place::Public };
        let mut value = Some(root);
        for step in path {
            if value.and_then(Value::text).is_some_and(|text| self.is_secret_text(text)) {
                return Place::Secret;
            }
            place = place.of_child(value, step.as_key());
            value = match step {
                Step::Key(key) => value.and_then(|map| map.get(key)),
                Step::Index(index) => value.and_then(|list| list.items().get(*index)),
                Step::Inside => None,
            };
        }
        place
    }

    /// Returns the redacted value, or none if no part of it is secret.
    fn hide(&self, place: Place, value: &Value) -> Option<Value> {
        if let Some(text) = value.text() {
            let is_secret = place == Place::Secret || self.is_secret_text(text);
            return is_secret.then(|| value.with_data(Data::Scalar(Scalar::string(HIDDEN))));
        }
        let mut redacted: Option<Value> = None;
        // An env file makes a key of each line of a pasted PEM or JSON text, and some of those can be no key's name.
        let has_secret_keys = place == Place::Secret && value.entries().any(|(key, _)| key.contains([' ', '"', '+']));
        for (position, child) in value.children().enumerate() {
            let key = value.as_map().map(|entries| entries[position].0.text.as_str());
            if let Some(hidden) = self.hide(place.of_child(Some(value), key), child) {
                redacted.get_or_insert_with(|| value.clone()).set_child(position, hidden);
            }
            if key.is_some_and(|key| has_secret_keys || self.is_secret_name(key))
                && let Data::Map(entries) = &mut redacted.get_or_insert_with(|| value.clone()).data
            {
                entries[position].0.scalar = Scalar::string(HIDDEN);
            }
        }
        redacted
    }
}

fn scalars(root: &Value) -> FxHashSet<(Origin, &str)> {
    let mut found = FxHashSet::default();
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        found.extend(value.text().map(|text| (value.origin, text)));
        pending.extend(value.children());
    }
    found
}

/// The secrets that a function has been given. A function does not say what it copies, so its writes are compared
/// with these.
#[derive(Default)]
pub struct KnownSecrets {
    /// Each run of [`MIN_COMMON_BYTES`] bytes in any secret.
    runs: FxHashSet<[u8; MIN_COMMON_BYTES]>,
    short: FxHashSet<Vec<u8>>,
}

impl KnownSecrets {
    pub fn of<'r>(resources: impl IntoIterator<Item = &'r Resource>) -> Self {
        let mut known = Self::default();
        for resource in resources {
            let maps = ["data", "stringData"].into_iter().filter(|_| resource.is_or_was_secret());
            let own = maps.filter_map(|key| resource.root.get(key)).flat_map(Value::children).filter_map(Value::text);
            for text in own.chain(resource.lineage.secret_texts.iter().map(|text| text.as_str())) {
                known.add(text.as_bytes());
                known.add(BASE64_STANDARD.encode(text).as_bytes());
                known.add(&BASE64_STANDARD.decode(text.replace('\n', "")).unwrap_or_default());
            }
        }
        known
    }

    fn add(&mut self, secret: &[u8]) {
        self.runs.extend(secret.array_windows());
        if (1..MIN_COMMON_BYTES).contains(&secret.len()) {
            self.short.insert(secret.into());
        }
    }

    fn occur_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        bytes.array_windows().any(|run| self.runs.contains(run))
            || (1..MIN_COMMON_BYTES).flat_map(|length| bytes.windows(length)).any(|part| self.short.contains(part))
    }

    /// Taints the values in a resource's history that look like a secret, if their origins pass a test.
    pub fn taint_history(&self, resource: &mut Resource, test: impl Fn(Origin) -> bool) {
        let lineage = resource.lineage.clone();
        for (origin, text) in lineage.revisions().flat_map(|revision| scalars(&revision.root)) {
            if self.occur_in(text) && test(origin) {
                resource.taint(text);
            }
        }
    }

    /// Taints what a function has written, where it may be a secret. A new resource has no `old` root.
    ///
    /// `copies` are the values that the function is known to have read. If one is secret, any small part of it may have
    /// been written, so then only a plain copy of another one is public.
    pub fn taint_copies(&self, resource: &mut Resource, old: Option<&Value>, copies: &[Value]) {
        if self.runs.is_empty() && self.short.is_empty() {
            return;
        }
        let texts = copies.iter().flat_map(scalars).map(|(_, text)| text);
        let (secret, public): (FxHashSet<&str>, FxHashSet<&str>) = texts.partition(|text| self.occur_in(text));
        let is_secret = |text: &str| self.occur_in(text) || !(secret.is_empty() || public.contains(text));
        resource.taint_writes(old.unwrap_or(&Value::map([])), is_secret);
    }
}
