//! Checks Flux's substitution, by building a target whose one value is the input.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::printable;
use crate::diagnostic::Result;
use crate::kustomize::model::Resource;
use crate::kustomize::{Builder, Options};
use crate::review::Deployments;
use crate::system::MemoryFileSystem;
use crate::yaml::{Origin, Value, canonical};

/// The value of the secret variable `S`. No input that holds its letter is checked for leaks.
const SECRET: &str = "ЖЖЖЖ";

/// Checks an input whose first line is the value of the variable `V`, and whose rest is a text with variables.
pub fn substitution(data: &[u8]) {
    let Some((value, text)) = printable(data).and_then(|text| text.split_once('\n')) else { return };
    // Doubling each `$` must protect any text.
    let escaped = build(value, &text.replace('$', "$$")).expect("an escaped text is refused");
    assert_eq!(escaped.root.get("data").and_then(|data| data.get_text("key")), Some(text));

    let shown = match build(value, text) {
        Ok(resource) => {
            let data = resource.root.get("data").expect("the data is gone");
            let mut scalars = Vec::new();
            collect_scalars(&resource.redacted(&[], data), &mut scalars);
            let mut printed = String::new();
            canonical::write(&Value::list(scalars), &mut printed);
            printed
        }
        Err(error) => format!("{} {:?}", error.message, error.hint_text()),
    };
    assert!(!shown.contains('Ж') || value.contains('Ж') || text.contains(['Ж', 'ж', '\\']), "{shown}");
}

fn collect_scalars(value: &Value, scalars: &mut Vec<Value>) {
    assert_ne!(value.origin, Origin::UNKNOWN);
    scalars.extend(value.as_scalar().map(|_| value.clone()));
    for child in value.children() {
        collect_scalars(child, scalars);
    }
}

fn build(value: &str, text: &str) -> Result<Resource> {
    let resource = |version: &str, kind: &str, field: &str, content| {
        json!({"apiVersion": version, "kind": kind, "metadata": {"name": "a", "namespace": "b"}, field: content})
            .to_string()
    };
    let post_build = json!({"substitute": {"V": value}, "substituteFrom": [{"kind": "Secret", "name": "a"}]});
    let spec = json!({"sourceRef": {"kind": "GitRepository"}, "path": "app", "postBuild": post_build});
    let files = [
        ("app/map.yaml", resource("v1", "ConfigMap", "data", json!({"key": text}))),
        ("cluster/app.yaml", resource("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "spec", spec)),
        ("cluster/keys.yaml", resource("v1", "Secret", "stringData", json!({"S": SECRET}))),
    ];
    let files = MemoryFileSystem::new(files.iter().map(|(name, text)| (*name, text.as_str())));
    let deployments = Deployments::new(Builder::new(Options::new(Arc::new(files))), Path::new("."));
    Ok(deployments.build(&deployments.find(":a")?).resources?.remove(0))
}

#[test]
fn holds_on_samples() {
    let value = ["a", "1", ": ", "[", "]", "\"", "'", " #", ",", "é", "${V}"];
    let text =
        ["${V}", "${S}", "${V", "${S", "${U", "}", "}", ":=", ":2", "#", "%*", "/", "/a/", "^^", "$", " ", "é", "\n"];
    super::sample(substitution, 1500, &[&value, &text]);
}
