//! Walks a resource and its schema together.

use std::sync::PoisonError;

use super::node::{Compiled, Node};
use super::{Catalog, FieldError, FieldErrorKind, constraints};
use crate::diagnostic::{Code, Diagnostic, Severity, did_you_mean, listing, nearest};
use crate::schema::format::is_substituted_later;
use crate::schema::validation::check::has_type;
use crate::schema::{ValueKind, builtin};
use crate::yaml::{Data, Key, Origin, Path, Scalar, ScalarKind, Step, Value};

/// The most references that lead to one schema. A longer chain is a cycle.
const MAX_REFERENCES: usize = 16;
/// The most steps for matching one pattern. A value that would take more is not matched.
const MAX_PATTERN_EFFORT: usize = 10_000_000;
/// The most errors in one resource.
const MAX_ERRORS: usize = 1000;

/// The fields that built-in types once had, each with the release that removed it. They suit an older cluster.
const REMOVED: [(&str, &str, &str); 4] = [
    ("ObjectMeta", "initializers", "1.16"),
    ("ObjectMeta", "clusterName", "1.25"),
    ("ServiceSpec", "ipFamily", "1.20"),
    ("ServiceSpec", "topologyKeys", "1.22"),
];

/// Whether a text stands for another that a later tool fills in, or that SOPS decrypts.
pub fn is_placeholder(text: &str) -> bool {
    let starts_name = |rest: &str| rest.starts_with(|first: char| first.is_ascii_uppercase() || first == '_');
    // Pipelines replace tokens such as `__TAG__`, `%TAG%`, `@TAG@` and `#{TAG}#`.
    let has_token = ["__", "%", "@", "#"].iter().any(|mark| text.matches(mark).count() > 1);
    text.starts_with("ENC[") || text.split('$').skip(1).any(starts_name) || has_token || is_substituted_later(text)
}

pub struct Walk<'w> {
    catalog: &'w Catalog,
    /// The steps to the present value, each with the place of its key or its item.
    path: Vec<(PathStep<'w>, Origin)>,
    root_origin: Origin,
    errors: Vec<FieldError>,
}

#[derive(Clone, Copy)]
enum PathStep<'w> {
    Key(&'w str),
    Index(usize),
}

impl<'w> Walk<'w> {
    pub fn new(catalog: &'w Catalog, root: &Value) -> Self {
        Self { catalog, path: Vec::new(), root_origin: root.origin, errors: Vec::new() }
    }

    pub fn resource(mut self, root: &'w Value, node: &'w Node) -> Vec<FieldError> {
        if let Some(node) = self.resolve(node) {
            self.map(root, node.compiled(), true);
        }
        self.errors
    }

    pub fn metadata(mut self, root: &'w Value) -> Vec<FieldError> {
        if let Some((metadata, node)) = root.get("metadata").zip(self.catalog.resolve(builtin::OBJECT_META)) {
            self.child(PathStep::Key("metadata"), metadata.origin, metadata, node);
        }
        self.errors
    }

    fn resolve(&self, mut node: &'w Node) -> Option<&'w Node> {
        for _ in 0..MAX_REFERENCES {
            let Some(name) = &node.compiled().reference else { return Some(node) };
            node = self.catalog.resolve(name)?;
        }
        None
    }

    fn child(&mut self, step: PathStep<'w>, origin: Origin, value: &'w Value, node: &'w Node) {
        // The API server takes a null for an absent field.
        if value.is_null() || value.tag().is_some() || self.errors.len() >= MAX_ERRORS {
            return;
        }
        let Some(node) = self.resolve(node) else { return };
        let valid = &self.catalog.valid;
        let shared = value.shared_id().map(|id| (id, std::ptr::from_ref(node).addr()));
        if shared.as_ref().is_some_and(|key| valid.read().unwrap_or_else(PoisonError::into_inner).contains(key)) {
            return;
        }
        let before = self.errors.len();
        self.path.push((step, origin));
        self.value(value, node);
        self.path.pop();
        if let Some(key) = shared.filter(|_| self.errors.len() == before) {
            valid.write().unwrap_or_else(PoisonError::into_inner).insert(key);
        }
    }

    fn value(&mut self, value: &'w Value, node: &'w Node) {
        let schema = node.compiled();
        if let Some((problem, hint)) = own_problem(value, node) {
            if !value.text().is_some_and(is_placeholder) {
                let error = self.report(value.origin, format!("{} {problem}", self.subject()), hint);
                if schema.kind.is_some_and(|kind| lacks_quotes(value, kind)) {
                    error.kind = FieldErrorKind::Unquoted;
                }
            }
            return;
        }
        match &value.data {
            Data::Scalar(_) => {}
            Data::Map(_) => self.map(value, schema, false),
            Data::List(items) => {
                let Some(item_node) = &schema.items else { return };
                for (index, item) in items.iter().enumerate() {
                    let before = self.errors.len();
                    self.child(PathStep::Index(index), item.origin, item, item_node);
                    if self.errors.len() == before {
                        self.require_merge_key(item, schema);
                    }
                }
            }
        }
    }

    fn map(&mut self, map: &'w Value, schema: &'w Compiled, is_root: bool) {
        let is_resource = is_root || schema.is_embedded_resource;
        let before = self.errors.len();
        let mut has_unknown_key = false;
        for (key, value) in map.as_map().unwrap_or_default() {
            let node = match key.text.as_str() {
                // SOPS removes its own key when it decrypts, and the API server ignores a status.
                "sops" | "status" if is_root => continue,
                "apiVersion" | "kind" if is_resource => continue,
                "metadata" if is_resource => self.catalog.resolve(builtin::OBJECT_META),
                name => schema.properties.get(name).or(schema.other_properties.as_ref()),
            };
            match node {
                Some(node) => self.child(PathStep::Key(&key.text), key.origin, value, node),
                // A `$` starts a directive, which is a hazard of the build.
                None if !schema.is_closed || key.text.starts_with('$') || is_placeholder(&key.text) => {}
                None => {
                    has_unknown_key = true;
                    self.unknown_key(key, value, schema);
                }
            }
        }
        // A misspelt key or a wrong value would break the rules below too, and is reported already.
        let is_missing = |name: &&smol_str::SmolStr| map.get(name).is_none() && !(is_root && *name == "status");
        if !has_unknown_key && schema.required.iter().any(|name| is_missing(&name)) {
            let names = listing(schema.required.iter().filter(is_missing));
            let message = format!("{} lacks {names}, which its schema requires", self.subject());
            self.report(Origin::UNKNOWN, message, Some("add what is missing".into())).kind = FieldErrorKind::Omission;
        }
        if self.errors.len() == before && !has_unknown_key {
            for diagnostic in constraints::broken(map, schema) {
                self.push(diagnostic);
            }
        }
    }

    fn unknown_key(&mut self, key: &'w Key, value: &Value, schema: &'w Compiled) {
        if let Some((_, _, release)) = REMOVED.iter().find(|row| row.0 == schema.type_name && row.1 == key.text) {
            let warning =
                Diagnostic::new(Code::DeprecatedField, format!("Kubernetes {release} removed {:?}", key.text));
            self.push(warning.with_severity(Severity::Warning).at_origin(key.origin).hint("remove the field"));
            return;
        }
        let mut known: Vec<&str> = schema.properties.keys().map(|name| name.as_str()).collect();
        known.sort_unstable();
        let near = nearest(&key.text, &known);
        // Tools leave nulls such as `creationTimestamp` behind, and nothing is lost with them.
        if value.is_null() && near.is_none() {
            return;
        }
        let holds_it = |name: &&&str| {
            self.resolve(&schema.properties[**name]).is_some_and(|it| it.compiled().properties.contains_key(&key.text))
        };
        let hint = match (near, known.iter().filter(holds_it).collect::<Vec<_>>().as_slice()) {
            (None, [inner]) => format!("did you mean to put it under {inner:?}?"),
            _ => did_you_mean(&key.text, &known, "fields here"),
        };
        self.path.push((PathStep::Key(&key.text), value.origin));
        self.report(key.origin, format!("unknown field {:?}", key.text), Some(hint));
        self.path.pop();
    }

    fn require_merge_key(&mut self, item: &Value, list: &Compiled) {
        let Some(key) = list.merge_key.as_ref().filter(|key| item.as_map().is_some() && item.get(key).is_none()) else {
            return;
        };
        // The API server takes an empty reference to a Secret.
        if !matches!(self.path.last(), Some((PathStep::Key("imagePullSecrets" | "secrets"), _))) {
            let message = format!("this item of {} lacks {key:?}", self.subject());
            self.report(item.origin, message, Some("add it, or remove a `-` that splits one item in two".into()));
        }
    }

    /// Names the present value for a message. The name is the same wherever a build has copied the value to.
    fn subject(&self) -> String {
        match self.path[..] {
            [.., (PathStep::Key(key), _)] => format!("{key:?}"),
            [.., (PathStep::Key(key), _), (PathStep::Index(_), _)] => format!("an item of {key:?}"),
            [] => "the resource".into(),
            _ => "this item".into(),
        }
    }

    fn report(&mut self, origin: Origin, message: String, hint: Option<String>) -> &mut FieldError {
        self.push(Diagnostic::new(Code::InvalidField, message).at_origin(origin).optional_hint(hint))
    }

    /// Adds an error about the present value. If it has no place, it gets the nearest one on the path.
    fn push(&mut self, diagnostic: Diagnostic) -> &mut FieldError {
        let origins = self.path.iter().rev().map(|&(_, origin)| origin).chain([self.root_origin]);
        let mut diagnostic = origins.fold(diagnostic, Diagnostic::at_origin);
        if !self.path.is_empty() {
            let step = |&(step, _): &(PathStep, Origin)| match step {
                PathStep::Key(key) => Step::key(key),
                PathStep::Index(index) => Step::Index(index),
            };
            diagnostic = diagnostic.in_field(Path(self.path.iter().map(step).collect()).to_string());
        }
        let position = self.errors.len();
        self.errors.push(FieldError { diagnostic, kind: FieldErrorKind::Other });
        &mut self.errors[position]
    }
}

/// Returns what is wrong with a value itself, as the rest of a sentence about it, and a hint.
fn own_problem(value: &Value, node: &Node) -> Option<(String, Option<String>)> {
    let schema = node.compiled();
    if let Some(kind) = schema.kind.filter(|&kind| !has_kind(value, kind)) {
        let problem = format!("must be {}, not {}", kind.describe(), value.describe());
        return Some((problem, (!lacks_quotes(value, kind)).then(|| type_hint(value, kind))));
    }
    if let Some(Scalar { kind: ScalarKind::String, text }) = value.as_scalar() {
        if let Some(format) = schema.format.filter(|format| !format.accepts(text)) {
            let (name, hint) = format.describe();
            return Some((format!("is not {name}"), Some(hint.into())));
        }
        if !node.choices.is_empty() && !text.is_empty() && !node.choices.contains(&text.as_str()) {
            let hint = nearest(text, node.choices).map(|near| format!("did you mean {near:?}?"));
            return Some((format!("must be one of {}", listing(node.choices)), hint));
        }
        if let Some((pattern, regex)) = &schema.pattern
            && regex.effort(text) <= MAX_PATTERN_EFFORT
            && !regex.is_match(text)
        {
            return Some((format!("must match the pattern `{pattern}`"), None));
        }
    }
    // Whether a collection is in an `enum` depends on what fills its placeholders.
    let bounds = schema.bounds.as_ref().filter(|bounds| !(bounds.has_enum() && value.any_text(&is_placeholder)))?;
    bounds.check_own_rules(value).err().map(|problem| (problem, None))
}

fn has_kind(value: &Value, kind: ValueKind) -> bool {
    match value.as_scalar() {
        Some(Scalar { kind: ScalarKind::Float, .. }) if kind.admits(ScalarKind::Int) => {
            kind.admits(ScalarKind::Float) || has_type(value, "integer")
        }
        Some(scalar) => kind.admits(scalar.kind),
        None => kind.shape() == value.shape(),
    }
}

fn lacks_quotes(value: &Value, kind: ValueKind) -> bool {
    value.as_scalar().is_some() && kind.admits(ScalarKind::String) && !has_kind(value, kind)
}

fn type_hint(value: &Value, kind: ValueKind) -> String {
    match value.text() {
        // kustomize puts quotes around `yes` and `no` itself.
        _ if kind.admits(ScalarKind::Bool) => "write true or false, with no quotes".into(),
        Some(text) if !text.is_empty() && has_kind(&Value::plain(text), kind) => "remove its quotes".into(),
        _ if kind == ValueKind::List => "start each item with `- `".into(),
        _ => format!("write {}", kind.describe()),
    }
}
