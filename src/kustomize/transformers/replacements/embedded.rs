//! A replacement's target within a string that holds JSON or YAML. kustomize prints that document afresh.

use super::field_path::{Finder, locate};
use super::write_field;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::FieldOptions;
use crate::kustomize::context::Context;
use crate::kustomize::model::{RoundTrip, push_go_json, reencode};
use crate::yaml::{Data, Origin, Scalar, Style, Tree, Value};

/// Writes the value, and returns true, if the path goes through a string that holds a document.
pub fn write(
    context: &Context,
    root: &mut Value,
    finder: &Finder,
    value: &Value,
    options: &FieldOptions,
    origin: Origin,
) -> Result<bool> {
    let host_at = |length: usize| {
        let location = locate(root, &finder.texts[..length])?;
        location.get(root)?.text().map(|text| (length, location, text))
    };
    let Some((length, host, text)) = (1..finder.len()).find_map(host_at) else { return Ok(false) };
    context.charge(text.len())?;
    let Some(mut document) = parse(text) else { return Ok(false) };
    let locations = finder.find(&mut document, length, options.create.then_some(value.shape()))?.locations;
    if locations.is_empty() {
        return Ok(false);
    }
    for location in locations {
        if let Some(field) = location.get_mut(&mut document) {
            write_field(context, field, value, options, origin)?;
        }
    }
    let printed = if text.trim_start().starts_with(['{', '[']) {
        let mut json = String::new();
        let Ok(data) = reencode(context, &document, RoundTrip::Hash) else {
            let message =
                "kustomize writes nothing here, because the value does not have the type of the field in the JSON";
            context.hazard(
                Diagnostic::new(Code::FieldLost, message)
                    .at_origin(origin)
                    .hint("give the field a value of the new type"),
            );
            return Ok(true);
        };
        let data = data.unwrap_or(document);
        push_go_json(&mut json, &data, text.contains('\n').then_some(0));
        json
    } else {
        document.to_yaml().map_err(Diagnostic::from)?.trim().into()
    };
    if let Some(host) = host.get_mut(root) {
        host.data = Data::Scalar(Scalar::string(&printed));
        host.origin = origin;
        if host.style == Style::Plain {
            host.style = Style::Auto;
        }
    }
    Ok(true)
}

fn parse(text: &str) -> Option<Value> {
    let mut tree = Tree::default();
    let source = tree.parse(text.into()).ok()?;
    tree.document_value(tree.documents(source).next()?).ok().filter(|document| document.as_scalar().is_none())
}
