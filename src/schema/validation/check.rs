//! Checks a value against its schema. A message starts with the name of the offending part, and quotes only the
//! schema.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::model::CountRange;
use super::{Validator, Violation};
use crate::diagnostic::inline_suggestion;
use crate::yaml::{Data, Scalar, ScalarKind, Step, Value};

const MAX_CHOICES_SHOWN: usize = 20;

type Warnings<'w> = Option<&'w mut Vec<String>>;

impl Validator {
    /// Checks a value, which messages call `place`. Properties that the schema neither lists nor rules out
    /// go to `warnings`, if that is given.
    pub fn check(&self, value: &Value, place: &str, mut warnings: Warnings) -> Result<(), Violation> {
        if value.is_null() && self.nullable {
            return Ok(());
        }
        let violation = |reason: String| Violation::new(format!("`{place}` {reason}"));
        self.steps.add(1 + self.allowed.as_ref().map_or(0, Vec::len) / 8).map_err(violation)?;
        self.check_own_rules(value).map_err(violation)?;
        if let Some(schema) = &self.items {
            for (index, item) in value.items().iter().enumerate() {
                let checked = schema.check(item, &format!("{place}[{index}]"), warnings.as_deref_mut());
                checked.map_err(|violation| violation.under(Step::Index(index)))?;
            }
        }
        for (name, value) in value.entries() {
            if let Some(schema) = self.of_property(name) {
                let checked = schema.check(value, &format!("{place}.{name}"), warnings.as_deref_mut());
                checked.map_err(|violation| violation.under(Step::key(name)))?;
            } else if self.allows_others == Some(false) {
                let message = format!("{}; remove it", self.describe_unlisted(place, name));
                return Err(Violation::new(message).under(Step::key(name)));
            } else if let Some(warnings) = &mut warnings
                && self.allows_others.is_none()
                && !self.properties.is_empty()
                && !self.lists(name)
            {
                let unlisted = self.describe_unlisted(place, name);
                warnings.push(format!("variable {unlisted}; add it to the schema, or remove it"));
            }
        }
        let outcome = self.check_branches(value, place);
        // A branch that the limit has cut short must not pass for one that does not fit.
        self.steps.add(0).map_err(violation).and(outcome)
    }

    /// Says that the value at `place` has a property that this schema does not list.
    pub(super) fn describe_unlisted(&self, place: &str, name: &str) -> String {
        let hint = inline_suggestion(name, self.properties.keys().map(String::as_str));
        format!("`{place}` has the property `{name}`, which its schema does not list{hint}")
    }

    /// Whether the schema, or one of its branches, lists the property.
    fn lists(&self, name: &str) -> bool {
        let mut branches = self.all_of.iter().chain(&self.any_of).chain(&self.one_of);
        self.properties.contains_key(name) || branches.any(|branch| branch.lists(name))
    }

    /// Checks `allOf`, `anyOf`, `oneOf` and `not`.
    fn check_branches(&self, value: &Value, place: &str) -> Result<(), Violation> {
        for branch in &self.all_of {
            branch.check(value, place, None)?;
        }
        for (keyword, branches) in [("anyOf", &self.any_of), ("oneOf", &self.one_of)] {
            let faults: Vec<String> = branches
                .iter()
                .filter_map(|branch| branch.check(value, place, None).err())
                .map(|fault| fault.to_string())
                .collect();
            let fitting = branches.len() - faults.len();
            if fitting == 0 && !branches.is_empty() {
                return Err(Violation::new(format!(
                    "`{place}` fits no schema of its `{keyword}`: {}",
                    faults.join(", or ")
                )));
            }
            if fitting > 1 && keyword == "oneOf" {
                return Err(Violation::new(format!(
                    "`{place}` fits {fitting} schemas of its `oneOf`, and must fit exactly one"
                )));
            }
        }
        if self.not.as_ref().is_some_and(|not| not.check(value, place, None).is_ok()) {
            return Err(Violation::new(format!(
                "`{place}` fits the schema under `not`, which rules it out; give it another value"
            )));
        }
        Ok(())
    }

    pub(super) fn has_enum(&self) -> bool {
        self.allowed.is_some()
    }

    /// Checks the rules that do not look into items or properties. The error continues a sentence about the value.
    pub(super) fn check_own_rules(&self, value: &Value) -> Result<(), String> {
        self.check_type(value)?;
        if let Some(allowed) = self.allowed.as_ref().filter(|allowed| !allowed.contains(value)) {
            return Err(format!("must be one of the values of its `enum`: {}", list_choices(allowed)));
        }
        match &value.data {
            Data::Scalar(number) if number.kind.is_number() => self.check_number(number),
            Data::Scalar(Scalar { kind: ScalarKind::String, text }) => {
                self.length.check(text.chars().count(), "characters", "Length")?;
                let Some((pattern, regex)) = &self.pattern else { return Ok(()) };
                self.steps.add(regex.effort(text))?;
                if regex.is_match(text) { Ok(()) } else { Err(format!("must match the pattern `{pattern}`")) }
            }
            Data::Scalar(_) => Ok(()),
            Data::List(items) => {
                self.item_count.check(items.len(), "items", "Items")?;
                if self.unique_items { check_unique(items) } else { Ok(()) }
            }
            Data::Map(entries) => {
                self.property_count.check(entries.len(), "properties", "Properties")?;
                let absent = self.required.iter().find(|name| value.get(name).is_none());
                absent.map_or(Ok(()), |name| Err(format!("lacks the required property `{name}`; add it")))
            }
        }
    }

    fn check_type(&self, value: &Value) -> Result<(), String> {
        let expected = match self.type_name {
            _ if self.int_or_string => "integer or string",
            Some(name) => name,
            None => return Ok(()),
        };
        if expected.split(" or ").any(|name| has_type(value, name)) {
            return Ok(());
        }
        let advice = match value.as_scalar() {
            Some(scalar) if scalar.kind == ScalarKind::Null => "give it a value, or set `nullable: true`",
            Some(_) if expected == "string" => "put it in quotes",
            Some(scalar) if has_type(&Value::plain(&scalar.text), expected) => "remove its quotes",
            Some(_) if expected == "array" => "write it as a list, in [ ]",
            _ => "correct the value or the schema",
        };
        Err(format!("must be of type {expected}, but is {}; {advice}", value.describe()))
    }

    fn check_number(&self, number: &Scalar) -> Result<(), String> {
        for (bound, inside, strictly, loosely, keyword) in [
            (&self.minimum, Ordering::Greater, "above", "at least", "minimum"),
            (&self.maximum, Ordering::Less, "below", "at most", "maximum"),
        ] {
            let Some(limit) = &bound.limit else { continue };
            let order = match (number.as_int(), limit.as_int()) {
                (Some(number), Some(limit)) => Some(number.cmp(&limit)),
                _ => number.as_float().partial_cmp(&limit.as_float()),
            };
            if order != Some(inside) && (bound.exclusive || order != Some(Ordering::Equal)) {
                let relation = if bound.exclusive { strictly } else { loosely };
                return Err(format!("must be {relation} {} (`{keyword}`)", limit.text));
            }
        }
        let missed = self.multiple_of.as_ref().filter(|factor| !is_multiple(number, factor));
        missed.map_or(Ok(()), |factor| Err(format!("must be a multiple of {} (`multipleOf`)", factor.text)))
    }
}

impl CountRange {
    fn check(&self, count: usize, unit: &str, keyword: &str) -> Result<(), String> {
        match (self.min, self.max) {
            (Some(min), _) if count < min => Err(format!("has too few {unit}: `min{keyword}` is {min}")),
            (_, Some(max)) if count > max => Err(format!("has too many {unit}: `max{keyword}` is {max}")),
            _ => Ok(()),
        }
    }
}

pub(super) fn has_type(value: &Value, name: &str) -> bool {
    match &value.data {
        Data::List(_) => name == "array",
        Data::Map(_) => name == "object",
        Data::Scalar(scalar) => match scalar.kind {
            ScalarKind::Null => false,
            ScalarKind::Bool => name == "boolean",
            ScalarKind::String => name == "string",
            ScalarKind::Int => name == "integer" || name == "number",
            // Kubernetes takes `3.0` for an integer, as far as floats are exact.
            ScalarKind::Float => scalar.as_float().is_some_and(|float| match name {
                "integer" => float.fract() == 0.0 && float.abs() < 2f64.powi(53),
                _ => name == "number" && float.is_finite(),
            }),
        },
    }
}

fn is_multiple(number: &Scalar, factor: &Scalar) -> bool {
    if let (Some(number), Some(factor)) = (number.as_int(), factor.as_int()) {
        return number.checked_rem(factor) == Some(0);
    }
    // In floats, 0.3 / 0.1 is only nearly 3.
    let times = number.as_float().zip(factor.as_float()).map(|(number, factor)| number / factor);
    times.is_some_and(|times| (times - times.round()).abs() <= times.abs() * 4.0 * f64::EPSILON)
}

fn check_unique(items: &[Value]) -> Result<(), String> {
    let mut seen = FxHashMap::default();
    let repeat = items.iter().enumerate().find_map(|(index, item)| Some((seen.insert(item, index)?, index)));
    repeat.map_or(Ok(()), |(first, again)| {
        Err(format!("has equal items at [{first}] and [{again}] (`uniqueItems`); remove one"))
    })
}

fn list_choices(allowed: &[Value]) -> String {
    let show = |choice: &Value| match choice.as_scalar() {
        Some(scalar) if scalar.kind == ScalarKind::String => format!("{:?}", scalar.text),
        Some(scalar) => scalar.canonical().into_owned(),
        None => choice.describe().to_owned(),
    };
    let shown: Vec<String> = allowed.iter().take(MAX_CHOICES_SHOWN).map(show).collect();
    shown.join(", ") + if allowed.len() > shown.len() { " and more" } else { "" }
}
