//! Compiles an OpenAPI schema, v2 or v3, into types. Only what edits depend on is kept.

use smol_str::SmolStr;

use super::types::{Type, TypeId};
use super::{Format, ListMerge, ValueKind};
use crate::yaml::{Shape, Value};

/// Stores the types that are compiled, and resolves the names in a `$ref`.
pub(super) trait Definitions {
    fn add(&mut self, new: Type) -> TypeId;
    fn named(&mut self, name: &str) -> Option<TypeId>;
}

/// Compiles a schema. The error starts with the path of the fault, such as `.properties.a.type: `.
pub(super) fn compile(schema: &Value, definitions: &mut impl Definitions) -> Result<Type, String> {
    if schema.shape() != Shape::Map {
        return match schema.as_scalar().and_then(|scalar| scalar.as_bool()) {
            Some(_) => Ok(Type::default()),
            None => Err(format!(": a schema is a mapping, not {}", schema.describe())),
        };
    }
    let mut compiled =
        Type { kind: kind_of(schema)?, format: format_of(schema), merge: merge_of(schema)?, ..Type::default() };
    compiled.has_merge_strategy = strategies(schema).any(|strategy| strategy == "merge");
    compiled.is_replaced = strategies(schema).any(|strategy| strategy == "replace");
    compiled.default = schema.get("default").and_then(Value::as_scalar).cloned();
    let mut inner = |schema: &Value, place: &dyn Fn() -> String| {
        let compiled = compile(schema, definitions).map_err(|reason| format!(".{}{reason}", place()))?;
        Ok::<_, String>(definitions.add(compiled))
    };
    for (name, field) in member(schema, "properties", Shape::Map)?.into_iter().flat_map(Value::entries) {
        compiled.fields.insert(name.into(), inner(field, &|| format!("properties.{name}"))?);
    }
    for (key, place) in [("items", &mut compiled.items), ("additionalProperties", &mut compiled.other_fields)] {
        *place =
            schema.get(key).filter(|value| !value.is_null()).map(|value| inner(value, &|| key.into())).transpose()?;
    }
    for (index, part) in member(schema, "allOf", Shape::List)?.map_or(&[][..], Value::items).iter().enumerate() {
        compiled.all_of.push(inner(part, &|| format!("allOf[{index}]"))?);
    }
    if let Some(reference) = member(schema, "$ref", Shape::Scalar)?.and_then(Value::text) {
        let name = reference.rsplit('/').next().unwrap_or(reference).replace("~1", "/").replace("~0", "~");
        let missing =
            || format!(": the $ref {reference:?} names no definition, neither in the schemas nor a built-in one");
        compiled.all_of.push(definitions.named(&name).ok_or_else(missing)?);
    }
    Ok(compiled)
}

/// Returns a keyword's value, which must have that shape unless it is missing or null.
fn member<'v>(schema: &'v Value, key: &str, shape: Shape) -> Result<Option<&'v Value>, String> {
    match schema.get(key).filter(|value| !value.is_null()) {
        Some(value) if value.shape() != shape => {
            Err(format!(".{key}: expected {}, but found {}", shape.describe(), value.describe()))
        }
        value => Ok(value),
    }
}

pub(super) fn kind_of(schema: &Value) -> Result<Option<ValueKind>, String> {
    if schema.get_text("format") == Some("int-or-string")
        || schema.get("x-kubernetes-int-or-string").is_some_and(Value::is_true)
    {
        return Ok(Some(ValueKind::IntOrString));
    }
    // OpenAPI 3.1 may list several types, and then says nothing definite.
    let Some(name) = schema.get_text("type").filter(|name| !name.is_empty()) else { return Ok(None) };
    let unknown = || format!(".type: {name:?} is none of string, integer, number, boolean, array and object");
    ValueKind::named(name).map(Some).ok_or_else(unknown)
}

pub(super) fn format_of(schema: &Value) -> Option<Format> {
    if schema.get_text("format") == Some("byte") {
        return Some(Format::Base64);
    }
    // A CRD can tell a quantity from a port only by the pattern that controller-gen gives it.
    schema.get_text("pattern").filter(|pattern| pattern.contains("[KMGTPE]i")).map(|_| Format::Quantity)
}

fn strategies(schema: &Value) -> impl Iterator<Item = &str> {
    schema.get_text("x-kubernetes-patch-strategy").unwrap_or("").split([',', '|'])
}

/// Returns how a list merges, by the `x-kubernetes-` extensions.
fn merge_of(schema: &Value) -> Result<Option<ListMerge>, String> {
    let merge_key = member(schema, "x-kubernetes-patch-merge-key", Shape::Scalar)?.and_then(Value::text);
    let map_keys = member(schema, "x-kubernetes-list-map-keys", Shape::List)?.map_or(&[][..], Value::items);
    let mut keys: Vec<SmolStr> = Vec::new();
    for key in merge_key.into_iter().flat_map(|keys| keys.split(',')).chain(map_keys.iter().filter_map(Value::text)) {
        if !keys.iter().any(|known| known == key) {
            keys.push(key.into());
        }
    }
    Ok(match schema.get_text("x-kubernetes-list-type") {
        _ if !keys.is_empty() => Some(ListMerge::ByKeys { keys, has_merge_key: merge_key.is_some() }),
        _ if strategies(schema).any(|strategy| strategy == "merge") => Some(ListMerge::Set),
        Some("set") => Some(ListMerge::Set),
        Some("atomic") => Some(ListMerge::Replace),
        Some("map") => {
            return Err(": x-kubernetes-list-type is map, but there are no x-kubernetes-list-map-keys".into());
        }
        Some(other) => return Err(format!(".x-kubernetes-list-type: {other:?} is none of atomic, set and map")),
        None => strategies(schema).any(|strategy| strategy == "replace").then_some(ListMerge::Replace),
    })
}
