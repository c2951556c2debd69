//! `apply-setters`: writes given values into marked fields.

mod markers;
mod paths;
mod write;

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;
use smol_str::SmolStr;

use super::marker::Pattern;
use super::split::{Basis, Evidence, Splits};
use super::values::Values;
use super::visit::{self, Place};
use crate::krm::{Config, Diagnostic, Function, Package, Raw, Report, ResourceId, Result, listing};
use crate::schema::{SchemaSources, Schemas};
use crate::yaml::{NodeId, Shape};
use markers::{Marker, Markers};
use paths::{SharedPath, SharedPaths};

/// Writes values into the fields that `# kpt-set:` comments mark.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplySettersConfig {
    /// Each setter's value: a scalar, or a list for a marked list.
    #[serde(default, rename = "setters")]
    #[schemars(with = "Option<std::collections::BTreeMap<String, Raw>>")]
    _setters: Option<Raw>,
}

pub struct ApplySetters {
    values: Values,
    schemas: SchemaSources,
}

impl ApplySetters {
    pub fn new(values: Values, schemas: SchemaSources) -> Self {
        Self { values, schemas }
    }
}

impl Function for ApplySetters {
    fn from_config(config: Option<&Config>, package: &mut Package) -> Result<Self> {
        let config = Config::require(config, &["ConfigMap", "ApplySetters"])?;
        match config.kind() {
            "ConfigMap" => config.parse::<super::ConfigMap>(&package.tree).map(|_| ())?,
            _ => config.parse::<ApplySettersConfig>(&package.tree).map(|_| ())?,
        }
        Ok(Self {
            values: Values::from_config(config, &package.tree)?,
            schemas: SchemaSources::from_config(config, package)?,
        })
    }

    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()> {
        let mut run = Run {
            values: &self.values,
            schemas: self.schemas.open(package),
            paths: SharedPaths::default(),
            old_texts: Vec::new(),
            undecided: Vec::new(),
            aliases: Vec::new(),
            has_set_shared: false,
        };
        let (mut markers, mut fields) = (Markers::new(&self.values), Vec::new());
        for id in package.ids().collect::<Vec<_>>() {
            if run.has_set_shared {
                package.outdate(id);
            }
            // All are read before any is set, since an alias shows what its anchor is set to.
            let read = |comment: &str| markers.read(comment);
            visit::markers(package, id, report, read, |package, place, marker, report| {
                run.note(package, place, marker, report, &mut fields)
            })?;
            if !fields.is_empty() {
                for field in fields.drain(..) {
                    if !run.undecided.is_empty() && package.tree.is_alias(field.node) {
                        run.aliases.push(field);
                    } else {
                        run.set(package, field, report)?;
                    }
                }
                package.outdate(id);
            }
        }
        run.set_undecided(package, report)?;
        for field in std::mem::take(&mut run.aliases) {
            let id = field.resource;
            run.set(package, field, report)?;
            package.outdate(id);
        }
        run.set_undecided(package, report)?;
        if run.has_set_shared {
            package.outdate_all();
        }
        markers.warn_of_unused(report);
        Ok(())
    }
}

/// A marked field that some given setter is about.
struct Field {
    resource: ResourceId,
    node: NodeId,
    path: Rc<SharedPath>,
    marker: Rc<Marker>,
    /// Empty for null; none for a list.
    old: Option<SmolStr>,
    is_secret: bool,
}

impl Field {
    fn locate(&self, diagnostic: Diagnostic, package: &Package) -> Diagnostic {
        diagnostic.at(self.node).hiding_line(self.is_secret).in_resource(package, self.resource, &self.path.steps)
    }

    fn shown(&self, text: &str) -> String {
        if self.is_secret { "the value".into() } else { format!("{text:?}") }
    }
}

struct Run<'v> {
    values: &'v Values,
    schemas: Schemas,
    paths: SharedPaths,
    /// Of the marked scalars, to settle the fields whose text splits in several ways.
    old_texts: Vec<(Pattern, SmolStr)>,
    undecided: Vec<Field>,
    /// Marked aliases wait for the undecided fields, one of which may be their anchor.
    aliases: Vec<Field>,
    /// Through an alias, an edit may have renamed another resource.
    has_set_shared: bool,
}

impl Run<'_> {
    fn note(
        &mut self,
        package: &Package,
        place: &Place,
        marker: Rc<Marker>,
        report: &mut Report,
        fields: &mut Vec<Field>,
    ) -> Result<bool> {
        let tree = &package.tree;
        let is_null = tree.is_null(place.node);
        let old = tree.text(place.node).map(|text| if is_null { SmolStr::default() } else { text.into() });
        if let Some(old) = old.as_ref().filter(|old| !is_null && marker.note_text(old)) {
            self.old_texts.push((marker.pattern.clone(), old.clone()));
        }
        if !marker.has_values {
            return Ok(false);
        }
        if tree.shape(place.node) == Shape::Map {
            let warning = Diagnostic::new("this marker is on a mapping, and changes nothing");
            report.warn(place.locate(
                warning.hint("put it after a scalar or on a list's key; in `{a: b}`, give the entry a line of its own"),
                package,
            ));
            return Ok(false);
        }
        if let Some(slip) = marker.likely_slip
            && old.as_ref().is_some_and(|old| Splits::of(&marker.pattern, old).is_none())
        {
            let warning = Diagnostic::new(format!("{slip} this marker's pattern will become part of the value"));
            report.warn(place.locate(warning.hint("write nothing after `kpt-set:` but the value's own text"), package));
        }
        place.insist_on_unique_keys(tree).map_err(|error| place.locate(error, package))?;
        let path = self.paths.to(place, tree);
        let is_secret = place.is_secret_at(package, &path.steps);
        fields.push(Field { resource: place.resource, node: place.node, path, marker, old, is_secret });
        Ok(true)
    }

    fn set(&mut self, package: &mut Package, field: Field, report: &mut Report) -> Result<()> {
        let is_missing = |name: &str| self.values.get(name).is_none();
        if !field.marker.lacks_values || field.old.is_none() {
            return self.write(package, &field, None, report).map_err(|error| field.locate(error, package));
        }
        let old = field.old.clone().unwrap_or_default();
        let Some(splits) = Splits::of(&field.marker.pattern, &old) else {
            let missing = listing(field.marker.pattern.setters().filter(|name| is_missing(name)));
            let message = format!(
                "no value is given for {missing}, and the field's text does not fit its marker's pattern, so none can be read from it"
            );
            return Err(field.locate(
                Diagnostic::new(message).hint("give every setter of this marker, or mend the marker"),
                package,
            ));
        };
        if splits.agree_on(field.marker.pattern.setters().map(is_missing)) {
            return self.write(package, &field, Some(&splits), report).map_err(|error| field.locate(error, package));
        }
        self.undecided.push(field);
        Ok(())
    }

    fn set_undecided(&mut self, package: &mut Package, report: &mut Report) -> Result<()> {
        let (values, mut evidence) = (self.values, Evidence::default());
        if !self.undecided.is_empty() {
            self.old_texts.iter().for_each(|(pattern, text)| evidence.note(pattern, text));
        }
        for field in std::mem::take(&mut self.undecided) {
            let old = field.old.as_deref().unwrap_or("");
            let given = |name: &str| values.get(name).map(|given| given.text.as_str());
            let is_settled =
                |splits: &Splits| splits.agree_on(field.marker.pattern.setters().map(|name| given(name).is_none()));
            let Some((splits, basis)) = evidence.settle(&field.marker.pattern, old, is_settled, given) else {
                continue;
            };
            let read = field.marker.pattern.setters().enumerate().filter(|(_, name)| given(name).is_none());
            let read: Vec<_> = read
                .map(
                    |(position, name)| {
                        if field.is_secret { name.into() } else { format!("{name} = {:?}", splits.value(position)) }
                    },
                )
                .collect();
            let lead = format!("the field's text splits in several ways; read {}", read.join(", "));
            let located = |why: &str| field.locate(Diagnostic::new(format!("{lead}, {why}")), package);
            match basis {
                Basis::OtherMarkers => report.info(located("which agrees with the old values at other markers")),
                Basis::GivenValues => report.info(located("which agrees with the given values")),
                Basis::Guess => report.warn(located("which is a guess").hint("give every setter of this marker")),
            }
            self.write(package, &field, Some(&splits), report).map_err(|error| field.locate(error, package))?;
            package.outdate(field.resource);
        }
        Ok(())
    }
}
