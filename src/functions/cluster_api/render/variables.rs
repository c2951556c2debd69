//! Checks the variables that a Cluster and its workers set, and fills in defaults, as Cluster API does.

use std::collections::BTreeMap;

use super::declarations::read_schema;
use crate::diagnostic::{Code, ConfigLocation, Result, did_you_mean};
use crate::functions::cluster_api::model::{Class, VariableDefinition, VariableValue};
use crate::schema::validation::{ValidationBudget, Validator};
use crate::yaml::{Tree, Value};

pub type VariableValues = BTreeMap<String, Value>;

/// The schemas of a class's variables, by name.
pub struct VariableSchemas<'c> {
    schemas: BTreeMap<&'c str, (&'c VariableDefinition, Validator)>,
    /// Whether an extension may declare variables that the class does not.
    tolerates_others: bool,
}

impl<'c> VariableSchemas<'c> {
    pub fn read(tree: &Tree, class: &'c Class) -> Result<Self> {
        let mut budget = ValidationBudget::new(tree);
        let read = |declaration: &'c VariableDefinition| {
            Ok((declaration.name.text.as_str(), (declaration, read_schema(declaration, &mut budget)?)))
        };
        let schemas = class.variables.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { schemas, tolerates_others: class.discovers_variables() })
    }

    /// Checks the given values. It adds no default for a variable that is not given, so it serves overrides too.
    pub fn check<'s>(
        &self,
        tree: &Tree,
        settings: impl IntoIterator<Item = &'s VariableValue>,
    ) -> Result<VariableValues> {
        let mut values = VariableValues::new();
        let mut budget = ValidationBudget::new(tree);
        for VariableValue { name, value } in settings {
            let Some((_, schema)) = self.schemas.get(name.text.as_str()) else {
                if self.tolerates_others {
                    continue;
                }
                let names: Vec<&str> = self.schemas.keys().copied().collect();
                let error = name
                    .location
                    .diagnostic(Code::InvalidVariable, format!("the class declares no variable {:?}", name.text));
                return Err(error.hint(did_you_mean(&name.text, &names, "variables")).hide_source_line(true));
            };
            let value = checked(schema, &name.text, value, &mut budget);
            values.insert(
                name.text.clone(),
                value.map_err(|reason| {
                    name.location.diagnostic(Code::InvalidVariable, format!("variable {reason}")).hide_source_line(true)
                })?,
            );
        }
        Ok(values)
    }

    /// Adds the defaults of the variables that are not given. A missing required one is an error at `location`.
    pub fn complete(
        &self,
        tree: &Tree,
        mut values: VariableValues,
        location: &ConfigLocation,
    ) -> Result<VariableValues> {
        let mut budget = ValidationBudget::new(tree);
        for (&name, (declaration, schema)) in &self.schemas {
            if values.contains_key(name) {
                continue;
            }
            let refused = |reason| {
                declaration
                    .schema_location
                    .diagnostic(Code::InvalidVariable, format!("in its default, variable {reason}"))
            };
            if let Some(default) = schema.with_defaults(None, &mut budget).map_err(refused)? {
                schema.check_listed(&default, name).map_err(|violation| refused(violation.to_string()))?;
                values.insert(name.into(), default);
            } else if declaration.required == Some(true) {
                let hint = format!(
                    "list it under `spec.topology.variables`, or give --set {name}=VALUE; an override does not count"
                );
                return Err(location
                    .diagnostic(Code::InvalidVariable, format!("variable `{name}` is required but has no value"))
                    .hint(hint));
            }
        }
        Ok(values)
    }
}

fn checked(
    schema: &Validator,
    name: &str,
    given: &Value,
    budget: &mut ValidationBudget,
) -> std::result::Result<Value, String> {
    schema.check_listed(given, name).map_err(|violation| violation.to_string())?;
    let value = schema.with_defaults(Some(given.clone()), budget)?.filter(|_| !given.is_null());
    let value = value.ok_or_else(|| format!("`{name}` is null; give it a value, or leave it out"))?;
    schema.check(&value, name, None).map_err(|violation| violation.to_string())?;
    Ok(value)
}
