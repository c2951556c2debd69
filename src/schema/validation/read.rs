//! Reads a schema in full, so that a broken one fails even where no value meets it.

use super::{ValidationBudget, Validator};
use crate::diagnostic::inline_suggestion;
use crate::go::NfaRegexp;
use crate::yaml::{Scalar, Value};

/// The deepest schema. It is lower than the limit for documents, because each level takes much stack.
const MAX_DEPTH: usize = 64;
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
const CHECKED: &str = "type nullable default enum minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength pattern minItems maxItems uniqueItems items minProperties maxProperties required properties \
    additionalProperties allOf anyOf oneOf not";
const DESCRIPTIVE: [&str; 8] =
    ["description", "title", "example", "examples", "format", "externalDocs", "deprecated", "$comment"];

impl Validator {
    /// Reads the `openAPIV3Schema` of a variable.
    pub fn read(source: &Value, variable: &str, budget: &mut ValidationBudget) -> Result<Self, String> {
        if depth(source) > MAX_DEPTH {
            return Err(format!(
                "the schema of variable `{variable}` nests past the limit of {MAX_DEPTH} levels; flatten it"
            ));
        }
        Self::read_part(source, variable, budget)
    }

    /// Reads the schema of one part of a variable. `place` names that part, as in `pools[*].size`.
    fn read_part(source: &Value, place: &str, budget: &mut ValidationBudget) -> Result<Self, String> {
        let broken = |reason: String| format!("the schema of variable `{place}` is broken: {reason}");
        if source.as_map().is_none() {
            return Err(broken(format!("it is {}; write a mapping such as {{type: string}}", source.describe())));
        }
        let mut schema = Self { steps: budget.steps.clone(), ..Self::default() };
        for (keyword, value) in source.entries() {
            if !schema.read_subschemas(keyword, value, place, budget)? {
                schema.read_rule(keyword, value).map_err(|reason| broken(format!("`{keyword}` {reason}")))?;
            }
        }
        if let Some(default) = source.get("default").filter(|default| !default.is_null()) {
            let mut default = default.clone();
            schema.fill(&mut default, budget).map_err(broken)?;
            schema.check(&default, place, None).map_err(|reason| broken(format!("in its default, {reason}")))?;
            schema.default = Some(default);
        }
        Ok(schema)
    }

    /// Reads a keyword that holds schemas, and returns false for any other.
    fn read_subschemas(
        &mut self,
        keyword: &str,
        value: &Value,
        place: &str,
        budget: &mut ValidationBudget,
    ) -> Result<bool, String> {
        let mut read = |source: &Value, step: &str| Self::read_part(source, &format!("{place}{step}"), budget);
        match keyword {
            "items" => self.items = Some(read(value, "[*]")?.into()),
            "not" => self.not = Some(read(value, "")?.into()),
            "additionalProperties" if value.as_map().is_some() => {
                self.other_properties = Some(read(value, ".*")?.into())
            }
            "properties" if value.as_map().is_some() => {
                for (name, source) in value.entries() {
                    self.properties.insert(name.to_owned(), read(source, &format!(".{name}"))?);
                }
            }
            "allOf" | "anyOf" | "oneOf" if !value.items().is_empty() => {
                let branches = match keyword {
                    "allOf" => &mut self.all_of,
                    "anyOf" => &mut self.any_of,
                    _ => &mut self.one_of,
                };
                for source in value.items() {
                    branches.push(read(source, "")?);
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn read_rule(&mut self, keyword: &str, value: &Value) -> Result<(), String> {
        let flag = || value.as_scalar().and_then(Scalar::as_bool).ok_or("must be true or false");
        let finite = |scalar: &&Scalar| scalar.as_float().is_some_and(f64::is_finite);
        let number = || value.as_scalar().filter(finite).cloned().ok_or("must be a number");
        let count = || {
            let count = value.as_scalar().and_then(Scalar::as_int).and_then(|count| usize::try_from(count).ok());
            count.ok_or("must be a whole number, 0 or more")
        };
        match keyword {
            "type" => {
                let known = TYPES.into_iter().find(|&name| value.text() == Some(name));
                self.type_name = Some(known.ok_or_else(|| format!("must be one of {}", TYPES.join(", ")))?);
            }
            "x-kubernetes-int-or-string" => self.int_or_string = flag()?,
            "x-kubernetes-preserve-unknown-fields" => {
                self.allows_others = self.allows_others.or(flag()?.then_some(true))
            }
            "additionalProperties" => self.allows_others = Some(flag().or(Err("must be a schema, true or false"))?),
            "nullable" => self.nullable = flag()?,
            "enum" if value.items().is_empty() => return Err("must be a list of one or more values".into()),
            "enum" => self.allowed = Some(value.items().to_vec()),
            "minimum" => self.minimum.limit = Some(number()?),
            "maximum" => self.maximum.limit = Some(number()?),
            "exclusiveMinimum" => self.minimum.exclusive = flag()?,
            "exclusiveMaximum" => self.maximum.exclusive = flag()?,
            "multipleOf" if number()?.as_float() <= Some(0.0) => return Err("must be above 0".into()),
            "multipleOf" => self.multiple_of = Some(number()?),
            "minLength" => self.length.min = Some(count()?),
            "maxLength" => self.length.max = Some(count()?),
            "minItems" => self.item_count.min = Some(count()?),
            "maxItems" => self.item_count.max = Some(count()?),
            "minProperties" => self.property_count.min = Some(count()?),
            "maxProperties" => self.property_count.max = Some(count()?),
            "uniqueItems" => self.unique_items = flag()?,
            "pattern" => {
                let text = value.text().ok_or("must be a string; put it in quotes")?;
                self.pattern = Some((text.to_owned(), NfaRegexp::new(text).map_err(|error| error.to_string())?));
            }
            "required" => {
                let names =
                    value.as_list().and_then(|names| names.iter().map(|name| name.text().map(String::from)).collect());
                self.required = names.ok_or("must be a list of property names; `required: true` goes beside `name`")?;
            }
            "properties" => return Err("must be a mapping from names to schemas".into()),
            "allOf" | "anyOf" | "oneOf" => return Err("must be a list of one or more schemas".into()),
            _ if keyword == "default" || keyword.starts_with("x-") || DESCRIPTIVE.contains(&keyword) => {}
            _ => {
                let hint = inline_suggestion(keyword, CHECKED.split(' ').chain(DESCRIPTIVE));
                return Err(format!("is not a known keyword{hint}; correct it or remove it"));
            }
        }
        Ok(())
    }
}

fn depth(value: &Value) -> usize {
    let children = value.items().iter().chain(value.entries().map(|(_, child)| child));
    children.map(|child| 1 + depth(child)).max().unwrap_or(0)
}
