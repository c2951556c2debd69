//! `list-setters`: the setters of a package, with their values and how often they are used.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::marker::Pattern;
use super::split::{Basis, Evidence};
use super::values::{Values, show};
use super::visit::markers;
use crate::edit::{Editor, Function, Veil};
use crate::krm::{Diagnostic, Package, ResourceId, Result, Site};
use crate::yaml::{ScalarKind, Shape};

#[derive(Debug, Default, Serialize)]
pub struct Setter {
    pub name: String,
    pub value: String,
    /// A YAML tag such as `str` or `int`, or `array`.
    pub r#type: &'static str,
    pub count: usize,
}

pub struct ListSetters;

impl Function for ListSetters {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        for Setter { name, value, r#type, count } in Self::find(editor)? {
            editor.inform(Diagnostic::new(format!("Name: {name}, Value: {value}, Type: {type}, Count: {count}")));
        }
        Ok(())
    }
}

/// A marked field.
struct Use {
    pattern: Pattern,
    text: String,
    r#type: &'static str,
    veil: Veil,
}

#[derive(Default)]
struct Tally {
    setter: Setter,
    declared: Option<String>,
    /// Those that markers give beyond doubt, each once.
    values: Vec<String>,
    guess: Option<String>,
    veil: Veil,
}

impl ListSetters {
    /// In order of their names.
    pub fn find(editor: &mut Editor) -> Result<Vec<Setter>> {
        let mut warnings = Vec::new();
        let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
        for given in declared(editor.package(), &mut warnings)?.all {
            let list = given.parsed().ok().flatten().filter(|value| value.shape() == Shape::List);
            let tally = tallies.entry(given.name.to_string()).or_default();
            tally.setter.r#type = if list.is_some() { "array" } else { "str" };
            tally.declared = Some(list.map_or(given.text, |list| show(&list)));
        }
        warnings.into_iter().for_each(|warning| editor.warn(warning));
        let uses = uses(editor)?;
        let mut evidence = Evidence::default();
        uses.iter().for_each(|field| evidence.note(&field.pattern, &field.text));
        for field in &uses {
            let split = evidence.settle(&field.pattern, &field.text, |splits| splits.is_only(), |_| None);
            for (position, name) in field.pattern.setters().enumerate() {
                let tally = tallies.entry(name.into()).or_default();
                tally.count(
                    field,
                    split.as_ref().map(|(splits, basis)| {
                        (splits.value(position), *basis != Basis::Guess || splits.is_certain(position))
                    }),
                );
            }
        }
        if tallies.is_empty() {
            editor.warn(
                Diagnostic::new("no setters found")
                    .hint("mark fields with create-setters; kustomize strips comments before a transformer runs"),
            );
        }
        Ok(tallies.into_iter().map(|(name, tally)| tally.finish(name, editor)).collect())
    }
}

impl Tally {
    /// `value` comes with whether it is certain.
    fn count(&mut self, field: &Use, value: Option<(&str, bool)>) {
        self.setter.count += 1;
        self.veil = self.veil.and(field.veil);
        if field.pattern.whole().is_some() && matches!(self.setter.r#type, "" | "str" | "null") {
            self.setter.r#type = field.r#type;
        }
        match value {
            Some((value, true)) if self.values.len() < 100 && !self.values.iter().any(|known| known == value) => {
                self.values.push(value.into())
            }
            Some((value, false)) => drop(self.guess.get_or_insert_with(|| value.into())),
            _ => {}
        }
    }

    fn finish(self, name: String, editor: &mut Editor) -> Setter {
        if self.values.len() > 1 {
            let values = self.veil.list(&self.values, "hidden one");
            editor.warn(
                Diagnostic::new(format!("the setter {name:?} has different values: {values}"))
                    .hint("apply-setters will give them all the same one"),
            );
        }
        let value = self.declared.or(self.values.into_iter().next()).or(self.guess).unwrap_or_default();
        let r#type = if self.setter.r#type.is_empty() { "str" } else { self.setter.r#type };
        Setter { name, value: self.veil.show(&value).into(), r#type, count: self.setter.count }
    }
}

fn uses(editor: &mut Editor) -> Result<Vec<Use>> {
    let mut uses = Vec::new();
    for id in editor.package().ids().collect::<Vec<_>>() {
        markers(editor, id, Pattern::in_comment, |editor, place, pattern| {
            let r#type = match editor.tree().kind(place.node) {
                None if editor.tree().shape(place.node) == Shape::Map => return Ok(false),
                None => "array",
                Some(ScalarKind::Null) => "null",
                Some(ScalarKind::Bool) => "bool",
                Some(ScalarKind::Int) => "int",
                Some(ScalarKind::Float) => "float",
                Some(ScalarKind::String) => "str",
            };
            let value = editor.tree().bare_value(place.node)?;
            let veil = editor.veil_unless_public(&place.field(editor.tree()));
            uses.push(Use { pattern, text: show(&value), r#type, veil });
            Ok(false)
        })?;
    }
    Ok(uses)
}

fn file_of(package: &Package, id: ResourceId) -> &Path {
    Path::new(package.resource(id).file.as_ref().map_or("Kptfile", |file| &file.path))
}

/// The values that the root Kptfile's pipeline gives. Later mutators win.
fn declared(package: &Package, warnings: &mut Vec<Diagnostic>) -> Result<Values> {
    let (tree, mut values) = (&package.tree, Values::default());
    let depth = |id: &ResourceId| file_of(package, *id).components().count();
    let top = package.ids().map(|id| depth(&id)).min();
    let Some(kptfile) = package.ids().find(|id| package.identity(*id).kind == "Kptfile" && Some(depth(id)) == top)
    else {
        return Ok(values);
    };
    let mutators = tree.get(package.root(kptfile), "pipeline").and_then(|pipeline| tree.get(pipeline, "mutators"));
    for mutator in mutators.into_iter().flat_map(|mutators| tree.items(mutators)) {
        if !["image", "exec"]
            .into_iter()
            .filter_map(|key| tree.get_text(mutator, key))
            .any(|name| name.contains("apply-setters"))
        {
            continue;
        }
        let mut data = tree.get(mutator, "configMap");
        if let Some(path) = tree.get_text(mutator, "configPath") {
            let wanted = file_of(package, kptfile).with_file_name(path.trim_start_matches("./"));
            let config = package.ids().find(|&id| file_of(package, id) == wanted).map(|id| package.root(id));
            if config.is_none() {
                warnings.push(
                    Diagnostic::new(format!("the Kptfile's configPath {path:?} is not among the files"))
                        .about(package, kptfile),
                );
            }
            data = config.and_then(|config| tree.get(config, "data").or_else(|| tree.get(config, "setters")));
        }
        if let Some(data) = data.filter(|&data| !tree.is_null(data)) {
            Values::read(&Site::new("the Kptfile's apply-setters", data), tree)
                .map_err(|error| error.hiding_line(true))?
                .all
                .into_iter()
                .for_each(|given| values.add(given));
        }
    }
    Ok(values)
}
