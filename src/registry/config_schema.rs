//! The JSON Schema of the config kinds, made from the types that read them.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::table::BY_KIND;
use crate::krm::API_VERSION;
use crate::schema::SchemaEntry;

/// The kinds that are nothing but configs. A ConfigMap is a resource too.
pub fn config_kinds() -> Vec<&'static str> {
    all_kinds().into_iter().filter(|&kind| kind != "ConfigMap").collect()
}

fn all_kinds() -> Vec<&'static str> {
    BY_KIND.iter().flat_map(|entry| entry.maker.kinds).map(|(kind, _)| *kind).collect()
}

/// Of one kind, or of any.
pub fn config_schema(kind: Option<&str>) -> String {
    let mut generator = SchemaSettings::draft07().into_generator();
    let schemas = generator.subschema_for::<Vec<SchemaEntry>>().to_value();
    let mut kinds = serde_json::Map::new();
    for (entry, &(name, also)) in
        BY_KIND.iter().flat_map(|entry| entry.maker.kinds.iter().map(move |kind| (entry, kind)))
    {
        let mut schema = (entry.schema)(name, &mut generator).to_value();
        let mut versions = vec![API_VERSION, also];
        versions.dedup();
        schema["properties"]["apiVersion"] = json!({"enum": versions});
        schema["properties"]["kind"] = json!({"const": name});
        schema["properties"]["metadata"] = json!({"type": "object"});
        schema["properties"]["strict"] = json!({"type": "boolean", "description": "Makes every warning an error."});
        schema["properties"]["schemas"] = schemas.clone();
        schema["required"] = json!(["kind"]);
        kinds.insert(name.into(), schema);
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
    format!("{root:#}\n")
}

/// By `if` and `then`, so that a validator reports the faults of the kind that is meant.
fn any_kind() -> Value {
    let case = |kind| json!({"if": {"properties": {"kind": {"const": kind}}}, "then": {"$ref": format!("#/definitions/{kind}")}});
    let cases: Vec<Value> = all_kinds().into_iter().map(case).collect();
    json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": all_kinds()}}, "allOf": cases})
}
