//! Makes `src/schema/builtin.txt` from the OpenAPI v2 definitions that a Kubernetes API server
//! serves. Run it with `make schema-table`.
//!
//! The table has sorted lines of a key, a space and a value, so that it can be searched in place:
//! `DEFINITION {json}`, and `kind/KIND APIVERSION DEFINITION`. A definition's properties follow its
//! JSON, each as a tab and `NAME {json}`, so that only those on an edit's path need be parsed.
//! Common pieces of that JSON are abbreviated.

#![allow(clippy::disallowed_methods)]

#[path = "../src/schema/abbreviations.rs"]
mod abbreviations;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

const STRATEGY: &str = "x-kubernetes-patch-strategy";

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: builtin_table OPENAPI.json")?;
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    let openapi: Value = serde_json::from_str(&text).with_context(|| format!("{path} is not JSON"))?;
    let mut lines = Vec::new();
    for (name, definition) in openapi["definitions"].as_object().context("the file has no definitions")? {
        let mut reduced = reduce(definition);
        mend(name, &mut reduced);
        let properties = reduced.as_object_mut().and_then(|schema| schema.remove("properties")).unwrap_or_default();
        let properties = properties.as_object().into_iter().flatten().map(|(name, field)| format!("\t{name} {field}"));
        lines.push(format!("{name} {reduced}{}", properties.collect::<String>()));
        // The option types of the API machinery claim a kind in every group.
        let kinds =
            definition["x-kubernetes-group-version-kind"].as_array().filter(|_| !name.contains(".apimachinery."));
        for kind in kinds.into_iter().flatten() {
            let [group, version, kind] = ["group", "version", "kind"].map(|key| kind[key].as_str().unwrap_or(""));
            let slash = if group.is_empty() { "" } else { "/" };
            lines.push(format!("kind/{kind} {group}{slash}{version} {name}"));
        }
    }
    lines.sort();
    let mut table = lines.join("\n");
    anyhow::ensure!(!table.contains('@'), "{path} has an `@`, which would read as an abbreviation");
    for (short, long) in abbreviations::ABBREVIATIONS {
        table = table.replace(long, short);
    }
    println!("{table}");
    Ok(())
}

/// Keeps the types, and the list keys where Kubernetes' strategic merge goes by them.
fn reduce(schema: &Value) -> Value {
    let merges = schema[STRATEGY].as_str().is_some_and(|strategy| strategy.contains("merge"));
    let kept = schema.as_object().into_iter().flatten().filter_map(|(key, value)| {
        let value = match key.as_str() {
            "type" | "$ref" | STRATEGY => value.clone(),
            "format" if value == "int-or-string" || value == "byte" => value.clone(),
            "x-kubernetes-patch-merge-key" | "x-kubernetes-list-map-keys" if merges => value.clone(),
            "items" | "additionalProperties" => reduce(value),
            "properties" => value.as_object()?.iter().map(|(name, field)| (name.clone(), reduce(field))).collect(),
            _ => return None,
        };
        Some((key.clone(), value))
    });
    Value::Object(kept.collect::<Map<_, _>>())
}

/// Adds what the API server knows but OpenAPI v2 leaves out.
fn mend(name: &str, schema: &mut Value) {
    match name.rsplit('.').next() {
        Some("ContainerPort" | "ServicePort") => schema["properties"]["protocol"]["default"] = json!("TCP"),
        Some("RawExtension") => *schema = json!({}),
        _ => {}
    }
}
