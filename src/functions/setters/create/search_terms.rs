//! The values that `create-setters` looks for.

use super::words::ScalarSetter;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::functions::setters::values::show;
use crate::functions::setters::{Pattern, SetterValues};
use crate::yaml::{Shape, Value};

/// The setters to look for, by the shape of their values.
#[derive(Default)]
pub(super) struct SearchTerms {
    /// The setters with a scalar value, the longest value first.
    pub scalars: Vec<ScalarSetter>,
    /// The sorted items of each list value, with the name of its setter.
    pub lists: Vec<(Vec<String>, String)>,
    /// A warning for each setter whose value cannot be looked for.
    pub ignored: Vec<Diagnostic>,
}

impl SearchTerms {
    pub fn new(values: &SetterValues) -> Result<Self> {
        let failure = |message: String| Err(Diagnostic::new(Code::InvalidConfig, message));
        let mut terms = Self::default();
        for given in &values.all {
            let name = given.name.to_string();
            if Pattern::parse(&format!("${{{name}}}")).ok().is_none_or(|pattern| pattern.whole().is_none())
                || name.contains(char::is_control)
            {
                return failure(format!("{name:?} cannot be a setter's name in a marker"));
            }
            let ignored = |what| {
                Diagnostic::new(
                    Code::InvalidSetterValue,
                    format!("the setter {name:?} is ignored, because its value is {what}"),
                )
            };
            match given.parsed() {
                Err(reason) => return failure(format!("the value of the setter {name:?} is not YAML: {reason}")),
                Ok(Some(value)) if value.shape() == Shape::List => terms.lists.push((sorted_items(&value), name)),
                Ok(Some(value)) if value.shape() == Shape::Map => terms.ignored.push(ignored("a mapping")),
                Ok(_) if given.text.is_empty() => terms.ignored.push(ignored("empty")),
                Ok(_) => terms.scalars.push(ScalarSetter { name, value: given.text.clone() }),
            }
        }
        if terms.names().next().is_none() {
            let none = || {
                Diagnostic::new(
                    Code::InvalidConfig,
                    "no setters are given; each needs a name and the value to look for",
                )
            };
            return Err(terms.ignored.pop().unwrap_or_else(none));
        }
        // kpt sends a `configMap` in no fixed order, so the names break ties.
        terms.scalars.sort_by(|a, b| (b.value.len(), &a.value, &a.name).cmp(&(a.value.len(), &b.value, &b.name)));
        terms.lists.sort();
        terms.ensure_distinct()?;
        Ok(terms)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.scalars.iter().map(|word| word.name.as_str()).chain(self.lists.iter().map(|(_, name)| name.as_str()))
    }

    /// Refuses two setters with one value. Both lists must be sorted.
    fn ensure_distinct(&self) -> Result<()> {
        let scalars =
            self.scalars.windows(2).find(|it| it[0].value == it[1].value).map(|it| (&it[0].name, &it[1].name));
        let lists = self.lists.windows(2).find(|it| it[0].0 == it[1].0).map(|it| (&it[0].1, &it[1].1));
        let Some((one, other)) = scalars.or(lists) else { return Ok(()) };
        let message =
            format!("the setters {one:?} and {other:?} have the same value, so nothing tells their fields apart");
        Err(Diagnostic::new(Code::InvalidConfig, message).hint(format!(
            "mark the fields of {one:?} by hand with `# kpt-set: ${{{one}}}`, then give {other:?} alone"
        )))
    }
}

pub(super) fn sorted_items(list: &Value) -> Vec<String> {
    let mut items: Vec<String> = list.items().iter().map(show).collect();
    items.sort_unstable();
    items
}
