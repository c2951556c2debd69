//! Refuses what Cluster API does not take in a variable's schema, although OpenAPI allows it.

use crate::diagnostic::{Code, Result};
use crate::functions::cluster_api::model::VariableDefinition;
use crate::schema::validation::{ValidationBudget, Validator};
use crate::yaml::Value;

pub fn read_schema(declaration: &VariableDefinition, budget: &mut ValidationBudget) -> Result<Validator> {
    let VariableDefinition { name, required, schema: source, schema_location: location } = declaration;
    if required.is_none() {
        let error = name.location.diagnostic(
            Code::InvalidClusterClass,
            format!("variable `{}` has no `required`, which Cluster API needs", name.text),
        );
        return Err(error.hint("write `required: false` or `required: true` beside its name"));
    }
    let schema = Validator::read(source, &name.text, budget)
        .map_err(|reason| location.diagnostic(Code::InvalidClusterClass, reason))?;
    let refuse = |fault: &str| {
        location.diagnostic(
            Code::InvalidClusterClass,
            format!("Cluster API refuses the schema of variable `{}`: {fault}", name.text),
        )
    };
    if let Some((fault, hint)) = find_fault(source, false) {
        return Err(refuse(fault).hint(hint));
    }
    schema.check_samples(source, &name.text).map_err(|reason| refuse(&reason))?;
    Ok(schema)
}

/// Returns the first fault at any depth, with its hint. A branch of `allOf`, `anyOf`, `oneOf` or `not` needs no
/// type.
fn find_fault(part: &Value, is_branch: bool) -> Option<(&'static str, &'static str)> {
    let has = |key| part.get(key).is_some();
    let is_free = ["x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string"]
        .iter()
        .any(|key| part.get(key).is_some_and(Value::is_true));
    let is_fraction =
        |key| part.get(key).and_then(|bound| bound.as_scalar()?.as_float()).is_some_and(|it| it.fract() != 0.0);
    let others = part.get("additionalProperties");
    let faults = [
        (has("nullable"), "it has `nullable`", "remove it, and leave a value out to unset it"),
        (has("multipleOf"), "it has `multipleOf`", "remove it, or write a CEL rule in `x-kubernetes-validations`"),
        (
            others.is_some_and(|others| others.as_map().is_none()),
            "`additionalProperties` is a boolean",
            "remove it, as unlisted properties are refused anyway; to allow them, write `x-kubernetes-preserve-unknown-fields: true`",
        ),
        (
            others.is_some() && part.get("properties").is_some_and(|listed| listed.entries().next().is_some()),
            "it has both `properties` and `additionalProperties`",
            "keep one of them",
        ),
        (
            is_fraction("minimum") || is_fraction("maximum"),
            "a `minimum` or `maximum` is a fraction",
            "write a whole number, or a CEL rule in `x-kubernetes-validations`",
        ),
        (!is_branch && !is_free && !has("type"), "a part of it has no `type`", "add the `type`"),
        (
            !is_branch && part.get_text("type") == Some("array") && !has("items"),
            "an array has no `items`",
            "add their schema",
        ),
    ];
    if let Some((_, fault, hint)) = faults.into_iter().find(|(is_found, ..)| *is_found) {
        return Some((fault, hint));
    }
    let properties = part.get("properties").into_iter().flat_map(Value::children);
    let mut inner = part.get("items").into_iter().chain(others).chain(properties);
    let lists = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| part.get(key));
    let mut branches = lists.flat_map(Value::items).chain(part.get("not"));
    inner
        .find_map(|inner| find_fault(inner, is_branch))
        .or_else(|| branches.find_map(|branch| find_fault(branch, true)))
}
