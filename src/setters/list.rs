//! `list-setters`: the setters of a package, with their values and how often they are used.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::marker::Pattern;
use super::split::{Basis, Evidence};
use super::values::{Values, show};
use super::visit::markers;
use crate::krm::{Config, Diagnostic, Function, Package, Report, ResourceId, Result, Site, listing};
use crate::yaml::{ScalarKind, Shape};

/// Stands for a value that is used in a Secret.
const HIDDEN: &str = "<hidden>";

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
    fn from_config(_: Option<&Config>, _: &mut Package) -> Result<Self> {
        Ok(Self)
    }

    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        for Setter { name, value, r#type, count } in Self::find(package, report)? {
            report.info(Diagnostic::new(format!("Name: {name}, Value: {value}, Type: {type}, Count: {count}")));
        }
        Ok(())
    }
}

/// A marked field.
struct Use {
    pattern: Pattern,
    text: String,
    r#type: &'static str,
    is_secret: bool,
}

#[derive(Default)]
struct Tally {
    setter: Setter,
    declared: Option<String>,
    /// Those that markers give beyond doubt, each once.
    values: Vec<String>,
    guess: Option<String>,
    is_secret: bool,
}

impl ListSetters {
    /// In order of their names.
    pub fn find(package: &mut Package, report: &mut Report) -> Result<Vec<Setter>> {
        let failed = |error: Diagnostic| error.prefixed("failed to list setters: ");
        let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
        for given in declared(package, report).map_err(failed)?.all {
            let list = given.parsed().ok().flatten().filter(|value| value.shape() == Shape::List);
            let tally = tallies.entry(given.name.to_string()).or_default();
            tally.setter.r#type = if list.is_some() { "array" } else { "str" };
            tally.declared = Some(list.map_or(given.text, |list| show(&list)));
        }
        let uses = uses(package, report).map_err(failed)?;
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
            report.warn(
                Diagnostic::new("no setters found")
                    .hint("mark fields with create-setters; kustomize strips comments before a transformer runs"),
            );
        }
        Ok(tallies.into_iter().map(|(name, tally)| tally.finish(name, report)).collect())
    }
}

impl Tally {
    /// `value` comes with whether it is certain.
    fn count(&mut self, field: &Use, value: Option<(&str, bool)>) {
        self.setter.count += 1;
        self.is_secret |= field.is_secret;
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

    fn finish(self, name: String, report: &mut Report) -> Setter {
        if self.values.len() > 1 {
            let values = if self.is_secret { String::new() } else { format!(": {}", listing(&self.values)) };
            report.warn(
                Diagnostic::new(format!("the setter {name:?} has different values{values}"))
                    .hint("apply-setters will give them all the same one"),
            );
        }
        let value = self.declared.or(self.values.into_iter().next()).or(self.guess).unwrap_or_default();
        let r#type = if self.setter.r#type.is_empty() { "str" } else { self.setter.r#type };
        Setter { name, value: if self.is_secret { HIDDEN.into() } else { value }, r#type, count: self.setter.count }
    }
}

fn uses(package: &mut Package, report: &mut Report) -> Result<Vec<Use>> {
    let mut uses = Vec::new();
    for id in package.ids().collect::<Vec<_>>() {
        markers(package, id, report, Pattern::in_comment, |package, place, pattern, _| {
            let r#type = match package.tree.kind(place.node) {
                None if package.tree.shape(place.node) == Shape::Map => return Ok(false),
                None => "array",
                Some(ScalarKind::Null) => "null",
                Some(ScalarKind::Bool) => "bool",
                Some(ScalarKind::Int) => "int",
                Some(ScalarKind::Float) => "float",
                Some(ScalarKind::String) => "str",
            };
            let value = package.tree.bare_value(place.node).map_err(|error| place.locate(error.into(), package))?;
            let is_secret = place.is_secret(package) && !place.is_public(&package.tree);
            uses.push(Use { pattern, text: show(&value), r#type, is_secret });
            Ok(false)
        })?;
    }
    Ok(uses)
}

fn file_of(package: &Package, id: ResourceId) -> &Path {
    Path::new(package.resource(id).file.as_ref().map_or("Kptfile", |file| &file.path))
}

/// The values that the root Kptfile's pipeline gives. Later mutators win.
fn declared(package: &Package, report: &mut Report) -> Result<Values> {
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
                report.warn(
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
