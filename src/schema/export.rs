//! Exports all schemas as one OpenAPI v2 document, with the extensions by which kustomize merges lists.

use kube::core::GroupVersionKind;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::{ListMerge, Schema, Schemas, ValueKind, builtin};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{Identity, Resources};

const GVK: &str = "x-kubernetes-group-version-kind";

/// Returns the built-in types as OpenAPI, with the schemas that are in force laid over them.
pub fn merged_openapi(schemas: &mut Schemas, resources: &mut Resources) -> Result<String> {
    schemas.load_sources(resources)?;
    let described = described_kinds(schemas)?;
    let mut export = Export { schemas, definitions: Map::new(), names: FxHashMap::default(), queue: Vec::new() };
    for (name, raw) in builtin::definitions() {
        export.definitions.insert(
            name.into(),
            to_json(raw).map_err(|error| Diagnostic::new(Code::InvalidSchema, error.to_string()))?,
        );
    }
    for (identity, name) in builtin::kinds().filter(|(identity, _)| !described.contains(identity)) {
        export.definitions[name][GVK] = json!([identity]);
    }
    let mut paths = Map::new();
    for identity in &described {
        let schema = export.schemas.of_kind(
            resources,
            &Identity {
                api_version: identity.api_version().into(),
                kind: identity.kind.as_str().into(),
                ..Identity::default()
            },
        )?;
        let group: Vec<&str> = identity.group.rsplit('.').filter(|part| !part.is_empty()).collect();
        let name = export.free_name(&[&group[..], &[&identity.version, &identity.kind]].concat().join("."));
        let mut definition = export.object(schema, &name)?;
        definition[GVK] = json!([identity]);
        export.definitions.insert(name, definition);
        // kustomize learns from the paths whether a kind has a namespace.
        if let Some((is_namespaced, plural)) = export.schemas.library.crds.get(identity) {
            let path = format!(
                "/apis/{}/{}{plural}",
                identity.api_version(),
                if *is_namespaced { "namespaces/{namespace}/" } else { "" }
            );
            paths.insert(path, json!({"get": {"responses": {"200": {"description": "OK"}}, GVK: identity}}));
        }
    }
    while let Some((schema, name)) = export.queue.pop() {
        let definition = export.object(schema, &name)?;
        export.definitions.insert(name, definition);
    }
    let info = json!({"title": "Kubernetes, with custom resources", "version": "1"});
    Ok(format!("{:#}\n", json!({"swagger": "2.0", "info": info, "paths": paths, "definitions": export.definitions})))
}

fn to_json(raw: builtin::RawDefinition) -> serde_json::Result<Value> {
    let (json, properties) = raw.parts();
    let mut schema: Value = serde_json::from_str(&json)?;
    for (name, property) in properties {
        schema["properties"][name] = to_json(property)?;
    }
    Ok(schema)
}

/// Returns the kinds that a schema file or a hint describes, sorted.
fn described_kinds(schemas: &Schemas) -> Result<Vec<GroupVersionKind>> {
    let mut kinds: Vec<_> = schemas.library.kinds().cloned().collect();
    for hint in &schemas.library.hints {
        kinds.extend(builtin::kinds().map(|(identity, _)| identity).filter(|identity| hint.applies_to(identity)));
        if let (Some(group), Some(version)) = (&hint.group, &hint.version) {
            kinds.push(GroupVersionKind::gvk(group, version, &hint.kind));
        }
    }
    if let Some(hint) = schemas.library.hints.iter().find(|hint| !kinds.iter().any(|kind| hint.applies_to(kind))) {
        let message = format!("kustomize needs the group and version of {}, and no file gives them", hint.kind);
        return Err(hint
            .location
            .diagnostic(Code::InvalidSchema, message)
            .hint("add `group` and `version` to the hint, or give the CRD too"));
    }
    kinds.sort_by_key(|of| (of.api_version(), of.kind.clone()));
    kinds.dedup();
    Ok(kinds)
}

/// The definitions that have been written, and those that are still to be.
struct Export<'s> {
    schemas: &'s mut Schemas,
    definitions: Map<String, Value>,
    /// The name of each nested object's definition. Each is written once, so a cycle ends.
    names: FxHashMap<Schema, String>,
    queue: Vec<(Schema, String)>,
}

impl Export<'_> {
    /// Reserves `wanted` as the name of a definition, or a similar name if that is taken.
    fn free_name(&mut self, wanted: &str) -> String {
        let mut name: String =
            wanted.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' }).collect();
        while self.definitions.contains_key(&name) {
            name.push('_');
        }
        self.definitions.insert(name.clone(), Value::Null);
        name
    }

    /// Returns a `$ref` to an object's definition, and queues the definition if it is new.
    fn reference(&mut self, schema: Schema, wanted: &str) -> Value {
        let mut builtins: Vec<_> =
            self.schemas.types(schema).filter(|(_, of)| of.has_parts()).map(|(_, of)| of.builtin).collect();
        builtins.dedup();
        let name = match (builtins.as_slice(), self.names.get(&schema)) {
            ([Some(builtin)], _) => builtin.to_string(),
            (_, Some(name)) => name.clone(),
            _ => {
                let name = self.free_name(wanted);
                self.names.insert(schema, name.clone());
                self.queue.push((schema, name.clone()));
                name
            }
        };
        json!({"$ref": format!("#/definitions/{name}")})
    }

    /// Exports a field of any type. A list is written in place, because kustomize does not look for its merge keys
    /// behind a `$ref`.
    fn field(&mut self, schema: Schema, name: &str, lists_around: usize) -> Result<Value> {
        let in_field = |error: Diagnostic| error.in_field(name);
        let has_fields = self.schemas.types(schema).any(|(_, of)| !of.fields.is_empty() || of.other_fields.is_some());
        let mut field = match self.schemas.kind(schema).map_err(in_field)? {
            Some(ValueKind::List) if lists_around < 4 => {
                let items = self.schemas.item(schema)?;
                json!({"type": "array", "items": self.field(items, name, lists_around + 1)?})
            }
            Some(ValueKind::Map) | None if has_fields => self.reference(schema, name),
            Some(ValueKind::IntOrString) => json!({"type": "string", "format": "int-or-string"}),
            Some(ValueKind::Quantity) => json!({"$ref": format!("#/definitions/{}", builtin::QUANTITY)}),
            Some(kind) => json!({"type": kind.name()}),
            None => json!({}),
        };
        if let Some(merge @ (ListMerge::Set | ListMerge::ByKeys { .. })) =
            self.schemas.merge(schema).map_err(in_field)?
        {
            field["x-kubernetes-patch-strategy"] = json!("merge");
            if let ListMerge::ByKeys { keys, .. } = merge {
                let keys: Vec<&str> = keys.iter().map(|key| key.as_str()).collect();
                field["x-kubernetes-patch-merge-key"] = json!(keys.first());
                field["x-kubernetes-list-map-keys"] = json!(keys);
            }
        }
        if let Some(default) =
            self.schemas.default_of(schema)?.filter(|default| default.kind == crate::yaml::ScalarKind::String)
        {
            field["default"] = json!(default.text.as_str());
        }
        Ok(field)
    }

    fn object(&mut self, schema: Schema, name: &str) -> Result<Value> {
        let mut keys: Vec<_> = self.schemas.types(schema).flat_map(|(_, of)| of.fields.keys().cloned()).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut object = json!({"type": "object"});
        for key in keys {
            let field = self.schemas.field(schema, &key)?;
            object["properties"][key.as_str()] = self.field(field, &format!("{name}.{key}"), 0)?;
        }
        let others = self.schemas.other_fields(schema)?;
        if others != Schema::UNKNOWN {
            object["additionalProperties"] = self.field(others, &format!("{name}.value"), 0)?;
        }
        Ok(object)
    }
}
