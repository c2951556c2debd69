//! The schemas of list variables, and the most items that each may have.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::functions::cluster_api::admission::MAX_PATCHES;
use crate::functions::cluster_api::model::{Class, Cluster, VariableDefinition};
use crate::functions::variables::{VariablePath, VariableStep};
use crate::yaml::{Path, Step, Value};

const BUILTIN_LISTS: [&str; 2] = ["builtin.cluster.network.pods", "builtin.cluster.network.services"];

/// The schema of a variable or of a part of one, with its place in the class.
pub struct LocatedSchema<'c> {
    pub schema: &'c Value,
    declaration: &'c VariableDefinition,
    /// The path of the schema from the class's root.
    path: Path,
}

impl LocatedSchema<'_> {
    /// Returns the value of `maxItems` or `minItems`.
    pub fn count(&self, keyword: &str) -> Option<usize> {
        self.schema.get(keyword)?.as_scalar()?.as_int()?.try_into().ok()
    }
}

pub fn is_array(schema: &Value) -> bool {
    schema.get_text("type") == Some("array")
}

/// Returns the schema of a property, or with no key that of the items, and the keywords that lead to it.
pub fn part_of<'s>(schema: &'s Value, key: Option<&'s str>) -> Option<(&'s Value, Vec<&'s str>)> {
    let candidates = match key {
        Some(key) => vec![vec!["properties", key], vec!["additionalProperties"]],
        None => vec![vec!["items"]],
    };
    candidates.into_iter().find_map(|keys| Some((keys.iter().try_fold(schema, |schema, key| schema.get(key))?, keys)))
}

impl Class {
    pub fn schema_at<'c>(&'c self, variable: &'c VariablePath) -> Option<LocatedSchema<'c>> {
        let index = self.variables.iter().position(|declaration| declaration.name.text == variable.variable())?;
        let declaration = self.variables.get(index)?;
        let mut path = Path::of_keys(&["spec", "variables"]);
        path.0.extend([Step::Index(index), Step::key("schema"), Step::key("openAPIV3Schema")]);
        let mut schema = &declaration.schema;
        for step in variable.steps() {
            let (part, keys) = part_of(schema, if let VariableStep::Key(key) = step { Some(key) } else { None })?;
            path.0.extend(keys.into_iter().map(Step::key));
            schema = part;
        }
        Some(LocatedSchema { schema, declaration, path })
    }

    pub fn is_list(&self, variable: &str) -> bool {
        let is_declared = |path: VariablePath| self.schema_at(&path).is_some_and(|found| is_array(found.schema));
        BUILTIN_LISTS.contains(&variable) || VariablePath::parse(variable).is_ok_and(is_declared)
    }
}

/// Decides how many items of each list variable get a patch.
pub struct Bounds<'b> {
    /// The bound for a list that has no `maxItems` of its own.
    pub max_items: Option<usize>,
    /// The Clusters among the resources that use the class. Their values must fit a new bound.
    pub clusters: &'b [Cluster],
    /// The paths of the schemas that are to get `maxItems`.
    pub unbounded: Vec<Path>,
}

impl Bounds<'_> {
    /// Returns the most items that a list variable may have.
    pub fn of(&mut self, name: &str, variable: &VariablePath, found: &LocatedSchema) -> Result<usize> {
        let location = &found.declaration.schema_location;
        let max = found.count("maxItems").or(self.max_items).ok_or_else(|| {
            location
                .diagnostic(
                    Code::CannotExpand,
                    format!("the list variable `{name}` has no `maxItems`, and each item needs a patch of its own"),
                )
                .hint("add `maxItems` to its schema, or give --max-items N")
        })?;
        if max > MAX_PATCHES {
            let message = format!("`{name}` may have {max} items, and Cluster API takes at most {MAX_PATCHES} patches");
            return Err(location.diagnostic(Code::CannotExpand, message).hint("give it a lower `maxItems`"));
        }
        if found.count("maxItems").is_some() {
            return Ok(max);
        }
        let too_low = |what: &str, length: usize| {
            Diagnostic::new(
                Code::InvalidVariable,
                format!("{what} `{name}` has {length} items, more than the `maxItems` of {max} that it would get"),
            )
            .hint("give a higher --max-items")
        };
        let defaults = [
            length_at(found.schema.get("default"), &[]),
            length_at(found.declaration.schema.get("default"), variable.steps()),
        ];
        if let Some(length) = defaults.into_iter().chain(found.count("minItems")).find(|&length| length > max) {
            return Err(too_low("by its schema,", length).caused_by(location));
        }
        for setting in
            self.clusters.iter().flat_map(Cluster::settings).filter(|own| own.name.text == variable.variable())
        {
            let length = length_at(Some(&setting.value), variable.steps());
            if length > max {
                return Err(too_low("in this Cluster,", length)
                    .caused_by(&setting.name.location)
                    .hide_source_line(true));
            }
        }
        self.unbounded.push(found.path.clone());
        Ok(max)
    }
}

fn length_at(value: Option<&Value>, steps: &[VariableStep]) -> usize {
    let part = steps.iter().fold(value, |value, step| match step {
        VariableStep::Key(key) => value?.get(key),
        VariableStep::Index(index) => value?.items().get(*index),
    });
    part.map_or(0, |part| part.items().len())
}
