//! The suffix that a generated ConfigMap or Secret gets from its content.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Resource, ResourceSet, RoundTrip, push_go_json, reencode, scalar};
use crate::yaml::{Scalar, Value};

/// Extends the name of each resource that has asked for a hash.
pub fn add_suffixes(context: &Context, resources: &mut ResourceSet) -> Result<()> {
    for resource in resources.iter_mut(context)?.filter(|resource| resource.history.needs_hash) {
        context.charge(resource.size)?;
        let hash = hash_of(context, resource).map_err(|error| error.about_built(&resource.id))?;
        resource.remember_id();
        let name = format!("{}-{hash}", resource.id.name);
        if let Some(field) = resource.root.get_mut("metadata").and_then(|metadata| metadata.get_mut("name")) {
            scalar::assign(field, scalar::untagged(&name, field.origin));
        }
        resource.refresh_id(context);
    }
    Ok(())
}

fn hash_of(context: &Context, resource: &Resource) -> Result<String> {
    let kind = resource.id.gvk.kind.as_str();
    let (always, if_present): (&[&str], _) = match kind {
        "ConfigMap" => (&["data"], "binaryData"),
        "Secret" => (&["data", "type"], "stringData"),
        _ => {
            let message =
                format!("kustomize hashes a {kind} by the positions in its own parser, which Inlay cannot match");
            return Err(Diagnostic::new(Code::BuildFailed, message)
                .at_origin(resource.origin())
                .hint("ask for a hash only on a ConfigMap or a Secret"));
        }
    };
    let mut hashed = Value::map([("kind", Value::string(kind)), ("name", Value::string(""))]);
    for &key in always.iter().chain([&if_present]) {
        match resource.root.get(key) {
            Some(map) if map.as_map().is_some() => {
                let map = reencode(context, map, RoundTrip::Hash)?.unwrap_or_else(|| map.clone());
                hashed.insert(key, Value::map(map.entries().map(|(key, value)| (key, rounded(value)))));
            }
            _ if key == if_present => {}
            other => hashed.insert(key, Value::string(other.and_then(Value::text).unwrap_or_default())),
        }
    }
    let mut json = String::new();
    push_go_json(&mut json, &hashed, None);
    let mut digits = String::new();
    for byte in &Sha256::digest(&json)[..5] {
        let _ = write!(digits, "{byte:02x}");
    }
    // kustomize replaces the vowels, and the digits that look like vowels, so that no word can arise.
    let consonant = |digit| "013ae".find(digit).map_or(digit, |at| char::from(b"ghkmt"[at]));
    Ok(digits.chars().map(consonant).collect())
}

/// Returns an integer as kustomize hashes it, which is after it has been a float. Any other value stays.
fn rounded(value: &Value) -> Value {
    let integer = value.as_scalar().filter(|scalar| scalar.as_int().is_some_and(|integer| integer != 0));
    integer.and_then(Scalar::as_float).map_or_else(|| value.clone(), |float| Value::plain(&float.to_string()))
}
