//! The JSON Schema of operations, which are not read through serde.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::json;

use super::operation::NAMES;

/// Returns the schema of a list of operations. As RFC 6902 says, an unknown member is no error.
pub fn operations(_: &mut SchemaGenerator) -> Schema {
    let pointer = json!({"type": "string", "pattern": "^(/|$)"});
    let flag = |description| json!({"type": "boolean", "description": description});
    let when = |names: &[&str], then| json!({"if": {"properties": {"op": {"enum": names}}}, "then": then});
    json_schema!({
        "type": "array",
        "items": {
            "type": "object",
            "required": ["op", "path"],
            "properties": {
                "op": {"enum": NAMES},
                "path": pointer,
                "from": {"description": "The pointer that `move` and `copy` read."},
                "value": true,
                "valueFrom": {
                    "type": "object",
                    "properties": {"variable": {"type": "string"}, "template": {"type": "string"}},
                    "additionalProperties": false,
                },
                "createParents": flag("Makes the missing mappings on the way."),
                "optional": flag("Skips the operation where its path is missing."),
                "ifAbsent": flag("Keeps a key that exists, and skips an item that the list has."),
            },
            "allOf": [
                when(&["move", "copy"], json!({"required": ["from"], "properties": {"from": pointer}})),
                when(
                    &["add", "addAll", "replace", "test"],
                    json!({"oneOf": [{"required": ["value"]}, {"required": ["valueFrom"]}]}),
                ),
            ],
        },
    })
}

/// Returns the schema of `patch`: a list of operations, a merge patch, or either in a string.
pub fn patch(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = operations(generator);
    schema.insert("type".into(), json!(["array", "object", "string", "null"]));
    schema.insert("not".into(), json!({"type": "object", "required": ["op", "path"]}));
    schema
}
