//! The JSON Schema of the config kinds, made from the types that read them.

use schemars::JsonSchema;
use schemars::generate::{SchemaGenerator, SchemaSettings};
use serde_json::{Value, json};

use crate::krm::{API_VERSION, Config};
use crate::patches::{ApplyPatchesConfig, PatchTransformerConfig};
use crate::pipeline::PipelineConfig;
use crate::replacements::ApplyReplacementsConfig;
use crate::schema::SchemaEntry;
use crate::setters::ApplySettersConfig;

pub(super) const KINDS: [&str; 6] =
    ["ApplySetters", "ApplyPatches", "ApplyReplacements", "Pipeline", "PatchTransformer", "ReplacementTransformer"];

/// Of one kind, or of any.
pub(super) fn render(kind: Option<&str>) -> String {
    let mut generator = SchemaSettings::draft07().into_generator();
    let own_fields = [
        fields::<ApplySettersConfig>,
        fields::<ApplyPatchesConfig>,
        fields::<ApplyReplacementsConfig>,
        fields::<PipelineConfig>,
        fields::<PatchTransformerConfig>,
        fields::<ApplyReplacementsConfig>,
    ];
    let kinds = own_fields.map(|fields| fields(&mut generator));
    let schemas = generator.subschema_for::<Vec<SchemaEntry>>().to_value();
    let mut definitions = Value::Object(generator.take_definitions(true));
    for (name, mut schema) in KINDS.into_iter().zip(kinds) {
        let mut versions = vec![API_VERSION, Config::other_api_version(name)];
        versions.dedup();
        schema["properties"]["apiVersion"] = json!({"enum": versions});
        schema["properties"]["kind"] = json!({"const": name});
        schema["properties"]["metadata"] = json!({"type": "object"});
        schema["properties"]["strict"] = json!({"type": "boolean", "description": "Makes every warning an error."});
        schema["properties"]["schemas"] = schemas.clone();
        schema["required"] = json!(["kind"]);
        definitions[name] = schema;
    }
    let only = |key: &str| json!({"type": "object", "properties": {key: {"type": "string"}}, "required": [key], "additionalProperties": false});
    let config_map = json!({"type": "object", "properties": {"kind": {"const": "ConfigMap"}}, "required": ["kind"]});
    definitions["Pipeline"]["properties"]["resources"]["items"] =
        json!({"anyOf": [{"type": "string"}, only("inline")]});
    definitions["Pipeline"]["properties"]["steps"]["items"] = json!({"anyOf": [any_kind(), config_map, only("path")]});
    let mut root = kind.map_or_else(any_kind, |kind| definitions[kind].clone());
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!(kind.unwrap_or("Inlay config"));
    root["definitions"] = definitions;
    format!("{root:#}\n")
}

fn fields<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    T::json_schema(generator).to_value()
}

/// By `if` and `then`, so that a validator reports the faults of the kind that is meant.
fn any_kind() -> Value {
    let case = |kind| json!({"if": {"properties": {"kind": {"const": kind}}}, "then": {"$ref": format!("#/definitions/{kind}")}});
    json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": KINDS}}, "allOf": KINDS.map(case)})
}
