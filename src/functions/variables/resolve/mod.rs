//! Applies defaults to a config's values, and checks them against their declarations.

#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::VariableStep;
use super::typos::Typo;
use super::{VariablePath, intended_name, misspelt_properties};
use crate::diagnostic::{MAX_CANDIDATES, inline_suggestion, nearest};
use crate::go::template::Datum;
use crate::schema::validation::{ValidationBudget, Validator};
use crate::yaml::{Tree, Value};

/// Cluster API supplies this variable, so a ClusterClass never declares it.
const BUILTIN: &str = "builtin";

/// One entry of a config's `variables`.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub required: bool,
    /// The variable's `openAPIV3Schema`.
    pub schema: Option<Value>,
}

/// The checked values that `valueFrom` and `enabledIf` read.
pub struct Variables {
    values: FxHashMap<String, Value>,
    /// The same values in the form that templates read, made when the first one runs.
    dot: OnceCell<Datum>,
    /// The words that tell the user where to set a value, such as "under `values`".
    where_to_set: &'static str,
    /// The likely typos among the values that no patch has used so far.
    typos: RefCell<Vec<Typo>>,
}

impl Variables {
    /// Applies defaults to the mapping `values` and checks it. Returns the variables and any warnings.
    pub fn resolve(tree: &Tree, declarations: &[Declaration], values: &Value) -> Result<(Self, Vec<String>), String> {
        if values.as_map().is_none() && !values.is_null() {
            return Err(format!("the values are {}; write a mapping from names to values", values.describe()));
        }
        if let Some(key) = values.repeated_key() {
            return Err(format!("the key `{key}` is repeated in the values; remove all but one"));
        }
        let mut declared = FxHashSet::default();
        if let Some(again) = declarations.iter().find(|declaration| !declared.insert(declaration.name.as_str())) {
            return Err(format!("variable `{}` is declared twice; remove one declaration", again.name));
        }
        let undeclared: Vec<&str> = values
            .entries()
            .map(|(name, _)| name)
            .filter(|&name| name != BUILTIN && !declared.contains(name))
            .collect();
        let warn = |name: &&str| {
            let hint = inline_suggestion(name, declarations.iter().map(|declaration| declaration.name.as_str()));
            format!("the value `{name}` is not declared{hint}; add it to `variables`, or remove it")
        };
        let mut warnings = if declarations.is_empty() { Vec::new() } else { undeclared.iter().map(warn).collect() };
        let typos = RefCell::new(typos(declarations, values, &undeclared));

        let mut values: FxHashMap<_, _> =
            values.entries().map(|(name, value)| (name.to_owned(), value.clone())).collect();
        let mut budget = ValidationBudget::new(tree);
        for declaration in declarations {
            let name = &declaration.name;
            if let Some(value) = declaration.resolve(values.remove(name), &mut budget, &mut warnings)? {
                values.insert(name.clone(), value);
            } else if declaration.required {
                let near = nearest(name, undeclared.iter().take(MAX_CANDIDATES));
                let hint = near.map(|near| format!(" (is it misspelled as `{near}`?)")).unwrap_or_default();
                return Err(format!("variable `{name}` is required but has no value{hint}; set it under `values`"));
            }
        }
        Ok((Self { values, dot: OnceCell::new(), where_to_set: "under `values`", typos }, warnings))
    }

    /// Wraps values that already have their defaults and are checked.
    pub fn of(values: impl IntoIterator<Item = (String, Value)>, where_to_set: &'static str) -> Self {
        Self { values: values.into_iter().collect(), dot: OnceCell::new(), where_to_set, typos: RefCell::default() }
    }

    /// Counts the names in a template's actions as used, so that none of them is taken for a typo.
    pub fn mark_used_in(&self, template: &str) {
        let actions = || template.split("{{").skip(1).map(|rest| rest.split_once("}}").map_or(rest, |(it, _)| it));
        let words = || actions().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'));
        self.typos.borrow_mut().retain(|typo| !words().any(|word| word.trim_matches('-') == typo.name));
    }

    /// Fails on a likely typo that nothing uses. Call it once all paths and templates have been read.
    pub fn ensure_no_typos(&self) -> Result<(), String> {
        self.typos.borrow().first().map_or(Ok(()), |typo| Err(typo.message.clone()))
    }

    /// Returns the mapping that a template reads as `.`.
    pub fn dot(&self) -> &Datum {
        self.dot.get_or_init(|| Datum::of_variables(self.values.iter().map(|(name, value)| (name.as_str(), value))))
    }

    /// Returns the value at `path`, with its comments.
    pub fn get(&self, path: &VariablePath) -> Result<Value, String> {
        let name = path.variable();
        let is_on_path = |used: &str| {
            used == name || path.steps().iter().any(|step| matches!(step, VariableStep::Key(key) if key == used))
        };
        self.typos.borrow_mut().retain(|typo| !is_on_path(&typo.name));
        let value = self.values.get(name).ok_or_else(|| {
            let hint = inline_suggestion(name, self.values.keys().map(String::as_str));
            format!(
                "variable `{name}` has no value{hint}; set it {}, give it a default, \
                 or guard the patch with `enabledIf`",
                self.where_to_set
            )
        })?;
        path.resolve_in(value, self.where_to_set).cloned()
    }
}

/// Returns the undeclared values and properties whose names are near declared ones.
fn typos(declarations: &[Declaration], values: &Value, undeclared: &[&str]) -> Vec<Typo> {
    let mut typos = Vec::new();
    for &name in undeclared.iter().take(MAX_CANDIDATES) {
        if let Some(meant) = intended_name(name, declarations.iter().map(|declaration| &declaration.name)) {
            let message = format!(
                "the value `{name}` is not declared, and no patch uses it (did you mean `{meant}`?); \
                 correct the name, or add it to `variables`"
            );
            typos.push(Typo { name: name.into(), message });
        }
    }
    let schemas: FxHashMap<&str, &Value> =
        declarations.iter().filter_map(|it| Some((it.name.as_str(), it.schema.as_ref()?))).collect();
    for (name, value) in values.entries() {
        if let Some(schema) = schemas.get(name) {
            typos.extend(misspelt_properties(schema, value, name));
        }
    }
    typos
}

impl Declaration {
    /// Returns the given value or the default, checked against the schema.
    fn resolve(
        &self,
        given: Option<Value>,
        budget: &mut ValidationBudget,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Value>, String> {
        let Some(schema) = &self.schema else { return Ok(given.filter(|value| !(self.required && value.is_null()))) };
        let schema = Validator::read(schema, &self.name, budget)?;
        let value =
            schema.with_defaults(given, budget).map_err(|reason| format!("variable `{}`: {reason}", self.name))?;
        if let Some(value) = &value {
            schema.check(value, &self.name, Some(warnings)).map_err(|reason| format!("variable {reason}"))?;
        }
        Ok(value)
    }
}
