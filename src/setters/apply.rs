//! `apply-setters`: writes given values into marked fields.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use smol_str::SmolStr;

use super::marker::Pattern;
use super::split::{Basis, Evidence, Splits};
use super::values::{Given, Values};
use super::visit::{Place, markers};
use crate::krm::{Config, Diagnostic, Function, Package, Raw, Report, ResourceId, Result, nearest};
use crate::schema::{Kind, Schema, SchemaSources, Schemas, Writer, typed_scalar};
use crate::yaml::{Data, NodeId, Path, ScalarKind, Shape, Step, Value};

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
            is_used: vec![false; self.values.all.len()],
            other_setters: FxHashSet::default(),
            old_texts: Vec::new(),
            undecided: Vec::new(),
            aliases: Vec::new(),
        };
        let mut fields = Vec::new();
        for id in package.ids().collect::<Vec<_>>() {
            // All are read before any is set, since an alias shows what its anchor is set to.
            markers(package, id, report, |package, place, pattern, report| {
                run.note(package, place, pattern, report, &mut fields)
            })?;
            if !fields.is_empty() {
                for field in fields.drain(..) {
                    if !run.undecided.is_empty() && package.tree.is_alias(field.node) {
                        run.aliases.push(field);
                    } else {
                        run.set(package, field, report)?;
                    }
                }
                package.refresh(id);
            }
        }
        run.set_undecided(package, report)?;
        for field in std::mem::take(&mut run.aliases) {
            let id = field.resource;
            run.set(package, field, report)?;
            package.refresh(id);
        }
        run.set_undecided(package, report)?;
        run.warn_of_unused(report);
        Ok(())
    }
}

/// A marked field that some given setter is about.
struct Field {
    resource: ResourceId,
    node: NodeId,
    path: Path,
    pattern: Pattern,
    /// Empty for null; none for a list.
    old: Option<SmolStr>,
    is_secret: bool,
}

impl Field {
    fn locate(&self, diagnostic: Diagnostic, package: &Package) -> Diagnostic {
        diagnostic.at(self.node).hiding_line(self.is_secret).in_resource(package, self.resource, &self.path)
    }

    fn shown(&self, text: &str) -> String {
        if self.is_secret { "the value".into() } else { format!("{text:?}") }
    }
}

struct Run<'v> {
    values: &'v Values,
    schemas: Schemas,
    is_used: Vec<bool>,
    /// Those in markers that were not given.
    other_setters: FxHashSet<SmolStr>,
    /// Of every marked scalar, to settle the fields whose text splits in several ways.
    old_texts: Vec<(Pattern, SmolStr)>,
    undecided: Vec<Field>,
    /// Marked aliases wait for the undecided fields, one of which may be their anchor.
    aliases: Vec<Field>,
}

impl Run<'_> {
    fn note(
        &mut self,
        package: &Package,
        place: &Place,
        pattern: Pattern,
        report: &mut Report,
        fields: &mut Vec<Field>,
    ) -> Result<bool> {
        let tree = &package.tree;
        let mut is_given = false;
        for name in pattern.setters() {
            match self.values.position(name) {
                Some(position) => (self.is_used[position], is_given) = (true, true),
                None => drop(self.other_setters.insert(name.into())),
            }
        }
        let is_null = tree.is_null(place.node);
        let old = tree.text(place.node).map(|text| if is_null { SmolStr::default() } else { text.into() });
        self.old_texts.extend(old.clone().filter(|_| !is_null).map(|old| (pattern.clone(), old)));
        if !is_given {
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
        if let Some(slip) = pattern.likely_slip()
            && old.as_ref().is_some_and(|old| Splits::of(&pattern, old).is_none())
        {
            let warning = Diagnostic::new(format!("{slip} this marker's pattern will become part of the value"));
            report.warn(place.locate(warning.hint("write nothing after `kpt-set:` but the value's own text"), package));
        }
        place.insist_on_unique_keys(tree).map_err(|error| place.locate(error, package))?;
        fields.push(Field {
            resource: place.resource,
            node: place.node,
            path: place.path(tree),
            pattern,
            old,
            is_secret: place.is_secret(package),
        });
        Ok(true)
    }

    fn set(&mut self, package: &mut Package, field: Field, report: &mut Report) -> Result<()> {
        let is_missing = |name: &str| self.values.get(name).is_none();
        if !field.pattern.setters().any(is_missing) || field.old.is_none() {
            return self.write(package, &field, None, report).map_err(|error| field.locate(error, package));
        }
        let old = field.old.clone().unwrap_or_default();
        let Some(splits) = Splits::of(&field.pattern, &old) else {
            let missing = crate::krm::listing(field.pattern.setters().filter(|name| is_missing(name)));
            let message = format!(
                "no value is given for {missing}, and the field's text does not fit its marker's pattern, so none can be read from it"
            );
            return Err(field.locate(
                Diagnostic::new(message).hint("give every setter of this marker, or mend the marker"),
                package,
            ));
        };
        if splits.agree_on(field.pattern.setters().map(is_missing)) {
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
                |splits: &Splits| splits.agree_on(field.pattern.setters().map(|name| given(name).is_none()));
            let Some((splits, basis)) = evidence.settle(&field.pattern, old, is_settled, given) else {
                continue;
            };
            let read = field.pattern.setters().enumerate().filter(|(_, name)| given(name).is_none());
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
            package.refresh(field.resource);
        }
        Ok(())
    }

    fn write(&mut self, package: &mut Package, field: &Field, old: Option<&Splits>, report: &mut Report) -> Result<()> {
        let values = self.values;
        let schema = self.schemas.at(package, field.resource, &field.path)?;
        let kind = self.schemas.kind(schema)?;
        let whole = field.pattern.whole().and_then(|name| values.get(name));
        // A null may become either, so there the schema or the value decides.
        let is_list = field.old.is_none()
            || (package.tree.is_null(field.node)
                && whole.is_some_and(|given| kind.map_or_else(|| is_list_text(given), |kind| kind == Kind::List)));
        let (value, text) = if is_list {
            let given =
                whole.ok_or_else(|| Diagnostic::new("a list's marker must be one `${name}` and nothing else"))?;
            (self.list(package, field, given, schema, report)?, given.text.clone())
        } else {
            for given in field.pattern.setters().filter_map(|name| values.get(name)) {
                if given.list.is_some() {
                    let message = format!("the setter {:?} is a list, but this field is a scalar", given.name);
                    return Err(Diagnostic::new(message).hint("put its value in quotes if it is text"));
                }
                // Before the text is built, since a pattern may name one long value very often.
                package.tree.spend(given.text.len())?;
            }
            let text = field.pattern.fill(|position, name| {
                values.get(name).map_or_else(|| old.map_or("", |old| old.value(position)), |given| &given.text)
            });
            let scalar = typed_scalar(&package.tree, &text, kind, Some(field.node), Writer::Setter);
            (
                scalar
                    .map_err(|error| {
                        error
                            .prefixed(&format!("cannot set {}: ", field.shown(&text)))
                            .hint(check_values(&field.pattern))
                    })?
                    .into(),
                text,
            )
        };
        if package.tree.set(field.node, &value)? && !package.resource(field.resource).is_support {
            let message = if field.is_secret { "set field value".into() } else { set_message(&text) };
            report.info(Diagnostic::new(message).about(package, field.resource).in_field(field.path.spelt()));
        }
        Ok(())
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
                    error.in_field(field.path.join(Step::Index(index)).to_string()).hint(check_values(&field.pattern))
                })?);
            }
        }
        let mut warnings = Vec::new();
        self.schemas.check(schema, &list, &mut field.path.clone(), &mut warnings)?;
        warnings.into_iter().for_each(|warning| report.warn(field.locate(warning, package)));
        Ok(list)
    }

    fn warn_of_unused(&self, report: &mut Report) {
        let used =
            self.values.all.iter().zip(&self.is_used).filter(|(_, is_used)| **is_used).map(|(given, _)| &given.name);
        let mut in_markers: Vec<&SmolStr> = self.other_setters.iter().chain(used).collect();
        in_markers.sort_unstable();
        let unused = self.values.all.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used);
        for (count, (given, _)) in unused.enumerate() {
            // Each search is a pass over all the names.
            let near = (count < 100).then(|| nearest(&given.name, &in_markers)).flatten();
            let hint = near.map_or_else(
                || format!("mark a field with `# kpt-set: ${{{}}}`, or drop the setter", given.name),
                |near| format!("did you mean {near:?}?"),
            );
            report.warn(Diagnostic::new(format!("no marker uses the setter {:?}", given.name)).hint(hint));
        }
    }
}

fn is_list_text(given: &Given) -> bool {
    given.parsed().is_ok_and(|value| value.is_some_and(|value| value.shape() == Shape::List))
}

fn check_values(pattern: &Pattern) -> String {
    format!("check the value of {}", crate::krm::listing(pattern.setters()))
}

/// In the catalog's words.
fn set_message(text: &str) -> String {
    const LEAD: &str = "set field value to ";
    let mut message = String::with_capacity(LEAD.len() + text.len() + 2);
    message.push_str(LEAD);
    crate::yaml::push_json_string(&mut message, text);
    message
}
