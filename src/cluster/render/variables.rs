//! The values that a Cluster and its workers give, with defaults and checks as Cluster API has them.

use std::collections::BTreeMap;

use crate::cluster::model::{Class, Declaration, Setting};
use crate::krm::{Diagnostic, Result, Site, did_you_mean};
use crate::params::{Growth, Schema};
use crate::yaml::Value;

pub type Values = BTreeMap<String, Value>;

pub struct Declared<'c> {
    schemas: BTreeMap<&'c str, (&'c Declaration, Schema)>,
    /// An extension may declare those that the class does not.
    tolerates_others: bool,
}

impl<'c> Declared<'c> {
    pub fn read(class: &'c Class) -> Result<Self> {
        let mut growth = Growth::default();
        let read = |declaration: &'c Declaration| {
            let (name, site) = (declaration.name.text.as_str(), &declaration.schema_site);
            if parts(&declaration.schema).any(|part| part.get("nullable").is_some()) {
                let message = format!("the schema of variable `{name}` has `nullable`, which Cluster API lacks");
                return Err(site.error(message).hint("remove it, and leave a value out to unset it"));
            }
            let schema = Schema::read(&declaration.schema, name, &mut growth).map_err(|why| site.error(why))?;
            Ok((name, (declaration, schema)))
        };
        let schemas = class.variables.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { schemas, tolerates_others: class.discovers_variables() })
    }

    /// Just those that are given, as for overrides.
    pub fn check<'s>(&self, settings: impl IntoIterator<Item = &'s Setting>) -> Result<Values> {
        let (mut values, mut growth) = (Values::new(), Growth::default());
        for Setting { name, value } in settings {
            let Some((_, schema)) = self.schemas.get(name.text.as_str()) else {
                if self.tolerates_others {
                    continue;
                }
                let names: Vec<&str> = self.schemas.keys().copied().collect();
                let error = name.site.error(format!("the class declares no variable {:?}", name.text));
                return Err(error.hint(did_you_mean(&name.text, &names, "variables")).hiding_line(true));
            };
            let value = checked(schema, &name.text, value, &mut growth);
            values.insert(
                name.text.clone(),
                value.map_err(|why| name.site.error(format!("variable {why}")).hiding_line(true))?,
            );
        }
        Ok(values)
    }

    /// With the defaults of those that are not given. `site` is where they belong.
    pub fn complete(&self, mut values: Values, site: &Site) -> Result<Values> {
        let mut growth = Growth::default();
        for (&name, (declaration, schema)) in &self.schemas {
            if values.contains_key(name) {
                continue;
            }
            let refused = |why| declaration.schema_site.error(format!("in its default, variable {why}"));
            if let Some(default) = schema.with_defaults(None, &mut growth).map_err(refused)? {
                schema.check_listed(&default, name).map_err(refused)?;
                values.insert(name.into(), default);
            } else if declaration.required {
                let hint = format!(
                    "list it under `spec.topology.variables`, or give --set {name}=VALUE; an override does not count"
                );
                return Err(site.error(format!("variable `{name}` is required but has no value")).hint(hint));
            }
        }
        Ok(values)
    }
}

fn checked(schema: &Schema, name: &str, given: &Value, growth: &mut Growth) -> std::result::Result<Value, String> {
    schema.check_listed(given, name)?;
    let value = schema.with_defaults(Some(given.clone()), growth)?.filter(|_| !given.is_null());
    let value = value.ok_or_else(|| format!("`{name}` is null; give it a value, or leave it out"))?;
    schema.check(&value, name, None).map(|()| value)
}

/// A schema and those of its properties and items, at any depth.
fn parts(schema: &Value) -> impl Iterator<Item = &Value> {
    let mut open = vec![schema];
    std::iter::from_fn(move || {
        let part = open.pop()?;
        open.extend(
            ["items", "additionalProperties"]
                .into_iter()
                .filter_map(|key| part.get(key))
                .filter(|inner| inner.as_map().is_some()),
        );
        open.extend(part.get("properties").into_iter().flat_map(Value::entries).map(|(_, inner)| inner));
        Some(part)
    })
}

/// A note for each kind of rule that Cluster API checks and Inlay does not.
pub fn unchecked(declaration: &Declaration) -> impl Iterator<Item = Diagnostic> {
    let rules = [("format", "a `format`"), ("x-kubernetes-validations", "a CEL rule")];
    let present = rules.into_iter().filter(|(key, _)| parts(&declaration.schema).any(|part| part.get(key).is_some()));
    present.map(|(_, rule)| {
        let message = format!("{rule} of variable `{}` is not checked", declaration.name.text);
        declaration.schema_site.error(message).hint("Cluster API may still refuse the value")
    })
}

/// Kubernetes wants a structural schema: a type for every part, and `items` for every list.
pub fn unstructured(declaration: &Declaration) -> Option<Diagnostic> {
    let is_free = |part: &Value| {
        ["x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string"]
            .iter()
            .any(|key| part.get(key).is_some_and(Value::is_true))
    };
    let lacking = parts(&declaration.schema).find_map(|part| match part.get_text("type") {
        None if !is_free(part) => Some("type"),
        Some("array") if part.get("items").is_none() => Some("items"),
        _ => None,
    })?;
    let message = format!("a part of the schema of variable `{}` has no `{lacking}`", declaration.name.text);
    Some(declaration.schema_site.error(message).hint("add it; Cluster API takes only structural schemas"))
}
