//! Keeps strings that a function's library printed bare, such as `08`, `y` and `12345e6`, from
//! becoming the numbers and booleans that Kubernetes would read.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::scalar_eq::has_ambiguous_type;
use crate::edit::{Editor, Field};
use crate::schema::ValueKind;
use crate::yaml::{Data, Path, Scalar, ScalarKind, Step, Value};

/// The texts of ambiguous type in a function's input, by whether they were strings there.
#[derive(Default)]
pub(super) struct AmbiguousTexts {
    quoted: FxHashSet<SmolStr>,
    bare: FxHashSet<SmolStr>,
    /// Whether the current document is written as JSON, which cannot keep a text bare and leave its type open.
    pub writes_json: bool,
}

impl AmbiguousTexts {
    pub fn of<'v>(sent: impl IntoIterator<Item = &'v Value>) -> Self {
        let mut ambiguous = Self::default();
        for value in sent {
            ambiguous.collect(value);
        }
        ambiguous
    }

    fn collect(&mut self, value: &Value) {
        let keys = value.as_map().unwrap_or_default().iter().map(|(key, _)| &key.scalar);
        for Scalar { kind, text } in keys.chain(value.as_scalar()).filter(|scalar| has_ambiguous_type(&scalar.text)) {
            if *kind == ScalarKind::String { &mut self.quoted } else { &mut self.bare }.insert(text.clone());
        }
        for child in value.children() {
            self.collect(child);
        }
    }

    /// Makes each ambiguous key a string, unless it was sent only bare.
    pub fn resolve_keys(&self, value: &mut Value) {
        match &mut value.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                for item in items.iter_mut() {
                    self.resolve_keys(item);
                }
            }
            Data::Map(entries) => {
                for (key, value) in entries.iter_mut() {
                    if has_ambiguous_type(&key.text)
                        && (self.quoted.contains(&key.text) || !self.bare.contains(&key.text))
                    {
                        key.scalar.kind = ScalarKind::String;
                    }
                    self.resolve_keys(value);
                }
            }
        }
    }

    /// Turns the ambiguous scalars in a value for `field` into strings where they should be, and returns those with
    /// their paths. `old` is the type of the scalar that the value replaces.
    pub fn restore_strings(
        &self,
        editor: &mut Editor,
        field: &Field,
        value: &mut Value,
        old: Option<ScalarKind>,
    ) -> Vec<(Path, Value)> {
        let mut kept = Vec::new();
        let was_number = editor.node(field).and_then(|old| editor.tree().kind(old)).is_some_and(ScalarKind::is_number);
        visit_ambiguous(value, &mut Path::clone(&field.path), &mut |path, scalar| {
            let old = old.filter(|_| path.len() == field.path.len());
            let is_string = match editor.kind(&Field::new(field.resource, path.clone())).ok().flatten() {
                Some(ValueKind::String) => true,
                Some(ValueKind::Integer | ValueKind::Number | ValueKind::Boolean) => false,
                _ if is_printed_float(scalar, was_number) => false,
                _ if old == Some(ScalarKind::String) => true,
                // A text that was sent both ways may be a copy of either.
                _ if self.bare.contains(&scalar.text) => false,
                _ if self.quoted.contains(&scalar.text) => true,
                _ => self.writes_json && !keeps_type(old, scalar.kind) && !is_printed_float(scalar, true),
            };
            if is_string {
                scalar.kind = ScalarKind::String;
                kept.push((path.clone(), scalar.clone().into()));
            }
        });
        kept
    }
}

/// Whether a number replaces a number, or a boolean a boolean.
fn keeps_type(old: Option<ScalarKind>, new: ScalarKind) -> bool {
    old.is_some_and(|old| old == new || (old.is_number() && new.is_number()))
}

/// Whether a library printed the scalar for a number. Libraries sign a number's exponent, as in `1e-05`, and none
/// prints a string bare if it has a dot too.
fn is_printed_float(scalar: &Scalar, was_number: bool) -> bool {
    let halves = scalar.text.split_once(['e', 'E']).filter(|_| scalar.kind.is_number() && !scalar.text.contains('_'));
    halves.is_some_and(|(digits, exponent)| exponent.starts_with(['+', '-']) && (was_number || digits.contains('.')))
}

/// Calls `visit` for each bare, untagged scalar of ambiguous type in the value.
fn visit_ambiguous(value: &mut Value, path: &mut Path, visit: &mut dyn FnMut(&Path, &mut Scalar)) {
    let is_tagged = value.tag().is_some();
    let children: Vec<(Step, &mut Value)> = match &mut value.data {
        Data::Scalar(scalar) => {
            if !is_tagged && scalar.kind != ScalarKind::String && has_ambiguous_type(&scalar.text) {
                visit(path, scalar);
            }
            return;
        }
        Data::List(items) => items.iter_mut().enumerate().map(|(at, item)| (Step::Index(at), item)).collect(),
        Data::Map(entries) => entries.iter_mut().map(|(key, value)| (Step::key(&key.text), value)).collect(),
    };
    for (step, child) in children {
        path.push(step);
        visit_ambiguous(child, path, visit);
        path.pop();
    }
}
