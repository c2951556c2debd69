//! Sums up the values, the declaration and the markers of one setter in one package.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::{Code, Diagnostic};
use crate::edit::{Editor, Sensitivity};
use crate::functions::setters::Pattern;
use crate::functions::setters::declarations::Declaration;
use crate::functions::setters::flux::ImagePart;
use crate::functions::setters::values::{SetterValue, show};
use crate::krm::Image;
use crate::schema::ValueKind;
use crate::yaml::Shape;

/// The most different values that are kept for one setter's warning.
const MAX_VALUES: usize = 100;

/// One row of `list-setters`.
#[derive(Debug, Default, Serialize)]
pub struct Setter {
    pub name: String,
    pub value: String,
    /// A YAML tag such as `str` or `int`, or `array`.
    pub r#type: &'static str,
    /// The number of times that markers name the setter.
    pub count: usize,
    /// Whether the setter is required, if it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The folder of the setter's package, if there are several packages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
}

/// Prints the fields of the catalog's `list-setters` in its format, and then the ones that it lacks.
impl fmt::Display for Setter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Name: {}, Value: {}, Type: {}, Count: {}", self.name, self.value, self.r#type, self.count)?;
        let required = self.required.map(|required| required.to_string());
        let more = [
            ("Package", &self.package),
            ("Required", &required),
            ("Default", &self.default),
            ("Description", &self.description),
        ];
        for (label, text) in more {
            if let Some(text) = text {
                write!(f, ", {label}: {text}")?;
            }
        }
        Ok(())
    }
}

/// A marked field.
pub(super) struct MarkerUse {
    pub pattern: Pattern,
    pub text: String,
    pub r#type: &'static str,
}

/// What is known so far about one setter in one package.
#[derive(Default)]
pub(super) struct Tally {
    setter: Setter,
    declared_type: Option<&'static str>,
    /// The value that a Kptfile gives.
    given: Option<String>,
    /// The distinct values that marked fields show beyond doubt.
    values: Vec<String>,
    /// Whether some field holds the value, but splits in several ways.
    is_ambiguous: bool,
    /// The names, tags and digests at Flux's markers.
    image_parts: [Vec<String>; 3],
}

impl Tally {
    /// Records the value that a Kptfile gives. The last call wins.
    pub fn give(&mut self, given: &SetterValue) {
        let list = given.parsed().ok().flatten().filter(|value| value.shape() == Shape::List);
        if matches!(self.setter.r#type, "" | "str") {
            self.setter.r#type = if list.is_some() { "array" } else { "str" };
        }
        self.given = Some(list.map_or_else(|| given.text.clone(), |list| show(&list)));
    }

    /// Records the setter's declaration. The first call wins.
    pub fn declare(&mut self, declared: &Declaration) {
        if self.setter.required.is_some() {
            return;
        }
        self.setter.required = Some(declared.is_required);
        self.setter.default = declared.default.as_ref().map(|default| default.text.clone());
        self.setter.description = declared.description().map(|text| text.trim().into());
        self.declared_type = declared.kind().and_then(|kind| match kind {
            ValueKind::String => Some("str"),
            ValueKind::Integer => Some("int"),
            ValueKind::Number => Some("float"),
            ValueKind::Boolean => Some("bool"),
            ValueKind::List => Some("array"),
            _ => None,
        });
    }

    /// Counts a marked field. `value` is the setter's value in that field, with whether it is certain.
    pub fn count(&mut self, field: &MarkerUse, value: Option<(&str, bool)>) {
        self.setter.count += 1;
        if let Some(part) = field.pattern.image_part {
            return self.count_image(part, if field.r#type == "null" { "" } else { &field.text });
        }
        if field.pattern.whole().is_some() && matches!(self.setter.r#type, "" | "str" | "null") {
            self.setter.r#type = field.r#type;
        }
        match value {
            Some((value, true)) => add(&mut self.values, value),
            Some((_, false)) => self.is_ambiguous = true,
            None => {}
        }
    }

    fn count_image(&mut self, part: ImagePart, text: &str) {
        let Image { name, tag, digest } = match part {
            ImagePart::Name => Image { name: text, ..Image::default() },
            ImagePart::Tag => Image { tag: Some(text), ..Image::default() },
            ImagePart::Digest => Image { digest: Some(text), ..Image::default() },
            ImagePart::Whole | ImagePart::Unknown => Image::split(text),
        };
        for (known, text) in self.image_parts.iter_mut().zip([Some(name), tag, digest]) {
            if let Some(text) = text.filter(|text| !text.is_empty()) {
                add(known, text);
            }
        }
    }

    /// Returns the setter's row, and reports fields that disagree on its value.
    pub fn finish(
        self,
        name: String,
        package: Option<String>,
        sensitivity: Sensitivity,
        editor: &mut Editor,
    ) -> Setter {
        let differ = |values: &[String]| {
            let in_package = package.as_ref().map(|package| format!(" in the package {package}")).unwrap_or_default();
            let values = sensitivity.list(values, "hidden one");
            Diagnostic::new(
                Code::AmbiguousSetterValue,
                format!("the setter {name:?} has different values{in_package}: {values}"),
            )
            .hint("apply-setters will give them all the same one")
        };
        if self.values.len() > 1 {
            editor.warn(differ(&self.values));
        }
        // Each cluster has policies of its own, so one name may well stand for several images.
        for values in self.image_parts.iter().filter(|values| values.len() > 1) {
            editor.note(differ(values));
        }
        let [image_name, tag, digest] = self.image_parts.each_ref().map(|values| values.first().map(String::as_str));
        let image = Some(Image { name: image_name.unwrap_or(""), tag, digest }.to_string()).filter(|it| !it.is_empty());
        let value = self.given.or(self.values.into_iter().next()).or(image);
        let value = value.or_else(|| self.setter.default.clone());
        if value.is_none() && self.is_ambiguous {
            let message = format!("the value of {name:?} is left empty, since its fields split in several ways");
            editor.note(Diagnostic::new(Code::AmbiguousSetterValue, message));
        }
        let value = value.unwrap_or_default();
        let r#type =
            self.declared_type.unwrap_or(if self.setter.r#type.is_empty() { "str" } else { self.setter.r#type });
        let default = self.setter.default.as_ref().map(|default| sensitivity.show(default).into());
        Setter { name, value: sensitivity.show(&value).into(), r#type, default, package, ..self.setter }
    }
}

fn add(values: &mut Vec<String>, value: &str) {
    if values.len() < MAX_VALUES && !values.iter().any(|known| known == value) {
        values.push(value.into());
    }
}
