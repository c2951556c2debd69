//! The JSON Schema of the config kinds, made from the types that read them.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value, json};

use super::table::BY_KIND;
use crate::krm::{API_VERSION, SHARED_KEYS};
use crate::schema::SchemaEntry;

/// Returns the kinds that are only ever configs. That leaves out `ConfigMap`, which is a resource too.
pub fn config_kinds() -> Vec<&'static str> {
    all_kinds().into_iter().filter(|&kind| kind != "ConfigMap").collect()
}

fn all_kinds() -> Vec<&'static str> {
    BY_KIND.iter().flat_map(|registration| registration.spec.kinds).map(|(kind, _)| *kind).collect()
}

/// Returns the JSON Schema of one kind, or with `None` one that takes any kind.
pub fn config_schema(kind: Option<&str>) -> String {
    let mut generator = SchemaSettings::draft07().into_generator();
    let schemas = generator.subschema_for::<Vec<SchemaEntry>>().to_value();
    let mut kinds = Map::new();
    for (registration, &(name, upstream_version)) in
        BY_KIND.iter().flat_map(|registration| registration.spec.kinds.iter().map(move |kind| (registration, kind)))
    {
        let mut schema = (registration.schema)(name, &mut generator).to_value();
        let mut versions = vec![json!(API_VERSION), json!(upstream_version), json!(""), Value::Null];
        versions.dedup();
        schema["properties"]["apiVersion"] = json!({"enum": versions});
        schema["properties"]["kind"] = json!({"const": name});
        schema["properties"]["metadata"] = json!({"type": "object"});
        schema["properties"]["strict"] = json!({"type": "boolean", "description": "Makes every warning an error."});
        schema["properties"]["schemas"] = schemas.clone();
        schema["required"] = json!(["kind"]);
        kinds.entry(name).or_insert(schema);
    }
    let mut definitions: Value = generator.take_definitions(true).into_iter().chain(kinds).collect();
    let only = |key: &str| json!({"type": "object", "properties": {key: {"type": "string"}}, "required": [key], "additionalProperties": false});
    definitions["Pipeline"]["properties"]["resources"]["items"] =
        json!({"anyOf": [{"type": "string"}, only("inline")]});
    definitions["Pipeline"]["properties"]["steps"]["items"] = json!({"anyOf": [any_kind(), only("path")]});
    let mut root = kind.map_or_else(any_kind, |kind| definitions[kind].clone());
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!(kind.unwrap_or("Inlay config"));
    root["definitions"] = definitions;
    if let Ok(root) = <&mut Schema>::try_from(&mut root) {
        RecursiveTransform(widen_types).transform(root);
    }
    format!("{root:#}\n")
}

/// Widens a schema to every spelling that the config reader takes, such as `yes` for a boolean.
fn widen_types(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    let mut types = match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        Some(one) if !["enum", "const", "pattern"].iter().any(|key| schema.contains_key(*key)) => vec![one.clone()],
        _ => return,
    };
    let (more, pattern): (&[&str], _) =
        match types.iter().filter_map(Value::as_str).filter(|&name| name != "null").collect::<Vec<_>>()[..] {
            ["string"] => (&["number", "boolean", "null"], None),
            ["boolean"] => (&["string", "null"], Some(any_case("true|false|yes|no|on|off|y|n"))),
            ["integer"] => (&["string"], Some("^[-+]?[0-9][0-9a-fA-FoOxX_]*$".into())),
            ["object" | "array"] if !schema.contains_key("required") => (&["null"], None),
            _ => (&[], None),
        };
    for name in more.iter().map(|name| json!(name)) {
        if !types.contains(&name) {
            types.push(name);
        }
    }
    schema.insert("type".into(), types.into());
    if let Some(pattern) = pattern {
        schema.insert("pattern".into(), pattern.into());
    }
    if schema.get("additionalProperties") == Some(&Value::Bool(false)) {
        accept_keys_in_any_case(schema);
    }
}

/// Lets a schema take its keys in any case, as kustomize does. The keys that all kinds share have one spelling.
fn accept_keys_in_any_case(schema: &mut Map<String, Value>) {
    let Some(Value::Object(properties)) = schema.get("properties") else { return };
    let is_config = properties.contains_key("strict");
    let own = properties.iter().filter(|(key, _)| !(is_config && SHARED_KEYS.contains(&key.as_str())));
    let patterns = own.map(|(key, property)| (any_case(key), property.clone())).collect();
    schema.insert("patternProperties".into(), patterns);
    if !is_config && let Some(Value::Array(required)) = schema.remove("required") {
        let spelt_otherwise = |key| json!({"not": {"propertyNames": {"not": {"pattern": any_case(key)}}}});
        let needs = required
            .iter()
            .filter_map(Value::as_str)
            .map(|key| json!({"anyOf": [{"required": [key]}, spelt_otherwise(key)]}));
        schema.insert("allOf".into(), needs.collect());
    }
}

/// Returns a pattern that matches the `|`-separated words in any case. JSON Schema's patterns have no flag for that.
fn any_case(words: &str) -> String {
    let both = |letter: char| {
        if letter.is_ascii_alphabetic() {
            format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase())
        } else {
            letter.into()
        }
    };
    format!("^({})$", words.chars().map(both).collect::<String>())
}

/// Returns a schema for any kind. It uses `if` and `then`, so that a validator reports only the faults of the kind
/// that is meant.
fn any_kind() -> Value {
    let case = |kind| json!({"if": {"properties": {"kind": {"const": kind}}}, "then": {"$ref": format!("#/definitions/{kind}")}});
    let cases: Vec<Value> = all_kinds().into_iter().map(case).collect();
    json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": all_kinds()}}, "allOf": cases})
}
