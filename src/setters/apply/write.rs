//! Makes the new value of one marked field, with the right type, and writes it.

use std::rc::Rc;

use super::markers::{Filled, Marker};
use super::{Field, Run};
use crate::krm::{Diagnostic, Package, Report, Result, listing};
use crate::schema::{Kind, Schema, Writer, typed_scalar};
use crate::setters::marker::Pattern;
use crate::setters::split::Splits;
use crate::setters::values::Given;
use crate::yaml::{Data, ScalarKind, Shape, Step, Tree, Value, push_json_string};

/// In the catalog's words.
const SET: &str = "set field value";

impl Run<'_> {
    /// `old` gives the values of the setters that are not given.
    pub(super) fn write(
        &mut self,
        package: &mut Package,
        field: &Field,
        old: Option<&Splits>,
        report: &mut Report,
    ) -> Result<()> {
        let values = self.values;
        let schema = self.schemas.at(package, field.resource, &field.path.steps)?;
        let kind = self.schemas.kind(schema)?;
        let whole = || field.marker.pattern.whole().and_then(|name| values.get(name));
        // A null may become either, so there the schema or the value decides.
        let is_list = field.old.is_none()
            || (package.tree.is_null(field.node)
                && whole().is_some_and(|given| kind.map_or_else(|| is_list_text(given), |kind| kind == Kind::List)));
        let (value, message) = if is_list {
            let given =
                whole().ok_or_else(|| Diagnostic::new("a list's marker must be one `${name}` and nothing else"))?;
            (self.list(package, field, given, schema, report)?, set_message(&given.text))
        } else {
            let Filled { text, message } = self.filled(&package.tree, &field.marker, old)?;
            let scalar =
                typed_scalar(&package.tree, &text, kind, Some(field.node), Writer::Setter).map_err(|error| {
                    error
                        .prefixed(&format!("cannot set {}: ", field.shown(&text)))
                        .hint(check_values(&field.marker.pattern))
                })?;
            (scalar.into(), message)
        };
        self.has_set_shared |= package.tree.is_shared(field.node);
        if package.tree.set(field.node, &value)? && !package.resource(field.resource).is_support {
            let result = Diagnostic::new(if field.is_secret { SET.into() } else { message });
            report.info(result.about(package, field.resource).in_field(field.path.name.clone()));
        }
        Ok(())
    }

    fn filled(&self, tree: &Tree, marker: &Marker, old: Option<&Splits>) -> Result<Filled> {
        if let Some(filled) = marker.filled.get() {
            return Ok(filled.clone());
        }
        let text = marker.pattern.fill(|position, name| match self.values.get(name) {
            None => Ok(old.map_or("", |old| old.value(position))),
            Some(given) if given.list.is_some() => {
                let message = format!("the setter {name:?} is a list, but this field is a scalar");
                Err(Diagnostic::new(message).hint("put its value in quotes if it is text"))
            }
            // A pattern may name one long value very often.
            Some(given) => Ok(tree.spend(given.text.len()).map(|()| given.text.as_str())?),
        })?;
        let filled = Filled { message: set_message(&text), text: text.into() };
        Ok(if marker.lacks_values { filled } else { marker.filled.get_or_init(|| filled).clone() })
    }

    fn list(
        &mut self,
        package: &Package,
        field: &Field,
        given: &Given,
        schema: Schema,
        report: &mut Report,
    ) -> Result<Value> {
        let not_a_list = |why: &str| {
            Diagnostic::new(format!("this field is a list, but the setter {:?} {why}", given.name))
                .hint("write its value as [a, b]")
        };
        let mut list = given
            .parsed()
            .map_err(|why| not_a_list(&format!("is not YAML: {why}")))?
            .unwrap_or_else(|| Value::list([]));
        let Data::List(items) = &mut list.data else { return Err(not_a_list("is not")) };
        let item_schema = self.schemas.item(schema)?;
        let kind = self.schemas.kind(item_schema)?;
        for (index, item) in items.iter_mut().enumerate().filter(|_| kind.is_some()) {
            if let Some(scalar) = item.as_scalar().filter(|scalar| scalar.kind != ScalarKind::Null) {
                let typed = typed_scalar(&package.tree, &scalar.text, kind, None, Writer::Setter);
                item.data = Data::Scalar(typed.map_err(|error| {
                    error
                        .in_field(field.path.steps.join(Step::Index(index)).to_string())
                        .hint(check_values(&field.marker.pattern))
                })?);
            }
        }
        let mut warnings = Vec::new();
        self.schemas.check(schema, &list, &mut field.path.steps.clone(), &mut warnings)?;
        warnings.into_iter().for_each(|warning| report.warn(field.locate(warning, package)));
        Ok(list)
    }
}

fn is_list_text(given: &Given) -> bool {
    given.parsed().is_ok_and(|value| value.is_some_and(|value| value.shape() == Shape::List))
}

fn check_values(pattern: &Pattern) -> String {
    format!("check the value of {}", listing(pattern.setters()))
}

fn set_message(text: &str) -> Rc<str> {
    let mut message = String::with_capacity(SET.len() + text.len() + 6);
    message.push_str(SET);
    message.push_str(" to ");
    push_json_string(&mut message, text);
    message.into()
}
