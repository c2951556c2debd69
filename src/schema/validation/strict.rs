//! The further checks that Cluster API makes: a value holds no null and only what its schema lists, and the values
//! that a schema itself names must satisfy it.

use super::{Validator, Violation};
use crate::yaml::{Step, Value};

impl Validator {
    /// Checks each `enum` item and `example` at any depth. `source` is what the schema was read from.
    pub fn check_samples(&self, source: &Value, place: &str) -> Result<(), String> {
        for keyword in ["enum", "example"] {
            let Some(written) = source.get(keyword) else { continue };
            let samples = if keyword == "enum" { written.items() } else { std::slice::from_ref(written) };
            for sample in samples.iter().filter(|sample| !sample.is_null()) {
                self.check(sample, place, None).map_err(|reason| format!("in its `{keyword}`, {reason}"))?;
            }
        }
        for (keyword, step, schema) in
            [("items", "[*]", &self.items), ("additionalProperties", ".*", &self.other_properties)]
        {
            if let Some((schema, source)) = schema.as_ref().zip(source.get(keyword)) {
                schema.check_samples(source, &format!("{place}{step}"))?;
            }
        }
        for (name, source) in source.get("properties").into_iter().flat_map(Value::entries) {
            if let Some(schema) = self.properties.get(name) {
                schema.check_samples(source, &format!("{place}.{name}"))?;
            }
        }
        Ok(())
    }

    /// Refuses nulls and unlisted properties in a value as it was given, before its defaults.
    pub fn check_listed(&self, value: &Value, place: &str) -> Result<(), Violation> {
        self.check_listed_within(value, place, false)
    }

    /// Checks as [`Self::check_listed`] does. `is_open` is set for the items of a list that preserves unknown
    /// fields.
    fn check_listed_within(&self, value: &Value, place: &str, is_open: bool) -> Result<(), Violation> {
        let is_open = is_open || self.allows_others == Some(true);
        if let Some(schema) = &self.items {
            for (index, item) in value.items().iter().enumerate() {
                schema
                    .check_listed_within(item, &format!("{place}[{index}]"), is_open)
                    .map_err(|violation| violation.under(Step::Index(index)))?;
            }
        }
        for (name, value) in value.entries() {
            match self.of_property(name) {
                Some(schema)
                    if value.is_null()
                        && !schema.nullable
                        && schema.default.is_none()
                        && schema.type_name.is_some() =>
                {
                    let message = format!("`{place}.{name}` is null; give it a value, or leave it out");
                    return Err(Violation::new(message).under(Step::key(name)));
                }
                Some(schema) => schema
                    .check_listed(value, &format!("{place}.{name}"))
                    .map_err(|violation| violation.under(Step::key(name)))?,
                None if is_open => {}
                None => {
                    let message =
                        format!("{}; add it to the schema, or remove it", self.describe_unlisted(place, name));
                    return Err(Violation::new(message).under(Step::key(name)));
                }
            }
        }
        Ok(())
    }
}
