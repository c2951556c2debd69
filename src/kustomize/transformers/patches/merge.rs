//! kustomize's strategic merge, which is not kubectl's.
//!
//! It goes through the whole resource, also where the patch says nothing. So any merge patch drops the
//! keys that have no value, and folds the entries of a list that share a merge key.

use super::hazards;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Cause, Id, Resource, Schema, scalar};
use crate::kustomize::transformers::shared_values::SharedWrites;
use crate::yaml::{Data, Origin, Shape, Style, Value};

pub const DIRECTIVE: &str = "$patch";

/// The parts of its identity that a merge patch may change in a resource.
#[derive(Clone, Copy, Default)]
pub struct Renames {
    pub name: bool,
    pub kind: bool,
}

pub fn apply(context: &Context, resource: &mut Resource, patch: &Value, renames: Renames) -> Result<()> {
    if renames.name || renames.kind {
        resource.remember_id();
    }
    if patch.get_text(DIRECTIVE) == Some("replace") {
        return Ok(());
    }
    resource.grow(patch, 0)?;
    context.charge(resource.size)?;
    let annotations = patch.get("metadata").and_then(|metadata| metadata.get("annotations"));
    let may_drop_history = annotations.is_some_and(Value::is_null)
        || [Some(patch), patch.get("metadata"), annotations]
            .into_iter()
            .flatten()
            .any(|map| map.get(DIRECTIVE).is_some());
    if may_drop_history {
        resource.with_records_exposed(|resource| merge_into(context, resource, patch, renames))?;
    } else {
        merge_into(context, resource, patch, renames)?;
    }
    resource.record(Cause::merge(patch));
    Ok(())
}

fn merge_into(context: &Context, resource: &mut Resource, patch: &Value, renames: Renames) -> Result<()> {
    let mut merger =
        Merger { context, id: &resource.id, shared_keys: &resource.shared_keys, writes: SharedWrites::default() };
    let outcome = merger.merge(Old::Value(&resource.root), Some(patch), Schema::Unknown)?;
    let writes = merger.writes;
    match outcome {
        Outcome::Keep => {}
        Outcome::Remove => resource.root = Value::plain("null"),
        Outcome::Set(merged) => {
            let old = std::mem::replace(&mut resource.root, merged);
            restore_identity(&mut resource.root, &old, renames);
        }
    }
    writes.spread(context, resource);
    Ok(())
}

/// Merges two mappings that are no resources, such as a chart's values.
pub fn merge_values(context: &Context, old: &Value, patch: &Value) -> Result<Value> {
    let mut merger = Merger { context, id: &Id::default(), shared_keys: &[], writes: SharedWrites::default() };
    Ok(match merger.merge(Old::Value(old), Some(patch), Schema::Unknown)? {
        Outcome::Keep => old.clone(),
        Outcome::Set(merged) => merged,
        Outcome::Remove => Value::map([]),
    })
}

fn restore_identity(root: &mut Value, old: &Value, renames: Renames) {
    if let Some(kind) = old.get("kind").filter(|_| !renames.kind) {
        root.insert("kind", kind.clone());
    }
    let old_field = |key| old.get("metadata")?.get(key).filter(|value| !value.is_null() && value.text() != Some(""));
    let Some(metadata) = scalar::map_under(root, "metadata", old.origin) else { return };
    if let Some(name) = old_field("name").filter(|_| !renames.name) {
        metadata.insert("name", name.clone());
    }
    match old_field("namespace") {
        Some(namespace) => metadata.insert("namespace", namespace.clone()),
        None => drop(metadata.remove("namespace")),
    }
}

/// What a field held before the merge.
#[derive(Clone, Copy)]
pub enum Old<'v> {
    Missing,
    Value(&'v Value),
    /// The field lies within something that the patch adds or replaces, so kustomize merges the patch with itself.
    Patch,
}

/// What becomes of a field.
pub enum Outcome {
    Keep,
    Set(Value),
    Remove,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    pub fn read(value: &Value) -> Result<Self> {
        match value.text() {
            Some("merge") => Ok(Self::Merge),
            Some("replace") => Ok(Self::Replace),
            Some("delete") => Ok(Self::Delete),
            _ => Err(Diagnostic::new(Code::InvalidPatch, "`$patch` must be merge, replace or delete")
                .at_origin(value.origin)),
        }
    }
}

pub struct Merger<'m> {
    pub context: &'m Context<'m>,
    pub id: &'m Id,
    shared_keys: &'m [Origin],
    writes: SharedWrites,
}

impl<'m> Merger<'m> {
    pub fn merge(&mut self, old: Old, patch: Option<&Value>, schema: Schema<'m>) -> Result<Outcome> {
        let own = if let Old::Value(own) = old { Some(own) } else { None };
        if patch.is_some_and(Value::is_null) {
            return Ok(Outcome::Remove);
        }
        let Some(value) = own.filter(|own| !own.is_null()).or(patch) else {
            return Ok(if own.is_none_or(|null| null.text() == Some("")) { Outcome::Remove } else { Outcome::Keep });
        };
        if let Some(patch) = patch.filter(|patch| patch.shape() != value.shape()) {
            let message = format!("the patch gives {}, but the field is {}", patch.describe(), value.describe());
            return Err(Diagnostic::new(Code::TypeMismatch, message)
                .at_origin(patch.origin)
                .hint("use a JSON patch to give a field another shape"));
        }
        let old = if own.is_some_and(Value::is_null) { Old::Missing } else { old };
        match (value.shape(), patch) {
            (Shape::Map, _) => self.merge_map(old, value, patch, schema),
            (Shape::List, _) if let Some(key) = key_in_comment(value).or_else(|| key_in_comment(patch?)) => {
                self.merge_list(old, patch, &[&key], Schema::Unknown)
            }
            (Shape::List, _) if let Some(keys) = schema.merge_keys() => {
                self.merge_list(old, patch, &keys, schema.items())
            }
            (_, None) => Ok(Outcome::Keep),
            (Shape::List, Some(patch)) => {
                hazards::check_replaced_list(self.context, self.id, own, patch);
                Ok(Outcome::Set(restyled(own, patch.clone())))
            }
            (Shape::Scalar, Some(patch)) => {
                let Some(mut field) = own.cloned() else {
                    return Ok(Outcome::Set(scalar::quoted_by_merge(patch).unwrap_or_else(|| patch.clone())));
                };
                scalar::assign(&mut field, patch.clone());
                Ok(Outcome::Set(field))
            }
        }
    }

    /// `value` is the old mapping, or the patch if there is no old one.
    fn merge_map(&mut self, old: Old, value: &Value, patch: Option<&Value>, schema: Schema<'m>) -> Result<Outcome> {
        let directive = patch.and_then(|patch| patch.get(DIRECTIVE)).map(Directive::read).transpose()?;
        if directive == Some(Directive::Delete) {
            return Ok(Outcome::Remove);
        }
        let schema = match schema {
            Schema::Unknown => {
                let of_object = |object| Schema::of_object(self.context.openapi.get(), object);
                of_object(value).or_else(|| of_object(patch?)).unwrap_or(Schema::Unknown)
            }
            known => known,
        };
        let own = if let Old::Value(own) = old { Some(own) } else { None };
        let kept = own.filter(|_| directive != Some(Directive::Replace));
        let mut changes: Vec<(usize, Option<Value>)> = Vec::new();
        for (position, (key, child)) in kept.and_then(Value::as_map).unwrap_or_default().iter().enumerate() {
            let in_patch = patch.and_then(|patch| first_value(patch, &key.text));
            if in_patch.is_none() && child.text().is_some_and(|text| !text.is_empty()) {
                changes.extend(scalar::quoted_by_merge(child).map(|quoted| (position, Some(quoted))));
                continue;
            }
            match self.merge(Old::Value(child), in_patch, schema.field(&key.text))? {
                Outcome::Keep => {}
                Outcome::Remove => changes.push((position, None)),
                Outcome::Set(new) => {
                    self.writes.record(self.shared_keys, key, &new);
                    changes.push((position, Some(new)));
                }
            }
        }
        if patch.is_none() && changes.is_empty() {
            return Ok(Outcome::Keep);
        }
        let mut entries = kept.and_then(Value::as_map).unwrap_or_default().to_vec();
        for (position, change) in changes.into_iter().rev() {
            match change {
                Some(new) => entries[position].1 = new,
                None => drop(entries.remove(position)),
            }
        }
        for (key, child) in patch.and_then(Value::as_map).unwrap_or_default() {
            if key.text == DIRECTIVE
                || kept.is_some_and(|kept| kept.get(&key.text).is_some())
                || !patch
                    .and_then(|patch| first_value(patch, &key.text))
                    .is_some_and(|first| std::ptr::eq(first, child))
            {
                continue;
            }
            let old = if kept.is_some() { Old::Missing } else { Old::Patch };
            if let Outcome::Set(new) = self.merge(old, Some(child), schema.field(&key.text))? {
                hazards::check_key(self.context, self.id, key);
                entries.push((key.clone(), new));
            }
        }
        self.context.charge(entries.len() * (1 + patch.and_then(Value::as_map).map_or(0, <[_]>::len) / 8))?;
        let mut merged = kept.or(patch).unwrap_or(value).with_data(Data::Map(entries.into()));
        merged.style = patch.map_or(merged.style, |patch| patch.style);
        Ok(Outcome::Set(restyled(own, merged)))
    }
}

/// Returns the value under a key of a patch. Of two equal keys, kustomize takes the first.
fn first_value<'v>(map: &'v Value, key: &str) -> Option<&'v Value> {
    map.entries().find(|(own, _)| *own == key).map(|(_, value)| value)
}

/// Returns the merge key that a comment such as `# {"x-kubernetes-patch-merge-key": "name", ...}` gives a list.
fn key_in_comment(list: &Value) -> Option<String> {
    let comments = list.comment().into_iter().chain(list.comments_above().last().map(String::as_str));
    let schema = comments
        .filter_map(|comment| serde_json::from_str::<serde_json::Value>(comment.strip_prefix('#')?).ok())
        .next()?;
    schema["x-kubernetes-patch-strategy"].as_str()?.split(',').find(|&strategy| strategy == "merge")?;
    schema["x-kubernetes-patch-merge-key"].as_str().map(String::from)
}

/// Gives a new collection the style of the old one, unless that was empty.
///
/// The style decides what a key with no value means: within braces, kustomize prints it as an empty string.
pub fn restyled(old: Option<&Value>, mut new: Value) -> Value {
    match old {
        Some(old) if old.is_null() => new.style = Style::Block,
        Some(old) if old.children().next().is_some() => new.style = old.style,
        _ => {}
    }
    new
}
